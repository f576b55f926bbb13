/** Which frame of a sprite is shown, and which way it faces. */
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  EventType,
  type Flying,
  type Game,
  type GameEvent,
  type Monster,
  type PropLook,
  type PropState,
  type Shown,
} from "../src/lib";
import { Actor } from "../src/play/actor";
import { clipOf, cutAt, loopedCutAt } from "../src/play/animation";
import { Cast } from "../src/play/cast";
import { Effects } from "../src/play/effects";
import { ANGLES, facingOf, type Way } from "../src/play/facing";
import type { Gallery } from "../src/play/gallery";
import { type Motion, motionAtRest } from "../src/play/motions";
import { partsOf, propPosture } from "../src/play/propSprites";
import type { Sound } from "../src/play/sound";
import type { Sprites } from "../src/play/sprites";

const BODY = { id: 0, kind: 0, x: 0, y: 0, facing: 0, moving: false } as Shown<Monster>;
const DOOR = { id: 0, x: 0, y: 0, w: 4, h: 1, hp: 10, max_hp: 10, blocks: "all", solid: true } as PropState;
const LOADED = { picture: (name?: string) => name, sound: (name?: string) => name } as unknown as Gallery;

/** Each frame lasts a second, and its `x` is its number. */
function lookWith(frames: Record<string, number[]>, more: Partial<PropLook> = {}): PropLook {
  const cuts = Object.entries(frames).map(([name, numbers]) => [name, numbers.map((x) => ({ x, y: 0, seconds: 1 }))]);
  const sheet = { width: 1, height: 1, animations: Object.fromEntries(cuts) };
  return { image: "a.png", faces: "right", turns: null, lit: true, sheet, ...more } as PropLook;
}

function shown(look: PropLook, name: string, way: Way) {
  const clip = clipOf(look, name, facingOf(ANGLES[way]), "mirror");
  return [clip?.cuts[0]?.x, clip?.mirrored];
}

test("a sprite is mirrored, turned or left alone, by the way that it is drawn", () => {
  assert.deepEqual(shown(lookWith({ idle: [0] }), "idle", "left"), [0, true]);
  assert.deepEqual(shown(lookWith({ idle: [0] }, { faces: "left" }), "idle", "left"), [0, false]);
  assert.deepEqual(shown(lookWith({ idle: [0] }, { turns: "never" }), "idle", "left"), [0, false]);
  assert.equal(clipOf(lookWith({ idle: [0] }, { faces: "up" }), "idle", facingOf(0), "rotate")?.angle, Math.PI / 2);
});

test("an animation for a way wins, and a missing side is the mirror of the other", () => {
  const look = lookWith({ idle: [0], walk: [1], walk_up: [2], walk_left: [3], strike_left: [4] });
  assert.deepEqual(shown(look, "walk", "up"), [2, false]);
  assert.deepEqual(shown(look, "walk", "left"), [3, false]);
  assert.deepEqual(shown(look, "walk", "right"), [3, true]);
  assert.deepEqual(shown(look, "walk", "down"), [1, false]);
  assert.deepEqual(shown(look, "strike", "down"), [4, true]);
});

test("a walker without an idle of its own stands the way that it went", () => {
  assert.deepEqual(shown(lookWith({ idle: [0], walk_down: [0, 1], walk_up: [2, 3] }), "idle", "up"), [2, false]);
  assert.deepEqual(shown(lookWith({ idle: [9], walk_down: [0, 1], walk_up: [2, 3] }), "idle", "up"), [9, false]);
});

test("a wavering heading changes neither side nor way", () => {
  const after = (...angles: number[]) => angles.reduce((facing, angle) => facingOf(angle, facing), facingOf(0));
  assert.equal(after(1.5, 1.7).side, "right");
  assert.equal(after(3, 1.5).side, "left");
  assert.equal(after(0.9).way, "right");
  assert.equal(after(1.5, 0.7).way, "down");
});

test("a clip holds its last frame, and a crowd loops out of step", () => {
  const clip = clipOf(lookWith({ idle: [0, 1, 2] }), "idle", facingOf(0), "never");
  assert.ok(clip);
  assert.deepEqual(
    [0, 1.5, 99].map((ageS) => cutAt(clip, ageS)?.x),
    [0, 1, 2],
  );
  assert.equal(loopedCutAt(clip, 4.5, 0)?.x, 1);
  assert.equal(new Set([1, 2, 3, 4, 5].map((id) => loopedCutAt(clip, 0, id)?.x)).size, 3);
});

test("an actor walks, sleeps, and plays a strike through once, over a hurt", () => {
  const look = lookWith({ idle: [0], walk: [1], strike: [2, 3], hurt: [4], sleep: [5] });
  const actor = new Actor(BODY, 0);
  const frameAt = (nowS: number, asleep = false) => actor.postureOf(look, nowS, asleep)?.cut?.x;
  assert.deepEqual([frameAt(0), frameAt(0, true)], [0, 5]);
  actor.move({ x: -1, y: 0 }, 1);
  assert.deepEqual([frameAt(1), actor.facing.side, frameAt(2)], [1, "left", 0]);
  actor.begin("strike", look, 2);
  actor.begin("strike", look, 3.5);
  actor.begin("hurt", look, 3.5);
  assert.deepEqual([frameAt(3.5), frameAt(4.2), frameAt(5)], [3, 4, 0]);
});

test("a monster strikes as it throws, and after its death fades away", () => {
  const look = lookWith({ idle: [0], strike: [1], die: [2] });
  const game = { kind_names: ["imp"], kinds: { imp: { look, radius_m: 1, projectile: {} } } } as unknown as Game;
  const cast = new Cast(LOADED);
  const actor = cast.monster(BODY);
  cast.seeThrows(game, [{ id: 1, kind: 0, x: 1, y: 0, vx: 1, vy: 0 } as Flying], [BODY]);
  assert.equal(actor.postureOf(look, 0)?.cut?.x, 1);
  cast.show({ type: EventType.kill, kind: 0, monster: 0 } as GameEvent, game);
  const alphas: number[] = [];
  for (const nowS of [0.5, 1.4, 9]) {
    cast.advance(nowS);
    cast.addFallen({ add: (_art, _at, _posture, alpha = 1) => void alphas.push(alpha) } as Sprites);
  }
  assert.deepEqual(
    alphas.map((alpha) => alpha.toFixed(1)),
    ["1.0", "0.5"],
  );
});

function propShows(look: PropLook, change: Partial<PropState>, motion: Partial<Motion> = {}) {
  const prop = { ...DOOR, ...change };
  const posture = propPosture(look, prop, { ...motionAtRest(prop), ...motion }, 0);
  return [posture?.cut?.x, posture?.alpha];
}

test("a prop shows its state, and shuts by opening backwards", () => {
  const look = lookWith({ idle: [0], open: [1, 2], damaged: [3], broken: [4, 5] });
  assert.deepEqual(propShows(look, { hp: 5 }), [0, 1]);
  assert.deepEqual(propShows(look, { hp: 4 }), [3, 1]);
  assert.deepEqual(propShows(look, { solid: false }, { slidForS: 0.5 }), [1, 1]);
  assert.deepEqual(propShows(look, { solid: false }), [2, 1]);
  assert.deepEqual(propShows(look, {}, { slidForS: 0.5 }), [2, 1]);
  assert.deepEqual(propShows(look, { solid: false, hp: 0 }), [5, 1]);
  assert.deepEqual(propShows(look, { solid: false, blocks: "none" }), [0, 1]);
});

test("without frames for it, an open or broken prop fades", () => {
  for (const hp of [10, 0]) assert.deepEqual(propShows(lookWith({ idle: [0] }), { solid: false, hp }), [0, 0.25]);
});

test("a long prop repeats its frame, and a tall one may turn it", () => {
  const tall = { ...DOOR, w: 1, h: 4 };
  assert.deepEqual(
    [...partsOf(DOOR, 2)].map(({ w, h }) => [w, h]),
    [
      [2, 1],
      [2, 1],
    ],
  );
  assert.equal([...partsOf(tall, 1)].length, 4);
  const look = lookWith({ idle: [0] }, { turns: "rotate" });
  const angles = [DOOR, tall].map((prop) => propPosture(look, prop, motionAtRest(prop), 0)?.clip.angle);
  assert.deepEqual(angles, [0, Math.PI / 2]);
});

test("a blast keeps the page's own sound only if its effect has none", () => {
  const game = { kinds: {}, kind_names: [], effects: { loud: { look: {}, sound: "a.wav" }, mute: { look: {} } } };
  const heard = [0, 1].map((kind) => {
    const played: unknown[] = [];
    const sound = { play: (name: string, _volume: number, file: unknown) => played.push(file ?? name) };
    const events = [EventType.blast, EventType.effect].map((type) => ({ type, kind, x: 0, y: 0, amount: 2 }));
    new Effects(sound as unknown as Sound, LOADED).play(
      events as GameEvent[],
      game as unknown as Game,
      BODY,
      1,
      String,
    );
    return played.filter(Boolean);
  });
  assert.deepEqual(heard, [["a.wav"], ["blast"]]);
});
