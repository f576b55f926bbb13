/** What the plain mode still draws. */
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Pen } from "../src/dom";
import { EventType, type Game, type GameEvent, type Gun, type Monster, type Shown } from "../src/lib";
import { Cast } from "../src/play/cast";
import { Effects } from "../src/play/effects";
import type { Gallery } from "../src/play/gallery";
import { Monsters } from "../src/play/monsters";
import type { Setting } from "../src/play/setting";
import type { Sound } from "../src/play/sound";

const LOOK = { shape: "blob", color: "#ffffff", ornament: "none" };
const GAME = {
  kind_names: ["boss", "mite"],
  kinds: { boss: { radius_m: 1.7, look: LOOK }, mite: { radius_m: 0.3, look: LOOK } },
  map: { walls: [] },
} as unknown as Game;
const NO_ART = { picture() {}, sound() {} } as unknown as Gallery;
const HERE = { x: 5, y: 5 };

/** A pen that draws nothing, but for the methods that it is given. */
function penWith(methods: object): Pen {
  const nothing = () => ({ addColorStop() {} });
  return new Proxy(methods, { get: (given, name) => Reflect.get(given, name) ?? nothing }) as Pen;
}

Object.assign(globalThis, {
  HTMLCanvasElement: class {},
  OffscreenCanvas: class {
    getContext = () => penWith({ canvas: this });
    transferToImageBitmap = () => ({});
  },
});

test("the plain mode shows the guard's numbers, through a hail of shots", () => {
  const effects = new Effects({ play() {} } as unknown as Sound, NO_ART);
  effects.lean = true;
  const guard = { type: EventType.guard, ...HERE, x2: 9, y2: 9, amount: 9, amount2: 3 } as GameEvent;
  effects.play([guard], GAME, HERE, 1, String);
  for (let shot = 0; shot < 50; shot++) effects.shot(HERE, HERE, { color: "#ffffff" } as Gun, 1);
  effects.advance(0.05);
  const written: string[] = [];
  effects.paint(penWith({ fillText: (text: string) => written.push(text) }));
  assert.deepEqual(written, ["9", "3"]);
});

test("the plain mode draws a large monster that a small one stands on", () => {
  const pile = [0, 1].map((kind) => ({ id: kind, kind, ...HERE, flags: 0, facing: 0, health: 255 }) as Shown<Monster>);
  const seen = { x: 0, y: 0, w: 10, h: 10 };
  const setting = { game: GAME, seen, scale: 10, nowS: 0, struck: new Set(), lean: true, cast: new Cast(NO_ART) };
  let drawn = 0;
  new Monsters().draw(penWith({ drawImage: () => drawn++ }), pile, setting as unknown as Setting);
  assert.equal(drawn, 2);
});
