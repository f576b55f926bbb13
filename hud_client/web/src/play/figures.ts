/** Players in the scene, with the marks that show their state. */
import type { Pen } from "../dom";
import type { Point, Shown } from "../lib";
import { type Avatar, AvatarFlag } from "../lib";
import { box, glow, label, line, oval, ring, shape } from "../pen";
import { LOCK_COLOR } from "./crowd";
import { drawSurvivor } from "./silhouettes";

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

export function playerFigure(pen: Pen, avatar: Shown<Avatar>, name: string | null, nowS: number): void {
  const { x, y, flags } = avatar;
  const color = name === null ? MY_COLOR : mateColor(avatar.id);
  if (flags & AvatarFlag.down) {
    downedFigure(pen, avatar, color, name ?? "", nowS);
    return;
  }
  glow(pen, x, y, 1.8, color, 0.3);
  if (flags & AvatarFlag.protected) ring(pen, x, y, 1.45 + 0.08 * Math.sin(nowS * 10), "#ffffffcc", 0.09);
  if (flags & AvatarFlag.slowed)
    for (const half of [0, 1]) ring(pen, x, y, 1.05, "#d9b36c", 0.16, nowS + half * Math.PI, 0.35);
  if (flags & AvatarFlag.charmed)
    glow(pen, x + Math.cos(nowS * 3) * 1.2, y + Math.sin(nowS * 3) * 1.2, 0.55, "#7dffa8", 1);
  posed(pen, avatar, avatar.aim, 0.75, () => drawSurvivor(pen, color, avatar.moving ? Math.sin(nowS * 14) : 0));
  if (name === null) return;
  label(pen, name, x, y - 1.45, 0.6, color);
  if (!(flags & AvatarFlag.waiting)) healthBar(pen, x, y + 1.1, avatar.health / 255, "#4fd88a");
}

function downedFigure(pen: Pen, { x, y }: Point, color: string, name: string, nowS: number): void {
  const beat = nowS % 1;
  glow(pen, x, y, 2.4, LOCK_COLOR, 0.45);
  pen.globalAlpha = 1 - beat;
  ring(pen, x, y, 1 + beat * 1.5, color, 0.12);
  pen.globalAlpha = 1;
  line(pen, "#39404f", 0.3, x - 1, y + 0.45, x - 0.3, y, x - 1.05, y - 0.2);
  line(pen, color, 0.22, x + 0.5, y + 0.75, x + 0.2, y, x + 0.75, y - 0.6);
  oval(pen, x, y, 0.55, 0.38, color);
  oval(pen, x + 0.7, y + 0.05, 0.3, 0.3, "#f4f6fa");
  label(pen, name, x, y - 1.45, 0.6, color);
}

/** An arrow at the edge of what is seen, toward something beyond it. */
export function pointer(pen: Pen, at: Point, angle: number, size: number, color: string): void {
  const [cos, sin] = [Math.cos(angle) * size, Math.sin(angle) * size];
  shape(pen, color, ...ARROW.flatMap(([x, y]) => [at.x + x * cos - y * sin, at.y + x * sin + y * cos]));
}

export function healthBar(pen: Pen, x: number, y: number, share: number, color: string, width = 1.4): void {
  box(pen, x - width / 2, y, width, 0.16, "#000000aa");
  box(pen, x - width / 2, y, width * share, 0.16, color);
}
