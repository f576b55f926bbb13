/** The console's list of recordings. */
import { byId, clock } from "../dom";
import { api } from "../server";
import { fillTable } from "./tables";

interface Listed {
  id: string;
  game: string;
  started_at: number;
  seconds: number;
  players: string[];
  live: boolean;
  replay: string;
}

export async function showReplays(token: string): Promise<void> {
  const { replays } = await api<{ replays: Listed[] }>("admin/replays", { token });
  const sought = byId<HTMLInputElement>("search").value.trim().toLowerCase();
  const found = replays.filter(({ players }) => !sought || players.some((name) => name.toLowerCase().includes(sought)));
  const rows = found.map(({ id, started_at, seconds, players, live, replay }) => ({
    key: id,
    cells: [
      players.join(", "),
      new Date(started_at * 1000).toLocaleString([], { weekday: "short", hour: "2-digit", minute: "2-digit" }),
      live ? "live" : clock(seconds),
    ],
    action: "Watch",
    // A window that this one opens inherits the token, and so may watch a fight that is still going on.
    press: () => open(`.${replay}`),
  }));
  fillTable("replays", rows);
}
