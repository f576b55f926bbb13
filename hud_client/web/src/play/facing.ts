/** Which way a sprite faces. It keeps its side and its way until the heading has clearly left them. */
import { turn } from "../lib";

export const ANGLES = { right: 0, down: Math.PI / 2, left: Math.PI, up: -Math.PI / 2 };
// How far past the border a heading must go, in radians.
const SIDE_SLACK = 0.3;
const WAY_SLACK = 0.2;

export type Way = keyof typeof ANGLES;

export interface Facing {
  angle: number;
  side: "left" | "right";
  way: Way;
}

export function facingOf(angle: number, before?: Facing): Facing {
  const isWithin = (way: Way, radians: number) => Math.abs(turn(ANGLES[way], angle)) <= radians;
  const nearestSide = Math.cos(angle) < 0 ? "left" : "right";
  const upOrDown = Math.sin(angle) < 0 ? "up" : "down";
  const nearestWay = isWithin(nearestSide, Math.PI / 4) ? nearestSide : upOrDown;
  return {
    angle,
    side: before && isWithin(before.side, Math.PI / 2 + SIDE_SLACK) ? before.side : nearestSide,
    way: before && isWithin(before.way, Math.PI / 4 + WAY_SLACK) ? before.way : nearestWay,
  };
}
