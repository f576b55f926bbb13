import assert from "node:assert/strict";
import { test } from "node:test";
import vectors from "../../../tests/protocol/compact_vectors.json";
import { packInput, unpackCompact } from "../src/lib/compact";

const bytesOf = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

test("a view is read as the server's own reader reads it", () => {
  const view = unpackCompact(bytesOf(vectors.view)) as unknown as Record<string, Record<string, number>[]>;
  for (const [name, rows] of Object.entries(vectors.rows)) {
    assert.equal(view[name]?.length, rows.length);
    for (const [number, row] of rows.entries())
      for (const [column, value] of Object.entries(row))
        assert.ok(Math.abs((view[name]?.[number]?.[column] ?? Number.NaN) - value) < 1e-3, `${name}.${column}`);
  }
});

test("a view that is cut short is refused", () => {
  assert.throws(() => unpackCompact(bytesOf(vectors.view.slice(0, 260))), RangeError);
});

test("an input is written as the server reads it", () => {
  assert.deepEqual(packInput({ t: "input", ...vectors.held }), bytesOf(vectors.input));
});
