/** The server that these pages came from. Its address is the page's folder, so a proxy's sub-path works too. */

import { capitalised } from "./dom";
import { type Asking, listRooms, type RoomList, request } from "./lib";
import { ROOM } from "./place";

export const SERVER_URL = new URL(".", location.href).href;

export function api<T>(route: string, asking?: Asking): Promise<T> {
  return request<T>(SERVER_URL, route, asking);
}

export function reasonOf(error: unknown): string {
  const text = (error instanceof Error ? error.message : String(error)).replace(/^name: /, "the name ");
  return capitalised(text);
}

/** Empty if the host has no rooms but the main one, or cannot say. */
export function roomList(): Promise<RoomList> {
  return listRooms(SERVER_URL).catch(() => ({ games: [], rooms: [] }));
}

export async function offeredGames(): Promise<{ game: string; label: string }[]> {
  const { games } = await roomList();
  return games.map(({ game }) => ({ game, label: capitalised(game) }));
}

/** A route, for the room that this page's address names. */
export function inRoom(route: string): string {
  return ROOM ? `${route}${route.includes("?") ? "&" : "?"}room=${encodeURIComponent(ROOM)}` : route;
}
