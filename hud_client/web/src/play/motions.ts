/** How props move between their states. It compares views, since events tell only of what is in sight. */
import { bearing, boundsOf, isBroken, type Point, type PropState } from "../lib";
import { grown, holds } from "./rects";

const SLIDE_S = 0.25;
const FLASH_S = 0.25;
// A shot starts just outside the solid prop that fires it.
const MUZZLE_M = 0.1;

export interface Motion {
  /** From 0 while it is shut to 1. */
  open: number;
  /** From 1 as it is hurt to 0. */
  flash: number;
  /** The way of its last shot. */
  aim: number;
  hasFired: boolean;
  /** The time since it was opened or shut. */
  slidForS: number;
  brokenForS: number;
}

interface Past {
  prop: PropState;
  slidS: number;
  hurtS: number;
  brokeS: number;
  aim: number | null;
}

export function motionAtRest(prop: PropState): Motion {
  const open = Number(prop.blocks !== "none" && !prop.solid);
  return { open, flash: 0, aim: -Math.PI / 2, hasFired: false, slidForS: Infinity, brokenForS: Infinity };
}

export class Motions {
  private seen: PropState[] = [];
  private pasts = new Map<number, Past>();

  /** Gives those that have just been opened or shut, and not by breaking or mending. */
  see(props: PropState[], nowS: number): PropState[] {
    if (props === this.seen) return [];
    const slid = [];
    const pasts = new Map<number, Past>();
    for (const prop of props) {
      const past = this.pasts.get(prop.id) ?? {
        prop,
        slidS: -Infinity,
        hurtS: -Infinity,
        brokeS: -Infinity,
        aim: null,
      };
      if (prop.hp < past.prop.hp) past.hurtS = nowS;
      if (isBroken(prop) && !isBroken(past.prop)) past.brokeS = nowS;
      if (prop.solid !== past.prop.solid && isBroken(prop) === isBroken(past.prop)) {
        past.slidS = nowS;
        slid.push(prop);
      }
      pasts.set(prop.id, { ...past, prop });
    }
    [this.seen, this.pasts] = [props, pasts];
    return slid;
  }

  /** A script's shot turns any prop that it leaves from. */
  fired(from: Point, to: Point): void {
    for (const past of this.pasts.values())
      if (holds(grown(boundsOf(past.prop), MUZZLE_M), from)) past.aim = bearing(from, to);
  }

  of(prop: PropState, nowS: number): Motion {
    const rest = motionAtRest(prop);
    const past = this.pasts.get(prop.id);
    if (!past) return rest;
    const left = (sinceS: number, seconds: number) => Math.max(0, 1 - (nowS - sinceS) / seconds);
    return {
      open: Math.abs(rest.open - left(past.slidS, SLIDE_S)),
      flash: left(past.hurtS, FLASH_S),
      aim: past.aim ?? rest.aim,
      hasFired: past.aim !== null,
      slidForS: nowS - past.slidS,
      brokenForS: nowS - past.brokeS,
    };
  }
}
