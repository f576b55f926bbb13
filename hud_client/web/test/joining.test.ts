import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { join } from "../src/lib/client";
import { matchRoom } from "../src/lib/rooms";

const SERVER = "http://127.0.0.1";
const resume = { player: "p1", password: "secret", name: "Ann", room: "KXQ4TP" };

/** A server that answers for the main room with what it was asked, and for any other with `status`. */
function serve(t: TestContext, status: number): void {
  t.mock.method(globalThis, "fetch", async (_url: string, { body }: { body: string }) => {
    const refused = JSON.parse(body).room && status !== 200;
    return refused ? Response.json({ error: "no" }, { status }) : new Response(body);
  });
}

test("a resumed player whose room has closed joins the main one", async (t) => {
  serve(t, 404);
  const { player, room } = await join(SERVER, { resume });
  assert.deepEqual([player, room], ["p1", null]);
});

test("a closed room that was asked for is refused", async (t) => {
  serve(t, 404);
  await assert.rejects(join(SERVER, { resume, room: resume.room }), { status: 404 });
});

test("a resumed player whose room is only busy is not moved", async (t) => {
  serve(t, 503);
  await assert.rejects(join(SERVER, { resume }), { status: 503 });
});

test("a room's link brings its join code", async (t) => {
  serve(t, 200);
  const asked: object = await join(SERVER, { name: "Ann", room: `${SERVER}/?room=KXQ4TP#code=open%20sesame` });
  assert.equal(Reflect.get(asked, "code"), "open sesame");
});

test("a whole match given as the room is a mistake that names it", async (t) => {
  serve(t, 200);
  const room = { room: "KXQ4TP" } as unknown as string;
  await assert.rejects(join(SERVER, { name: "Ann", room }), { name: "TypeError", message: /^room should be/ });
});

test("a reply's warning goes to the console once, even with a refusal", async (t) => {
  const warn = t.mock.method(console, "warn", () => {});
  const replies = [
    Response.json({ warning: "no 'option'" }),
    Response.json({ warning: "no 'option'" }),
    Response.json({ warning: "no 'cod'", error: "no" }, { status: 403 }),
  ];
  t.mock.method(globalThis, "fetch", async () => replies.shift());
  await matchRoom(SERVER);
  await matchRoom(SERVER);
  await assert.rejects(matchRoom(SERVER), { status: 403 });
  const said = warn.mock.calls.map((call) => call.arguments[0]);
  assert.deepEqual(said, ["rezhorde: /api/match: no 'option'", "rezhorde: /api/match: no 'cod'"]);
});
