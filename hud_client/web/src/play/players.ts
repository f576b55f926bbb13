/** Players in the scene, with the signs that show their state. */
import type { Pen } from "../dom";
import { type Avatar, AvatarFlag, type Point, type Shown } from "../lib";
import { glow, label, line, oval } from "../pen";
import type { Actor } from "./actor";
import { clipOf, cutAt, restingClip } from "./animation";
import { LOCK_COLOR } from "./crowd";
import { healthBar, MY_COLOR, mateColor, pointer, posed } from "./figures";
import type { Setting } from "./setting";
import { drawSurvivor } from "./silhouettes";
import { type Art, circleOf, type Posture } from "./sprites";

const SILHOUETTE_M = 0.8;
const RING_M = 0.9;
const AIM_M = 1.4;

export interface Player extends Shown<Avatar> {
  /** Null for the viewer's own. */
  name: string | null;
}

/** Draws a silhouette, or adds a sprite and draws the ring that tells it from the others. */
export function drawPlayer(pen: Pen, player: Player, art: Art | undefined, setting: Setting): void {
  const { nowS, ink, cast, sprites } = setting;
  const { x, y } = player;
  const color = colorOf(player);
  const down = isDown(player);
  if (down) glow(pen, x, y, 2.4, LOCK_COLOR, 0.45);
  else glow(pen, x, y, 1.8, color, 0.3);
  if (art) {
    ink.ring(pen, x, y, RING_M, color, 0.1);
    const actor = cast.player(player, player.aim, down);
    const posture = down ? downPosture(art, actor, nowS) : actor.postureOf(art.look, nowS);
    if (posture) sprites.add(art, player, posture);
  } else if (down) drawDowned(pen, player, color);
  else posed(pen, player, player.aim, 0.75, () => drawSurvivor(pen, color, player.moving ? Math.sin(nowS * 14) : 0));
}

export function drawPlayerSigns(pen: Pen, player: Player, art: Art | undefined, { nowS, ink }: Setting): void {
  const { x, y, flags, name, aim } = player;
  const color = colorOf(player);
  const body = art ? circleOf(art, player) : { y, radius: SILHOUETTE_M };
  if (name !== null) label(pen, name, x, body.y - body.radius - 0.65, 0.6, color);
  if (isDown(player)) {
    const beat = nowS % 1;
    pen.globalAlpha = 1 - beat;
    ink.ring(pen, x, y, 1 + beat * 1.5, color, 0.12);
    pen.globalAlpha = 1;
    return;
  }
  if (flags & AvatarFlag.protected)
    ink.ring(pen, x, body.y, body.radius + 0.65 + 0.08 * Math.sin(nowS * 10), "#ffffffcc", 0.09);
  if (flags & AvatarFlag.slowed)
    for (const half of [0, 1]) ink.ring(pen, x, y, 1.05, "#d9b36c", 0.16, nowS + half * Math.PI, 0.35);
  if (flags & AvatarFlag.charmed) {
    const [wispX, wispY] = [x + Math.cos(nowS * 3) * 1.2, y + Math.sin(nowS * 3) * 1.2];
    glow(pen, wispX, wispY, 0.55, "#7dffa8", 1);
    ink.dot(pen, wispX, wispY, 0.12, "#7dffa8");
  }
  if (art) pointer(pen, ink, { x: x + Math.cos(aim) * AIM_M, y: y + Math.sin(aim) * AIM_M }, aim, 0.35, color);
  if (name !== null && !(flags & AvatarFlag.waiting))
    healthBar(pen, x, body.y + body.radius + 0.3, player.health / 255, "#4fd88a");
}

function colorOf({ id, name }: Player): string {
  return name === null ? MY_COLOR : mateColor(id);
}

function isDown({ flags }: Player): boolean {
  return (flags & AvatarFlag.down) !== 0;
}

/** Without a `die`, it lies on its side. */
function downPosture({ look }: Art, actor: Actor, nowS: number): Posture | undefined {
  const dying = clipOf(look, "die", actor.facing, "mirror");
  if (dying) return { clip: dying, cut: cutAt(dying, nowS - (actor.downS ?? nowS)) };
  const resting = restingClip(look);
  return resting && { clip: { ...resting, angle: -Math.PI / 2 }, cut: resting.cuts[0] };
}

function drawDowned(pen: Pen, { x, y }: Point, color: string): void {
  line(pen, "#39404f", 0.3, x - 1, y + 0.45, x - 0.3, y, x - 1.05, y - 0.2);
  line(pen, color, 0.22, x + 0.5, y + 0.75, x + 0.2, y, x + 0.75, y - 0.6);
  oval(pen, x, y, 0.55, 0.38, color);
  oval(pen, x + 0.7, y + 0.05, 0.3, 0.3, "#f4f6fa");
}
