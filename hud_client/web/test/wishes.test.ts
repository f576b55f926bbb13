/** The table of cases that the Python SDK passes too. */
import assert from "node:assert/strict";
import { test } from "node:test";
import table from "../../../tests/hud_client/wish_cases.json";
import { type Me, type Summary, type View, WISH_REPEAT_S } from "../src/lib/generated";
import { Wishes } from "../src/lib/wishes";
import { viewOf } from "./samples";

const [ME, FRIEND] = [1, 2];

type Shown = Partial<{
  epoch: number;
  state: Me["state"];
  run: number;
  ready: boolean;
  choice: number;
  watching: number;
  ended_by: string;
  refusal: number;
}>;
type Call = ["enter"] | ["leave"] | ["choose", number] | ["watch", number | null];
type Step = { view: Shown } | { do: Call } | { refuses: Call } | { sends: object[] } | { sends_at_once: object[] };

function view({ epoch = 1, state = "waiting", run = 0, ready, choice, watching, ended_by, refusal }: Shown): View {
  const refused = refusal ? { id: refusal, text: "No" } : null;
  const muster = ready === undefined ? null : { ready: [ready ? ME : FRIEND], away: [], starts_in_s: 9 };
  const asked = choice ? { id: choice, prompt: "Which?", options: ["This", "That"] } : null;
  const board = { banner: null, counters: [], choice: asked };
  const summary = ended_by ? ({ cause: ended_by } as Summary) : null;
  return viewOf(1, { id: ME, state, run }, { epoch, muster, board, watching, summary, refusal: refused });
}

function call(wishes: Wishes, [name, argument]: Call): void {
  if (name === "choose") wishes.choose(argument);
  else if (name === "watch") wishes.watch(argument);
  else wishes.want(name);
}

for (const [name, steps] of Object.entries(table.cases)) {
  test(name, () => {
    const wishes = new Wishes();
    let nowS = 0;
    for (const step of steps as Step[]) {
      if ("view" in step) wishes.see(view(step.view));
      else if ("do" in step) call(wishes, step.do);
      else if ("refuses" in step) assert.throws(() => call(wishes, step.refuses), /should be/);
      else if ("sends_at_once" in step) assert.deepEqual(wishes.due(nowS), step.sends_at_once);
      else {
        nowS += WISH_REPEAT_S;
        assert.deepEqual(wishes.due(nowS), step.sends);
      }
    }
  });
}

test("a new refusal ends the wish to enter, and one that was on show does not", () => {
  const wishes = new Wishes();
  const refused = (id: number) => ({ ...view({}), refusal: { id, text: `No ${id}` } });
  wishes.see(refused(1));
  wishes.want("enter");
  wishes.due(0);
  wishes.see(refused(1));
  assert.deepEqual([wishes.wish, wishes.refusal], ["enter", null]);
  wishes.see(refused(2));
  assert.deepEqual([wishes.wish, wishes.refusal, wishes.due(9)], [null, "No 2", []]);
});

test("a wish to enter that is held back is sent once it may be", () => {
  const wishes = new Wishes();
  wishes.want("enter");
  wishes.see(view({}));
  assert.deepEqual(wishes.due(0, false), []);
  assert.deepEqual(wishes.due(0), [{ t: "enter" }]);
});

test("a negative position, or NaN, is an error while a choice is on show", () => {
  const wishes = new Wishes();
  wishes.see(view({ choice: 5 }));
  for (const option of [-1, Number.NaN]) assert.throws(() => wishes.choose(option), /counted from 0/);
});

test("watching what is no id is ignored, with one warning", (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const wishes = new Wishes();
  wishes.see(view({}));
  for (const player of ["3", -1, 1.5]) wishes.watch(player as number);
  assert.deepEqual([wishes.due(0), warn.mock.callCount()], [[], 1]);
});
