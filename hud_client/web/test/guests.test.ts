import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import type { Ticket } from "../src/lib";
import { guestLogin, keepGuestLogin } from "../src/play/guests";

const login = (player: string, name: string) => ({ player, name }) as Ticket;
const keptAs = (...names: string[]) => names.map((name) => guestLogin(name)?.player);

function openPage(context: TestContext): { href: string } {
  const items = new Map<string, string>();
  const localStorage = { getItem: items.get.bind(items), setItem: items.set.bind(items) };
  const location = { href: "https://games.test/one/" };
  Object.assign(globalThis, { window: { localStorage }, location });
  context.after(() => {
    for (const name of ["window", "location"]) Reflect.deleteProperty(globalThis, name);
  });
  return location;
}

test("a guest's login follows their name, and a lapsed one gives way", (context) => {
  openPage(context);
  keepGuestLogin(login("p1", "Ann"), null);
  keepGuestLogin(login("p1", "Anna"), login("p1", "Ann"));
  assert.deepEqual(keptAs("Ann", "Anna"), [undefined, "p1"]);
  keepGuestLogin(login("p2", "Anna"), login("p1", "Anna"));
  assert.deepEqual(keptAs("Anna"), ["p2"]);
});

test("taking another guest's name loses neither login", (context) => {
  openPage(context);
  keepGuestLogin(login("p1", "Ann"), null);
  keepGuestLogin(login("p2", "Bob"), null);
  keepGuestLogin(login("p3", "Bob"), null);
  keepGuestLogin(login("p1", "Bob"), login("p1", "Ann"));
  assert.deepEqual(keptAs("Ann", "Bob"), ["p1", "p2"]);
});

test("a login that a ticket opened is not kept", (context) => {
  openPage(context);
  keepGuestLogin(login("p1", "Ann"), login("p1", "Ann"));
  assert.equal(guestLogin("Ann"), null);
});

test("a server under another sub-path is not offered a guest's login", (context) => {
  const location = openPage(context);
  keepGuestLogin(login("p1", "Ann"), null);
  location.href = "https://games.test/one/?room=ABCD";
  assert.deepEqual(keptAs("Ann"), ["p1"]);
  location.href = "https://games.test/two/";
  assert.equal(guestLogin("Ann"), null);
});
