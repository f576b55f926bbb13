/** Pictures that are drawn once and stamped many times. */
import { make, type Pen, penOf } from "./dom";

export type Stamp = ImageBitmap | HTMLCanvasElement;

/** A bitmap where the browser has them, since stamping one costs a fraction of stamping a canvas. */
export function stampOf(width: number, height: number, draw: (pen: Pen) => void): Stamp {
  const offscreen = typeof OffscreenCanvas === "undefined" ? null : new OffscreenCanvas(width, height);
  const pen = (offscreen?.getContext("2d") as Pen | null) ?? penOf(Object.assign(make("canvas"), { width, height }));
  pen.lineCap = pen.lineJoin = "round";
  draw(pen);
  return pen.canvas instanceof HTMLCanvasElement ? pen.canvas : (pen.canvas as OffscreenCanvas).transferToImageBitmap();
}

/** A bitmap's memory is not given back until it is closed. */
export function discard(stamp: Stamp): void {
  if ("close" in stamp) stamp.close();
}
