/** Keyboard and mouse, or two sticks that appear under the thumbs. */

import type { Intent } from "../lib";
import { bearing, distance, type Point, type Rect, reach, turn } from "../lib";
import { isOnControl, isTyped, releaseHudButton } from "./focus";

export const STICK_PX = 52;
export const MIDDLE_BUTTON = 1;
const DEAD_ZONE = 0.2;
const ASSIST_RADIANS = 0.45;
const KEYS: Record<string, [number, number]> = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};

export interface Stick {
  pointer: number;
  origin: Point;
  tilt: Point;
}

export class Controls {
  sticks: { move?: Stick; aim?: Stick } = {};
  touched = matchMedia("(pointer: coarse)").matches;
  /** Turns a thumb's rough aim onto a monster. `tolerance` is the most that it may turn. */
  assist = (aim: number, _tolerance: number) => aim;
  /** Whether the game has given a key to an action of its own. */
  isTaken = (_event: KeyboardEvent) => false;
  private held = new Set<string>();
  private aim = 0;
  private taps = 0;
  private reloads = 0;

  constructor(surface: HTMLElement) {
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("keyup", (event) => this.held.delete(event.code));
    addEventListener("blur", () => {
      this.held.clear();
      this.sticks = {};
    });
    surface.addEventListener("contextmenu", (event) => event.preventDefault());
    surface.addEventListener("pointerdown", (event) => this.down(event));
    addEventListener("pointermove", (event) => this.drag(event));
    addEventListener("pointerup", (event) => this.up(event));
    addEventListener("pointercancel", (event) => this.up(event));
  }

  read(): Intent {
    let { x, y } = this.sticks.move?.tilt ?? { x: 0, y: 0 };
    for (const code of this.held) [x, y] = [x + (KEYS[code]?.[0] ?? 0), y + (KEYS[code]?.[1] ?? 0)];
    const length = Math.hypot(x, y);
    const scale = length < DEAD_ZONE ? 0 : 1 / Math.max(1, length);
    const stick = this.sticks.aim;
    if (stick) {
      const tilted = Math.hypot(stick.tilt.x, stick.tilt.y) > DEAD_ZONE;
      this.aim = tilted
        ? this.assist(Math.atan2(stick.tilt.y, stick.tilt.x), ASSIST_RADIANS)
        : this.assist(this.aim, Math.PI);
    }
    const fire = stick !== undefined || this.held.has("mouse") || this.held.has("Space");
    return { way: { x: x * scale, y: y * scale }, aim: this.aim, fire, taps: this.taps, reloads: this.reloads };
  }

  /** A thumb that presses a button cannot aim as well, so the other one does. */
  aimAhead(): void {
    const { way } = this.read();
    if (way.x || way.y) this.aim = Math.atan2(way.y, way.x);
  }

  private press(event: KeyboardEvent): void {
    if (isTyped(event) || event.ctrlKey || event.metaKey || event.repeat || this.isTaken(event)) return;
    if (event.code === "Space" && isOnControl(event)) return;
    if (event.code in KEYS) releaseHudButton();
    this.held.add(event.code);
    if (event.code === "Space") this.taps++;
    if (event.code === "KeyR") this.reloads++;
  }

  private down(event: PointerEvent): void {
    this.touched = event.pointerType !== "mouse";
    if (event.button === MIDDLE_BUTTON) return;
    if (!this.touched) {
      this.held.add("mouse");
      this.taps++;
      this.drag(event);
      return;
    }
    const side = event.clientX < innerWidth / 2 ? "move" : "aim";
    // A second finger that brushes the screen must not take a stick that is held.
    if (this.sticks[side]) return;
    this.sticks[side] = {
      pointer: event.pointerId,
      origin: { x: event.clientX, y: event.clientY },
      tilt: { x: 0, y: 0 },
    };
    if (side === "aim") {
      this.aim = this.assist(this.aim, Math.PI);
      this.taps++;
    }
  }

  private drag(event: PointerEvent): void {
    const at = { x: event.clientX, y: event.clientY };
    if (event.pointerType === "mouse") this.aim = bearing({ x: innerWidth / 2, y: innerHeight / 2 }, at);
    for (const stick of Object.values(this.sticks)) {
      if (stick.pointer !== event.pointerId) continue;
      const span = Math.max(STICK_PX, distance(at, stick.origin));
      stick.tilt = { x: (at.x - stick.origin.x) / span, y: (at.y - stick.origin.y) / span };
    }
  }

  private up(event: PointerEvent): void {
    if (event.pointerType === "mouse") this.held.delete("mouse");
    for (const side of ["move", "aim"] as const)
      if (this.sticks[side]?.pointer === event.pointerId) delete this.sticks[side];
  }
}

/** The bearing of the best monster that a shot can reach: near, and close to where the thumb points. */
export function assistedAim(me: Point, aim: number, tolerance: number, foes: Point[], solids: Rect[], range: number) {
  let [best, bestCost] = [aim, Infinity];
  for (const foe of foes) {
    const [angle, gap] = [bearing(me, foe), distance(me, foe)];
    const off = Math.abs(turn(aim, angle));
    const cost = gap + (4 * off) / tolerance;
    if (off <= tolerance && cost < bestCost && reach(solids, me, angle, range) >= gap) [best, bestCost] = [angle, cost];
  }
  return best;
}
