/** A HUD's side of the protocol, without I/O or a clock: it repeats what it wants until a view shows it done. */
import { distance, type Game, type Point } from "./game";
import {
  type Answer,
  CALL_REPEAT_S,
  CALL_TRIES,
  type Choose,
  type FromHud,
  type Mate,
  type View,
  WISH_REPEAT_S,
} from "./generated";

const INPUT_EVERY_S = 0.05;
const INPUT_GAP_S = 0.02;
const NOTICED_TURN = 0.05;

export interface Intent {
  way: Point;
  aim: number;
  fire: boolean;
  /** Presses are counted, so that one between two inputs is not lost. */
  taps: number;
  reloads: number;
}

export class Session {
  view: View | null = null;
  team: Mate[] = [];
  watching: number | null = null;
  wish: "enter" | "leave" | null = null;
  chosen: Choose | null = null;
  private runBefore = 0;
  private lastIntent: Intent | null = null;
  private inputS = -Infinity;
  private wishS = -Infinity;
  private callDueS = -Infinity;
  private unanswered: { seq: number; dueS: number; tries: number } | null = null;

  constructor(
    readonly game: Game,
    private seq = 0,
  ) {}

  get active(): boolean {
    return this.view?.me.state === "active";
  }

  want(wish: "enter" | "leave"): void {
    this.wish = wish;
    this.wishS = -Infinity;
    this.runBefore = this.view?.me.run ?? 0;
    this.watching = null;
  }

  watch(player: number | null): void {
    this.watching = player;
    this.wishS = -Infinity;
  }

  choose(option: number): void {
    const choice = this.view?.board?.choice;
    if (!choice || this.chosen || option >= choice.options.length) return;
    this.chosen = { t: "choose", choice: choice.id, option };
    this.wishS = -Infinity;
  }

  /** Takes in a view of this game's epoch. Returns false for one that is no newer than the last. */
  see(view: View): boolean {
    if (this.view && view.tick <= this.view.tick) return false;
    this.view = view;
    this.team = view.team ?? this.team;
    const granted = this.wish === "enter" ? this.active || view.me.run > this.runBefore : !this.active;
    if (granted) this.wish = null;
    if (view.board?.choice?.id !== this.chosen?.choice) this.chosen = null;
    return true;
  }

  answered(answer: Answer): void {
    if (answer.seq === this.unanswered?.seq) this.unanswered = null;
  }

  /** The messages that are due. `seenS` is the game time that the picture shows. */
  poll(intent: Intent, nowS: number, seenS?: number): FromHud[] {
    return [...this.wishes(nowS), ...this.calls(nowS), ...this.inputs(intent, nowS, seenS)];
  }

  private wishes(nowS: number): FromHud[] {
    if (nowS - this.wishS < WISH_REPEAT_S) return [];
    this.wishS = nowS;
    if (this.wish) return [{ t: this.wish }];
    if (this.chosen) return [this.chosen];
    return this.active ? [] : [{ t: "watch", player: this.watching }];
  }

  private calls(nowS: number): FromHud[] {
    if (this.active && nowS >= this.callDueS) {
      const { call_interval_s, call_jitter } = this.game.rules;
      this.callDueS = nowS + call_interval_s * (1 + call_jitter * (2 * Math.random() - 1));
      this.unanswered = { seq: ++this.seq, dueS: nowS, tries: CALL_TRIES };
    }
    const call = this.unanswered;
    if (!call?.tries || nowS < call.dueS) return [];
    call.tries--;
    call.dueS = nowS + CALL_REPEAT_S;
    return [{ t: "call", seq: call.seq }];
  }

  private inputs(intent: Intent, nowS: number, seen_s?: number): FromHud[] {
    const last = this.lastIntent;
    const { way, aim, fire, taps } = intent;
    const changed = !last || distance(last.way, way) > NOTICED_TURN || last.taps !== taps || last.fire !== fire;
    if (nowS - this.inputS < (changed ? INPUT_GAP_S : INPUT_EVERY_S)) return [];
    this.lastIntent = intent;
    this.inputS = nowS;
    const reload = last !== null && intent.reloads !== last.reloads;
    const ack = this.view?.tick;
    return [{ t: "input", seq: ++this.seq, move: [way.x, way.y], aim, fire, taps, reload, ack, seen_s }];
  }
}
