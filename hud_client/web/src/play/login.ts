/** Joining, as the same player if this tab has been one, or this browser has been a guest of that name. */
import { byId, remembered } from "../dom";
import type { Ticket } from "../lib";
import { join, Refusal } from "../lib";
import { readLink } from "../links";
import {
  acceptedJoinCode,
  forgetLinkedTicket,
  goTo,
  holdJoinCode,
  joinCode,
  keepAcceptedJoinCode,
  keepLogin,
  linkedTicket,
  ROOM,
  savedLogin,
} from "../place";
import { reasonOf, SERVER_URL } from "../server";
import { guestLogin, keepGuestLogin } from "./guests";
import { isInAnotherTab } from "./tabs";

const RETRY_MS = 1500;

export function fillJoinForm(): void {
  byId<HTMLInputElement>("code").value = joinCode();
  byId<HTMLInputElement>("name").value ||= remembered("localStorage", "name") ?? "";
}

export function keepName(name: string): void {
  if (name) remembered("localStorage", "name", name);
}

/** A field for the join code takes a whole invitation too. */
export function typedJoinCode(id: string): string {
  const { value } = byId<HTMLInputElement>(id);
  return readLink(value)?.code ?? value;
}

/** Whether "Join code" holds an invitation to another room, for which the page is now leaving. */
export function followsInvitation(): boolean {
  const link = readLink(byId<HTMLInputElement>("code").value);
  if (!link?.room || link.room === ROOM) return false;
  keepName(byId<HTMLInputElement>("name").value.trim());
  goTo(link);
  return true;
}

/** Asks with a field's join code. If that came from a stale link, the one that last worked takes its place. */
export async function withJoinCode<T>(id: string, ask: (code: string) => Promise<T>): Promise<T> {
  const code = typedJoinCode(id);
  try {
    return await ask(code);
  } catch (error) {
    const accepted = acceptedJoinCode();
    const isStale = error instanceof Refusal && error.status === 403 && code === joinCode();
    if (!isStale || !accepted || accepted === code) throw error;
    holdJoinCode("");
    byId<HTMLInputElement>(id).value = accepted;
    return ask(accepted);
  }
}

export async function joinAs(name: string): Promise<Ticket> {
  const ticket = linkedTicket();
  const credentials = ticket ? await join(SERVER_URL, { name, room: ROOM, ticket }) : await joinByCode(name);
  forgetLinkedTicket();
  keepLogin(credentials);
  keepName(credentials.name);
  return credentials;
}

async function joinByCode(name: string): Promise<Ticket> {
  const resume = savedLogin() ?? (await unusedGuestLogin(name.trim()));
  return withJoinCode("code", async (code) => {
    const credentials = await join(SERVER_URL, { name, code, room: ROOM, resume });
    // The server looks at the code only for a new player.
    if (code && credentials.player !== resume?.player) keepAcceptedJoinCode(code);
    keepGuestLogin(credentials, resume);
    return credentials;
  });
}

async function unusedGuestLogin(name: string): Promise<Ticket | null> {
  const login = guestLogin(name);
  return login && !(await isInAnotherTab(login)) ? login : null;
}

/** Keeps trying for as long as the server is merely away or busy, and says so meanwhile. */
export async function patiently<T>(attempt: () => Promise<T>, onDelay: (why: string) => void): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof Refusal && error.passing)) throw error;
      onDelay(`${reasonOf(error).replace(/\.$/, "")}. Trying again…`);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS * (0.5 + Math.random())));
    }
  }
}
