import assert from "node:assert/strict";
import { test } from "node:test";
import { GOT_EVERY_S, type Post, type Send } from "../src/lib/generated";
import { Mailbox } from "../src/lib/mailbox";
import { viewOf } from "./samples";

let tick = 0;

function posted(since: number, revision: number, rest: Partial<Post> = {}) {
  return viewOf(++tick, {}, { post: { series: 7, since, revision, ...rest } });
}

function told(...ids: number[]): Partial<Post> {
  return { messages: ids.map((id) => ({ id, type: "count", data: id })) };
}

test("each message arrives once and in order, through repeats and a lost post", () => {
  const mailbox = new Mailbox();
  const views = [
    posted(0, 1, told(1)),
    posted(2, 3, told(3)),
    posted(0, 3, told(1, 2, 3)),
    posted(0, 3, told(1, 2, 3)),
  ];
  const messages = views.flatMap((view) => mailbox.see(view)?.messages ?? []);
  const counts = messages.map(({ data }) => data);
  assert.deepEqual(counts, [1, 2, 3]);
});

test("a post is acknowledged unless both sides agree, and not too often", () => {
  const mailbox = new Mailbox();
  mailbox.see(posted(4, 4));
  assert.deepEqual(mailbox.due(0), [{ t: "got", series: 7, revision: 0 }]);
  mailbox.see(posted(0, 4));
  assert.deepEqual([mailbox.due(0.1), mailbox.due(GOT_EVERY_S)], [[], [{ t: "got", series: 7, revision: 4 }]]);
  mailbox.see(posted(4, 4));
  assert.deepEqual(mailbox.due(9), []);
});

test("shown keys are replaced one by one, or all at once by a whole post of a new series", () => {
  const mailbox = new Mailbox();
  const { inbox } = mailbox;
  mailbox.see(posted(0, 1, { whole: true, shown: { a: 1, b: 1 }, shown_to_me: { hats: 1 } }));
  assert.equal(mailbox.see(posted(1, 2, { shown: { b: 2 } }))?.showsMore, true);
  assert.equal(mailbox.see(posted(2, 3, told(3)))?.showsMore, false);
  assert.deepEqual([inbox.shown, inbox.shownToMe], [{ a: 1, b: 2 }, { hats: 1 }]);
  mailbox.see(posted(0, 1, { series: 8, whole: true, shown: { c: 3 } }));
  assert.deepEqual([inbox.shown, inbox.shownToMe], [{ c: 3 }, {}]);
});

test("a refusal and a rise in missed are losses, and not messages", () => {
  const mailbox = new Mailbox();
  mailbox.see(posted(0, 3, { missed: 2 }));
  const delivery = mailbox.see(posted(3, 9, { missed: 5, messages: [{ id: 9, type: "buy", refusal: "no such hat" }] }));
  assert.deepEqual(delivery?.messages, []);
  assert.deepEqual(delivery?.losses, [
    { reason: "missed", count: 3 },
    { reason: "refused", type: "buy", detail: "no such hat" },
  ]);
});

test("a late view's post is ignored, but not one of a new epoch", () => {
  const mailbox = new Mailbox();
  const late = posted(0, 1, { series: 6, ...told(1) });
  mailbox.see(posted(0, 1));
  assert.equal(mailbox.see(late), null);
  assert.equal(mailbox.see({ ...late, epoch: 2 })?.messages.length, 1);
});

test("an enter waits for the messages before it, and for no later one", () => {
  const mailbox = new Mailbox();
  mailbox.outbox.add("class", "medic");
  mailbox.noteEnter();
  mailbox.outbox.add("say", "hello");
  assert.equal(mailbox.mayEnter, false);
  mailbox.see(posted(0, 0, { receipt: { stream: mailbox.outbox.stream, heard: 1, kept: 0 } }));
  mailbox.see(viewOf(++tick, {}));
  assert.equal(mailbox.mayEnter, true);
  mailbox.see(posted(0, 0));
  assert.equal(mailbox.mayEnter, false);
});

test("a send carries the got that is owed", () => {
  const mailbox = new Mailbox();
  mailbox.see(posted(0, 4));
  mailbox.outbox.add("buy", 1);
  const sent = (mailbox.due(0) as Send[]).map(({ t, series, revision }) => [t, series, revision]);
  assert.deepEqual([sent, mailbox.due(GOT_EVERY_S)], [[["send", 7, 4]], []]);
});
