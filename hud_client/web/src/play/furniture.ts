/** Each shape of prop, seen from above. It fills a rectangle round the origin, whose longer side lies along x. */
import type { Pen } from "../dom";
import type { PropLook, Rect } from "../lib";
import { box, glow, line, oval, ring, scatter, shape, TAU } from "../pen";
import { divided, grown, middle } from "./rects";

const DARK = "#11131a";
const STEEL = "#4a5263";
const PALE = "#d5dae3";
const SHADE = "#00000059";
const SHINE = "#ffffff38";
const CRATE_M = 1.4;
// How far across the window each plank's two ends are. The first three lie side by side, and the last two cross them.
const PLANKS = [
  [0.5, 0.5],
  [0.17, 0.17],
  [0.83, 0.83],
  [0.12, 0.88],
  [0.88, 0.12],
];
const BOARDED_M = 3;

export interface Pose {
  color: string;
  /** From 0 while it is shut to 1. */
  open: number;
  /** Its share of full health. */
  health: number;
  /** Where a turret points. */
  aim: number;
  /** Null while nothing in it moves or shines. */
  timeS: number | null;
  /** Keeps two of a kind from looking the same. */
  seed: number;
}

type Drawing = (pen: Pen, area: Rect, pose: Pose) => void;

export const FURNITURE: Record<PropLook["shape"], Drawing> = {
  crate(pen, area, { color }) {
    for (const crate of divided(area, CRATE_M, CRATE_M)) {
      const rim = 0.14 * Math.min(crate.w, crate.h);
      const { x, y, w, h } = grown(crate, -rim);
      slab(pen, crate, color, 0.04);
      box(pen, x, y, w, h, SHADE);
      for (const slat of [1, 2, 3]) box(pen, x, y + (h * slat) / 4, w, rim / 4, SHADE);
      line(pen, color, rim, x, y, x + w, y + h);
      line(pen, color, rim, x + w, y, x, y + h);
    }
  },
  door(pen, { x, y, w, h }, { color, open }) {
    const post = Math.min(0.22, w / 8);
    const leaf = (w / 2 - post) * (1 - open);
    box(pen, x, y + h * 0.42, w, h * 0.16, "#00000047");
    for (const side of [1, -1]) {
      pen.save();
      pen.scale(side, 1);
      if (leaf > 0.1) drawLeaf(pen, { x: x + post, y: y + h * 0.08, w: leaf, h: h * 0.84 }, color);
      slab(pen, { x, y, w: post, h }, STEEL, 0.03);
      oval(pen, x + post / 2, 0, post * 0.3, Math.min(h / 4, 0.16), open ? "#7dffa8" : "#ff5560");
      pen.restore();
    }
  },
  boards(pen, area, { color, health, seed }) {
    const { x, y, w, h } = area;
    const post = Math.min(0.2, w / 8);
    box(pen, x, y, w, h, "#0b0d1299");
    for (const left of [x, x + w - post]) slab(pen, { x: left, y, w: post, h }, STEEL, 0.03);
    const planks = Math.ceil(health * PLANKS.length);
    for (const bay of divided(area, BOARDED_M, h))
      for (let plank = 0; plank < planks; plank++) drawPlank(pen, bay, plank, color, seed + bay.x);
  },
  barrel(pen, area, { color }) {
    for (const place of divided(area, area.h, area.h)) {
      const { x, y } = middle(place);
      const r = Math.min(place.w, place.h) / 2;
      oval(pen, x + r * 0.15, y + r * 0.2, r, r, SHADE);
      oval(pen, x, y, r, r, DARK);
      oval(pen, x, y, r * 0.92, r * 0.92, color);
      oval(pen, x, y, r * 0.72, r * 0.72, "#00000033");
      ring(pen, x, y, r * 0.72, SHADE, r * 0.08);
      ring(pen, x, y, r * 0.84, "#ffffff66", r * 0.1, Math.PI, 0.25);
      oval(pen, x + r * 0.3, y - r * 0.25, r * 0.18, r * 0.18, DARK);
      oval(pen, x + r * 0.3, y - r * 0.25, r * 0.1, r * 0.1, PALE);
    }
  },
  machine(pen, area, { color, timeS }) {
    slab(pen, area, STEEL, area.h * 0.1);
    const body = grown(area, -area.h * 0.09);
    const { x, y, w, h } = body;
    slab(pen, body, color, h * 0.08);
    const r = Math.min(h * 0.38, w * 0.27);
    drawFan(pen, x + r * 1.2, r, (timeS ?? 0) * 7);
    const [left, width] = [x + r * 2.45, w - r * 2.7];
    for (const vent of [0.14, 0.27, 0.4, 0.53]) box(pen, left, y + h * vent, width, h * 0.06, "#000000a6");
    box(pen, left, y + h * 0.68, width, h * 0.2, DARK, h * 0.04);
    for (const lamp of [0, 1, 2]) {
      const lit = timeS !== null && Math.floor(timeS * 3) % 3 !== lamp;
      const radius = Math.min(h * 0.05, width / 8);
      oval(pen, left + (width * (lamp + 1)) / 4, y + h * 0.78, radius, radius, lit ? "#7dffa8" : STEEL);
    }
  },
  turret(pen, area, { color, aim, timeS }) {
    const r = area.h / 2;
    slab(pen, area, "#2c3240", r * 0.45);
    ring(pen, 0, 0, r * 0.74, STEEL, r * 0.16);
    pen.save();
    pen.rotate(aim);
    for (const side of [-0.2, 0.2]) {
      line(pen, DARK, r * 0.36, 0, r * side, r * 1.5, r * side);
      line(pen, PALE, r * 0.18, 0, r * side, r * 1.5, r * side);
    }
    slab(pen, { x: -r * 0.65, y: -r * 0.55, w: r * 1.25, h: r * 1.1 }, color, r * 0.3);
    oval(pen, 0, 0, r * 0.26, r * 0.26, DARK);
    if (timeS !== null) oval(pen, 0, 0, r * 0.14, r * 0.14, "#7dffa8");
    pen.restore();
  },
  rack(pen, area, { color, timeS }) {
    if (timeS !== null) glow(pen, 0, 0, Math.min(area.w, 3), color, 0.3);
    slab(pen, area, color, 0.08);
    const board = grown(area, -Math.min(0.1, area.h / 8));
    box(pen, board.x, board.y, board.w, board.h, "#1a1e28", 0.04);
    for (const place of divided(board, 2.2, 1.2)) drawRifle(pen, place, color);
  },
  zone(pen, area, { color, timeS }) {
    const { x, y, w, h } = grown(area, -Math.min(0.08, area.h / 4));
    box(pen, x, y, w, h, `${color}24`);
    pen.save();
    pen.setLineDash([0.45, 0.45]);
    pen.lineDashOffset = (timeS ?? 0) * -0.4;
    [pen.strokeStyle, pen.lineWidth] = [`${color}8c`, 0.08];
    pen.strokeRect(x, y, w, h);
    pen.restore();
    const arm = Math.min(0.7, h / 4);
    for (const across of [1, -1])
      for (const down of [1, -1])
        line(pen, color, 0.14, (x + arm) * across, y * down, x * across, y * down, x * across, (y + arm) * down);
  },
};

/** A box with a dark edge, lit from above. */
function slab(pen: Pen, rect: Rect, color: string, corner: number): void {
  const edge = Math.min(0.05, rect.w / 6, rect.h / 6);
  const { x, y, w, h } = grown(rect, -edge);
  box(pen, rect.x, rect.y, rect.w, rect.h, DARK, corner);
  box(pen, x, y, w, h, color, corner);
  box(pen, x + corner / 2, y, w - corner, edge, SHINE);
}

/** Half a sliding door, which meets the other at its right. */
function drawLeaf(pen: Pen, leaf: Rect, color: string): void {
  const { x, y, w, h } = leaf;
  const band = Math.min(0.24, w / 2);
  slab(pen, leaf, color, 0.03);
  for (let rib = x + w - band - 0.3; rib > x + 0.08; rib -= 0.3) {
    box(pen, rib, y + h * 0.16, 0.09, h * 0.68, SHADE);
    box(pen, rib + 0.09, y + h * 0.16, 0.04, h * 0.68, SHINE);
  }
  box(pen, x + w - band, y, band, h, DARK);
  for (const stripe of divided({ x: x + w - band, y, w: band * 0.9, h }, band, 0.3)) drawStripe(pen, stripe);
}

function drawStripe(pen: Pen, { x, y, w, h }: Rect): void {
  shape(pen, "#e0b53a", x, y, x + w, y + h / 2, x + w, y + h, x, y + h / 2);
}

function drawPlank(pen: Pen, { x, y, w, h }: Rect, plank: number, color: string, seed: number): void {
  const [from = 0, to = 0] = PLANKS[plank] ?? [];
  const askew = (scatter(seed, plank) - 0.5) * 0.16;
  const ends = [x + 0.03, y + h * (from + askew), x + w - 0.03, y + h * (to - askew)] as const;
  const width = Math.min(h * 0.24, 0.5);
  pen.save();
  pen.lineCap = "butt";
  line(pen, DARK, width + 0.08, ...ends);
  line(pen, color, width, ...ends);
  line(pen, `rgb(0 0 0 / ${plank < 3 ? 0.18 + 0.2 * scatter(plank, seed) : 0})`, width, ...ends);
  line(pen, "#00000033", width / 6, ...ends);
  pen.restore();
  for (const share of [0.07, 0.93])
    oval(pen, x + w * share, ends[1] + (ends[3] - ends[1]) * share, width / 5, width / 5, PALE);
}

function drawFan(pen: Pen, x: number, r: number, turned: number): void {
  oval(pen, x, 0, r, r, DARK);
  for (const blade of [0, 1, 2, 3]) {
    pen.save();
    pen.lineCap = "butt";
    ring(pen, x, 0, r * 0.52, "#8791a5", r * 0.62, turned + (blade * TAU) / 4, 0.13);
    pen.restore();
  }
  ring(pen, x, 0, r, PALE, r * 0.09);
  oval(pen, x, 0, r * 0.2, r * 0.2, PALE);
}

function drawRifle(pen: Pen, place: Rect, color: string): void {
  const { x, y } = middle(place);
  const size = Math.min(place.w * 0.44, place.h * 1.2);
  pen.save();
  pen.translate(x, y);
  pen.scale(size, size);
  line(pen, PALE, 0.1, 0, -0.14, 0.95, -0.14);
  line(pen, PALE, 0.14, 0.05, 0, 0.12, 0.26);
  line(pen, PALE, 0.12, -0.3, 0, -0.38, 0.22);
  line(pen, PALE, 0.24, -0.4, -0.1, 0.3, -0.1);
  shape(pen, color, -0.45, -0.22, -0.45, 0, -1, 0.2, -1, -0.2);
  pen.restore();
}
