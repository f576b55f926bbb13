/** The team's result, on the card that follows a game. */
import { byId, counted, make, setText } from "../dom";
import type { Outcome, Score } from "../lib";
import { shownName } from "../names";

let listed = "";

export function showOutcome(outcome: Outcome | null, myId: number): void {
  const scores = outcome?.scores ?? [];
  byId("outcome").hidden = !outcome;
  setText("outcome-text", outcome?.text ?? "");
  setText(
    "outcome-points",
    outcome?.points && scores.length > 1 ? `Together: ${counted(outcome.points, "point")}` : "",
  );
  // Someone who played alone has all of it above.
  const rows = scores.length > 1 ? scores : [];
  if (listed === JSON.stringify(rows)) return;
  listed = JSON.stringify(rows);
  byId("outcome-scores").replaceChildren(...rows.map((score) => rowOf(score, scores, myId)));
}

function rowOf(score: Score, among: Score[], myId: number): HTMLElement {
  const hasPoints = among.some((one) => one.points);
  const figure = hasPoints ? String(score.points) : counted(score.kills, "kill");
  const row = make("li", make("bdi", shownName(score, among)), make("b", figure));
  row.classList.toggle("mine", score.id === myId);
  return row;
}
