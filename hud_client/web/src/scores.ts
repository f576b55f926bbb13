/** The high-score page. It refreshes itself, so that it can stay up on a screen all evening. */

import { byId, clock, make, setText, tableRow } from "./dom";
import { api, reasonOf } from "./lib/api";

interface Table {
  game: string;
  scores: { name: string; survived_s: number; kills: number }[];
}

async function refresh(): Promise<void> {
  try {
    for (const period of ["today", "all"]) {
      const { game, scores } = await api<Table>(`scores?period=${period}`);
      const rows = scores.map((run, i) => tableRow(i + 1, make("bdi", run.name), clock(run.survived_s), run.kills));
      byId(period).replaceChildren(...(rows.length ? rows : [tableRow("", "No runs yet", "", "")]));
      setText("game", `high scores: ${game}`);
    }
    setText("error", "");
  } catch (error) {
    setText("error", reasonOf(error));
  }
  setTimeout(refresh, 3000);
}

void refresh();
