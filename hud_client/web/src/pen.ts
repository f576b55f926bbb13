/** Drawing strokes, in whatever units the pen is scaled to. */
import type { Pen } from "./dom";
import type { Rect } from "./lib";
import { type Stamp, stampOf } from "./stamp";

export const TAU = 2 * Math.PI;

export function oval(pen: Pen, x: number, y: number, rx: number, ry: number, fill: string): void {
  pen.beginPath();
  pen.ellipse(x, y, rx, ry, 0, 0, TAU);
  pen.fillStyle = fill;
  pen.fill();
}

/** Adds a disc to the path, for many that are filled at once. */
export function disc(pen: Pen, x: number, y: number, r: number): void {
  pen.moveTo(x + r, y);
  pen.arc(x, y, r, 0, TAU);
}

export function ring(pen: Pen, x: number, y: number, r: number, color: string, width: number, from = 0, share = 1) {
  pen.beginPath();
  pen.arc(x, y, r, from, from + TAU * share);
  [pen.strokeStyle, pen.lineWidth] = [color, width];
  pen.stroke();
}

function trace(pen: Pen, points: number[]): void {
  pen.beginPath();
  for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i] ?? 0, points[i + 1] ?? 0);
}

export function line(pen: Pen, color: string, width: number, ...points: number[]): void {
  trace(pen, points);
  [pen.strokeStyle, pen.lineWidth] = [color, width];
  pen.stroke();
}

export function outline(pen: Pen, { x, y, w, h }: Rect, color: string, width: number): void {
  line(pen, color, width, x, y, x + w, y, x + w, y + h, x, y + h, x, y);
}

export function shape(pen: Pen, fill: string, ...points: number[]): void {
  trace(pen, points);
  pen.fillStyle = fill;
  pen.fill();
}

export function box(pen: Pen, x: number, y: number, w: number, h: number, fill: string, corner = 0): void {
  pen.fillStyle = fill;
  if (!corner || !pen.roundRect) {
    pen.fillRect(x, y, w, h);
    return;
  }
  pen.beginPath();
  pen.roundRect(x, y, w, h, corner);
  pen.fill();
}

const GLOW_PX = 96;
const GLOW_FADE = { 0: "ff", 0.35: "a0", 0.7: "30", 1: "00" };
const glows = new Map<string, Stamp>();

/** A soft disc of a #rrggbb colour. Each colour's gradient is drawn once and then stamped. */
export function glow(pen: Pen, x: number, y: number, r: number, color: string, alpha: number): void {
  let stamp = glows.get(color);
  if (!stamp) {
    stamp = stampOf(GLOW_PX, GLOW_PX, (inner) => {
      const middle = GLOW_PX / 2;
      const fade = inner.createRadialGradient(middle, middle, 0, middle, middle, middle);
      for (const [at, opacity] of Object.entries(GLOW_FADE)) fade.addColorStop(Number(at), color + opacity);
      inner.fillStyle = fade;
      inner.fillRect(0, 0, GLOW_PX, GLOW_PX);
    });
    glows.set(color, stamp);
  }
  const before = pen.globalAlpha;
  pen.globalAlpha = before * alpha;
  pen.drawImage(stamp, x - r, y - r, 2 * r, 2 * r);
  pen.globalAlpha = before;
}

/** Centred text. It is set large and scaled down, since browsers round or refuse tiny font sizes. */
export function label(pen: Pen, text: string, x: number, y: number, size: number, color: string, outline = true) {
  pen.save();
  pen.translate(x, y);
  pen.scale(size / 20, size / 20);
  [pen.font, pen.textAlign, pen.textBaseline] = ["700 20px system-ui, sans-serif", "center", "middle"];
  [pen.strokeStyle, pen.lineWidth, pen.fillStyle] = ["#05060a", 4, color];
  if (outline) pen.strokeText(text, 0, 0);
  pen.fillText(text, 0, 0);
  pen.restore();
}

/** Draws the upper half, and its mirror image. `side` is 1 or -1, for limbs that alternate. */
export function mirrored(pen: Pen, half: (side: number) => void): void {
  for (const side of [1, -1]) {
    half(side);
    pen.scale(1, -1);
  }
}

/** Draws round the rectangle's middle, with x along its longer side. */
export function lengthwise(pen: Pen, rect: Rect, draw: (turned: Rect) => void): void {
  const length = Math.max(rect.w, rect.h);
  const width = Math.min(rect.w, rect.h);
  pen.save();
  pen.translate(rect.x + rect.w / 2, rect.y + rect.h / 2);
  if (rect.h > rect.w) pen.rotate(Math.PI / 2);
  draw({ x: -length / 2, y: -width / 2, w: length, h: width });
  pen.restore();
}

/** A steady pseudo-random number from 0 to 1, for scenery that must look the same on every frame. */
export function scatter(a: number, b: number): number {
  const wild = Math.sin(a * 127.1 + b * 311.7) * 43758.5453;
  return wild - Math.floor(wild);
}
