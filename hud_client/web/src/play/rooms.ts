/** Private rooms on the page: starting one, going to one, and who is waiting in this one. */
import { byId, make, remembered, setText } from "../dom";
import type { Game } from "../lib";
import { type Client, openRoom } from "../lib";
import { api, ROOM, reasonOf, SERVER_URL } from "../server";
import { nameIn } from "./words";

const field = (id: string) => byId<HTMLInputElement>(id);

export async function offerRooms(game: Game): Promise<void> {
  byId<HTMLAnchorElement>("scores").search = byId<HTMLAnchorElement>("front-scores").search = ROOM
    ? `game=${encodeURIComponent(game.name)}`
    : "";
  if (ROOM) return;
  const { games } = await api<{ games: { game: string }[] }>("rooms").catch(() => ({ games: [] }));
  byId("room-game").replaceChildren(
    ...games.map(({ game }) => new Option(game.charAt(0).toUpperCase() + game.slice(1), game)),
  );
  for (const id of ["front-rooms", "help-rooms"]) byId(id).hidden = !games.length;
  field("room-join-code").hidden = !game.needs_code;
  field("room-join-code").value = field("code").value;
}

export function bindRooms(): void {
  byId("home").hidden = byId("help-home").hidden = !ROOM;
  for (const id of ["front-room", "invitation-room"]) setText(id, ROOM ? `Room ${spaced(ROOM)}` : "");
  byId("start-room").addEventListener("click", async () => {
    const code = field("room-join-code").value || field("code").value;
    field("start-room").disabled = true;
    try {
      const { room } = await openRoom(SERVER_URL, { game: field("room-game").value, code });
      remembered("sessionStorage", "invite", room);
      goTo(room);
    } catch (error) {
      setText("rooms-error", reasonOf(error));
    }
    field("start-room").disabled = false;
  });
  byId("rooms").addEventListener("submit", (event) => {
    event.preventDefault();
    const room = field("room-code").value.trim();
    if (!room) return setText("rooms-error", "Type the code that your friend has.");
    api(`game?room=${encodeURIComponent(room)}`).then(
      () => goTo(room),
      (error) => setText("rooms-error", reasonOf(error)),
    );
  });
}

/** True once, for the page that has just opened this room. */
export function openedHere(): boolean {
  const opened = ROOM !== null && remembered("sessionStorage", "invite") === ROOM;
  remembered("sessionStorage", "invite", "");
  return opened;
}

export function showWaiting({ team, view }: Client): void {
  const list = byId("waiting");
  const names = team.map(({ id, state }) => {
    const mark = state === "active" ? " (playing)" : view?.muster?.ready.includes(id) ? " ✓" : "";
    return nameIn(team, id) + mark;
  });
  list.hidden = !ROOM;
  if (!ROOM || list.dataset.shown === names.join()) return;
  list.dataset.shown = names.join();
  list.replaceChildren(make("b", `Room ${spaced(ROOM)}`), ...names.map((name) => make("bdi", name)));
}

function spaced(code: string): string {
  return `${code.slice(0, 3)} ${code.slice(3)}`;
}

function goTo(room: string): void {
  const name = field("name").value.trim();
  if (name) remembered("localStorage", "name", name);
  remembered("sessionStorage", "code", field("room-join-code").value || field("code").value);
  location.href = `?room=${encodeURIComponent(room)}`;
}
