/** Private rooms on the page: starting one, going to one, the way back, and who is waiting in this one. */
import { byId, counted, make, setText } from "../dom";
import { type Client, fetchGame, type Game, type Mate, type Muster, type Offer, openRoom } from "../lib";
import { type Link, readRoom } from "../links";
import { goTo, holdJoinCode, joinCode, linkedTicket, playLink, ROOM, savedLogin, scoresLink } from "../place";
import { reasonOf, SERVER_URL } from "../server";
import { expectAt } from "./arrival";
import { tagIn } from "./conventions";
import { keepName, typedJoinCode, withJoinCode } from "./login";
import { GamePicker, type Picked } from "./picker";
import { taggedName } from "./tags";
import { nameIn } from "./words";

const field = (id: string) => byId<HTMLInputElement>(id);

const picker = new GamePicker("room");

export function offerRooms(game: Game, offers: Offer[]): void {
  // With its game, a room's table can be shown after the room has closed.
  if (ROOM) linkScores(game.name);
  picker.offer(offers);
}

export function bindRooms(): void {
  linkScores();
  for (const id of ["front-room", "invitation-room"]) setText(id, ROOM ? title(ROOM) : "");
  byId("start-room").addEventListener("click", () => void leaveFor(newRoom));
  byId("rooms").addEventListener("submit", (event) => {
    event.preventDefault();
    void leaveFor(friendsRoom);
  });
}

export function fillRoomsSheet({ game, options }: Picked): void {
  picker.pick(game, options);
  field("room-join-code").value ||= typedJoinCode("code") || joinCode();
  setText("rooms-error", "");
}

/** A player who cannot get in here is still wherever they were. */
export function showWayBack(): void {
  const login = savedLogin();
  const isElsewhere = login !== null && login.room !== ROOM;
  byId("home").hidden = !ROOM && !isElsewhere;
  byId("home").setAttribute("href", playLink(isElsewhere ? login.room : null));
  setText("home", isElsewhere ? "Back to your game" : "Front page");
  byId("help-home").hidden = !ROOM;
  byId("help-home").setAttribute("href", playLink(null));
}

export function showWaiting({ team, view, shown }: Client): void {
  const list = byId("waiting");
  list.hidden = !ROOM;
  if (!ROOM) return;
  const rows = team.map((mate): [name: string, tag: string] => [
    nameIn(team, mate.id) + markOf(mate, view?.muster),
    tagIn(shown, mate.id),
  ]);
  const unlisted = view?.muster?.away.filter((id) => !team.some((mate) => mate.id === id)) ?? [];
  if (unlisted.length) rows.push([`${counted(unlisted.length, "friend")} away`, ""]);
  if (list.dataset.shown === rows.join()) return;
  list.dataset.shown = rows.join();
  list.replaceChildren(make("b", title(ROOM)), ...rows.map(([name, tag]) => taggedName(name, tag)));
}

function markOf({ id, state }: Mate, muster?: Muster | null): string {
  if (muster?.away.includes(id)) return " (away)";
  if (muster?.ready.includes(id)) return " ✓";
  return state === "active" ? " (playing)" : "";
}

function title(room: string): string {
  return `Room ${room.slice(0, 3)} ${room.slice(3)}`;
}

function linkScores(game?: string): void {
  for (const id of ["scores", "front-scores"]) byId(id).setAttribute("href", scoresLink(ROOM, game));
}

/** The buttons stay off while the next page loads, or a second tap would open a second room. */
async function leaveFor(find: () => Promise<Partial<Link>>): Promise<void> {
  const buttons = [field("start-room"), field("find-room")];
  for (const button of buttons) button.disabled = true;
  try {
    const link = await find();
    const code = typedJoinCode("room-join-code");
    if (code) holdJoinCode(code);
    keepName(field("name").value.trim());
    goTo({ ...link, ticket: link.ticket ?? linkedTicket() });
  } catch (error) {
    setText("rooms-error", reasonOf(error));
    for (const button of buttons) button.disabled = false;
  }
}

async function newRoom(): Promise<Partial<Link>> {
  const wanted = { ...picker.picked, listed: field("room-listed").checked, ticket: linkedTicket() };
  const { room } = await withJoinCode("room-join-code", (code) => openRoom(SERVER_URL, { ...wanted, code }));
  expectAt({ room, invites: true });
  return { room };
}

async function friendsRoom(): Promise<Link> {
  const link = readRoom(field("room-code").value);
  if (!link.room) throw new Error("type the room's code, or paste its link");
  await fetchGame(SERVER_URL, link.room);
  return link;
}
