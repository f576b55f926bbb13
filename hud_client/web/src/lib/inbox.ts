/** What the script has told and shown, which posts keep in step. */
import { GOT_EVERY_S, type Got, type Post } from "./generated.js";

export interface Message {
  type: string;
  data: unknown;
}

/** Word of messages that did not arrive: one of ours that the script refused, or some of the script's. */
export type Loss = { reason: "refused"; type: string; detail: string } | { reason: "missed"; count: number };

/** What one post has brought. */
export interface Delivery {
  messages: Message[];
  losses: Loss[];
  showsMore: boolean;
}

type Table = Record<string, unknown>;

export class Inbox {
  /** A change makes a new table, so one that has been handed out stays true to its moment. */
  shown: Table = {};
  shownToMe: Table = {};
  private series = 0;
  private revision = 0;
  private missed = 0;
  private owesGot = false;
  private gotS = -Infinity;

  /** Null for a post that brings nothing new, or that follows one which was lost. */
  take(post: Post): Delivery | null {
    if (post.series !== this.series) {
      this.series = post.series;
      this.revision = 0;
      this.missed = 0;
    }
    const held = this.revision;
    if (post.since !== held || post.revision !== held) this.owesGot = true;
    if (held < post.since || held >= post.revision) return null;
    this.revision = post.revision;
    const delivery: Delivery = { messages: [], losses: this.newlyMissed(post), showsMore: this.show(post) };
    for (const { id, type, data = null, refusal } of post.messages ?? []) {
      if (id <= held) continue;
      if (typeof refusal === "string") delivery.losses.push({ reason: "refused", type, detail: refusal });
      else delivery.messages.push({ type, data });
    }
    return delivery;
  }

  due(nowS: number, atOnce = false): Got[] {
    if (!this.owesGot || (nowS < this.gotS + GOT_EVERY_S && !atOnce)) return [];
    this.owesGot = false;
    this.gotS = nowS;
    return [{ t: "got", series: this.series, revision: this.revision }];
  }

  private newlyMissed({ missed = 0 }: Post): Loss[] {
    const count = missed - this.missed;
    if (count <= 0) return [];
    this.missed = missed;
    return [{ reason: "missed", count }];
  }

  /** Returns whether anything has changed. */
  private show({ whole = false, shown = {}, shown_to_me = {} }: Post): boolean {
    const { shown: before, shownToMe: mineBefore } = this;
    this.shown = updated(before, shown, whole);
    this.shownToMe = updated(mineBefore, shown_to_me, whole);
    return this.shown !== before || this.shownToMe !== mineBefore;
  }
}

function updated(held: Table, news: Table, whole: boolean): Table {
  if (whole) return news;
  return Object.keys(news).length ? { ...held, ...news } : held;
}
