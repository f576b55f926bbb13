/** Playing with strangers: Quick play, and the open rooms. The panel is on the front page, and in a sheet. */
import { byId, setText } from "../dom";
import { listRooms, matchRoom, Refusal, type RoomList } from "../lib";
import { goTo, holdJoinCode, linkedTicket, ROOM, savedLogin } from "../place";
import { reasonOf, SERVER_URL } from "../server";
import { type Arrival, arrival, expectAt } from "./arrival";
import { RoomListing } from "./listing";
import { keepName, typedJoinCode, withJoinCode } from "./login";
import { GamePicker, type Picked } from "./picker";

const REFRESH_MS = 4000;

export const matchPicker = new GamePicker("match");
const listing = new RoomListing((room) => void leaveFor(async (name) => ({ room, name })));

export function bindMatches(): void {
  byId("quick-play").addEventListener("click", () => {
    const { picked } = matchPicker;
    void leaveFor(async (name) => ({ room: await match(picked), name, rematch: picked }));
  });
}

export function offerMatches(list: RoomList, game: string, options: Picked["options"]): void {
  matchPicker.offer(list.games);
  matchPicker.pick(game, options);
  listing.show(list);
  setInterval(refreshRooms, REFRESH_MS);
}

export function placeFinder(inSheet: boolean): void {
  const home = byId(inSheet ? "matches-body" : "front-matches");
  if (byId("finder").parentElement !== home) home.append(byId("finder"));
  setText("match-error", "");
  if (inSheet) void refreshRooms();
}

/** Whether a matched room has turned out to be closed or full. */
export function isMismatch(error: unknown): boolean {
  return error instanceof Refusal && (error.status === 404 || /\bis full\b/.test(error.message));
}

/** If a match has led to a room that is full or closed, it asks for one more. A page that leaves never settles. */
export async function orMatchAgain<T>(attempt: Promise<T>): Promise<T> {
  try {
    return await attempt;
  } catch (error) {
    const { rematch, name } = arrival;
    if (!rematch || !isMismatch(error)) throw error;
    arrival.rematch = undefined;
    const room = await match(rematch);
    if (room === ROOM) throw error;
    expectAt({ room, name });
    goTo({ room, ticket: linkedTicket() }, { replacing: true });
    return new Promise(() => {});
  }
}

async function match(picked: Picked): Promise<string> {
  const ticket = linkedTicket();
  const { room } = await withJoinCode("code", (code) => matchRoom(SERVER_URL, { ...picked, code, ticket }));
  return room;
}

async function refreshRooms(): Promise<void> {
  const isOnShow = !document.hidden && byId("finder").offsetParent !== null;
  const list = isOnShow ? await listRooms(SERVER_URL).catch(() => null) : null;
  if (list) listing.show(list);
}

/** The panel stays off while the next page loads, or a second tap would hold a second seat. */
async function leaveFor(find: (name: string) => Promise<Arrival>): Promise<void> {
  const name = byId<HTMLInputElement>("name").value.trim();
  if (!name && !savedLogin() && !linkedTicket()) {
    setText("match-error", "Type your name first.");
    byId("name").focus();
    return;
  }
  const finder = byId("finder");
  finder.inert = true;
  try {
    const next = await find(name);
    if (next.room === ROOM) throw new Error("that is the room you are in.");
    const code = typedJoinCode("code");
    if (code) holdJoinCode(code);
    keepName(name);
    expectAt(next);
    goTo({ room: next.room, ticket: linkedTicket() });
  } catch (error) {
    setText("match-error", reasonOf(error));
    finder.inert = false;
  }
}
