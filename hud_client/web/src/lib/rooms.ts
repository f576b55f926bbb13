/** Finding a room to join: the listed ones, a new one, or a match. */
import { request } from "./api.js";
import type { FoundRoom, ListedRoom, RoomList } from "./generated.js";

export interface WantedRoom {
  /** One of the host's games; by default, the main room's. */
  game?: string;
  /** One that is left out has its default. */
  options?: ListedRoom["options"];
  /** The host's join code. */
  code?: string;
  /** In place of the code. It is not spent, so the join can use it. */
  ticket?: string | null;
}

/** The games that a room may play, and the listed rooms, fullest first. */
export function listRooms(url: string): Promise<RoomList> {
  return request<RoomList>(url, "rooms");
}

/** The room is private, unless it is `listed`. */
export function openRoom(url: string, wanted: WantedRoom & { listed?: boolean } = {}) {
  return request<{ room: string; url: string }>(url, "rooms", { body: wanted });
}

/** The fullest such listed room that has a seat, or a new one. The seat is held for a few seconds. */
export function matchRoom(url: string, wanted: WantedRoom = {}): Promise<FoundRoom> {
  return request<FoundRoom>(url, "match", { body: wanted });
}
