/** The player's side of the protocol: it repeats what it wants until a view shows it done. */

import type { Intent } from "../play/controls";
import { api } from "./api";
import { Connection, type Ticket } from "./connection";
import { distance, type Game, solidsOf } from "./game";
import { Prediction } from "./prediction";
import { Timeline } from "./timeline";
import type { Mate, View } from "./wire";

const INPUT_EVERY_S = 0.05;
const INPUT_GAP_S = 0.02;
const REPEAT_S = 0.4;
const STALE_S = 1.5;

export const now = () => performance.now() / 1000;

export class Session {
  view: View | null = null;
  team: Mate[] = [];
  watching: number | null = null;
  prediction!: Prediction;
  timeline!: Timeline;
  private connection: Connection;
  private wish: "enter" | "leave" | null = null;
  private runBefore = 0;
  private fetching = false;
  // Starting from the clock keeps a reloaded page from taking the old page's echoes for its own.
  private seq = Date.now();
  private last: Intent | null = null;
  private viewS = 0;
  private inputS = 0;
  private wishS = 0;
  private callDueS = 0;

  constructor(
    ticket: Ticket,
    public game: Game,
    onEnd: (why: string) => void,
  ) {
    this.begin(game);
    this.connection = new Connection(ticket, (view) => this.see(view), onEnd);
  }

  get active(): boolean {
    return this.view?.me.state === "active";
  }

  get live(): boolean {
    return this.view !== null && this.connection.up && now() - this.viewS < STALE_S;
  }

  /** The team list lags by up to a second, so it may still show this player as running. */
  get friendsInPlay(): Mate[] {
    return this.team.filter((mate) => mate.state === "active" && mate.id !== this.view?.me.id);
  }

  want(wish: "enter" | "leave"): void {
    [this.wish, this.wishS, this.runBefore, this.watching] = [wish, 0, this.view?.me.run ?? 0, null];
  }

  watchNext(): void {
    const running = this.friendsInPlay.map((mate) => mate.id);
    this.watching = running[running.indexOf(this.watching ?? -1) + 1] ?? null;
    this.connection.send({ t: "watch", player: this.watching });
  }

  /** Sends whatever is due. It runs on a timer as well as each frame, since a hidden tab has no frames. */
  poll(intent: Intent): void {
    const [nowS, last] = [now(), this.last];
    if (nowS - this.wishS > REPEAT_S) {
      this.wishS = nowS;
      if (this.wish) this.connection.send({ t: this.wish });
      else if (!this.active) this.connection.send({ t: "watch", player: this.watching });
    }
    if (this.active && this.live && nowS >= this.callDueS) {
      const { call_interval_s, call_jitter } = this.game.rules;
      this.callDueS = nowS + call_interval_s * (1 + call_jitter * (2 * Math.random() - 1));
      this.connection.send({ t: "call", seq: ++this.seq });
    }
    const changed =
      !last || distance(last.way, intent.way) > 0.05 || last.taps !== intent.taps || last.fire !== intent.fire;
    if (nowS - this.inputS < (changed ? INPUT_GAP_S : INPUT_EVERY_S)) return;
    const { way, aim, fire, taps } = intent;
    const reload = intent.reloads !== (last?.reloads ?? 0);
    this.connection.send({
      t: "input",
      seq: ++this.seq,
      move: [way.x, way.y],
      aim,
      fire,
      taps,
      reload,
      ack: this.view?.tick ?? null,
    });
    this.prediction.sent(this.seq, way, nowS);
    [this.last, this.inputS] = [intent, nowS];
  }

  private begin(game: Game): void {
    this.game = game;
    this.prediction = new Prediction({ ...game.map, body_radius_m: game.body_radius_m, solids: solidsOf(game.map) });
    this.timeline = new Timeline(Math.max(0.1, (2 * game.rules.view_every_ticks) / game.tick_hz));
  }

  private see(view: View): void {
    if (view.epoch !== this.game.epoch) {
      void this.followRestart();
      return;
    }
    const active = view.me.state === "active";
    if (this.wish === "enter" ? active || view.me.run > this.runBefore : !active) this.wish = null;
    [this.view, this.viewS, this.team] = [view, now(), view.team ?? this.team];
    this.timeline.add(view, this.viewS);
    const speed_mps = active && !view.paused ? view.me.speed_mps : 0;
    this.prediction.reconcile({ ...view.me, speed_mps, paused: view.paused }, this.viewS);
  }

  private async followRestart(): Promise<void> {
    if (this.fetching) return;
    this.fetching = true;
    const game = await api<Game>("game").catch(() => null);
    if (game && game.epoch !== this.game.epoch) {
      const carryOn = this.active || this.wish === "enter";
      this.view = null;
      this.begin(game);
      if (carryOn) this.want("enter");
    }
    setTimeout(() => {
      this.fetching = false;
    }, 500);
  }
}
