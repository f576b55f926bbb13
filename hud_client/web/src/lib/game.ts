/** The parts of /api/game that the pages use. */

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  w: number;
  h: number;
}

export interface Kind {
  title: string | null;
  weight: number;
  radius_m: number;
  speed_mps: number;
  targeting: "nearest" | "lock";
  crosses_walls: boolean;
  heal_share: number;
  blast: object | null;
  slow: object | null;
  guard: { radius_m: number } | null;
  look: { shape: string; color: string };
}

export interface Plan {
  width_m: number;
  height_m: number;
  walls: (Rect & { look: "wall" | "pillar" | "car" })[];
  pads: Rect[];
  traps: (Rect & { every_s: number })[];
  office: Rect | null;
}

export interface Game {
  epoch: number;
  name: string;
  tick_hz: number;
  needs_code: boolean;
  body_radius_m: number;
  kind_names: string[];
  kinds: Record<string, Kind>;
  rules: { call_interval_s: number; call_jitter: number; roll_call_s: number; view_every_ticks: number };
  player: { health: number; speed_mps: number };
  gun: { rounds: number; range_m: number; shots_per_s: number; reload_s: number };
  map: Plan;
}

export function kindOf(game: Game, number: number): Kind | undefined {
  return game.kinds[game.kind_names[number] ?? ""];
}

export function solidsOf(plan: Plan): Rect[] {
  return plan.office ? [...plan.walls, plan.office] : plan.walls;
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function bearing(from: Point, to: Point): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

/** The shorter turn from one angle to another. */
export function turn(from: number, to: number): number {
  return Math.atan2(Math.sin(to - from), Math.cos(to - from));
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}
