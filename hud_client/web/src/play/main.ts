/** The browser HUD: feeds the state machine with what happens, and carries out what each new state asks for. */
import { byId, setText } from "../dom";
import type { Game, Message } from "../lib";
import { Client, fetchGame, now, Refusal } from "../lib";
import { forgetLinkedTicket, keepLogin, linkedTicket, playLink, ROOM, reloadWhenRestored, savedLogin } from "../place";
import { reasonOf, roomList, SERVER_URL } from "../server";
import { ActionBar } from "./actions";
import { arrival } from "./arrival";
import { Bestiary } from "./bestiary";
import { BoardPanel } from "./board";
import { friendsInPlay, showState } from "./cards";
import { Controls } from "./controls";
import { menusIn, pingIn, takesPings } from "./conventions";
import { isOnControl, isTyped } from "./focus";
import { showWaysIn } from "./front";
import { describeGame } from "./help";
import { actionOn } from "./keys";
import { showLoading } from "./loading";
import { fillJoinForm, followsInvitation, joinAs, patiently } from "./login";
import { type Happening, next, START, type State } from "./machine";
import { bindMatches, isMismatch, offerMatches, orMatchAgain } from "./matches";
import { MenuPanel } from "./menus";
import { Panels } from "./panels";
import { PingControls } from "./pings";
import { bindRooms, offerRooms, showWayBack } from "./rooms";
import { bindSheets, openSheet, sheetIsOpen } from "./sheets";
import { Sound } from "./sound";
import { Stage } from "./stage";
import { claimForThisTab } from "./tabs";
import { whyShutOut } from "./words";

const PANELS_EVERY_S = 0.06;
const LEAN_PANELS_EVERY_S = 0.25;

const canvas = byId<HTMLCanvasElement>("scene");
const sound = new Sound();
const controls = new Controls(canvas);
const stage = new Stage(canvas, controls, sound);
const bestiary = new Bestiary(stage.gallery);
const panels = new Panels();
const board = new BoardPanel((option) => client?.choose(option));
const actionBar = new ActionBar({ use: () => client && stage.use(client), act });
const menus = new MenuPanel(pick);
const pings = new PingControls(
  (onScreen) => stage.placeAt(onScreen),
  (place) => send("ping", place),
);
let panelsDueS = 0;
let state = START;
let client: Client | null = null;
let game: Game | null = null;
let hasRooms = false;

const watched = (shown: State) => (shown.name === "watching" ? shown.friend : null);
const leaving = (shown: State) => shown.name === "running" && shown.leave.is === "confirmed";

function act(action: string, byThumb: boolean): void {
  if (byThumb) controls.aimAhead();
  // The press goes out at once, and must carry the aim of this moment.
  client?.input(controls.read());
  client?.act(action);
}

function pick(type: string, value: unknown): void {
  setText("refusal", "");
  send(type, value);
}

/** A script may offer a choice that is too large to send. */
function send(type: string, data: unknown): void {
  try {
    client?.send(type, data);
  } catch (error) {
    console.warn(`rezhorde: ${reasonOf(error)}`);
  }
}

function mark(joined: Client, message: Message): void {
  const ping = takesPings(joined.shown) ? pingIn(message) : null;
  if (!ping) return;
  stage.marks.add(ping, joined.team, joined.view?.me.id, now());
  sound.play("ping");
}

function happen(event: Happening): void {
  const before = state;
  state = next(before, event, now());
  if (event.is !== "view" || state.name !== before.name) panelsDueS = 0;
  if (watched(state) !== watched(before)) client?.watch(watched(state));
  if (event.is === "enter" && state !== before) client?.enter();
  if (state.name !== "resting" && state.name !== "watching") setText("refusal", "");
  if (event.is === "notReady" && state !== before) client?.leave();
  if (leaving(state) && !leaving(before)) client?.leave();
  if (state.name === "naming" && state !== before) {
    openSheet(null);
    showWayBack();
    if (game) showWaysIn(game, hasRooms);
    showState(state, client, now());
    byId(state.field).focus();
  }
}

async function play(name: () => string): Promise<void> {
  const delayed = (trouble: string) => happen({ is: "joinDelayed", trouble });
  try {
    const credentials = await patiently(() => orMatchAgain(joinAs(name())), delayed);
    // A ticket may be for another room than the address names.
    if (credentials.room !== ROOM) return location.replace(playLink(credentials.room));
    const joined = await patiently(() => fetchGame(SERVER_URL, ROOM), delayed);
    follow(new Client(SERVER_URL, credentials, joined));
  } catch (error) {
    const isForbidden = error instanceof Refusal && error.status === 403;
    const field = isForbidden && !linkedTicket() ? "code" : "name";
    if (field === "code") byId("code").hidden = false;
    // Where no code is asked for, it is the login that has lapsed.
    if (field === "code" && game?.needs_ticket) keepLogin(null);
    // A room that has closed leaves the ticket good for another.
    if (!isMismatch(error)) forgetLinkedTicket();
    happen({ is: "refused", error: reasonOf(error), field });
  }
}

function follow(joined: Client): void {
  const letGo = () => {
    tabs.close();
    // A reload looks the same as a closed tab, and must cost neither a seat nor a ready.
    joined.close({ returning: true });
  };
  const giveUp = (error: string) => {
    letGo();
    keepLogin(null);
    client = null;
    happen({ is: "refused", error, field: "name" });
  };
  const tabs = claimForThisTab(joined.ticket, () =>
    giveUp("Your player has moved to another tab. You can join here as a new one."),
  );
  // A page in the Back cache must not contend with the one that follows it.
  addEventListener("pagehide", letGo);
  client = joined;
  describeGame(joined.game);
  joined.on("view", (view) => happen({ is: "view", view, team: joined.team, entering: joined.entering }));
  joined.on("refusal", (text) => {
    setText("refusal", text);
    // Most often it is a choice that is missing.
    byId("menus").scrollIntoView({ block: "nearest" });
  });
  joined.on("dropped", (loss) => {
    if (loss.reason !== "refused") return;
    if (joined.active) stage.effects.say(loss.detail);
    else setText("refusal", loss.detail);
  });
  joined.on("message", (message) => mark(joined, message));
  joined.on("shutOut", (reason) => giveUp(whyShutOut(reason)));
  let rules = rulesOf(joined.game);
  joined.on("restart", () => {
    const before = rules;
    rules = rulesOf(joined.game);
    describeGame(joined.game);
    stage.effects.forgetProps();
    stage.effects.say(rules === before ? "Back in touch with the server" : "The game has been updated");
    happen({ is: "restart" });
  });
  happen({ is: "joined" });
  showWaysIn(joined.game, hasRooms);
  // Its links may hold the ticket that has just been spent.
  showWayBack();
  if (arrival.invites) openSheet("invitation");
  arrival.invites = false;
}

function bindButtons(): void {
  const actions = {
    enter: () => happen({ is: "enter" }),
    "not-ready": () => happen({ is: "notReady" }),
    leave: () => happen({ is: "leave" }),
    "confirm-leave": () => happen({ is: "confirmLeave" }),
    stay: () => happen({ is: "stay" }),
    watch: () => client && happen({ is: "watchNext", friends: friendsInPlay(client).map((mate) => mate.id) }),
    "stop-watching": () => happen({ is: "stopWatching" }),
    mute: () => {
      sound.toggle();
      panelsDueS = 0;
    },
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  addEventListener("click", (event) => {
    // A button or link that kept the focus would take the space bar, which fires, and Enter.
    if (event.detail && event.target instanceof HTMLElement) event.target.closest<HTMLElement>("button, a")?.blur();
  });
  addEventListener("pointerdown", () => happen({ is: "touched" }));
  controls.isTaken = (event) => actionOn(client?.game, event) !== undefined;
  addEventListener("keydown", (event) => {
    if (isTyped(event) || event.repeat || controls.isTaken(event)) return;
    if (event.code === "KeyM") actions.mute();
    if (event.code === "KeyH") openSheet(sheetIsOpen() ? null : "help");
    if (event.key === "Enter" && !isOnControl(event) && !sheetIsOpen()) actions.enter();
  });
  byId("join").addEventListener("submit", (event) => {
    event.preventDefault();
    if (state.name !== "naming" || followsInvitation()) return;
    happen({ is: "submitted" });
    void play(() => byId<HTMLInputElement>("name").value);
  });
}

function draw(): void {
  const nowS = now();
  if (client) stage.drawPlay(client, watched(state), nowS);
  else if (game) stage.drawBackdrop(game, nowS);
  if (nowS >= panelsDueS) showPanels(nowS);
}

/** As text, to tell an edited game from one that has only restarted. */
function rulesOf(played: Game): string {
  return JSON.stringify({ ...played, epoch: 0 });
}

/** Each change to the page costs a layout, so it is made less often than the picture. */
function showPanels(nowS: number): void {
  panelsDueS = nowS + (stage.effects.lean ? LEAN_PANELS_EVERY_S : PANELS_EVERY_S);
  const shown = client?.game ?? game;
  if (shown) bestiary.update(shown);
  showLoading(stage.gallery.progress);
  showState(state, client, nowS);
  if (client?.view) {
    panels.update(client, (prop) => stage.effects.motionOf(prop).flash, stage.marks.at(nowS));
    actionBar.update(client.game, client.view, controls.touched);
  }
  board.update(client?.view?.board, state.name === "running" ? undefined : client?.view?.refusal?.text);
  menus.update(menusIn(client?.shownToMe ?? {}));
  pings.update(client && takesPings(client.shown) ? client.game : null, controls.touched);
  setText("ping", `${Math.round((client?.pingS ?? 0) * 1000)} ms`);
  setText("mute", sound.muted ? "Unmute" : "Mute");
  setText("toast", stage.effects.notice);
}

async function start(): Promise<void> {
  const frame = () => {
    requestAnimationFrame(frame);
    draw();
  };
  frame();
  bindButtons();
  bindSheets();
  bindRooms();
  bindMatches();
  fillJoinForm();
  showWayBack();
  reloadWhenRestored();
  // A link that differs from the address only after its # loads no page.
  addEventListener("hashchange", () => (linkedTicket() ? location.reload() : fillJoinForm()));
  // A hidden tab has no frames, and must still notice that its keys were let go.
  addEventListener("blur", () => client?.input(controls.read()));
  game = await patiently(
    () => orMatchAgain(fetchGame(SERVER_URL, ROOM)),
    (trouble) => happen({ is: "delayed", trouble }),
  );
  describeGame(game);
  byId("code").hidden = !game.needs_code;
  const offered = offer(game);
  const saved = savedLogin();
  // Where every way in needs a ticket, spending it here would leave none for Quick play.
  const choosesRoom = game.needs_ticket && !ROOM && linkedTicket() && (await offered);
  if (!choosesRoom && (saved || linkedTicket() || arrival.name)) await play(() => arrival.name || (saved?.name ?? ""));
  else happen({ is: "refused", error: "", field: "name" });
}

/** Returns whether the host has rooms. */
async function offer(here: Game): Promise<boolean> {
  const list = await roomList();
  hasRooms = list.games.length > 0;
  offerRooms(here, list.games);
  offerMatches(list, here.name, here.room_options);
  showWaysIn(here, hasRooms);
  return hasRooms;
}

start().catch((error) => happen({ is: "refused", error: reasonOf(error), field: "name" }));
