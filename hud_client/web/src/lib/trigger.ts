/** Shows the player's own shots at once, instead of a round trip later. The server still decides what they hit. */

import { bearing, distance, type Game, kindOf, type Point, solidsOf, turn } from "./game";
import { type Me, type Monster, SHOT_GRACE_M, SHOT_GRACE_PER_M, TAP_HOLD_S } from "./generated";
import { reach } from "./movement";
import type { Intent } from "./session";

export class Trigger {
  private taps = 0;
  private tappedS = -1;
  private readyS = 0;

  /** Where a shot fired on this frame ends, if one is. */
  pull(game: Game, me: Me, at: Point, intent: Intent, foes: Monster[], nowS: number): Point | null {
    if (intent.taps !== this.taps) [this.taps, this.tappedS] = [intent.taps, nowS];
    if (!me.ammo || nowS < this.readyS || !(intent.fire || nowS - this.tappedS < TAP_HOLD_S)) return null;
    const gapS = 1 / game.gun.shots_per_s;
    [this.tappedS, this.readyS] = [-1, (nowS - this.readyS < 0.05 ? this.readyS : nowS) + gapS];
    let metres = reach(solidsOf(game.map), at, intent.aim, game.gun.range_m);
    for (const foe of foes) {
      const [off, gap] = [Math.abs(turn(intent.aim, bearing(at, foe))), distance(at, foe)];
      const width = (kindOf(game, foe.kind)?.radius_m ?? 0) + SHOT_GRACE_M + SHOT_GRACE_PER_M * Math.cos(off) * gap;
      if (off < Math.PI / 2 && Math.sin(off) * gap < width) metres = Math.min(metres, gap);
    }
    return { x: at.x + Math.cos(intent.aim) * metres, y: at.y + Math.sin(intent.aim) * metres };
  }
}
