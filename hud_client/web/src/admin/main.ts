/** The operator's console. The page holds nothing by itself: all that it shows needs the admin token. */
import { byId, make, remembered, setText } from "../dom";
import { distance, type Game, type Point, Refusal } from "../lib";
import { shownName } from "../names";
import { ROOM } from "../place";
import { api, inRoom, reasonOf } from "../server";
import { ignoreRepeatedClicks } from "./clicks";
import { drawArena, drawChart, placeClicked } from "./drawing";
import { addressOf, nodeTroubles, showNodes } from "./nodes";
import { describeProp, propAt } from "./props";
import { confirmThen, dismissQuestion } from "./question";
import { ReplayList } from "./replays";
import { showRooms } from "./rooms";
import {
  type ClusterNode,
  describeMonster,
  type ListedRoom,
  type NodeList,
  type RoomList,
  rezzerColor,
  type Second,
  type State,
} from "./state";
import { fillTable } from "./tables";
import { troubles } from "./troubles";

const SCREENS = ["login", "console", "closed"] as const;
type Screen = (typeof SCREENS)[number];

const MOST_PLAYER_ROWS = 100;
const NODES_EVERY_MS = 1000;
const STALE_MS = 2000;
const RESTART_SHOWN_MS = 120_000;
const WRONG_TOKEN = "That is not the admin token.";
const LAST_REZZER =
  "This is the last healthy rezzer. Monsters will stand still in the main room, and in any room that opens or wakes.";
const map = byId<HTMLCanvasElement>("map");
const replays = new ReplayList(byId<HTMLInputElement>("search"));
let token = remembered("sessionStorage", "token") ?? "";
let screen: Screen = "login";
let shown: { game: Game; state: State } | null = null;
let rooms: ListedRoom[] = [];
let cluster: NodeList = { nodes: [], waiting: [] };
let inspected: number | null = null;
let inspectedProp: number | null = null;
let askedMs: number | null = null;
let loadedMs = 0;
let restartMs = -Infinity;
let chartsDueMs = 0;

async function act<T>(route: string, body: object, describe: (reply: T) => string): Promise<void> {
  const outcome = await api<T>(inRoom(`admin/${route}`), { body, token, timeoutS: 8 }).then(describe, reasonOf);
  await load().catch(() => undefined);
  setText("outcome", outcome);
}

/** It names no room, so that it works while the console's own room is between nodes. */
async function drainNode(node: ClusterNode, on: boolean): Promise<void> {
  const describe = ({ left }: { left: string[] }) => {
    if (!on) return `Restored ${addressOf(node)}`;
    return `Drained ${addressOf(node)}${left.length ? `. Rooms that could not move: ${left.length}` : ""}`;
  };
  const asking = { body: { node: node.id, on }, token, timeoutS: 8 };
  setText("outcome", await api<{ left: string[] }>("admin/nodes/drain", asking).then(describe, reasonOf));
}

/** Apart from the room's state, which stops coming just when the nodes matter most. */
async function followNodes(): Promise<void> {
  if (screen === "console" && shown?.state.node) {
    cluster = await api<NodeList>("admin/nodes", { token }).catch(() => cluster);
    showNodes(cluster, drainNode);
  }
  setTimeout(followNodes, NODES_EVERY_MS);
}

function show(game: Game, state: State): void {
  const headline = [
    `${state.game} in ${state.room ? `room ${state.room}` : "the main room"}`,
    `${state.active} playing`,
    `${state.population} of ${state.cap} monsters`,
  ];
  setText("headline", [...headline, ...(state.paused ? ["paused"] : [])].join(" · "));
  setText("pause", state.paused ? "Resume" : "Pause");
  const monster = state.monsters.find(({ id }) => id === inspected);
  const prop = state.props.find(({ id }) => id === inspectedProp);
  if (inspectedProp) setText("inspected", prop ? describeProp(prop) : `Prop ${inspectedProp} is gone`);
  else if (inspected) setText("inspected", monster ? describeMonster(monster, state) : `Monster ${inspected} is gone`);
  else setText("inspected", "");
  byId("prop-key").hidden = !state.props.length;
  drawArena(map, game, state, monster ?? prop);
  showRezzers(state);
  showPlayers(state);
}

/** A drain holds in every room, so every console lists all the rezzers, each with its monsters in this room. */
function showRezzers({ rezzers, all_rezzers }: State): void {
  const healthy = Object.values(all_rezzers).filter((state) => state === "healthy").length;
  const rows = Object.entries(all_rezzers).map(([id, state]) => {
    const on = state !== "drained";
    const monsters = rezzers.find((rezzer) => rezzer.id === id)?.monsters;
    const drain = () => act("drain", { rezzer: id, on }, () => `${on ? "Drained" : "Restored"} ${id}, for every room`);
    const warn = () => confirmThen(LAST_REZZER, "Drain it", drain);
    return {
      key: id,
      cells: [id, state === "offered" ? "silent" : state, String(monsters ?? "not here")],
      color: rezzerColor(id),
      action: on ? "Drain" : "Restore",
      press: state === "healthy" && healthy === 1 ? warn : drain,
    };
  });
  fillTable("rezzers", rows);
}

function showPlayers({ players }: State): void {
  const sought = byId<HTMLInputElement>("search").value.trim().toLowerCase();
  const found = players.filter(({ name, player }) => name.toLowerCase().includes(sought) || player === sought);
  const rows = found.slice(0, MOST_PLAYER_ROWS).map(({ player, name, account, hp, kills, active }) => ({
    key: player,
    cells: [
      account ? `★ ${name} (${account})` : shownName({ name }, []),
      active ? String(Math.ceil(hp)) : "not in a run",
      String(kills),
    ],
    action: "Kick",
    press: () =>
      confirmThen(`Kick ${name} (${player})?`, "Kick them", () => act("kick", { player }, () => `Kicked ${name}`)),
  }));
  fillTable("players", rows);
  const hint = rows.length < found.length ? " Search to find the others." : "";
  setText("player-count", `Showing ${rows.length} of ${players.length} players.${hint}`);
}

/** It runs on a timer of its own, since a frozen server sends nothing that could trigger it. */
function showTrouble(): void {
  if (!shown || screen !== "console") {
    setText("trouble", "");
    return;
  }
  const nowMs = performance.now();
  const stale = askedMs !== null && nowMs - askedMs > STALE_MS;
  const ageS = Math.round((nowMs - loadedMs) / 1000);
  const lines = stale ? [`The server does not answer. What you see is ${ageS} s old.`] : troubles(shown.state, rooms);
  lines.push(...nodeTroubles(cluster));
  if (nowMs - restartMs < RESTART_SHOWN_MS) {
    const time = new Date(shown.state.started_at * 1000).toLocaleTimeString();
    lines.push(`The server restarted at ${time}.`);
  }
  setText("trouble", lines.join("\n"));
  map.classList.toggle("stale", stale || !shown.state.broker_link);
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
  askedMs ??= performance.now();
  const state = await api<State>(inRoom("admin/state"), { token });
  const game = shown?.game.epoch === state.epoch ? shown.game : await api<Game>(inRoom("game"));
  askedMs = null;
  loadedMs = performance.now();
  // A node that restarts has handed its rooms on, so on a cluster this is only ever a move.
  if (shown && !state.node && shown.state.started_at !== state.started_at) restartMs = loadedMs;
  if (game !== shown?.game) byId("kind").replaceChildren(...game.kind_names.map((name) => make("option", name)));
  shown = { game, state };
  if (screen === "login") showScreen("console");
  show(game, state);
  return state;
}

async function refresh(): Promise<void> {
  if (screen === "closed") return;
  const startMs = performance.now();
  try {
    const state = await load();
    if (startMs > chartsDueMs) {
      chartsDueMs = startMs + 1000;
      showHistory((await api<{ history: Second[] }>(inRoom("admin/history"), { token })).history, state.cap);
      const listed = await api<RoomList>("admin/rooms", { token });
      rooms = listed.rooms;
      showRooms(rooms, listed.most, cluster.nodes);
    }
  } catch (error) {
    if (ROOM && error instanceof Refusal && error.status === 404 && (await roomIsGone())) return showClosed();
    const denied = error instanceof Refusal && error.status === 401;
    if (denied || !shown) return askToken(denied ? WRONG_TOKEN : reasonOf(error));
  }
  // A large arena's state takes the server a while to list, so it is asked for less often.
  setTimeout(refresh, 200 + 10 * Math.min(100, performance.now() - startMs));
}

/** A 404 alone proves nothing, since a proxy may give it while the server restarts. */
async function roomIsGone(): Promise<boolean> {
  const listed = await api<RoomList>("admin/rooms", { token }).catch(() => null);
  return listed !== null && !listed.rooms.some(({ room }) => room === ROOM);
}

async function closeRoom(): Promise<void> {
  await api(inRoom("admin/rooms/close"), { body: {}, token }).then(showClosed, (error) =>
    setText("outcome", reasonOf(error)),
  );
}

function showScreen(wanted: Screen): void {
  screen = wanted;
  for (const id of SCREENS) byId(id).hidden = id !== wanted;
  if (wanted === "console") {
    replays.start(token);
  } else {
    replays.stop();
    dismissQuestion();
  }
}

function askToken(error: string): void {
  showScreen("login");
  setText("login-error", error);
}

function showClosed(): void {
  showScreen("closed");
  setText("closed-text", shown ? `Room ${ROOM} has closed` : `There is no room ${ROOM}. It may have closed.`);
}

function clickMap(game: Game, state: State, at: Point): void {
  if (byId<HTMLInputElement>("tool-rez").checked) {
    const kind = byId<HTMLSelectElement>("kind").value;
    void act<{ id: number }>("rez", { kind, ...at }, ({ id }) => `Rezzed ${kind} ${id}`);
    return;
  }
  const [nearest] = [...state.monsters].sort((a, b) => distance(a, at) - distance(b, at));
  const gapM = nearest ? distance(nearest, at) : Infinity;
  // A monster that was clicked comes before the prop that it stands on.
  const showsProp = byId<HTMLInputElement>("tool-inspect").checked && gapM > game.map.width_m / 100;
  const prop = showsProp ? propAt(state.props, at, game.map.width_m / 200) : undefined;
  inspectedProp = prop?.id ?? null;
  inspected = nearest && !prop && gapM < game.map.width_m / 25 ? nearest.id : null;
  setText("outcome", inspected || inspectedProp ? "" : "No monster is there");
  show(game, state);
  if (!inspected || !byId<HTMLInputElement>("tool-hit").checked) return;
  const hit = { monster: inspected, damage: byId<HTMLInputElement>("damage").valueAsNumber };
  void act<{ hits: (typeof hit)[] }>("hit", hit, ({ hits }) =>
    hits.map((part) => `Monster ${part.monster} took ${part.damage}`).join(". "),
  );
}

byId("login").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = byId<HTMLInputElement>("token").value.trim();
  // A header cannot even carry other characters.
  if (!/^[ -~]+$/.test(typed))
    return askToken(`${WRONG_TOKEN} It has only plain letters and signs, and no curly quotes.`);
  token = typed;
  remembered("sessionStorage", "token", token);
  void refresh();
});
byId("pause").addEventListener("click", () => act("pause", { on: !shown?.state.paused }, () => ""));
byId("clear").addEventListener("click", () => act("clear", {}, () => "Cleared"));
byId("main-room").hidden = byId("close-room").hidden = !ROOM;
byId("close-room").addEventListener("click", () =>
  confirmThen(`Close room ${ROOM}? Its runs end.`, "Close it", closeRoom),
);
byId("search").addEventListener("input", () => shown && showPlayers(shown.state));
map.addEventListener(
  "click",
  (event) => shown && clickMap(shown.game, shown.state, placeClicked(map, shown.game, event)),
);
ignoreRepeatedClicks(map);
setInterval(showTrouble, 250);
void followNodes();

if (token) void refresh();
else askToken("");
