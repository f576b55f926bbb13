/** Plays views back a moment late, so that everything but the player glides between two known places. */
import { bearing, distance, type Placed, turn } from "./game";
import type { Avatar, Flying, GameEvent, Monster, View } from "./generated";

const KEPT_VIEWS = 16;
// Each view pulls the clock a little toward the server's, unless the two are this far apart.
const CLOCK_PULL = 0.05;
const CLOCK_JUMP_S = 0.4;
// Monsters that have not yet moved face every way, by their ids.
const GOLDEN_ANGLE = 2.4;
const TURN_SHARE = 0.2;
const TELEPORT_M = 6;
const MOVING_M = 0.04;

export type Shown<T> = T & { facing: number; moving: boolean };

export interface Moment {
  timeS: number;
  monsters: Shown<Monster>[];
  avatars: Shown<Avatar>[];
  projectiles: Flying[];
  events: GameEvent[];
}

export class Timeline {
  private views: View[] = [];
  private offsetS = 0;
  private lastEvent = 0;
  private due: { timeS: number; event: GameEvent }[] = [];
  private facings = new Map<number, number>();

  constructor(private delayS: number) {}

  /** Gives the view's events that are new. */
  add(view: View, nowS: number): GameEvent[] {
    const offsetS = view.time_s - nowS;
    this.offsetS += (offsetS - this.offsetS) * (Math.abs(offsetS - this.offsetS) > CLOCK_JUMP_S ? 1 : CLOCK_PULL);
    const fresh = view.events.filter((event) => event.id > this.lastEvent).sort((a, b) => a.id - b.id);
    this.lastEvent = fresh.at(-1)?.id ?? this.lastEvent;
    // A hidden tab draws nothing, and must not replay minutes of fighting when it returns.
    this.due = this.due.filter(({ timeS }) => timeS > view.time_s - 1);
    this.due.push(...fresh.map((event) => ({ timeS: view.time_s - this.delayS / 2, event })));
    this.views = [...this.views.slice(-KEPT_VIEWS), view];
    return fresh;
  }

  /** The game time that is shown. */
  timeAt(nowS: number): number {
    return Math.max(0, Math.min(nowS + this.offsetS - this.delayS, this.views.at(-1)?.time_s ?? 0));
  }

  at(nowS: number): Moment {
    const newest = this.views.at(-1);
    if (!newest) return { timeS: 0, monsters: [], avatars: [], projectiles: [], events: [] };
    const timeS = this.timeAt(nowS);
    const next = this.views.find((view) => view.time_s > timeS) ?? newest;
    const last = this.views[this.views.indexOf(next) - 1] ?? next;
    const share = next.time_s > last.time_s ? (timeS - last.time_s) / (next.time_s - last.time_s) : 1;
    const events = this.due.filter((entry) => entry.timeS <= timeS).map((entry) => entry.event);
    this.due = this.due.filter((entry) => entry.timeS > timeS);
    const monsters = blend(last.monsters, next.monsters, share);
    for (const monster of monsters) {
      const was = this.facings.get(monster.id) ?? monster.id * GOLDEN_ANGLE;
      monster.facing = monster.moving ? was + turn(was, monster.facing) * TURN_SHARE : was;
    }
    this.facings = new Map(monsters.map((monster) => [monster.id, monster.facing]));
    const projectiles = flown(last.projectiles, timeS - last.time_s);
    return { timeS, monsters, avatars: blend(last.avatars, next.avatars, share), projectiles, events };
  }
}

/** Where projectiles are so many seconds later. */
export function flown(projectiles: Flying[], seconds: number): Flying[] {
  return projectiles.map((row) => ({ ...row, x: row.x + row.vx * seconds, y: row.y + row.vy * seconds }));
}

export function blend<T extends Placed>(before: T[], after: T[], share: number): Shown<T>[] {
  const earlier = new Map(before.map((row) => [row.id, row]));
  return after.map((row) => {
    const known = earlier.get(row.id);
    const from = known && distance(known, row) < TELEPORT_M ? known : row;
    const [x, y] = [from.x + (row.x - from.x) * share, from.y + (row.y - from.y) * share];
    return { ...row, x, y, facing: bearing(from, row), moving: distance(from, row) > MOVING_M };
  });
}
