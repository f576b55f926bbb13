import assert from "node:assert/strict";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { DATA_DEPTH, SEND_REPEAT_S, SENT_WAITING } from "../src/lib/generated";
import { Outbox } from "../src/lib/outbox";

const PAYLOAD_BYTES = 1024;

function outboxOf(...data: unknown[]): Outbox {
  const outbox = new Outbox();
  for (const one of data) outbox.add("say", one);
  return outbox;
}

function due(outbox: Outbox, nowS: number): unknown[] {
  return outbox.due(nowS).flatMap(({ first, messages }) => [first, messages.map(({ data }) => data)]);
}

function nested(depth: number): unknown {
  return depth ? [nested(depth - 1)] : 0;
}

test("a message is repeated until it is heard, and a new one does not wait for the repeat", () => {
  const outbox = outboxOf("a");
  assert.deepEqual([due(outbox, 0), due(outbox, 0.1), due(outbox, SEND_REPEAT_S)], [[1, ["a"]], [], [1, ["a"]]]);
  outbox.add("say", "b");
  assert.deepEqual(due(outbox, SEND_REPEAT_S + 0.1), [1, ["a", "b"]]);
  outbox.take({ stream: outbox.stream, heard: 2, kept: 0 });
  assert.deepEqual(due(outbox, 9), []);
});

test("what was heard but not kept is sent again after a crash", () => {
  for (const after of [null, { stream: -1, heard: 3, kept: 3 }]) {
    const outbox = outboxOf("a", "b", "c");
    outbox.take({ stream: outbox.stream, heard: 3, kept: 1 });
    outbox.take(after);
    assert.deepEqual(due(outbox, 0), [2, ["b", "c"]]);
    assert.equal(outbox.due(9)[0]?.kept, 1);
  }
});

test("a full outbox refuses more, and empties in order by payloads that fit", () => {
  const all = Array.from({ length: SENT_WAITING }, (_, at) => "x".repeat(at % 880));
  const outbox = outboxOf(...all);
  assert.throws(() => outbox.add("say", 1), /1024 messages are waiting/);
  const heard: unknown[] = [];
  for (let nowS = 0; nowS < SENT_WAITING; nowS++) {
    for (const send of outbox.due(nowS)) {
      assert.ok(encode(send).length <= PAYLOAD_BYTES);
      heard.push(...send.messages.map(({ data }) => data));
    }
    outbox.take({ stream: outbox.stream, heard: heard.length, kept: heard.length });
  }
  assert.deepEqual(heard, all);
  outbox.add("say", 1);
});

test("a change to the data after it was sent changes nothing", () => {
  const data = { hats: ["cap"] };
  const outbox = outboxOf(data);
  data.hats.push("crown");
  assert.deepEqual(due(outbox, 0), [1, [{ hats: ["cap"] }]]);
});

test("plain data is taken up to its limits", () => {
  outboxOf(nested(DATA_DEPTH), 2 ** 53, -0.5, "🎩", Object.create(null), null, false).add("🎩".repeat(40), 1);
});

test("what is not plain data is refused by name, and is not queued", () => {
  const loop: unknown[] = [];
  loop.push(loop);
  const outbox = new Outbox();
  const cases: [unknown, RegExp][] = [
    [{ hat: undefined }, /data\.hat should be .* not undefined/],
    [new Array(1), /data\[0\] should be .* not undefined/],
    [{ at: [1, Number.NaN] }, /data\.at\[1\] should be a finite number/],
    [2 ** 53 + 2, /within ±2\^53/],
    [new Date(), /not a Date/],
    [new Uint8Array(1), /not a Uint8Array/],
    [BigInt(1), /not a BigInt/],
    [() => 1, /not a Function/],
    ["🎩".slice(1), /half of a surrogate pair/],
    [{ "\ud800": 1 }, /a key of data has half/],
    [JSON.parse('{"__proto__": 1}'), /__proto__/],
    [nested(DATA_DEPTH + 1), /nested over 16/],
    [loop, /nested over 16/],
    ["é".repeat(450), /may hold 900 bytes/],
  ];
  for (const [data, error] of cases) assert.throws(() => outbox.add("say", data), error);
  for (const type of ["", "x".repeat(41), "a\nb", "\ud800", 7])
    assert.throws(() => outbox.add(type as string, 1), /type should be/);
  assert.equal(outbox.last, 0);
});
