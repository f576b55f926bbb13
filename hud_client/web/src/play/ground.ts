/** The floor and walls, as the page's own scenery or as a Tiled map's tiles: drawn once in chunks, and then stamped. */
import type { Pen } from "../dom";
import { type Game, overlaps, type Point, type Rect, Tiles } from "../lib";
import { box } from "../pen";
import { type Stamp, stampOf } from "../stamp";
import { CHUNK_PX, type Chunk, Chunks } from "./chunks";
import { drawStillFixtures } from "./fixtures";
import type { Gallery } from "./gallery";
import { grown } from "./rects";
import { drawPlace, SCENERIES } from "./scenery";
import { Tiling } from "./tiling";

// Strokes spill a little over the edge of what they belong to.
const SPILL_M = 0.2;
const DUSK = "#8b90a6";
const VOID = "#0a0c11";

export interface Sight {
  game: Game;
  /** It begins on a whole pixel. */
  seen: Rect;
  scale: number;
  /** A lean scene has no lights, and its pads and traps are part of the ground. */
  lean: boolean;
  timeS: number;
}

/** What is drawn under the players, and what over them. */
type Strata = Record<"below" | "above", Chunks[]>;

export class Ground {
  private game?: Game;
  private source = "";
  private tiles?: Tiles;
  private tiling?: Tiling;
  private strata: Strata = { below: [], above: [] };
  private drawnFor: unknown[] = [];

  constructor(private gallery: Gallery) {}

  /** Whether the map's own tiles are drawn in place of the scenery. */
  showsTiles(game: Game): boolean {
    return this.tilingOf(game) !== undefined;
  }

  draw(pen: Pen, sight: Sight): void {
    this.drawSide(pen, sight, "below");
  }

  /** The layers that hide the players. */
  drawAbove(pen: Pen, sight: Sight): void {
    this.drawSide(pen, sight, "above");
  }

  private drawSide(pen: Pen, sight: Sight, side: keyof Strata): void {
    const { game, seen, scale, lean, timeS } = sight;
    const tiling = this.tilingOf(game);
    const wanted = [game, scale, lean, tiling];
    if (wanted.some((part, index) => part !== this.drawnFor[index])) {
      for (const chunks of Object.values(this.strata).flat()) chunks.forget();
      this.strata = tiling ? tiledStrata(sight, tiling) : sceneryStrata(sight);
      this.drawnFor = wanted;
    }
    const [left, top] = [Math.round(seen.x * scale), Math.round(seen.y * scale)];
    for (const chunks of this.strata[side]) chunks.draw(pen, left, top, timeS);
  }

  /** There is none until the layers are unpacked and every picture has arrived. */
  private tilingOf(game: Game): Tiling | undefined {
    if (game !== this.game) void this.unpack(game);
    if (this.tiles && !this.tiling) {
      const pictures = this.tiles.drawing.images.map((name) => this.gallery.picture(name));
      if (pictures.every((picture) => picture !== undefined)) this.tiling = new Tiling(this.tiles, pictures);
    }
    return this.tiling;
  }

  private async unpack(game: Game): Promise<void> {
    this.game = game;
    // A join, a restart and most saves bring the same map again.
    const source = JSON.stringify([game.map.drawing, game.map.drawing?.images.map((name) => game.art[name])]);
    if (source === this.source) return;
    this.source = source;
    this.tiles = this.tiling = undefined;
    if (!game.map.drawing) return;
    try {
      const tiles = await Tiles.unpack(game.map.drawing);
      if (source === this.source) this.tiles = tiles;
    } catch (error) {
      console.warn(`The map's tiles could not be unpacked, so the page's own scenery stands in for them: ${error}`);
    }
  }
}

function sceneryStrata(sight: Sight): Strata {
  return { below: [new Chunks((corner) => sceneryChunk(sight, corner))], above: [] };
}

function tiledStrata(sight: Sight, tiling: Tiling): Strata {
  const lower = (corner: Point) => tiling.chunk(corner, sight.scale, false, (pen) => drawBackdrop(pen, sight, corner));
  return {
    below: [new Chunks(lower), new Chunks((corner) => additionsChunk(sight, corner))],
    above: [new Chunks((corner) => tiling.chunk(corner, sight.scale, true))],
  };
}

function sceneryChunk({ game, scale, lean }: Sight, corner: Point): Chunk {
  const area = areaAt(corner, scale);
  const still = stampInMetres(corner, scale, (pen) => {
    box(pen, area.x, area.y, area.w, area.h, VOID);
    drawPlace(pen, game.map, area, game.words.office);
    if (!lean) return;
    pen.globalCompositeOperation = "multiply";
    box(pen, area.x, area.y, area.w, area.h, DUSK);
    pen.globalCompositeOperation = "source-over";
    drawStillFixtures(pen, game.map, area);
  });
  return { still };
}

function drawBackdrop(pen: Pen, { game: { map }, scale }: Sight, corner: Point): void {
  box(pen, 0, 0, CHUNK_PX, CHUNK_PX, VOID);
  const [w, h] = [Math.round(map.width_m * scale), Math.round(map.height_m * scale)];
  if (map.drawing?.background) box(pen, -corner.x, -corner.y, w, h, map.drawing.background);
}

/** What the tiles do not show: the game file's own walls and office, and a lean scene's traps. */
function additionsChunk({ game: { map, words }, scale, lean }: Sight, corner: Point): Chunk {
  const area = areaAt(corner, scale);
  const walls = map.walls.slice(map.drawing?.walls_shown).filter((wall) => overlaps(grown(wall, 1), area));
  const traps = lean ? map.traps.filter((trap) => overlaps(trap, area)) : [];
  const office = map.office && !map.drawing?.office_shown && overlaps(map.office, area) ? map.office : null;
  if (!walls.length && !traps.length && !office) return { still: null };
  const still = stampInMetres(corner, scale, (pen) => {
    drawStillFixtures(pen, { ...map, traps, pads: [] }, area);
    for (const wall of walls) SCENERIES[map.scenery].drawWall(pen, wall, map);
    if (!office) return;
    pen.beginPath();
    pen.rect(office.x, office.y, office.w, office.h);
    pen.clip();
    drawPlace(pen, map, area, words.office);
  });
  return { still };
}

function areaAt(corner: Point, scale: number): Rect {
  return grown({ x: corner.x / scale, y: corner.y / scale, w: CHUNK_PX / scale, h: CHUNK_PX / scale }, SPILL_M);
}

function stampInMetres(corner: Point, scale: number, draw: (pen: Pen) => void): Stamp {
  return stampOf(CHUNK_PX, CHUNK_PX, (pen) => {
    pen.setTransform(scale, 0, 0, scale, -corner.x, -corner.y);
    draw(pen);
  });
}
