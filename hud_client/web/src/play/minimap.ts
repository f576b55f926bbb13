/** The whole map, small. */
import type { Pen } from "../dom";
import { type Game, type Placed, solidsOf } from "../lib/game";
import { Flag, type Mate, type View } from "../lib/generated";
import { box, oval } from "../pen";
import { MY_COLOR, mateColor } from "./figures";
import { PICKUPS } from "./sprites";

export function drawMinimap(pen: Pen, { map }: Game, view: View, team: Mate[]): void {
  const { width, height } = pen.canvas;
  const scale = Math.min(width / map.width_m, height / map.height_m);
  const dot = (at: Placed, pixels: number, color: string) =>
    oval(pen, at.x, at.y, pixels / scale, pixels / scale, color);
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.setTransform(scale, 0, 0, scale, (width - map.width_m * scale) / 2, (height - map.height_m * scale) / 2);
  box(pen, 0, 0, map.width_m, map.height_m, "#ffffff0a");
  for (const { x, y, w, h } of map.traps) box(pen, x, y, w, h, "#ffa03c55");
  for (const { x, y, w, h } of solidsOf(map)) box(pen, x, y, w, h, "#566076");
  for (const monster of view.monsters) dot(monster, 2.5, monster.flags & Flag.thrall ? "#7dffa8" : "#ff5560");
  for (const pickup of view.pickups)
    dot(pickup, 3.5, pickup.type ? (PICKUPS[pickup.type]?.color ?? "#fff") : "#ffffff");
  for (const mate of team) {
    if (mate.state === "active" && mate.id !== view.me.id)
      dot(view.avatars.find((a) => a.id === mate.id) ?? mate, 4.5, mateColor(mate.id));
  }
  dot(view.me, 5.5, MY_COLOR);
}
