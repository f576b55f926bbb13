import assert from "node:assert/strict";
import { test } from "node:test";
import { counted } from "../src/dom";
import type { Game } from "../src/lib/game";
import { EventType, type GameEvent, type Mate, type Me, type Summary, type View } from "../src/lib/generated";
import { armed, type Happening, next, type State } from "../src/play/machine";
import { ending, nameIn } from "../src/play/words";
import { viewOf } from "./samples";

const DEATH = { survived_s: 9, kills: 1, cause: "zombie", ranked: true, rank: 1, rank_today: 1 } as Summary;
const BOB = { id: 2, name: "Bob", state: "active" } as Mate;

function view(me: Partial<Me>, rest: Partial<View> = {}, entering = false, team = [BOB]): Happening {
  return { is: "view", view: viewOf(1, { run_s: 42, kills: 3, ...me }, { events: [], ...rest }), team, entering };
}
const dead = view({ state: "dead" }, { summary: DEATH });

/** A page that is in a run at time 0, after the given happenings, each with its time. */
function after(...steps: [number, Happening][]): State {
  const running = next({ name: "connecting" }, view({}), 0);
  return steps.reduce((state, [timeS, event]) => next(state, event, timeS), running);
}

test("taps that go on after a death start nothing, however long they last", () => {
  const taps = [1.3, 2, 2.9, 3.8].flatMap((timeS): [number, Happening][] => [
    [timeS, { is: "touched" }],
    [timeS + 0.05, { is: "enter" }],
  ]);
  const state = after([1, dead], ...taps);
  assert.equal(state.name, "resting");
  assert.equal(armed(state, 4.9), false);
  assert.equal(next(state, { is: "enter" }, 5.1).name, "entering");
});

test("leaving takes a second, deliberate press, and the question lapses", () => {
  const leaveOf = (state: State) => state.name === "running" && state.leave.is;
  assert.equal(leaveOf(after([1, { is: "leave" }], [1.2, { is: "confirmLeave" }])), "asked");
  assert.equal(leaveOf(after([1, { is: "leave" }], [7, view({})])), "no");
  assert.equal(leaveOf(after([1, { is: "leave" }], [2, { is: "confirmLeave" }], [9, view({})])), "confirmed");
});

test("a run that the server has lost ends with what the page last saw, and the reason", () => {
  const waiting = view({ state: "waiting", run: 0 });
  for (const [steps, cause] of [
    [[], "silence"],
    [[[1, { is: "restart" }]], "a restart"],
  ] as [[number, Happening][], string][]) {
    const state = after(...steps, [2, waiting], [3, waiting]);
    assert.ok(state.name === "resting");
    assert.deepEqual([state.result?.summary.cause, state.result?.summary.survived_s], [cause, 42]);
  }
});

test("a watched friend's fall is told, and the next friend after the last is the first", () => {
  const watchNext: Happening = { is: "watchNext", friends: [2, 3] };
  const fell = view({ state: "dead" }, { events: [{ type: EventType.death, player: 2 } as GameEvent] });
  const state = after([1, dead], [3, watchNext], [4, watchNext], [5, watchNext], [6, fell], [7, dead]);
  assert.ok(state.name === "watching");
  assert.deepEqual([state.friend, state.fate], [2, "down"]);
});

test("a page that is reloaded while ready shows so", () => {
  assert.equal(next({ name: "connecting" }, view({ state: "waiting" }, {}, true), 0).name, "entering");
});

test("ready can be taken back, but not by the second tap of a double tap", () => {
  const ready = after([1, dead], [3, { is: "enter" }]);
  const names = [3.2, 4].map((timeS) => next(ready, { is: "notReady" }, timeS).name);
  assert.deepEqual(names, ["entering", "resting"]);
});

test("a run that begins and ends between two views brings the card back", () => {
  assert.equal(after([1, dead], [3, { is: "enter" }], [4, dead]).name, "resting");
});

test("a kick reaches the player in any state", () => {
  const state = after([1, { is: "refused", error: "kicked", field: "name" }]);
  assert.deepEqual(state, { name: "naming", error: "kicked", field: "name" });
});

test("the words fit what they name", () => {
  const game = { words: { office: "crypt" } } as Game;
  const endings = ["The Weaver", "ogre", "a trap", "leaving", "constructor"].map((cause) =>
    ending({ cause } as Summary, game),
  );
  assert.deepEqual(endings, [
    "Killed by The Weaver",
    "Killed by an ogre",
    "Killed by a trap",
    "You slipped back to the crypt",
    "Killed by a constructor",
  ]);
  assert.deepEqual([counted(1, "kill"), counted(2, "kill")], ["1 kill", "2 kills"]);
  assert.deepEqual([nameIn([BOB], 2), nameIn([BOB, { ...BOB, id: 5 }], 5)], ["Bob", "#2 Bob"]);
});
