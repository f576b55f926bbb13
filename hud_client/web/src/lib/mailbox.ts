/** A HUD's side of the post, without I/O or a clock. It outlives a restart of the server, as the messages must. */
import type { FromHud, View } from "./generated.js";
import { type Delivery, Inbox } from "./inbox.js";
import { Outbox } from "./outbox.js";

export class Mailbox {
  readonly inbox = new Inbox();
  readonly outbox = new Outbox();
  private seen: { epoch: number; tick: number } | null = null;
  private beforeEnter = 0;

  /** Whether the script has heard all that was sent before the last `enter`. */
  get mayEnter(): boolean {
    return this.outbox.heard >= this.beforeEnter;
  }

  noteEnter(): void {
    this.beforeEnter = this.outbox.last;
  }

  /** Takes in a view of any epoch, since the post needs no knowledge of the game. */
  see({ epoch, tick, post }: View): Delivery | null {
    if (epoch === this.seen?.epoch && tick <= this.seen.tick) return null;
    this.seen = { epoch, tick };
    if (!post) return null;
    this.outbox.take(post.receipt);
    return this.inbox.take(post);
  }

  /** A `send` takes along the `got` that is owed. */
  due(nowS: number): FromHud[] {
    const [send] = this.outbox.due(nowS);
    const gots = this.inbox.due(nowS, send !== undefined);
    return send ? [{ ...gots[0], ...send }] : gots;
  }
}
