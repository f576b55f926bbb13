/** The floor and walls, which never change: drawn once in tiles, and then stamped. */
import type { Pen } from "../dom";
import type { Game, Rect } from "../lib";
import { box } from "../pen";
import { discard, type Stamp, stampOf } from "../stamp";
import { drawStillFixtures } from "./fixtures";
import type { Gallery } from "./gallery";
import { drawPlace } from "./scenery";

const TILE_PX = 256;
const MOST_TILES = 120;
// Strokes spill a little over the edge of what they belong to.
const SPILL_M = 0.2;
const DUSK = "#8b90a6";

export interface Sight {
  game: Game;
  /** It begins on a whole pixel. */
  seen: Rect;
  scale: number;
  /** A lean scene has no lights, and its pads and traps are part of the ground. */
  lean: boolean;
  timeS: number;
}

export class Ground {
  private tiles = new Map<string, Stamp>();
  private drawnFor: [Game | null, number, boolean] = [null, 0, false];

  constructor(private gallery: Gallery) {}

  /** Whether the map's own tiles are drawn in place of the scenery. */
  showsTiles(game: Game): boolean {
    return game.map.drawing?.images.every((name) => this.gallery.picture(name)) ?? false;
  }

  /** The layers that hide the players. */
  drawAbove(_pen: Pen, _sight: Sight): void {}

  draw(pen: Pen, { game, seen, scale, lean }: Sight): void {
    const wanted: typeof this.drawnFor = [game, scale, lean];
    if (wanted.some((part, index) => part !== this.drawnFor[index])) this.forget(this.tiles.size);
    this.drawnFor = wanted;
    const [left, top] = [Math.round(seen.x * scale), Math.round(seen.y * scale)];
    pen.save();
    pen.resetTransform();
    for (let x = Math.floor(left / TILE_PX) * TILE_PX; x < left + pen.canvas.width; x += TILE_PX) {
      for (let y = Math.floor(top / TILE_PX) * TILE_PX; y < top + pen.canvas.height; y += TILE_PX) {
        const key = `${x} ${y}`;
        const tile = this.tiles.get(key) ?? drawTile(game, x, y, scale, lean);
        // Setting it anew keeps the map in the order of use.
        this.tiles.delete(key);
        this.tiles.set(key, tile);
        pen.drawImage(tile, x - left, y - top);
      }
    }
    pen.restore();
    this.forget(this.tiles.size - MOST_TILES);
  }

  private forget(count: number): void {
    if (count <= 0) return;
    for (const [key, tile] of [...this.tiles].slice(0, count)) {
      discard(tile);
      this.tiles.delete(key);
    }
  }
}

function drawTile(game: Game, left: number, top: number, scale: number, lean: boolean): Stamp {
  const side = TILE_PX / scale + 2 * SPILL_M;
  const area = { x: left / scale - SPILL_M, y: top / scale - SPILL_M, w: side, h: side };
  return stampOf(TILE_PX, TILE_PX, (pen) => {
    pen.setTransform(scale, 0, 0, scale, -left, -top);
    box(pen, area.x, area.y, side, side, "#0a0c11");
    drawPlace(pen, game.map, area, game.words.office);
    if (!lean) return;
    pen.globalCompositeOperation = "multiply";
    box(pen, area.x, area.y, side, side, DUSK);
    pen.globalCompositeOperation = "source-over";
    drawStillFixtures(pen, game.map, area);
  });
}
