/**
 * Where the player is: the room, the join code and the login. No other file reads the address bar or storage for them.
 *
 * The address names the room, and the player follows it, so a link, a reload and Back all work alike.
 * A join code is kept for the browser once the server has accepted it, and until then for the tab.
 * The login is kept for the tab: two tabs are two players.
 */
import { remembered } from "./dom";
import type { Ticket } from "./lib";
import { type Link, readAddress, writeLink } from "./links";

/** The private room that this page's address names. A page stays in one room for life. */
export const ROOM = linked().room;

function linked(): Link {
  return readAddress(location.href);
}

/** One that came in the address is held, so that it outlasts a visit to another page. */
export function joinCode(): string {
  const { code } = linked();
  if (code) holdJoinCode(code);
  return code || remembered("sessionStorage", "code") || acceptedJoinCode();
}

export function acceptedJoinCode(): string {
  return remembered("localStorage", "code") ?? "";
}

/** For this tab alone. It replaces the one in the address too. An empty one forgets both. */
export function holdJoinCode(code: string): void {
  const link = linked();
  remembered("sessionStorage", "code", code);
  if (link.code && link.code !== code) amendAddress({ ...link, code });
}

export function keepAcceptedJoinCode(code: string): void {
  holdJoinCode(code);
  remembered("localStorage", "code", code);
}

export function linkedTicket(): string | null {
  return linked().ticket;
}

/** It is good for one join. Kept once it is spent or refused, it would spoil every later one. */
export function forgetLinkedTicket(): void {
  if (linkedTicket()) amendAddress({ ...linked(), ticket: null });
}

function amendAddress(link: Link): void {
  history.replaceState(null, "", writeLink(location.pathname, link));
}

// For a browser that blocks storage.
let login: Ticket | null = null;

export function savedLogin(): Ticket | null {
  const stored = remembered("sessionStorage", "ticket");
  return stored ? JSON.parse(stored) : login;
}

export function keepLogin(credentials: Ticket | null): void {
  login = credentials;
  remembered("sessionStorage", "ticket", credentials ? JSON.stringify(credentials) : "");
}

/** It carries on a join code or a ticket that is in the address, but does not show a code that was typed. */
export function playLink(room: string | null): string {
  return writeLink("./", { ...linked(), room });
}

/** Anyone may be shown the scores, so this link never holds the join code. */
export function scoresLink(room: string | null, game?: string): string {
  return writeLink("scores", { room, game });
}

/** With `replacing`, Back skips this page. */
export function goTo({ room, code, ticket }: Partial<Link>, { replacing = false } = {}): void {
  const link = writeLink("./", { room, code: code ?? linked().code, ticket });
  // The next page spends the ticket, so Back must not bring it again.
  if (ticket) forgetLinkedTicket();
  if (replacing) location.replace(link);
  else location.assign(link);
}

/** Back may bring a page out of a cache as it was, although the player has been elsewhere since. */
export function reloadWhenRestored(): void {
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}
