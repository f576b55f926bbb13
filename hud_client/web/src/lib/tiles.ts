/** Reads `map.drawing`: which stamps lie where, and which frame each shows. All places are in the map's own pixels. */
import { overlaps, type Rect } from "./game.js";
import type { Drawing, DrawnLayer, TileFrame, TileGrid, TileStamp } from "./generated.js";

export interface LaidStamp {
  stamp: TileStamp;
  /** What the stamp's `matrix` counts from. */
  x: number;
  y: number;
}

interface Cells {
  numbers: Uint16Array;
  /** All that the layer's stamps cover, from the top left of a cell. */
  reach: Rect;
}

export class Tiles {
  private covers: Rect[];
  private cells = new Map<DrawnLayer, Cells>();

  private constructor(readonly drawing: Drawing) {
    this.covers = drawing.stamps.map((stamp) => matrixBounds(stamp.matrix));
  }

  static async unpack(drawing: Drawing): Promise<Tiles> {
    const tiles = new Tiles(drawing);
    for (const layer of drawing.layers) {
      if (!layer.grid) continue;
      const numbers = await inflate(layer.grid.cells);
      const covers = [...new Set(numbers)].flatMap((number) => tiles.covers[number - 1] ?? []);
      tiles.cells.set(layer, { numbers, reach: covers.reduce(around) });
    }
    return tiles;
  }

  /** Those of a layer's stamps that reach into an area, in the order of drawing. */
  within(layer: DrawnLayer, area: Rect): LaidStamp[] {
    const found: LaidStamp[] = [];
    const inLayer = { ...area, x: area.x - layer.x, y: area.y - layer.y };
    const offer = (index: number, x: number, y: number) => {
      const [stamp, cover] = [this.drawing.stamps[index], this.covers[index]];
      if (!stamp || !cover || !overlaps({ x: x + cover.x, y: y + cover.y, w: cover.w, h: cover.h }, inLayer)) return;
      found.push({ stamp, x: layer.x + x, y: layer.y + y });
    };
    const cells = this.cells.get(layer);
    if (layer.grid && cells) walkGrid(layer.grid, cells, inLayer, offer);
    for (const { stamp, x, y } of layer.placed) {
      const cover = this.covers[stamp];
      if (!cover) continue;
      for (const top of layer.repeat_y ? repeats(y, cover.h, inLayer.y, inLayer.h) : [y]) {
        for (const left of layer.repeat_x ? repeats(x, cover.w, inLayer.x, inLayer.w) : [x]) offer(stamp, left, top);
      }
    }
    return found;
  }
}

export function frameAt({ frames }: TileStamp, timeS: number): TileFrame {
  let leftS = timeS % frames.reduce((sum, frame) => sum + frame.seconds, 0);
  for (const frame of frames) {
    leftS -= frame.seconds;
    if (leftS < 0) return frame;
  }
  return frames[0] as TileFrame;
}

/** The rectangle round a square of side 1, once a matrix has moved it. */
export function matrixBounds([a = 0, b = 0, c = 0, d = 0, e = 0, f = 0]: number[]): Rect {
  const [x, y] = [e + Math.min(0, a) + Math.min(0, c), f + Math.min(0, b) + Math.min(0, d)];
  return { x, y, w: Math.abs(a) + Math.abs(c), h: Math.abs(b) + Math.abs(d) };
}

async function inflate(base64: string): Promise<Uint16Array> {
  const packed = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint16Array(await new Response(stream).arrayBuffer());
}

function around(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
  return { x, y, w: Math.max(a.x + a.w, b.x + b.w) - x, h: Math.max(a.y + a.h, b.y + b.h) - y };
}

function walkGrid(
  grid: TileGrid,
  { numbers, reach }: Cells,
  area: Rect,
  visit: (stamp: number, x: number, y: number) => void,
): void {
  const columns = cellsBetween(area.x - reach.x - reach.w, area.x + area.w - reach.x, grid.cell_w, grid.columns);
  const rows = cellsBetween(area.y - reach.y - reach.h, area.y + area.h - reach.y, grid.cell_h, grid.rows);
  if (grid.leftward) columns.reverse();
  if (grid.upward) rows.reverse();
  for (const row of rows) {
    for (const column of columns) {
      const number = numbers[row * grid.columns + column];
      if (number) visit(number - 1, column * grid.cell_w, row * grid.cell_h);
    }
  }
}

/** The columns, or the rows, that begin between two places. */
function cellsBetween(from: number, to: number, side: number, count: number): number[] {
  const [first, end] = [Math.max(0, Math.ceil(from / side)), Math.min(count, Math.ceil(to / side))];
  return Array.from({ length: Math.max(0, end - first) }, (_, step) => first + step);
}

/** Where each copy of something begins, along a stretch. */
function repeats(start: number, size: number, from: number, length: number): number[] {
  const first = start + Math.floor((from - start) / size) * size;
  return Array.from({ length: Math.ceil((from + length - first) / size) }, (_, step) => first + step * size);
}
