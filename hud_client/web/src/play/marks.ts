/** The places that players have pinged, for the few seconds that each is marked. */
import type { Pen } from "../dom";
import type { Mate } from "../lib";
import { glow, label, oval, ring, shape } from "../pen";
import type { Ping } from "./conventions";
import { MY_COLOR, mateColor } from "./figures";

const MARKED_S = 5;
const FADE_S = 0.6;
const MOST_MARKS = 16;

export interface Mark extends Ping {
  color: string;
  ageS: number;
}

export class Marks {
  private made: (Ping & { color: string; atS: number })[] = [];

  add(ping: Ping, team: Mate[], myId: number | undefined, nowS: number): void {
    const id = team.find(({ name }) => name === ping.name)?.id;
    const color = id === undefined ? "#ffffff" : id === myId ? MY_COLOR : mateColor(id);
    this.made = [...this.made, { ...ping, color, atS: nowS }].slice(-MOST_MARKS);
  }

  at(nowS: number): Mark[] {
    this.made = this.made.filter(({ atS }) => nowS - atS < MARKED_S);
    return this.made.map(({ atS, ...mark }) => ({ ...mark, ageS: nowS - atS }));
  }
}

/** A pin, with ripples round its point. `size` is the pin's half width, in the pen's units. */
export function drawMark(pen: Pen, { x, y, color, ageS }: Mark, size: number): void {
  const strength = strengthAt(ageS);
  const ripple = ageS % 1;
  pen.globalAlpha = strength * (1 - ripple);
  ring(pen, x, y, size * (0.8 + 3.2 * ripple), color, size * 0.25);
  pen.globalAlpha = strength;
  glow(pen, x, y, size * 3, color, 0.4);
  const headY = y - size * 2.2;
  shape(pen, color, x, y, x - size * 0.89, headY + size * 0.45, x + size * 0.89, headY + size * 0.45);
  oval(pen, x, headY, size, size, color);
  oval(pen, x, headY, size * 0.42, size * 0.42, "#05060a");
  pen.globalAlpha = 1;
}

export function labelMark(pen: Pen, { name, color, ageS }: Mark, x: number, y: number): void {
  pen.globalAlpha = strengthAt(ageS);
  label(pen, name, x, y, 0.7, color);
  pen.globalAlpha = 1;
}

function strengthAt(ageS: number): number {
  return Math.min(1, (MARKED_S - ageS) / FADE_S);
}
