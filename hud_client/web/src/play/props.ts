/** Props in the scene, with the marks that show their state. */
import type { Pen } from "../dom";
import { boundsOf, type Game, isBroken, overlaps, type PropLook, type PropState, type Rect } from "../lib";
import { box, glow, lengthwise, line, scatter, shape } from "../pen";
import { healthBar, MY_COLOR } from "./figures";
import { FURNITURE } from "./furniture";
import type { Ink } from "./ink";
import type { Motion } from "./motions";
import { addProp } from "./propSprites";
import { grown } from "./rects";
import type { Setting } from "./setting";
import { artOf } from "./sprites";

// A turret's barrels, a glow and a health bar reach this far beyond a prop.
const SPILL_M = 3;
const MOST_SHARDS = 24;
const LOW_HEALTH_SHARE = 0.3;
// A game may have lost the kind of a prop that still stands.
const PLAIN_LOOK = { shape: "crate", color: "#b08d57", lit: true, sign: false, landmark: false } as PropLook;

export function lookOf(game: Game, prop: PropState): PropLook {
  return game.props[prop.kind]?.look ?? PLAIN_LOOK;
}

export function isHunted(game: Game, prop: PropState): boolean {
  return Boolean(game.props[prop.kind]?.hunted) && !isBroken(prop);
}

/** Whether the minimap and the screen's edge show the way to it. */
export function isLandmark(game: Game, prop: PropState): boolean {
  return isHunted(game, prop) || lookOf(game, prop).landmark;
}

/** Those in sight, in the order to draw them: what lies flat comes first. */
export function propsIn(seen: Rect, game: Game, props: PropState[]): PropState[] {
  const around = (prop: PropState) => grown(seen, SPILL_M + (lookOf(game, prop).width_m ?? 0));
  const stands = (prop: PropState) => Number(!isBroken(prop) && lookOf(game, prop).shape !== "zone");
  return props.filter((prop) => overlaps(boundsOf(prop), around(prop))).sort((a, b) => stands(a) - stands(b));
}

/** Draws its shape, or adds its sprite to the setting's. */
export function drawProp(pen: Pen, prop: PropState, motion: Motion, nowS: number, setting: Setting): void {
  const { game, gallery, sprites } = setting;
  const look = lookOf(game, prop);
  if (isHunted(game, prop)) glow(pen, prop.x, prop.y, Math.max(prop.w, prop.h) / 2 + 2, look.color, 0.35);
  const art = artOf(gallery, look, prop.w);
  if (!art) {
    drawShape(pen, look, prop, motion, nowS);
    return;
  }
  addProp(sprites, art, look, prop, motion, nowS);
  if (isBroken(prop) && !art.sheet.animations.broken) drawWreck(pen, boundsOf(prop), look.color, prop.id);
}

function drawShape(pen: Pen, look: PropLook, prop: PropState, motion: Motion, nowS: number): void {
  const bounds = boundsOf(prop);
  const broken = isBroken(prop);
  const pose = {
    color: look.color,
    open: motion.open,
    health: prop.max_hp ? prop.hp / prop.max_hp : 1,
    // The pen is turned to the prop's longer side.
    aim: motion.aim - (prop.h > prop.w ? Math.PI / 2 : 0),
    timeS: broken || look.lit === false ? null : nowS,
    seed: prop.id,
  };
  pen.save();
  pen.translate(Math.sin(nowS * 70) * 0.08 * motion.flash, 0);
  // What no longer bars the way fades, unless its drawing leaves an empty frame.
  const emptied = look.shape === "door" || (look.shape === "boards" && broken);
  if (!emptied) pen.globalAlpha *= broken ? 0.3 : 1 - 0.65 * motion.open;
  lengthwise(pen, bounds, (area) => FURNITURE[look.shape](pen, area, pose));
  pen.restore();
  if (broken) drawWreck(pen, bounds, look.color, prop.id);
  else if (look.shape !== "boards" && look.shape !== "zone" && !motion.open) drawCracks(pen, prop, pose.health);
  if (motion.flash && !broken) {
    const corner = look.shape === "barrel" ? Math.min(prop.w, prop.h) / 2 : 0.2;
    box(pen, bounds.x, bounds.y, prop.w, prop.h, `rgb(255 255 255 / ${0.35 * motion.flash})`, corner);
  }
}

/** Drawn over the monsters, which crowd round what they strike. */
export function drawPropHealth(pen: Pen, game: Game, prop: PropState): void {
  const share = prop.hp / prop.max_hp;
  if (!(share > 0 && (share < 1 || isHunted(game, prop)))) return;
  const color = share <= LOW_HEALTH_SHARE ? "#ff5560" : "#4fd88a";
  healthBar(pen, prop.x, prop.y + prop.h / 2 + 0.25, share, color, Math.min(Math.max(prop.w, 1.4), 4));
}

export function outlineProp(pen: Pen, ink: Ink, prop: PropState, nowS: number): void {
  const { x, y, w, h } = grown(boundsOf(prop), 0.14 + 0.03 * Math.sin(nowS * 6));
  ink.line(pen, `${MY_COLOR}cc`, 0.07, x, y, x + w, y, x + w, y + h, x, y + h, x, y);
}

/** One more for each quarter of its health that is gone. */
function drawCracks(pen: Pen, { id, x, y, w, h }: PropState, health: number): void {
  for (let crack = 1; crack <= (1 - health) * 4; crack++) {
    const bends = [0.4, 0.28, 0.17, 0.05].flatMap((out, bend) => {
      const angle = id + crack * 2.2 + (scatter(id + bend, crack) - 0.5) * 0.9;
      return [x + Math.cos(angle) * w * out, y + Math.sin(angle) * h * out];
    });
    line(pen, "#05060ad9", 0.06, ...bends);
  }
}

function drawWreck(pen: Pen, bounds: Rect, color: string, seed: number): void {
  const strewn = grown(bounds, 0.25);
  const count = Math.min(MOST_SHARDS, 4 + 2 * strewn.w * strewn.h);
  for (let shard = 0; shard < count; shard++) {
    const [x, y] = [strewn.x + scatter(seed, shard) * strewn.w, strewn.y + scatter(shard + 0.5, seed) * strewn.h];
    const [dx, dy] = [(scatter(x, y) - 0.5) * 0.6, (scatter(y, x) - 0.5) * 0.6];
    const fill = shard % 3 ? `${color}8c` : "#05060a99";
    shape(pen, fill, x - dx, y - dy, x + dx, y + dy, x + dx / 2 - dy * 0.6, y + dy / 2 + dx * 0.6);
  }
}
