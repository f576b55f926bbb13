/** What one monster or player has lately done, and so which frame of its sprite it shows. */
import { bearing, distance, NO_KIND, type Placed, type Point, type Shown, type Sprite, turn } from "../lib";
import { clipOf, cutAt, loopedCutAt, secondsOf } from "./animation";
import { type Facing, facingOf } from "./facing";
import type { Posture } from "./sprites";

// Views round places to 2.5 cm, so a shorter step than this says little of its heading.
const HEADING_M = 0.2;
const STIR_M = 0.02;
const WALKS_ON_S = 0.15;
const TURN_S = 0.08;
// In radians.
const UNSEEN_TURN = 0.002;
// The first of these that is playing is shown.
const DEEDS = ["strike", "hurt"] as const;

export type Deed = (typeof DEEDS)[number];

export class Actor {
  readonly kind: number;
  facing: Facing;
  seenS: number;
  /** When it went down, for as long as it is. */
  downS: number | null = null;
  private id: number;
  private heading: number;
  private headedFrom: Point;
  private stirredAt: Point;
  private stirredS: number;
  private begunS = { strike: -Infinity, hurt: -Infinity };

  constructor({ id, kind, x, y, facing, moving }: Shown<Placed & { kind?: number }>, nowS: number) {
    this.id = id;
    this.kind = kind ?? NO_KIND;
    this.heading = facing;
    this.facing = facingOf(facing);
    this.headedFrom = this.stirredAt = { x, y };
    this.stirredS = moving ? nowS : -Infinity;
    this.seenS = nowS;
  }

  /** Takes in its place on this frame. With an `aim` it faces that, and otherwise the way that it goes. */
  move(at: Point, nowS: number, aim?: number): void {
    if (distance(this.stirredAt, at) > STIR_M) {
      this.stirredAt = { x: at.x, y: at.y };
      this.stirredS = nowS;
    }
    if (distance(this.headedFrom, at) > HEADING_M) {
      this.heading = bearing(this.headedFrom, at);
      this.headedFrom = this.stirredAt;
    }
    const share = Math.min(1, (nowS - this.seenS) / TURN_S);
    const angle = aim ?? this.facing.angle + turn(this.facing.angle, this.heading) * share;
    if (Math.abs(angle - this.facing.angle) > UNSEEN_TURN) this.facing = facingOf(angle, this.facing);
    this.seenS = nowS;
  }

  turnTo(target: Point): void {
    this.headedFrom = this.stirredAt;
    this.heading = bearing(this.stirredAt, target);
  }

  /** One that is playing goes on, or a quick gun would show only its first frame. */
  begin(deed: Deed, look: Sprite | undefined, nowS: number): void {
    if (look && !this.doing(deed, look, nowS)) this.begunS[deed] = nowS;
  }

  postureOf(look: Sprite, nowS: number, asleep = false): Posture | undefined {
    for (const deed of DEEDS) {
      const posture = this.doing(deed, look, nowS);
      if (posture) return posture;
    }
    const name = asleep ? "sleep" : nowS - this.stirredS < WALKS_ON_S ? "walk" : "idle";
    const clip = clipOf(look, name, this.facing, "mirror") ?? clipOf(look, "idle", this.facing, "mirror");
    return clip && { clip, cut: loopedCutAt(clip, nowS, this.id) };
  }

  private doing(deed: Deed, look: Sprite, nowS: number): Posture | undefined {
    const ageS = nowS - this.begunS[deed];
    const clip = ageS < Infinity ? clipOf(look, deed, this.facing, "mirror") : undefined;
    return clip && ageS < secondsOf(clip) ? { clip, cut: cutAt(clip, ageS) } : undefined;
  }
}
