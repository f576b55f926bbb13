/** The whole map, small. */
import type { Pen } from "../dom";
import {
  boundsOf,
  Flag,
  type Game,
  isBroken,
  type Mate,
  type Placed,
  type Plan,
  type Point,
  type PropState,
  pickupOf,
  solidsOf,
  type View,
} from "../lib";
import { box, oval, ring, shape } from "../pen";
import { MY_COLOR, mateColor } from "./figures";
import { floorsOf } from "./floors";
import { drawMark, type Mark } from "./marks";
import { motionAtRest } from "./motions";
import { isLandmark, lookOf } from "./props";
import { grown, holds, middle, rectOf } from "./rects";

export function drawMinimap(
  pen: Pen,
  game: Game,
  view: View,
  team: Mate[],
  flashOf: (prop: PropState) => number,
  marks: Mark[],
): void {
  const { map } = game;
  const { width, height } = pen.canvas;
  const scale = Math.min(width / map.width_m, height / map.height_m);
  const dot = (at: Placed, pixels: number, color: string) =>
    oval(pen, at.x, at.y, pixels / scale, pixels / scale, color);
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.setTransform(scale, 0, 0, scale, (width - map.width_m * scale) / 2, (height - map.height_m * scale) / 2);
  box(pen, 0, 0, map.width_m, map.height_m, "#ffffff0a");
  for (const { x, y, w, h, color } of floorsOf(map)) box(pen, x, y, w, h, `${color}73`);
  for (const { x, y, w, h } of map.traps) box(pen, x, y, w, h, "#ffa03c55");
  pen.fillStyle = "#566076";
  for (const { x, y, w, h } of solidsOf(map)) pen.fillRect(x, y, w, h);
  for (const prop of view.props) markProp(pen, game, prop, 1 / scale);
  const side = 4 / scale;
  pen.fillStyle = "#ff5560";
  for (const monster of view.monsters) pen.fillRect(monster.x - side / 2, monster.y - side / 2, side, side);
  for (const monster of view.monsters) if (monster.flags & Flag.thrall) dot(monster, 3, "#7dffa8");
  for (const prop of view.props) if (isLandmark(game, prop)) markLandmark(pen, game, prop, 1 / scale, flashOf(prop));
  for (const lying of view.pickups) {
    const look = pickupOf(game, lying.type)?.look;
    // A red cross would pass for a monster.
    dot(lying, 3.5, look && look.shape !== "cross" ? look.color : "#ffffff");
  }
  for (const mate of team) {
    if (mate.state === "active" && mate.id !== view.me.id)
      dot(view.avatars.find((a) => a.id === mate.id) ?? mate, 4.5, mateColor(mate.id));
  }
  dot(view.me, 5.5, MY_COLOR);
  for (const mark of marks) drawMark(pen, mark, 7 / scale);
}

/** The place that the minimap shows at a point of the page. Null for a point that is not on it. */
export function placeOnMinimap(minimap: HTMLElement, map: Plan, onScreen: Point): Point | null {
  const frame = rectOf(minimap);
  if (!holds(frame, onScreen)) return null;
  const scale = Math.min(frame.w / map.width_m, frame.h / map.height_m);
  const centre = middle(frame);
  return {
    x: map.width_m / 2 + (onScreen.x - centre.x) / scale,
    y: map.height_m / 2 + (onScreen.y - centre.y) / scale,
  };
}

function markProp(pen: Pen, game: Game, prop: PropState, pixelM: number): void {
  const look = lookOf(game, prop);
  const faint = look.shape === "zone" || isBroken(prop) || motionAtRest(prop).open;
  const { x, y, w, h } = grown(boundsOf(prop), pixelM / 2);
  box(pen, x, y, w, h, faint ? `${look.color}38` : look.color);
}

/** A diamond, which no monster's mark hides. */
function markLandmark(pen: Pen, game: Game, prop: PropState, pixelM: number, flash: number): void {
  const { x, y } = prop;
  const diamond = (r: number, color: string) => shape(pen, color, x - r, y, x, y - r, x + r, y, x, y + r);
  diamond(11 * pixelM, "#ffffff");
  diamond(8 * pixelM, flash ? "#ff2030" : lookOf(game, prop).color);
  if (flash) ring(pen, x, y, (24 - 10 * flash) * pixelM, "#ff5560", 4 * pixelM);
}
