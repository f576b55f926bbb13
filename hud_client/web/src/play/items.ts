/** Pickups and projectiles. */
import type { Pen } from "../dom";
import {
  type Flying,
  type Game,
  GUN_KIND,
  type Gun,
  type Kind,
  kindOf,
  type Lying,
  type PickupLook,
  pickupOf,
  weaponOf,
} from "../lib";
import { box, glow, line, oval, ring, shape } from "../pen";
import { clipOf, loopedCutAt, restingClip } from "./animation";
import { facingOf } from "./facing";
import { posed } from "./figures";
import type { Setting } from "./setting";
import { artOf } from "./sprites";

const PICKUP_WIDTH_M = 1;
const BOB_M = 0.06;
// A frame has room round the part that hits.
const PROJECTILE_RADII = 4;
const PALE = "#f4f6fa";
const TAIL_S = 0.12;

/** Each is about one unit in radius. */
const SHAPES: Record<PickupLook["shape"], (pen: Pen, color: string) => void> = {
  cross(pen, color) {
    box(pen, -0.85, -0.7, 1.7, 1.4, PALE, 0.2);
    box(pen, -0.52, -0.17, 1.04, 0.34, color);
    box(pen, -0.17, -0.52, 0.34, 1.04, color);
  },
  bolt(pen) {
    shape(pen, PALE, 0.35, -1.1, -0.65, 0.2, -0.05, 0.2, -0.35, 1.1, 0.65, -0.25, 0.05, -0.25);
  },
  ankh(pen) {
    ring(pen, 0, -0.5, 0.38, PALE, 0.22);
    line(pen, PALE, 0.24, 0, -0.1, 0, 1);
    line(pen, PALE, 0.24, -0.55, 0.15, 0.55, 0.15);
  },
  gun(pen, color) {
    line(pen, PALE, 0.4, -0.7, 0.55, -0.5, -0.25, 1, -0.25);
    line(pen, color, 0.14, -0.3, -0.25, 0.9, -0.25);
  },
  gem(pen, color) {
    shape(pen, color, 0, 1, -0.9, -0.25, -0.5, -0.8, 0.5, -0.8, 0.9, -0.25);
    shape(pen, "#ffffff99", 0, 1, -0.35, -0.25, 0, -0.8, 0.35, -0.25);
  },
};

export function drawPickup(pen: Pen, look: PickupLook): void {
  glow(pen, 0, 0, 2.2, look.color, 0.45);
  SHAPES[look.shape](pen, look.color);
}

export function drawLying(pen: Pen, lying: Lying, { game, gallery, sprites, nowS }: Setting): void {
  const look = pickupOf(game, lying.type)?.look;
  if (!look) return;
  const beat = Math.sin(nowS * 4);
  const art = artOf(gallery, look, PICKUP_WIDTH_M);
  const clip = art && restingClip(look);
  if (!art || !clip) {
    posed(pen, lying, 0, 0.6 + 0.05 * beat, () => drawPickup(pen, look));
    return;
  }
  glow(pen, lying.x, lying.y, 1.3, look.color, 0.45);
  sprites.add(art, { x: lying.x, y: lying.y + BOB_M * beat }, { clip, cut: loopedCutAt(clip, nowS, lying.id) });
}

function throwerOf(game: Game, kind: number): Kind | Gun | undefined {
  return kind < GUN_KIND ? kindOf(game, kind) : weaponOf(game, kind - GUN_KIND - 1);
}

export function drawProjectile(
  pen: Pen,
  { id, x, y, vx, vy, kind }: Flying,
  { game, gallery, sprites, nowS }: Setting,
): void {
  const thrower = throwerOf(game, kind);
  if (!thrower) return;
  const color = "look" in thrower ? thrower.look.color : thrower.color;
  const r = thrower.projectile?.radius_m ?? 0;
  const art = artOf(gallery, thrower.projectile?.look, r * PROJECTILE_RADII);
  const clip = art && clipOf(art.look, "idle", facingOf(Math.atan2(vy, vx)), "rotate");
  if (art && clip) {
    sprites.add(art, { x, y }, { clip, cut: loopedCutAt(clip, nowS, id) });
    return;
  }
  line(pen, `${color}55`, r * 1.6, x, y, x - vx * TAIL_S, y - vy * TAIL_S);
  glow(pen, x, y, r * 4, color, 0.7);
  oval(pen, x, y, r, r, color);
  oval(pen, x, y, r * 0.55, r * 0.55, "#ffffff");
}
