/** The strokes of signs. A game's own art may be of any colour, so over it each has a dark edge. */
import type { Pen } from "../dom";
import type { Game } from "../lib";
import { line, oval, ring, shape } from "../pen";
import { hasArt } from "./gallery";

const EDGE = "#05060ab3";
const EDGE_M = 0.1;

export interface Ink {
  edged: boolean;
  ring: typeof ring;
  line: typeof line;
  shape: typeof shape;
  dot(pen: Pen, x: number, y: number, r: number, color: string): void;
}

export const PLAIN_INK: Ink = { edged: false, ring, line, shape, dot };

const EDGED_INK: Ink = {
  edged: true,
  ring(pen, x, y, r, color, width, from, share) {
    ring(pen, x, y, r, EDGE, width + EDGE_M, from, share);
    strokeAgain(pen, color, width);
  },
  line(pen, color, width, ...points) {
    line(pen, EDGE, width + EDGE_M, ...points);
    strokeAgain(pen, color, width);
  },
  shape(pen, fill, ...points) {
    line(pen, EDGE, EDGE_M * 1.5, ...points, ...points.slice(0, 2));
    pen.fillStyle = fill;
    pen.fill();
  },
  dot(pen, x, y, r, color) {
    dot(pen, x, y, r + EDGE_M / 2, EDGE);
    dot(pen, x, y, r, color);
  },
};

export function inkFor(game: Game): Ink {
  return hasArt(game) ? EDGED_INK : PLAIN_INK;
}

function dot(pen: Pen, x: number, y: number, r: number, color: string): void {
  oval(pen, x, y, r, r, color);
}

function strokeAgain(pen: Pen, color: string, width: number): void {
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke();
}
