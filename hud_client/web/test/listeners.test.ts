import assert from "node:assert/strict";
import { test } from "node:test";
import type { Delivery, Loss } from "../src/lib/inbox";
import { Audience } from "../src/lib/listeners";

function deliveryOf(...data: unknown[]): Delivery {
  return { messages: data.map((one) => ({ type: "say", data: one })), losses: [], showsMore: false };
}

test("messages wait for the first listeners", async () => {
  const audience = new Audience();
  const heard: unknown[] = [];
  audience.deliver(deliveryOf(1));
  audience.on("message", ({ data }) => heard.push(data));
  audience.on("message", ({ data }) => heard.push(data));
  await Promise.resolve();
  assert.deepEqual(heard, [1, 1]);
});

test("only so many wait, and the rest are reported as missed", async () => {
  const audience = new Audience();
  const heard: unknown[] = [];
  const losses: Loss[] = [];
  for (let count = 0; count < 1030; count++) audience.deliver(deliveryOf(count));
  audience.on("message", ({ data }) => heard.push(data));
  audience.on("dropped", (loss) => losses.push(loss));
  await Promise.resolve();
  assert.deepEqual([heard[0], heard.length, losses], [6, 1024, [{ reason: "missed", count: 6 }]]);
});

test("a listener that throws loses no message, and its error still surfaces", (t) => {
  const audience = new Audience();
  const heard: unknown[] = [];
  audience.on("message", ({ data }) => assert.notEqual(data, 1));
  audience.on("message", ({ data }) => heard.push(data));
  const later = t.mock.method(globalThis, "queueMicrotask", () => {});
  audience.deliver(deliveryOf(1, 2));
  later.mock.restore();
  assert.deepEqual(heard, [1, 2]);
  assert.throws(later.mock.calls[0]?.arguments[0] as () => void, assert.AssertionError);
});
