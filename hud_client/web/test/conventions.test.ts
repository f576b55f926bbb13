import assert from "node:assert/strict";
import { test } from "node:test";
import type { Game } from "../src/lib";
import { menusIn, pingIn, tagIn } from "../src/play/conventions";
import { pingKey } from "../src/play/keys";

const ODD = [null, 7, "text", true, [], [null, 7, []], {}, [{}], [{ type: 7, choices: [{ value: 1 }] }]];

test("a menu of another shape gives one warning, which says what is wanted", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  for (const menus of [undefined, null, [], [{ type: "hat", choices: [] }]]) menusIn({ menus });
  assert.equal(warn.mock.callCount(), 0);
  menusIn({ menus: [{ type: "hat", choices: ["cap"] }] });
  assert.match(String(warn.mock.calls[0]?.arguments[0]), /menus.*"type".*"choices".*"value"/);
  menusIn({ menus: { type: "hat" } });
  assert.equal(warn.mock.callCount(), 1);
});

test("a menu needs only a type and values", () => {
  const [menu] = menusIn({ menus: [{ type: "hat", chosen: [2], choices: [{ value: "cap" }, { value: [2] }, {}, 3] }] });
  assert.deepEqual(menu?.choices, [
    { value: "cap", title: "cap", note: "", locked: false, chosen: false },
    { value: [2], title: "[2]", note: "", locked: false, chosen: true },
  ]);
});

test("what has another shape is left out", () => {
  for (const odd of ODD) {
    assert.deepEqual(menusIn({ menus: odd }), []);
    assert.deepEqual(menusIn({ menus: [{ type: "hat", choices: odd }] }), []);
    assert.equal(tagIn({ tags: odd }, 1), "");
    assert.equal(pingIn({ type: "ping", data: odd }), null);
  }
  assert.equal(tagIn({ tags: { 1: { a: 1 } } }, 1), "");
  assert.equal(pingIn({ type: "ping", data: { x: "1", y: 2 } }), null);
});

test("a ping's key is one that no action has", () => {
  const game = { actions: { grenade: { key: "q" }, dash: { key: "f" } } } as unknown as Game;
  assert.equal(pingKey(game), "c");
});
