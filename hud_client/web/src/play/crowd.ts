/** Monsters' bodies. Each pose is drawn once and then stamped, so a crowd costs one call a monster. */
import type { Pen } from "../dom";
import type { Look, Point, Rect } from "../lib";
import { oval, ring, TAU } from "../pen";
import { discard, type Stamp, stampOf } from "../stamp";
import type { Ink } from "./ink";
import { drawMonster } from "./silhouettes";

export const LOCK_COLOR = "#ff3b4e";
// How far a figure reaches, in its own radii.
const REACH = 2.3;
export const LOCK_RADII = 1.95;
const RING_ROOM_M = 0.15;
const GAIT_STEPS = 3;
const PIXELS_PER_M = 48;
const LEAN_FACINGS = 8;
const LEAN_SIZES_PER_M = 5;

export interface Pose {
  facing: number;
  radius: number;
  gait: number;
  awake: boolean;
  struck: boolean;
  locked: boolean;
}

interface Drawn {
  stamp: Stamp;
  half: number;
}

export class Crowd {
  private stamps = new Map<Look, Map<number, Drawn>>();
  private lockRings = new Map<number, Stamp>();
  private drawnFor: [object | null, number, boolean] = [null, 0, false];
  private seen: Rect = { x: 0, y: 0, w: 0, h: 0 };
  private scale = 0;
  private lean = false;

  /** The pen works in pixels until `end`. */
  begin(pen: Pen, game: object, seen: Rect, scale: number, lean: boolean): void {
    const wanted: typeof this.drawnFor = [game, lean ? scale : 0, lean];
    if (wanted.some((part, index) => part !== this.drawnFor[index])) this.forget();
    this.drawnFor = wanted;
    Object.assign(this, { seen, scale, lean });
    pen.save();
    pen.resetTransform();
  }

  end(pen: Pen): void {
    pen.restore();
  }

  stamp(pen: Pen, look: Look, at: Point, pose: Pose): void {
    const x = (at.x - this.seen.x) * this.scale;
    const y = (at.y - this.seen.y) * this.scale;
    if (this.lean) {
      // Ready turned and on whole pixels, a stamp is a plain copy even without a GPU.
      const { stamp, half } = this.turned(look, pose);
      pen.drawImage(stamp, Math.round(x - half), Math.round(y - half));
      return;
    }
    const cos = Math.cos(pose.facing) * pose.radius * this.scale;
    const sin = Math.sin(pose.facing) * pose.radius * this.scale;
    pen.setTransform(cos, sin, -sin, cos, x, y);
    pen.drawImage(this.striding(look, pose).stamp, -REACH, -REACH, 2 * REACH, 2 * REACH);
  }

  /** The ring alone, for a lean scene. Strokes for a whole crowd would halve its frames. */
  stampLock(pen: Pen, ink: Ink, at: Point, radius: number): void {
    const { seen, scale } = this;
    const half = Math.ceil((LOCK_RADII * radius + RING_ROOM_M) * scale);
    const stamp =
      this.lockRings.get(half) ??
      stampOf(2 * half, 2 * half, (inner) => {
        inner.setTransform(scale, 0, 0, scale, half, half);
        ink.ring(inner, 0, 0, LOCK_RADII * radius, LOCK_COLOR, 0.11);
      });
    this.lockRings.set(half, stamp);
    pen.drawImage(stamp, Math.round((at.x - seen.x) * scale) - half, Math.round((at.y - seen.y) * scale) - half);
  }

  private striding(look: Look, pose: Pose): Drawn {
    const step = Math.round(pose.gait * GAIT_STEPS);
    const key = step * 4 + (pose.awake ? 2 : 0) + (pose.struck ? 1 : 0);
    const known = this.stamps.get(look)?.get(key);
    return known ?? this.add(look, key, { ...pose, facing: 0, gait: step / GAIT_STEPS, locked: false }, PIXELS_PER_M);
  }

  private turned(look: Look, pose: Pose): Drawn {
    const turn = Math.round((pose.facing / TAU) * LEAN_FACINGS) & (LEAN_FACINGS - 1);
    const size = Math.ceil(pose.radius * LEAN_SIZES_PER_M);
    const key = (size * LEAN_FACINGS + turn) * 8 + (pose.locked ? 4 : 0) + (pose.awake ? 2 : 0) + (pose.struck ? 1 : 0);
    const known = this.stamps.get(look)?.get(key);
    if (known) return known;
    const rounded = { facing: (turn * TAU) / LEAN_FACINGS, radius: (size - 0.5) / LEAN_SIZES_PER_M, gait: 0 };
    return this.add(look, key, { ...pose, ...rounded }, this.scale);
  }

  private add(look: Look, key: number, pose: Pose, pixelsPerM: number): Drawn {
    const size = Math.ceil(2 * REACH * pose.radius * pixelsPerM);
    const stamp = stampOf(size, size, (pen) => {
      pen.setTransform(size / 2 / REACH, 0, 0, size / 2 / REACH, size / 2, size / 2);
      pen.rotate(pose.facing);
      oval(pen, 0, 0, 1.1, 1.05, "#00000059");
      if (pose.locked) ring(pen, 0, 0, LOCK_RADII, LOCK_COLOR, 0.11);
      drawMonster(pen, pose.struck ? { ...look, color: "#ffffff" } : look, pose.gait, pose.awake);
    });
    const drawn = { stamp, half: size / 2 };
    this.stamps.set(look, (this.stamps.get(look) ?? new Map()).set(key, drawn));
    return drawn;
  }

  private forget(): void {
    for (const poses of this.stamps.values()) for (const { stamp } of poses.values()) discard(stamp);
    for (const stamp of this.lockRings.values()) discard(stamp);
    this.stamps.clear();
    this.lockRings.clear();
  }
}
