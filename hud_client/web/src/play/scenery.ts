/** The garage itself: concrete, paint, cars and walls, and the pads and traps that glow on it. */
import type { Pen } from "../dom";
import { overlaps, type Plan, type Rect } from "../lib";
import { box, glow, label, line, mirrored, oval, ring, scatter, shape, TAU } from "../pen";

const PAINTS = ["#8c3b3b", "#3d5f8a", "#a9a9a2", "#3f6f58", "#9a8140", "#3c414d", "#6b4d7d"];
const SLAB_M = 10;
const CHARGE_S = 0.9;
const FLASH_S = 0.25;

export function drawFloor(pen: Pen, plan: Plan, seen: Rect): void {
  box(pen, -1.4, -1.4, plan.width_m + 2.8, plan.height_m + 2.8, "#8d919b");
  pen.save();
  pen.beginPath();
  pen.rect(-0.45, -0.45, plan.width_m + 0.9, plan.height_m + 0.9);
  pen.clip();
  box(pen, seen.x, seen.y, seen.w, seen.h, "#4a4e57");
  const firstY = Math.floor(seen.y / SLAB_M) * SLAB_M;
  for (let x = Math.floor(seen.x / SLAB_M) * SLAB_M; x < seen.x + seen.w; x += SLAB_M) {
    for (let y = firstY; y < seen.y + seen.h; y += SLAB_M) drawSlab(pen, x, y);
  }
  for (const wall of plan.walls) {
    if (wall.look === "car" && overlaps(grown(wall, 6), seen)) drawBays(pen, wall);
  }
  for (const trap of plan.traps) if (overlaps(trap, seen)) drawGrille(pen, trap);
  if (plan.office) {
    const { x, y, w, h } = plan.office;
    label(pen, "NO EXIT", x + w / 2, y + h + 5.2, 2.4, "#d8c06633", false);
    for (const side of [-1, 1]) drawArrow(pen, x + w / 2 + side * 14, y + h / 2, side);
  }
  pen.restore();
}

function grown(rect: Rect, by: number): Rect {
  return { x: rect.x - by, y: rect.y - by, w: rect.w + 2 * by, h: rect.h + 2 * by };
}

function drawSlab(pen: Pen, x: number, y: number): void {
  const chance = (n: number) => scatter(x + n * 7.3, y - n * 3.1);
  box(pen, x, y, SLAB_M, SLAB_M, `rgb(0 0 0 / ${chance(0) * 0.1})`);
  line(pen, "#00000040", 0.07, x + SLAB_M, y, x, y, x, y + SLAB_M);
  const [cx, cy] = [x + 2 + chance(1) * 6, y + 2 + chance(2) * 6];
  glow(pen, cx, cy, 0.8 + chance(3) * 1.2, "#14161b", 0.5);
  const [kx, ky] = [x + 1 + chance(4) * 6, y + 1 + chance(5) * 6];
  line(pen, "#00000038", 0.05, kx, ky, kx + 0.8, ky + chance(6), kx + 1.2, ky + 1.4, kx + 2.3, ky + 1 + chance(7));
  for (let n = 8; n < 26; n += 2)
    box(pen, x + chance(n) * 9.8, y + chance(n + 1) * 9.8, 0.1, 0.07, n % 4 ? "#ffffff1c" : "#00000038");
}

function drawGrille(pen: Pen, { x, y, w, h }: Rect): void {
  box(pen, x, y, w, h, "#0b0d12cc");
  for (let bar = x + 0.4; bar < x + w; bar += 0.5) line(pen, "#ffffff33", 0.08, bar, y + 0.2, bar, y + h - 0.2);
  for (let bar = y + 0.4; bar < y + h; bar += 0.5) line(pen, "#ffffff33", 0.08, x + 0.2, bar, x + w - 0.2, bar);
}

function drawBays(pen: Pen, car: Rect): void {
  for (const bay of [-1, 0, 1, 2]) {
    if (car.h >= car.w) box(pen, car.x - 0.56 + bay * (car.w + 1), car.y - 0.3, 0.12, car.h + 0.6, "#a5a494");
    else box(pen, car.x - 0.3, car.y - 0.56 + bay * (car.h + 1), car.w + 0.6, 0.12, "#a5a494");
  }
}

function drawArrow(pen: Pen, x: number, y: number, way: number): void {
  const points = [-0.25, 2, -0.25, -0.4, -0.9, -0.4, 0, -2, 0.9, -0.4, 0.25, -0.4, 0.25, 2];
  shape(pen, "#ffffff26", ...points.map((value, i) => (i % 2 ? y + value * way : x + value)));
}

export function drawSolids(pen: Pen, plan: Plan, seen: Rect, officeName: string): void {
  for (const wall of plan.walls) {
    if (!overlaps(grown(wall, 1), seen)) continue;
    const { x, y, w, h } = wall;
    box(pen, x - 0.1, y - 0.05, w + 0.35, h + 0.4, "#00000066", 0.3);
    if (wall.look === "car") {
      drawCar(pen, wall);
    } else if (wall.look === "pillar") {
      box(pen, x, y, w, h, "#e0b53a");
      pen.setLineDash([0.2, 0.2]);
      [pen.strokeStyle, pen.lineWidth, pen.lineCap] = ["#15161a", 0.18, "butt"];
      pen.strokeRect(x + 0.09, y + 0.09, w - 0.18, h - 0.18);
      pen.setLineDash([]);
      pen.lineCap = "round";
      box(pen, x + 0.18, y + 0.18, w - 0.36, h - 0.36, "#a4a8b1");
    } else {
      box(pen, x, y, w, h, "#a4a8b1");
      if (Math.min(w, h) > 0.4) box(pen, x + 0.14, y + 0.14, w - 0.28, h - 0.28, "#7b7f8a");
    }
  }
  if (plan.office) drawOffice(pen, plan.office, officeName);
}

function drawCar(pen: Pen, car: Rect): void {
  const chance = scatter(car.x, car.y);
  pen.save();
  pen.translate(car.x + car.w / 2, car.y + car.h / 2);
  pen.rotate((car.h >= car.w ? Math.PI / 2 : 0) + ((chance * 100) % 2 < 1 ? Math.PI : 0));
  pen.scale(Math.max(car.w, car.h) / 4.4, Math.min(car.w, car.h) / 2);
  const paint = PAINTS[Math.floor(chance * PAINTS.length)] ?? "#888888";
  box(pen, -2.2, -1, 4.4, 2, paint, 0.5);
  box(pen, -1.5, -0.8, 2.6, 1.6, "#151c27", 0.42);
  box(pen, -1.05, -0.68, 1.45, 1.36, paint, 0.2);
  box(pen, -0.95, -0.58, 1.25, 0.5, "#ffffff1f", 0.15);
  mirrored(pen, () => {
    box(pen, 1.95, 0.42, 0.2, 0.38, "#f3eccb", 0.08);
    box(pen, -2.18, 0.42, 0.14, 0.38, "#c3282d", 0.05);
    line(pen, "#00000033", 0.05, 1.15, 0.55, 1.9, 0.35);
  });
  pen.restore();
}

function drawOffice(pen: Pen, { x, y, w, h }: Rect, name: string): void {
  box(pen, x, y, w, h, "#a4a8b1");
  box(pen, x + 0.4, y + 0.4, w - 0.8, h - 0.8, "#6e5c45");
  for (const share of [0.12, 0.64]) {
    box(pen, x + w * share, y + h - 0.32, w * 0.24, 0.24, "#a9e2f2");
    box(pen, x + w * share, y + 0.6, w * 0.24, h * 0.15, "#3d3022", 0.1);
    box(pen, x + w * (share + 0.08), y + 0.75, w * 0.08, h * 0.05, "#8fe9c0");
  }
  box(pen, x + w * 0.43, y + h - 0.4, w * 0.14, 0.4, "#2f9e62");
  label(pen, name.toUpperCase(), x + w / 2, y + 1.1 + h * 0.15, Math.min(0.6, w / 16), "#ffffff99", false);
}

/** What gives its own light, and so is drawn after the darkness. */
export function drawPads(pen: Pen, plan: Plan, seen: Rect, timeS: number): void {
  for (const pad of plan.pads) {
    if (!overlaps(pad, seen)) continue;
    const [x, y, r] = [pad.x + pad.w / 2, pad.y + pad.h / 2, Math.min(pad.w, pad.h) / 2];
    box(pen, pad.x, pad.y, pad.w, pad.h, "#7a3cff14", 0.3);
    ring(pen, x, y, r * 0.85, "#a06bff59", 0.07);
    for (const third of [0, 1, 2]) ring(pen, x, y, r * 0.62, "#a06bff73", 0.12, timeS * 0.4 + (third * TAU) / 3, 0.2);
    oval(pen, x, y, r * 0.12, r * 0.12, "#a06bff73");
  }
}

/** With `onlyLive`, a trap is left out between its flashes. */
export function drawTraps(pen: Pen, plan: Plan, seen: Rect, timeS: number, onlyLive: boolean): void {
  for (const trap of plan.traps) {
    const sinceS = timeS % trap.every_s;
    const live = sinceS <= FLASH_S || trap.every_s - sinceS < CHARGE_S;
    if (overlaps(trap, seen) && (live || !onlyLive)) drawTrap(pen, trap, sinceS, trap.every_s, timeS);
  }
}

/** Pads and traps at rest, for a picture that does not change. */
export function drawStillFixtures(pen: Pen, plan: Plan, seen: Rect): void {
  drawPads(pen, plan, seen, 0);
  for (const trap of plan.traps) if (overlaps(trap, seen)) drawTrap(pen, trap, 1, Number.POSITIVE_INFINITY, 0);
}

function drawTrap(pen: Pen, { x, y, w, h }: Rect, sinceS: number, everyS: number, timeS: number): void {
  const charge = Math.max(0, 1 - (everyS - sinceS) / CHARGE_S);
  box(pen, x, y, w, h, `rgb(255 110 30 / ${charge * 0.3})`);
  const bolt = [0.35, -1.1, -0.65, 0.2, -0.05, 0.2, -0.35, 1.1, 0.65, -0.25, 0.05, -0.25];
  const size = Math.min(w, h) / 4;
  shape(
    pen,
    `rgb(255 190 60 / ${0.35 + charge * 0.65})`,
    ...bolt.map((v, i) => (i % 2 ? y + h / 2 : x + w / 2) + v * size),
  );
  pen.setLineDash([0.45, 0.55]);
  [pen.strokeStyle, pen.lineWidth] = [`rgb(255 190 60 / ${0.45 + charge * 0.55})`, 0.16];
  pen.strokeRect(x, y, w, h);
  pen.setLineDash([]);
  if (sinceS > FLASH_S) return;
  box(pen, x, y, w, h, `rgb(190 235 255 / ${0.6 - sinceS * 2.4})`);
  for (let arc = 0; arc < 4; arc++) {
    const jags = Array.from({ length: 7 }, (_, i) => [
      x + (w * i) / 6,
      y + h * scatter(arc + i * 5, Math.floor(timeS * 25)),
    ]);
    line(pen, "#dff6ff", 0.07, ...jags.flat());
  }
}
