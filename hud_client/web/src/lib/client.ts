/** One player: ties the connection to the session, the prediction and the timeline, and follows a restart. */
import { api } from "./api";
import { Connection } from "./connection";
import { type Game, solidsOf } from "./game";
import type { Answer, Mate, Ticket, View } from "./generated";
import { Prediction } from "./prediction";
import { type Intent, Session } from "./session";
import { Timeline } from "./timeline";

const STALE_S = 1.5;
const REFETCH_MS = 500;

export const now = () => performance.now() / 1000;

export class Client {
  session!: Session;
  prediction!: Prediction;
  timeline!: Timeline;
  private connection: Connection;
  private fetching = false;
  private viewS = 0;

  constructor(ticket: Ticket, game: Game, onEnd: (why: string) => void) {
    this.begin(game);
    this.connection = new Connection(ticket, (message) => this.receive(message), onEnd);
  }

  get live(): boolean {
    return this.session.view !== null && this.connection.up && now() - this.viewS < STALE_S;
  }

  /** The team list lags by up to a second, so it may still show this player as running. */
  get friendsInPlay(): Mate[] {
    const { team, view } = this.session;
    return team.filter((mate) => mate.state === "active" && mate.id !== view?.me.id);
  }

  watchNext(): void {
    const running = this.friendsInPlay.map((mate) => mate.id);
    this.session.watch(running[running.indexOf(this.session.watching ?? -1) + 1] ?? null);
  }

  /** Sends whatever is due. It runs on a timer as well as each frame, since a hidden tab has no frames. */
  poll(intent: Intent): void {
    if (!this.connection.up) return;
    const nowS = now();
    for (const message of this.session.poll(intent, nowS, this.timeline.timeAt(nowS))) {
      this.connection.send(message);
      if (message.t === "input") this.prediction.sent(message.seq, intent.way, nowS);
    }
  }

  private begin(game: Game): void {
    // Starting from the clock keeps a reloaded page from taking the old page's echoes for its own.
    this.session = new Session(game, Date.now());
    this.prediction = new Prediction({ ...game.map, body_radius_m: game.body_radius_m, solids: solidsOf(game.map) });
    this.timeline = new Timeline(Math.max(0.1, (2 * game.rules.view_every_ticks) / game.tick_hz));
  }

  private receive(message: View | Answer): void {
    if (message.t === "answer") this.session.answered(message);
    else if (message.epoch !== this.session.game.epoch) void this.followRestart();
    else if (this.session.see(message)) this.show(message);
  }

  private show(view: View): void {
    this.viewS = now();
    this.timeline.add(view, this.viewS);
    const speed_mps = this.session.active && !view.paused ? view.me.speed_mps : 0;
    this.prediction.reconcile({ ...view.me, speed_mps, paused: view.paused }, this.viewS);
  }

  private async followRestart(): Promise<void> {
    if (this.fetching) return;
    this.fetching = true;
    const game = await api<Game>("game").catch(() => null);
    if (game && game.epoch !== this.session.game.epoch) {
      const carryOn = this.session.active || this.session.wish === "enter";
      this.begin(game);
      if (carryOn) this.session.want("enter");
    }
    setTimeout(() => {
      this.fetching = false;
    }, REFETCH_MS);
  }
}
