/**
 * What the player wants: to be in a run or out, an answer to a choice, and whom to watch.
 *
 * Any message may be lost, so each wish is repeated for as long as the newest view disagrees with it.
 * The Python SDK's wishes.py does the same, and tests/hud_client/wish_cases.json holds both to one table.
 */
import { mistake, warnOf } from "./checks.js";
import { type Choose, type FromHud, type Refusal, type View, WISH_REPEAT_S } from "./generated.js";

export function isReady(view: View): boolean {
  return view.muster?.ready.includes(view.me.id) ?? false;
}

export class Wishes {
  wish: "enter" | "leave" | null = null;
  /** Why the script refused the last wish to enter. */
  refusal: string | null = null;
  private view: View | null = null;
  // It outlasts the view that grants it, since an earlier `enter` may not have shown yet.
  private staysOut = false;
  // An earlier `leave` may yet end the run on show, or may have been lost. Only that run's end tells which.
  private tookLeaveBack = false;
  private runBefore = 0;
  private refusalBefore: number | undefined;
  private chosen: Choose | null = null;
  private watching: number | null = null;
  /** When each type of message was last sent for the present wish. */
  private sentS = new Map<FromHud["t"], number>();

  want(wish: "enter" | "leave"): void {
    this.wish = wish;
    this.tookLeaveBack = wish === "enter" && (this.staysOut || this.tookLeaveBack);
    this.staysOut = wish === "leave";
    this.runBefore = this.view?.me.run ?? 0;
    this.refusalBefore = this.view?.refusal?.id;
    this.refusal = null;
    this.watching = null;
    this.sentS.delete(wish);
  }

  /** The first answer holds. Without a choice it does nothing, since one may vanish at any moment. */
  choose(option: number): void {
    const choice = this.view?.board?.choice;
    // As with the key 4, when there are three options.
    if (!choice || option >= choice.options.length || this.chosen) return;
    if (!Number.isInteger(option) || option < 0) throw mistake("option", "a position, counted from 0", option);
    this.chosen = { t: "choose", choice: choice.id, option };
    this.sentS.delete("choose");
  }

  watch(player: number | null): void {
    if (player !== null && !(Number.isSafeInteger(player) && player >= 0)) {
      warnOf("player", "an id from the team, or null", player);
      return;
    }
    this.watching = player;
    this.sentS.delete("watch");
  }

  see(view: View): void {
    const restarted = this.view !== null && this.view.epoch !== view.epoch;
    if (restarted || !this.view || isReady(view)) this.runBefore = view.me.run;
    this.view = view;
    if (restarted) this.watching = null;
    if (restarted || view.board?.choice?.id !== this.chosen?.choice) this.chosen = null;
    this.wish = this.wishAfter(view);
    if (view.refusal) this.seeRefusal(view.refusal);
  }

  /** Unless `mayEnter`, a wish to enter is kept but not sent. */
  due(nowS: number, mayEnter = true): FromHud[] {
    const unmet = this.unmet().filter(({ t }) => mayEnter || t !== "enter");
    const due = unmet.filter(({ t }) => nowS >= (this.sentS.get(t) ?? -Infinity) + WISH_REPEAT_S);
    for (const { t } of due) this.sentS.set(t, nowS);
    return due;
  }

  /** One that shows before the `enter` has been sent cannot be its answer. */
  private seeRefusal({ id, text }: Refusal): void {
    if (!this.sentS.has("enter")) this.refusalBefore = id;
    if (this.wish !== "enter" || id === this.refusalBefore) return;
    this.wish = null;
    this.tookLeaveBack = false;
    this.refusal = text;
  }

  /** A player who has wished for nothing takes over what the server shows, as after a reload. */
  private wishAfter(view: View): Wishes["wish"] {
    const active = view.me.state === "active";
    if (this.wish && !this.sentS.has(this.wish)) return this.wish;
    if (this.staysOut) return active || isReady(view) ? "leave" : null;
    if (active) return null;
    if (this.tookLeaveBack && view.summary?.cause === "leaving") return "enter";
    // A run can begin and end between two views.
    const stillWaits = this.wish === "enter" && view.me.run <= this.runBefore;
    return stillWaits || isReady(view) ? "enter" : null;
  }

  private unmet(): FromHud[] {
    const { view, wish, chosen, watching } = this;
    const messages: FromHud[] = [];
    if (wish) messages.push({ t: wish });
    if (chosen) messages.push(chosen);
    if (view && view.me.state !== "active" && (view.watching ?? null) !== watching)
      messages.push({ t: "watch", player: watching });
    return messages;
  }
}
