/** Cuts a picture as large as the map into squares of the screen's pixels, and keeps those that were seen lately. */
import type { Pen } from "../dom";
import type { Point } from "../lib";
import { discard, type Stamp } from "../stamp";

export const CHUNK_PX = 256;
const MOST_CHUNKS = 120;

export interface Chunk {
  /** Null where there is nothing to draw. */
  still: Stamp | null;
  /** Draws what moves, over `still`, with the chunk's top left corner at this place of the canvas. */
  drawMoving?: (pen: Pen, at: Point, timeS: number) => void;
}

export class Chunks {
  private kept = new Map<string, Chunk>();

  /** `make` takes a chunk's top left corner. */
  constructor(private make: (corner: Point) => Chunk) {}

  /** Fills the canvas, whose own top left corner is at `left` and `top`. */
  draw(pen: Pen, left: number, top: number, timeS: number): void {
    pen.save();
    pen.resetTransform();
    for (let x = Math.floor(left / CHUNK_PX) * CHUNK_PX; x < left + pen.canvas.width; x += CHUNK_PX) {
      for (let y = Math.floor(top / CHUNK_PX) * CHUNK_PX; y < top + pen.canvas.height; y += CHUNK_PX) {
        const key = `${x} ${y}`;
        const chunk = this.kept.get(key) ?? this.make({ x, y });
        // Setting it anew keeps the map in the order of use.
        this.kept.delete(key);
        this.kept.set(key, chunk);
        if (chunk.still) pen.drawImage(chunk.still, x - left, y - top);
        chunk.drawMoving?.(pen, { x: x - left, y: y - top }, timeS);
      }
    }
    pen.restore();
    this.keepOnly(MOST_CHUNKS);
  }

  keepOnly(count: number): void {
    for (const [key, { still }] of this.kept) {
      if (this.kept.size <= count) return;
      if (still) discard(still);
      this.kept.delete(key);
    }
  }
}
