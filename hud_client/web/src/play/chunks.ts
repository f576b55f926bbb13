/** Cuts a picture as large as the map into squares of the screen's pixels, and keeps those that were seen lately. */
import type { Pen } from "../dom";
import type { Point } from "../lib";
import { discard, type Stamp, stampOf } from "../stamp";

export const CHUNK_PX = 256;
const MOST_CHUNKS = 120;
const MOST_POSES = 200;
// All the chunks of a lake change at the same moment.
const NEW_POSES_A_FRAME = 2;

export interface Chunk {
  /** Null where there is nothing to draw. */
  still: Stamp | null;
  /** Draws what moves, over `still`, with the chunk's top left corner at this place of the canvas. */
  drawMoving?: (pen: Pen, at: Point, timeS: number) => void;
  /** Names how the chunk looks at a time, if so much moves that each look is worth keeping. */
  poseAt?: (timeS: number) => string;
}

export class Chunks {
  private chunks = new Recent<Chunk>(({ still }) => still && discard(still));
  private poses = new Recent<Stamp>(discard);
  private newPoses = 0;

  /** `make` takes a chunk's top left corner. */
  constructor(private make: (corner: Point) => Chunk) {}

  /** Fills the canvas, whose own top left corner is at `left` and `top`. */
  draw(pen: Pen, left: number, top: number, timeS: number): void {
    this.newPoses = 0;
    pen.save();
    pen.resetTransform();
    for (let x = Math.floor(left / CHUNK_PX) * CHUNK_PX; x < left + pen.canvas.width; x += CHUNK_PX) {
      for (let y = Math.floor(top / CHUNK_PX) * CHUNK_PX; y < top + pen.canvas.height; y += CHUNK_PX) {
        const key = `${x} ${y}`;
        const chunk = this.chunks.use(key, () => this.make({ x, y }));
        const pose = chunk.poseAt && this.pose(`${key} ${chunk.poseAt(timeS)}`, chunk, timeS);
        drawChunk(pen, pose ? { still: pose } : chunk, { x: x - left, y: y - top }, timeS);
      }
    }
    pen.restore();
    this.chunks.keepOnly(MOST_CHUNKS);
    this.poses.keepOnly(MOST_POSES);
  }

  forget(): void {
    this.chunks.keepOnly(0);
    this.poses.keepOnly(0);
  }

  private pose(key: string, chunk: Chunk, timeS: number): Stamp | null {
    if (!this.poses.has(key) && ++this.newPoses > NEW_POSES_A_FRAME) return null;
    const draw = (pen: Pen) => drawChunk(pen, chunk, { x: 0, y: 0 }, timeS);
    return this.poses.use(key, () => stampOf(CHUNK_PX, CHUNK_PX, draw));
  }
}

function drawChunk(pen: Pen, chunk: Chunk, at: Point, timeS: number): void {
  if (chunk.still) pen.drawImage(chunk.still, at.x, at.y);
  chunk.drawMoving?.(pen, at, timeS);
}

class Recent<T> {
  private kept = new Map<string, T>();

  constructor(private drop: (value: T) => void) {}

  has(key: string): boolean {
    return this.kept.has(key);
  }

  use(key: string, make: () => T): T {
    const value = this.kept.get(key) ?? make();
    // Setting it anew keeps the map in the order of use.
    this.kept.delete(key);
    this.kept.set(key, value);
    return value;
  }

  keepOnly(count: number): void {
    for (const [key, value] of this.kept) {
      if (this.kept.size <= count) return;
      this.drop(value);
      this.kept.delete(key);
    }
  }
}
