/** What a program can listen for. The script's messages wait for a listener, since it may tell one at the join. */
import { mistake } from "./checks.js";
import type { GameEvent, View } from "./generated.js";
import type { Delivery, Loss, Message } from "./inbox.js";

const MOST_WAITING = 1024;

export interface Listeners {
  view(view: View): void;
  /** Each event in sight, once, as it arrives. `frame` gives the same ones when they are due to be drawn. */
  event(event: GameEvent): void;
  /** The server has restarted or changed its game. `game` is the new one, and all ids are void. */
  restart(): void;
  /** The client has closed, because its login is no longer welcome. */
  shutOut(reason: string): void;
  /** Each message that the script tells, once and in order. */
  message(message: Message): void;
  /** `shown` or `shownToMe` has changed. */
  shown(): void;
  /** A message did not arrive. Without a listener, this is a warning on the console. */
  dropped(loss: Loss): void;
  /** The script keeps the player out of a run, and the wish to enter has ended. */
  refusal(text: string): void;
}

export class Audience {
  private listeners: { [K in keyof Listeners]: Listeners[K][] } = {
    view: [],
    event: [],
    restart: [],
    shutOut: [],
    message: [],
    shown: [],
    dropped: [],
    refusal: [],
  };
  private waiting: Message[] = [];
  private overflow = 0;

  on<K extends keyof Listeners>(event: K, listener: Listeners[K]): void {
    const events = Object.keys(this.listeners);
    if (!events.includes(event)) throw mistake("event", `one of ${events.join(", ")}`, event);
    if (typeof listener !== "function") throw mistake("listener", "a function", listener);
    this.listeners[event].push(listener);
    // Not at once, so that listeners which are added together all hear what has waited.
    if (event === "message") queueMicrotask(() => this.passMessages());
  }

  /** A listener that throws is reported as any uncaught error is, and costs the others nothing. */
  emit<K extends keyof Listeners>(event: K, ...given: Parameters<Listeners[K]>): void {
    for (const listener of this.listeners[event]) {
      try {
        Reflect.apply(listener, undefined, given);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  deliver({ messages, losses, showsMore }: Delivery): void {
    if (showsMore) this.emit("shown");
    for (const loss of losses) this.report(loss);
    this.waiting.push(...messages);
    this.passMessages();
    this.overflow += this.waiting.splice(0, this.waiting.length - MOST_WAITING).length;
  }

  private passMessages(): void {
    if (!this.listeners.message.length) return;
    if (this.overflow) this.report({ reason: "missed", count: this.overflow });
    this.overflow = 0;
    for (const message of this.waiting.splice(0)) this.emit("message", message);
  }

  private report(loss: Loss): void {
    if (this.listeners.dropped.length) this.emit("dropped", loss);
    else if (loss.reason === "missed") console.warn(`rezhorde: ${loss.count} of the script's messages were missed`);
    else console.warn(`rezhorde: the script refused a "${loss.type}" message: ${loss.detail}`);
  }
}
