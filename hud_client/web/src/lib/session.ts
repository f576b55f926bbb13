/** A HUD's side of the protocol, without I/O or a clock: which views to believe, and which messages are due. */
import { actionsOf, distance, type Game, hasProps } from "./game.js";
import { type Answer, CALL_REPEAT_S, CALL_TRIES, type FromHud, type Input, type Mate, type View } from "./generated.js";
import type { Intent } from "./intent.js";
import { Presses } from "./presses.js";
import { Props } from "./props.js";
import { Wishes } from "./wishes.js";

const INPUT_EVERY_S = 0.05;
const INPUT_GAP_S = 0.02;
const NOTICED_TURN = 0.05;

export class Session {
  view: View | null = null;
  team: Mate[] = [];
  presses: Presses;
  private props: Props;
  private epoch: number;
  private sentCounts: number[] | null = null;
  private pressS = -Infinity;
  private lastIntent: Intent | null = null;
  private inputS = -Infinity;
  private callDueS = -Infinity;
  private unanswered: { seq: number; dueS: number; tries: number } | null = null;

  constructor(
    readonly game: Game,
    private seq = 0,
    private wishes = new Wishes(),
  ) {
    this.presses = new Presses(game);
    this.props = new Props(game);
    this.epoch = game.epoch;
  }

  get active(): boolean {
    return this.view?.me.state === "active";
  }

  /** Takes in a view of this game's epoch. Returns false for one that is no newer than the last. */
  see(view: View): boolean {
    if (this.view && view.tick <= this.view.tick) return false;
    this.props.take(view.prop_news);
    view.props = this.props.all;
    view.cooldowns ??= {};
    this.view = view;
    this.team = view.team ?? this.team;
    this.wishes.see(view);
    return true;
  }

  /** Until another epoch's game is fetched, inputs must not pass this one's props and presses off as its own. */
  hearOf(epoch: number): void {
    if (epoch === this.epoch) return;
    this.presses = new Presses(this.game);
    this.props = new Props(this.game);
    this.epoch = epoch;
  }

  answered(answer: Answer): void {
    if (answer.seq === this.unanswered?.seq) this.unanswered = null;
  }

  /** The messages that are due. `seenS` is the game time that the picture shows. */
  poll(intent: Intent, nowS: number, seenS?: number, mayEnter = true): FromHud[] {
    return [...this.wishes.due(nowS, mayEnter), ...this.calls(nowS), ...this.inputs(intent, nowS, seenS)];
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
    // A program that presses without a pause must not flood the server.
    const pressed = this.presses.counts !== this.sentCounts && nowS - this.pressS >= INPUT_EVERY_S;
    if (!pressed && nowS - this.inputS < (changed ? INPUT_GAP_S : INPUT_EVERY_S)) return [];
    if (pressed && this.sentCounts) this.pressS = nowS;
    this.sentCounts = this.presses.counts;
    this.lastIntent = intent;
    this.inputS = nowS;
    const reload = last !== null && intent.reloads !== last.reloads;
    const ack = this.view?.tick;
    return [
      { t: "input", seq: ++this.seq, move: [way.x, way.y], aim, fire, taps, reload, ack, seen_s, ...this.counts() },
    ];
  }

  private counts(): Partial<Input> {
    if (!hasProps(this.game) && !actionsOf(this.game).length) return {};
    return { props_seen: this.props.revision, tally: this.presses.tally, presses: this.presses.counts };
  }
}
