/** What the scene's figures share: players' colours, arrows and health bars. */
import type { Pen } from "../dom";
import type { Point } from "../lib";
import { box } from "../pen";
import type { Ink } from "./ink";

const MATES = ["#5ec8ff", "#ff9de2", "#8ef0c4", "#ffa86b", "#b7c4ff", "#d4f26b", "#6bf0ee", "#ffb3b3"];
const ARROW = [
  [1, 0],
  [-0.7, 0.75],
  [-0.3, 0],
  [-0.7, -0.75],
] as const;
export const MY_COLOR = "#ffc857";

export function mateColor(id: number): string {
  return MATES[id % MATES.length] ?? MY_COLOR;
}

export function posed(pen: Pen, at: Point, facing: number, size: number, draw: () => void): void {
  pen.save();
  pen.translate(at.x, at.y);
  pen.rotate(facing);
  pen.scale(size, size);
  draw();
  pen.restore();
}

/** An arrow at the edge of what is seen, toward something beyond it. */
export function pointer(pen: Pen, ink: Ink, at: Point, angle: number, size: number, color: string): void {
  const [cos, sin] = [Math.cos(angle) * size, Math.sin(angle) * size];
  ink.shape(pen, color, ...ARROW.flatMap(([x, y]) => [at.x + x * cos - y * sin, at.y + x * sin + y * cos]));
}

export function healthBar(pen: Pen, x: number, y: number, share: number, color: string, width = 1.4): void {
  box(pen, x - width / 2 - 0.04, y - 0.04, width + 0.08, 0.24, "#000000cc");
  box(pen, x - width / 2, y, width * share, 0.16, color);
}
