/** Small questions about a game and its map. */
import type {
  Action,
  Effect,
  GameInfo as Game,
  Gun,
  Kind,
  Pickup,
  Map as Plan,
  Spot as Point,
  Rect,
  View,
} from "./generated.js";

export type { Game, Kind, Plan, Point, Rect };

export interface Placed extends Point {
  id: number;
}

export function kindOf(game: Game, number: number): Kind | undefined {
  return game.kinds[game.kind_names[number] ?? ""];
}

export function pickupOf(game: Game, number: number): Pickup | undefined {
  return Object.values(game.pickups)[number];
}

/** The effect of an effect event. */
export function effectOf(game: Game, number: number): Effect | undefined {
  return Object.values(game.effects ?? {})[number];
}

/** Where the server at `url` has a picture or a sound that the game names. */
export function artUrl(url: string, game: Game, name: string): string | undefined {
  const path = game.art?.[name];
  return typeof path === "string" ? url.replace(/\/+$/, "") + path : undefined;
}

/** The weapon of a shot event. */
export function weaponOf(game: Game, number: number): Gun {
  return Object.values(game.weapons)[number] ?? game.gun;
}

/** The weapon that a view's player holds, at their own rate of fire. */
export function gunOf(game: Game, { kit }: View): Gun {
  return kit ? { ...(game.weapons[kit.weapon] ?? game.gun), shots_per_s: kit.shots_per_s } : game.gun;
}

/** Each with its name. An older server's game has no such table. */
export function actionsOf(game: Game): [string, Action][] {
  return Object.entries(game.actions ?? {});
}

export function hasProps(game: Game): boolean {
  return Object.keys(game.props ?? {}).length > 0;
}

export function fullHealth(game: Game, { kit }: View): number {
  return kit?.max_hp ?? game.player.health;
}

export function solidsOf(plan: Plan): Rect[] {
  return plan.office ? [...plan.walls, plan.office] : plan.walls;
}

export function distance(a: Point, b: Point): number {
  // Math.hypot takes many times as long.
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
}

export function bearing(from: Point, to: Point): number {
  return Math.atan2(to.y - from.y, to.x - from.x);
}

/** The shorter turn from one angle to another. */
export function turn(from: number, to: number): number {
  return to - from - Math.round((to - from) / (2 * Math.PI)) * 2 * Math.PI;
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;
}
