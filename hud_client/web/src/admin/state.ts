/** What the admin routes return. */
import type { Point } from "../lib/game";

export interface State {
  epoch: number;
  game: string;
  paused: boolean;
  cap: number;
  population: number;
  active: number;
  monsters: (Point & {
    id: number;
    kind: string;
    asleep: boolean;
    suspended: boolean;
    target: string | null;
    rezzer: string | null;
  })[];
  players: (Point & { player: string; name: string; hp: number; kills: number; active: boolean })[];
  rezzers: { id: string; state: "offered" | "healthy" | "drained"; monsters: number }[];
}

export type Second = Record<"at" | "population" | "calls_per_s" | "tick_ms", number>;

const COLORS = ["#5ec8ff", "#ff8a5c", "#8ee06b", "#e58cff", "#ff6b93", "#5cf0d8", "#9aa5ff", "#d8e06b"];

/** By the number that ends its login, so that a rezzer keeps its colour when others come and go. */
export function rezzerColor(id: string | null): string {
  return (id && COLORS[Number(/\d+$/.exec(id)?.[0]) % COLORS.length]) || "#8a8f9c";
}
