/** The whole map, small. */
import type { Pen } from "../dom";
import { Flag, type Game, type Mate, type Placed, pickupOf, solidsOf, type View } from "../lib";
import { box, oval } from "../pen";
import { MY_COLOR, mateColor } from "./figures";

export function drawMinimap(pen: Pen, game: Game, view: View, team: Mate[]): void {
  const { map } = game;
  const { width, height } = pen.canvas;
  const scale = Math.min(width / map.width_m, height / map.height_m);
  const dot = (at: Placed, pixels: number, color: string) =>
    oval(pen, at.x, at.y, pixels / scale, pixels / scale, color);
  pen.resetTransform();
  pen.clearRect(0, 0, width, height);
  pen.setTransform(scale, 0, 0, scale, (width - map.width_m * scale) / 2, (height - map.height_m * scale) / 2);
  box(pen, 0, 0, map.width_m, map.height_m, "#ffffff0a");
  for (const { x, y, w, h } of map.traps) box(pen, x, y, w, h, "#ffa03c55");
  pen.fillStyle = "#566076";
  for (const { x, y, w, h } of solidsOf(map)) pen.fillRect(x, y, w, h);
  const side = 4 / scale;
  pen.fillStyle = "#ff5560";
  for (const monster of view.monsters) pen.fillRect(monster.x - side / 2, monster.y - side / 2, side, side);
  for (const monster of view.monsters) if (monster.flags & Flag.thrall) dot(monster, 3, "#7dffa8");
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
}
