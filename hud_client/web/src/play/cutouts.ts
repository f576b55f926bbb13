/** A tile's part of its picture, as a picture of its own where the browser could not draw it from the whole. */
import type { Pen } from "../dom";
import type { Rect, TileFrame } from "../lib";
import { type Stamp, stampOf } from "../stamp";

export interface Cutout extends Rect {
  picture: Stamp;
}

export class Cutouts {
  private made = new Map<string, Cutout>();

  /** In the order of the drawing's `images`. */
  constructor(private pictures: ImageBitmap[]) {}

  /** A frame that is blended is cut out too, or its neighbours in the picture would show along its edges. */
  of(frame: TileFrame, tint: string | null, blended: boolean): Cutout {
    const { image, x, y, w, h, clear } = frame;
    const picture = this.pictures[image] as ImageBitmap;
    const isWhole = w === picture.width && h === picture.height;
    if (!tint && !clear && (isWhole || !blended)) return { picture, x, y, w, h };
    const key = `${image} ${x} ${y} ${w} ${h} ${clear} ${tint}`;
    const cutout = this.made.get(key) ?? { picture: cut(picture, frame, tint), x: 0, y: 0, w, h };
    this.made.set(key, cutout);
    return cutout;
  }
}

function cut(picture: ImageBitmap, { x, y, w, h, clear }: TileFrame, tint: string | null): Stamp {
  const plain = stampOf(w, h, (pen) => {
    pen.drawImage(picture, -x, -y);
    if (clear) erase(pen, clear);
  });
  if (!tint) return plain;
  return stampOf(w, h, (pen) => {
    pen.drawImage(plain, 0, 0);
    pen.globalCompositeOperation = "multiply";
    pen.fillStyle = tint;
    pen.fillRect(0, 0, w, h);
    pen.globalCompositeOperation = "destination-in";
    pen.drawImage(plain, 0, 0);
  });
}

function erase(pen: Pen, color: string): void {
  const pixels = pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height);
  const view = new DataView(pixels.data.buffer);
  const unwanted = Number.parseInt(`${color.slice(1)}ff`, 16);
  for (let at = 0; at < view.byteLength; at += 4) if (view.getUint32(at) === unwanted) view.setUint32(at, 0);
  pen.putImageData(pixels, 0, 0);
}
