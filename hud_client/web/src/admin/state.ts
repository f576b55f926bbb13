/** What the admin routes return. */
import type { Point, PropState } from "../lib";

type RezzerState = "offered" | "healthy" | "drained";

interface ScriptTroubles {
  slow: { handler: string; ms: number } | null;
  error: string | null;
  warning: string | null;
}

export interface State {
  room: string | null;
  epoch: number;
  game: string;
  started_at: number;
  /** Only on a cluster: the id of the node that has the room. */
  node?: string;
  asleep: boolean;
  slowed_to: number | null;
  broker_link: boolean;
  paused: boolean;
  cap: number;
  population: number;
  active: number;
  monsters: (Point & {
    id: number;
    kind: string;
    hp: number;
    full_hp: number;
    asleep: boolean;
    suspended: boolean;
    target: string | null;
    rezzer: string | null;
  })[];
  players: (Point & {
    player: string;
    name: string;
    account: string | null;
    hp: number;
    kills: number;
    active: boolean;
  })[];
  props: PropState[];
  script: ScriptTroubles;
  /** Those that serve this room. */
  rezzers: { id: string; state: RezzerState; monsters: number; behind_s: number }[];
  all_rezzers: Record<string, RezzerState>;
  broken_saves: { game: string; error: string }[];
}

export interface ListedRoom {
  room: string;
  node?: string;
  game: string;
  players: number;
  population: number;
  tick_ms: number;
  asleep: boolean;
  slowed_to: number | null;
  script: ScriptTroubles;
}

export interface RoomList {
  rooms: ListedRoom[];
  most: number;
}

export interface ClusterNode {
  id: string;
  url: string;
  rooms: string[];
  main: boolean;
  most_rooms: number;
  busy: number;
  draining: boolean;
  /** One that does not answer lacks the rest. */
  answers: boolean;
  has_database?: boolean;
  rezzers?: number;
  rooms_taken?: number;
  rooms_given?: number;
}

export interface NodeList {
  nodes: ClusterNode[];
  /** The rooms that no node has. The main room's code is empty. */
  waiting: string[];
}

export type Second = Record<"at" | "population" | "calls_per_s" | "tick_ms", number>;

const COLORS = ["#5ec8ff", "#ff8a5c", "#8ee06b", "#e58cff", "#ff6b93", "#5cf0d8", "#9aa5ff", "#d8e06b"];

/** By the number that ends its login, so that a rezzer keeps its colour when others come and go. */
export function rezzerColor(id: string | null): string {
  return (id && COLORS[Number(/\d+$/.exec(id)?.[0]) % COLORS.length]) || "#8a8f9c";
}

export function describeMonster(monster: State["monsters"][number], state: State): string {
  const { id, kind, hp, full_hp, asleep, suspended, target, rezzer } = monster;
  const prey = state.players.find((player) => player.player === target)?.name;
  const doing = suspended ? "suspended" : asleep ? "asleep" : prey ? `hunting ${prey}` : "idle";
  const health = `${Math.round(hp * 10) / 10} of ${Math.round(full_hp * 10) / 10} health`;
  return `Monster ${id}: ${kind}, ${health}, ${doing}, on ${rezzer ?? "no rezzer"}`;
}
