/** The operator's console. The page holds nothing by itself: all that it shows needs the admin token. */

import { byId, make, remembered, setText, tableRow } from "../dom";
import { api, Refusal, reasonOf } from "../lib/api";
import { distance, type Game } from "../lib/game";
import { drawArena, drawChart, placeClicked } from "./drawing";
import { rezzerColor, type Second, type State } from "./state";

const MOST_PLAYER_ROWS = 100;
const map = byId<HTMLCanvasElement>("map");
let token = remembered("sessionStorage", "token") ?? "";
let shown: { game: Game; state: State } | null = null;
let chartsDueMs = 0;

async function act<T>(route: string, body: object, describe: (reply: T) => string): Promise<void> {
  const outcome = await api<T>(`admin/${route}`, body, token).then(describe, reasonOf);
  await load().catch(() => undefined);
  setText("outcome", outcome);
}

interface Row {
  key: string;
  cells: string[];
  color?: string;
  action: string;
  press: () => void;
}

/** Rows are updated in place: one replaced between a press and its release would lose the click. */
function fillTable(id: string, rows: Row[]): void {
  const body = byId<HTMLTableSectionElement>(id);
  const keys = rows.map((row) => row.key).join();
  if (body.dataset.keys !== keys) {
    body.dataset.keys = keys;
    body.replaceChildren(...rows.map((row) => tableRow(...row.cells.map(() => make("bdi")), make("button"))));
  }
  rows.forEach((row, index) => {
    const parts = [...(body.rows[index]?.querySelectorAll<HTMLElement>("bdi, button") ?? [])];
    const texts = [...row.cells, row.action];
    for (const [i, part] of parts.entries()) if (part.textContent !== texts[i]) part.textContent = texts[i] ?? "";
    parts[0]?.style.setProperty("color", row.color ?? "");
    Object.assign(parts.at(-1) ?? {}, { onclick: row.press });
  });
}

function show(game: Game, state: State): void {
  setText(
    "headline",
    `${state.game} · ${state.active} playing · ${state.population} of ${state.cap} monsters${state.paused ? " · paused" : ""}`,
  );
  setText("pause", state.paused ? "Resume" : "Pause");
  drawArena(map, game, state);
  fillTable(
    "rezzers",
    state.rezzers.map(({ id, state: lease, monsters }) => ({
      key: id,
      cells: [id, lease === "offered" ? "silent" : lease, String(monsters)],
      color: rezzerColor(id),
      action: lease === "drained" ? "Restore" : "Drain",
      press: () =>
        act(
          "drain",
          { rezzer: id, on: lease !== "drained" },
          () => `${lease === "drained" ? "Restored" : "Drained"} ${id}`,
        ),
    })),
  );
  fillTable(
    "players",
    state.players.slice(0, MOST_PLAYER_ROWS).map(({ player, name, hp, kills, active }) => ({
      key: player,
      cells: [name, active ? String(Math.ceil(hp)) : "not in a run", String(kills)],
      action: "Kick",
      press: () => act("kick", { player }, () => `Kicked ${name}`),
    })),
  );
}

function showHistory(history: Second[], cap: number): void {
  const charts = [
    ["population", "population", "Population against the cap", "#a99bff", cap],
    ["calls", "calls_per_s", "Calls a second", "#5ec8ff", undefined],
    ["tick", "tick_ms", "Slowest tick of each second, ms", "#ffc857", undefined],
  ] as const;
  for (const [id, field, title, color, limit] of charts) {
    const values = history.map((second) => second[field]);
    setText(`${id}-title`, `${title}: ${Math.round((values.at(-1) ?? 0) * 10) / 10}`);
    drawChart(byId<HTMLCanvasElement>(id), values, color, limit);
  }
}

async function load(): Promise<State> {
  const state = await api<State>("admin/state", undefined, token);
  const game = shown?.game.epoch === state.epoch ? shown.game : await api<Game>("game");
  if (game !== shown?.game) byId("kind").replaceChildren(...game.kind_names.map((name) => make("option", name)));
  shown = { game, state };
  [byId("login").hidden, byId("console").hidden] = [true, false];
  show(game, state);
  return state;
}

async function refresh(): Promise<void> {
  const startMs = performance.now();
  try {
    const state = await load();
    if (startMs > chartsDueMs) {
      chartsDueMs = startMs + 1000;
      showHistory((await api<{ history: Second[] }>("admin/history", undefined, token)).history, state.cap);
    }
  } catch (error) {
    const denied = error instanceof Refusal && error.status === 401;
    if (denied || !shown) return askToken(denied ? "That is not the admin token." : reasonOf(error));
    setText("headline", reasonOf(error));
  }
  // A large arena's state takes the server a while to list, so it is asked for less often.
  setTimeout(refresh, 200 + 10 * Math.min(300, performance.now() - startMs));
}

function askToken(error: string): void {
  [byId("login").hidden, byId("console").hidden] = [false, true];
  setText("login-error", error);
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  token = byId<HTMLInputElement>("token").value.trim();
  remembered("sessionStorage", "token", token);
  void refresh();
});
byId("pause").addEventListener("click", () => act("pause", { on: !shown?.state.paused }, () => ""));
byId("clear").addEventListener("click", () => act("clear", {}, () => "Cleared"));
map.addEventListener("click", (event) => {
  if (!shown) return;
  const at = placeClicked(map, shown.game, event);
  if (byId<HTMLInputElement>("tool-rez").checked) {
    const kind = byId<HTMLSelectElement>("kind").value;
    void act<{ id: number }>("rez", { kind, ...at }, ({ id }) => `Rezzed ${kind} ${id}`);
    return;
  }
  const [victim] = [...shown.state.monsters].sort((a, b) => distance(a, at) - distance(b, at));
  if (!victim || distance(victim, at) > shown.game.map.width_m / 25) return setText("outcome", "No monster is there");
  const hit = { monster: victim.id, damage: byId<HTMLInputElement>("damage").valueAsNumber };
  void act<{ hits: (typeof hit)[] }>("hit", hit, ({ hits }) =>
    hits.map((part) => `Monster ${part.monster} took ${part.damage}`).join(". "),
  );
});

if (token) void refresh();
else askToken("");
