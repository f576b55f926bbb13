/** A guest's profile belongs to their login, so the browser keeps that, for each server and name. */
import { remembered } from "../dom";
import type { Ticket } from "../lib";

export function guestLogin(name: string): Ticket | null {
  return JSON.parse(remembered("localStorage", keyOf(name)) || "null");
}

/** `resumed` is the login that the join offered. One that a ticket opened is never kept for the browser. */
export function keepGuestLogin(credentials: Ticket, resumed: Ticket | null): void {
  const wasKept = resumed !== null && guestLogin(resumed.name)?.player === resumed.player;
  if (!wasKept && credentials.player === resumed?.player) return;
  // Each of two namesakes has a profile, so each login stays where it is.
  const namesake = guestLogin(credentials.name);
  if (namesake && namesake.player !== resumed?.player) return;
  if (wasKept) remembered("localStorage", keyOf(resumed.name), "");
  remembered("localStorage", keyOf(credentials.name), JSON.stringify(credentials));
}

/** Servers under one proxy's sub-paths share the browser's storage. */
function keyOf(name: string): string {
  return `guest.${new URL(".", location.href).pathname}.${name}`;
}
