import assert from "node:assert/strict";
import { test } from "node:test";
import type { Gun, Projectile } from "../src/lib/generated";
import { IDLE } from "../src/lib/intent";
import { stray, Trigger } from "../src/lib/trigger";
import { PROP_GAME, propsWith, viewOf } from "./samples";

function degreesOf(pellets: number, spread_deg: number): number[] {
  const gun = { pellets, spread_deg } as Gun;
  return Array.from({ length: pellets }, (_, pellet) => Math.round((stray(gun, pellet) * 180) / Math.PI));
}

test("predicted pellets fill a fan, or go round a ring", () => {
  assert.deepEqual(degreesOf(3, 90), [-45, 0, 45]);
  assert.deepEqual(degreesOf(4, 360), [0, 90, 180, 270]);
});

function shotEndX(fromX: number, y: number, opened: number[], projectile: Gun["projectile"] = null) {
  const gun = { pellets: 1, spread_deg: 0, range_m: 8, shots_per_s: 1, projectile } as Gun;
  const view = viewOf(1, { ammo: 1 }, { props: propsWith(opened) });
  return new Trigger().pull({ ...PROP_GAME, gun }, view, { x: fromX, y }, { ...IDLE, fire: true }, [], 1)[0]?.x;
}

test("a predicted shot ends at a closed door, but not at an opened one or a rail", () => {
  assert.deepEqual([shotEndX(5, 10, []), shotEndX(5, 10, [1]), shotEndX(15, 7, [])], [10, 13, 23]);
});

test("a projectile is predicted no tracer", () => {
  assert.equal(shotEndX(5, 10, [], { speed_mps: 10, radius_m: 0.25 } as Projectile), 5);
});
