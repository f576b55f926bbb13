/** Monsters' figures, each drawn once and then stamped: a crowd costs one call a monster, not dozens. */
import { make, type Pen, penOf } from "../dom";
import type { Look, Point } from "../lib";
import { oval } from "../pen";
import { drawMonster } from "./sprites";

const REACH = 2.3;
const GAIT_STEPS = 3;
const PIXELS_PER_M = 48;
const stamps = new WeakMap<Look, Map<number, HTMLCanvasElement>>();

export interface Pose {
  facing: number;
  radius: number;
  gait: number;
  awake: boolean;
  struck: boolean;
}

export function stampMonster(pen: Pen, look: Look, at: Point, pose: Pose): void {
  const [cos, sin] = [Math.cos(pose.facing) * pose.radius, Math.sin(pose.facing) * pose.radius];
  pen.save();
  pen.transform(cos, sin, -sin, cos, at.x, at.y);
  pen.drawImage(stampOf(look, pose), -REACH, -REACH, 2 * REACH, 2 * REACH);
  pen.restore();
}

function stampOf(look: Look, { gait, awake, struck, radius }: Pose): HTMLCanvasElement {
  const step = Math.round(gait * GAIT_STEPS);
  const key = step * 4 + Number(awake) * 2 + Number(struck);
  const known = stamps.get(look) ?? new Map<number, HTMLCanvasElement>();
  const found = known.get(key);
  if (found) return found;
  const size = Math.ceil(2 * REACH * radius * PIXELS_PER_M);
  const pen = penOf(Object.assign(make("canvas"), { width: size, height: size }));
  pen.setTransform(size / 2 / REACH, 0, 0, size / 2 / REACH, size / 2, size / 2);
  pen.lineCap = pen.lineJoin = "round";
  oval(pen, 0, 0, 1.1, 1.05, "#00000059");
  drawMonster(pen, struck ? { ...look, color: "#ffffff" } : look, step / GAIT_STEPS, awake);
  stamps.set(look, known.set(key, pen.canvas));
  return pen.canvas;
}
