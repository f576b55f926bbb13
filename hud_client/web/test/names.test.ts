import assert from "node:assert/strict";
import { test } from "node:test";
import type { Mate } from "../src/lib";
import { shownName } from "../src/names";
import { nameIn } from "../src/play/words";

test("a guest cannot look like the holder of a ticket, whatever they type", () => {
  const everyone = [{ name: "Ann", verified: true }, { name: "Ann" }, { name: "★ Ann" }];
  const shown = everyone.map((one) => shownName(one, everyone));
  assert.deepEqual(shown, ["★ Ann", "guest: Ann", "guest: ★ Ann"]);
});

test("among guests alone, only a typed star is marked", () => {
  const guests = [{ name: "Ann" }, { name: "⭐ Bob" }];
  const shown = guests.map((one) => shownName(one, guests));
  assert.deepEqual(shown, ["Ann", "guest: ⭐ Bob"]);
});

test("namesakes are numbered from 1, however large their ids", () => {
  const team = [
    { id: 400007, name: "Dee" },
    { id: 3, name: "Ann" },
    { id: 7, name: "Dee" },
  ] as Mate[];
  const shown = team.map(({ id }) => nameIn(team, id));
  assert.deepEqual(shown, ["#2 Dee", "Ann", "#1 Dee"]);
});
