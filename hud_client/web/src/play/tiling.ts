/** Paints chunks of a Tiled map's own tiles. */
import type { Pen } from "../dom";
import {
  type DrawnLayer,
  frameAt,
  type LaidStamp,
  matrixBounds,
  overlaps,
  type Point,
  type Rect,
  type TileStamp,
  type Tiles,
} from "../lib";
import { stampOf } from "../stamp";
import { CHUNK_PX, type Chunk } from "./chunks";
import { Cutouts } from "./cutouts";
import { grown } from "./rects";

// So many pieces of a chunk are cheap enough to draw on every frame.
const FEW_MOVING = 3;
// With more, a pose would be forgotten before it came round again.
const MOST_POSES_EACH = 8;

type Matrix = [number, number, number, number, number, number];

/** A stamp in a chunk, in the chunk's pixels. */
interface Piece {
  stamp: TileStamp;
  layer: DrawnLayer;
  matrix: Matrix;
  bounds: Rect;
  blended: boolean;
}

export class Tiling {
  private cutouts: Cutouts;

  constructor(
    private tiles: Tiles,
    pictures: ImageBitmap[],
  ) {
    this.cutouts = new Cutouts(pictures);
  }

  /** Of the layers above the players, or of the others. `scale` is the screen's pixels in a metre. */
  chunk(corner: Point, scale: number, above: boolean, drawBackdrop?: (pen: Pen) => void): Chunk {
    const { still, moving } = partedByMotion(this.piecesAt(corner, scale, above));
    const drawStill = (pen: Pen) => {
      drawBackdrop?.(pen);
      this.paint(pen, still, { x: 0, y: 0 }, 0);
    };
    const drawMoving = (pen: Pen, at: Point, timeS: number) => {
      pen.save();
      pen.beginPath();
      pen.rect(at.x, at.y, CHUNK_PX, CHUNK_PX);
      pen.clip();
      this.paint(pen, moving, at, timeS);
      pen.restore();
    };
    return {
      still: still.length || drawBackdrop ? stampOf(CHUNK_PX, CHUNK_PX, drawStill) : null,
      drawMoving: moving.length ? drawMoving : undefined,
      poseAt: moving.length > FEW_MOVING ? poseNamer(moving) : undefined,
    };
  }

  private piecesAt(corner: Point, scale: number, above: boolean): Piece[] {
    const { tiles } = this;
    const zoom = scale / tiles.drawing.pixels_per_m;
    const area = { x: corner.x / zoom, y: corner.y / zoom, w: CHUNK_PX / zoom, h: CHUNK_PX / zoom };
    return tiles.drawing.layers
      .filter((layer) => layer.above === above)
      .flatMap((layer) => tiles.within(layer, grown(area, 1 / zoom)).map((laid) => pieceOf(laid, layer, zoom, corner)))
      .filter((piece) => overlaps(piece.bounds, { x: 0, y: 0, w: CHUNK_PX, h: CHUNK_PX }));
  }

  private paint(pen: Pen, pieces: Piece[], at: Point, timeS: number): void {
    let last: Piece | undefined;
    for (const piece of pieces) {
      const { stamp, layer, matrix, blended } = piece;
      if (layer !== last?.layer) pen.globalAlpha = layer.opacity;
      if (blended !== last?.blended) pen.imageSmoothingEnabled = blended;
      last = piece;
      const { picture, x, y, w, h } = this.cutouts.of(frameAt(stamp, timeS), layer.tint, blended);
      const [a, b, c, d, e, f] = matrix;
      if (a > 0 && d > 0 && !b && !c) {
        pen.drawImage(picture, x, y, w, h, e + at.x, f + at.y, a, d);
      } else {
        pen.setTransform(a, b, c, d, e + at.x, f + at.y);
        pen.drawImage(picture, x, y, w, h, 0, 0, 1, 1);
        pen.resetTransform();
      }
    }
  }
}

function pieceOf({ stamp, x, y }: LaidStamp, layer: DrawnLayer, zoom: number, corner: Point): Piece {
  const [a, b, c, d, e, f] = stamp.matrix as Matrix;
  const isUpright = !(b || c) || !(a || d);
  // Neighbours then share the whole pixel at which they meet, which leaves no seam.
  const onScreen = (place: number) => (isUpright ? Math.round(place * zoom) : place * zoom);
  const [left, top] = [onScreen(x + e), onScreen(y + f)];
  const matrix: Matrix = [
    onScreen(x + e + a) - left,
    onScreen(y + f + b) - top,
    onScreen(x + e + c) - left,
    onScreen(y + f + d) - top,
    left - corner.x,
    top - corner.y,
  ];
  const { w, h } = frameAt(stamp, 0);
  // Without blending, a picture that shrinks would lose whole lines.
  const blended = Math.min(Math.hypot(a, b) / w, Math.hypot(c, d) / h) * zoom < 0.999;
  return { stamp, layer, matrix, bounds: matrixBounds(matrix), blended };
}

/** What lies over a moving piece must be drawn after it, and so counts as moving too. */
function partedByMotion(pieces: Piece[]): { still: Piece[]; moving: Piece[] } {
  const [still, moving]: [Piece[], Piece[]] = [[], []];
  for (const piece of pieces) {
    const moves = piece.stamp.frames.length > 1 || moving.some((under) => overlaps(under.bounds, piece.bounds));
    (moves ? moving : still).push(piece);
  }
  return { still, moving };
}

/** Stamps whose frames last equally long move in step, so one of them stands for all. */
function poseNamer(moving: Piece[]): Chunk["poseAt"] {
  const rhythms = new Map(moving.map(({ stamp }) => [stamp.frames.map((frame) => frame.seconds).join(), stamp]));
  const stamps = [...rhythms.values()];
  if (stamps.reduce((poses, stamp) => poses * stamp.frames.length, 1) > MOST_POSES_EACH) return undefined;
  return (timeS) => stamps.map((stamp) => stamp.frames.indexOf(frameAt(stamp, timeS))).join();
}
