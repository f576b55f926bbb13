/** What a page leaves for the one that it leads to, in another room. */
import { remembered } from "../dom";
import { ROOM } from "../place";
import type { Picked } from "./picker";

export interface Arrival {
  room: string;
  /** The player has given this name, and is not asked again. */
  name?: string;
  /** The player has opened the room, and will want its invitation. */
  invites?: boolean;
  /** The match to ask for again, if the room turns out to be full or closed. */
  rematch?: Picked;
}

/** What was left for this page. */
export const arrival = takeArrival();

export function expectAt(next: Arrival): void {
  remembered("sessionStorage", "arrival", JSON.stringify(next));
}

/** Only the first page to load in that room gets it. */
function takeArrival(): Partial<Arrival> {
  const left: Partial<Arrival> = JSON.parse(remembered("sessionStorage", "arrival") || "{}");
  remembered("sessionStorage", "arrival", "");
  return left.room === ROOM ? left : {};
}
