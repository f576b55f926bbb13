/** Monsters and players in the scene, with the marks that show their state. */
import type { Pen } from "../dom";
import type { Kind, Point, Rect, Shown } from "../lib";
import { type Avatar, AvatarFlag, Flag, type Monster } from "../lib";
import { box, glow, label, line, oval, ring, shape, TAU } from "../pen";
import { drawSurvivor } from "./sprites";
import { stampMonster } from "./stamps";

// Figures are drawn larger than their bodies, to be legible on a phone.
const ENLARGED = 1.55;
const MATES = ["#5ec8ff", "#ff9de2", "#8ef0c4", "#ffa86b", "#b7c4ff", "#d4f26b", "#6bf0ee", "#ffb3b3"];
export const MY_COLOR = "#ffc857";
export const LOCK_COLOR = "#ff3b4e";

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

/** Only a body can be shot, so its enlarged figure must not show on the far side of a wall. */
function drawnRadius({ x, y }: Point, kind: Kind, solids: Rect[]): number {
  let radius = kind.radius_m * ENLARGED;
  for (const wall of kind.crosses_walls ? [] : solids) {
    const gapX = Math.max(wall.x - x, x - wall.x - wall.w, 0);
    const gapY = Math.max(wall.y - y, y - wall.y - wall.h, 0);
    const farSide = gapX > gapY ? gapX + wall.w : gapY + wall.h;
    radius = Math.min(radius, farSide);
  }
  return Math.max(radius, kind.radius_m);
}

/** `untilRoll` falls from 1 to 0 as the next roll call nears. */
export function monsterFigure(
  pen: Pen,
  monster: Shown<Monster>,
  kind: Kind,
  nowS: number,
  untilRoll: number,
  struck: boolean,
  solids: Rect[],
  lean: boolean,
) {
  const { x, y, flags } = monster;
  const r = drawnRadius(monster, kind, solids);
  const [asleep, waking] = [flags & Flag.asleep, flags & Flag.waking && !(flags & Flag.asleep)];
  if (waking) {
    if (!lean) glow(pen, x, y, r * 2.6, "#a06bff", 0.55);
    ring(pen, x, y, r * 1.7, "#cdb0ff", 0.11, -TAU / 4, 1 - untilRoll);
  }
  if (flags & Flag.thrall) {
    glow(pen, x, y, r * 2.6, "#7dffa8", 0.55);
    ring(pen, x, y, r * 1.6, "#7dffa8", 0.1);
  }
  if (flags & Flag.lockedOnYou && lean) ring(pen, x, y, r * 1.95, LOCK_COLOR, 0.08);
  else if (flags & Flag.lockedOnYou) {
    for (const quarter of [0, 1, 2, 3])
      ring(pen, x, y, r * 1.95, LOCK_COLOR, 0.11, nowS * 2 + (quarter * TAU) / 4, 0.12);
    label(pen, "!", x, y - r * 1.95 - 0.5, 0.85, LOCK_COLOR);
  }
  pen.globalAlpha = asleep ? 0.45 : waking ? 0.6 + 0.15 * Math.sin(nowS * 7) : 1;
  const gait =
    Math.sin(nowS * (monster.moving ? 4 + kind.speed_mps * 2 : 1.5) + monster.id) * (monster.moving ? 1 : 0.25);
  const radius = asleep ? r * 0.85 : r;
  stampMonster(pen, kind.look, monster, { facing: monster.facing, radius, gait, awake: !asleep && !waking, struck });
  pen.globalAlpha = 1;
  if (asleep && !lean) label(pen, "z Z", x + r, y - r - ((nowS * 0.4) % 0.6), 0.6, "#b9c6e8");
  if (flags & Flag.stunned) {
    for (const third of [0, 1, 2]) {
      const angle = nowS * 5 + (third * TAU) / 3;
      oval(pen, x + Math.cos(angle) * r * 1.3, y + Math.sin(angle) * r * 1.3, 0.14, 0.14, "#6be4ff");
    }
  }
  if (monster.health < 255) healthBar(pen, x, y + r + 0.4, monster.health / 255, "#ff6b6b");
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
  posed(pen, at, angle, size, () => shape(pen, color, 1, 0, -0.7, 0.75, -0.3, 0, -0.7, -0.75));
}

function healthBar(pen: Pen, x: number, y: number, share: number, color: string): void {
  box(pen, x - 0.7, y, 1.4, 0.16, "#000000aa");
  box(pen, x - 0.7, y, 1.4 * share, 0.16, color);
}
