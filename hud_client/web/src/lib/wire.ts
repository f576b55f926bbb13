/** Views and their packed arrays, as docs/protocol.md lays them out. */
import type { Point } from "./game";

export const Flag = { asleep: 1, waking: 2, stunned: 4, thrall: 8, lockedOnYou: 64 };
export const AvatarFlag = { protected: 1, slowed: 2, charmed: 4, waiting: 8 };
export const EventType = {
  shot: 1,
  hit: 2,
  guard: 3,
  kill: 4,
  strike: 5,
  death: 6,
  blast: 7,
  pickup: 8,
  stun: 9,
  raise: 10,
};

export interface Placed extends Point {
  id: number;
}
export type Monster = Placed & Record<"kind" | "health" | "flags", number>;
export type Avatar = Placed & Record<"aim" | "health" | "flags", number>;
export type Pickup = Placed & { type: number };
export type GameEvent = Placed &
  Record<"x2" | "y2" | "amount" | "amount2" | "player" | "monster" | "type" | "kind", number>;
type RunState = "waiting" | "active" | "dead";

export interface Mate extends Placed {
  name: string;
  state: RunState;
  hp: number;
}

export interface Me
  extends Placed,
    Record<"run" | "hp" | "ammo" | "reload_s" | "kills" | "run_s" | "speed_mps" | "flags" | "seq" | "held_s", number> {
  state: RunState;
}

export interface Summary {
  survived_s: number;
  kills: number;
  cause: string;
  ranked: boolean;
  rank: number | null;
  rank_today: number | null;
}

export interface View {
  epoch: number;
  tick: number;
  time_s: number;
  roll_call_in_s: number;
  paused: boolean;
  me: Me;
  monsters: Monster[];
  avatars: Avatar[];
  pickups: Pickup[];
  events: GameEvent[];
  team?: Mate[];
  summary?: Summary;
}

const READERS = {
  u1: (data: DataView, at: number) => data.getUint8(at),
  u2: (data: DataView, at: number) => data.getUint16(at, true),
  u4: (data: DataView, at: number) => data.getUint32(at, true),
  f4: (data: DataView, at: number) => data.getFloat32(at, true),
};
type Layout = Record<string, keyof typeof READERS>;
const PLACED: Layout = { id: "u4", x: "f4", y: "f4" };
const LAYOUTS: Record<string, Layout> = {
  monsters: { ...PLACED, kind: "u1", health: "u1", flags: "u2" },
  avatars: { ...PLACED, aim: "f4", health: "u1", flags: "u1" },
  pickups: { ...PLACED, type: "u1" },
  events: {
    ...PLACED,
    x2: "f4",
    y2: "f4",
    amount: "f4",
    amount2: "f4",
    player: "u4",
    monster: "u4",
    type: "u1",
    kind: "u1",
  },
};

export function unpackView(message: Record<string, unknown>): View {
  const view = { ...message };
  for (const [name, layout] of Object.entries(LAYOUTS)) {
    const bytes = message[name] as Uint8Array;
    const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    const fields = Object.entries(layout);
    const rows = [];
    for (let at = 0; at < data.byteLength; ) {
      const row: Record<string, number> = {};
      for (const [field, type] of fields) {
        row[field] = READERS[type](data, at);
        at += Number(type[1]);
      }
      rows.push(row);
    }
    view[name] = rows;
  }
  return view as unknown as View;
}
