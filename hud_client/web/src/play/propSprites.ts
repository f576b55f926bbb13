/** How a prop's sprite shows its state, and covers its rectangle. */
import { boundsOf, isBroken, type PropLook, type PropState, type Rect } from "../lib";
import { clipOf, cutAt, loopedCutAt, secondsOf } from "./animation";
import { ANGLES, facingOf } from "./facing";
import type { Motion } from "./motions";
import { divided, middle } from "./rects";
import type { Art, Posture, Sprites } from "./sprites";

const DAMAGED_SHARE = 0.5;
// Without frames for it, what no longer bars the way fades to this.
const GHOST_ALPHA = 0.25;
const FLASH_SHARE = 0.5;

export function addProp(sprites: Sprites, art: Art, look: PropLook, prop: PropState, motion: Motion, timeS: number) {
  const posture = propPosture(look, prop, motion, timeS);
  if (!posture) return;
  const flash = isBroken(prop) ? 0 : motion.flash * FLASH_SHARE;
  if (look.width_m) {
    sprites.add(art, prop, posture, posture.alpha, flash);
    return;
  }
  const turned = isTurned(look, prop) && posture.clip.angle !== 0;
  const { width, height } = art.sheet;
  for (const part of partsOf(prop, turned ? height / width : width / height)) {
    const [widthM, heightM] = turned ? [part.h, part.w] : [part.w, part.h];
    sprites.add({ ...art, widthM, heightM }, middle(part), posture, posture.alpha, flash);
  }
}

export function propPosture(
  look: PropLook,
  prop: PropState,
  motion: Motion,
  timeS: number,
): (Posture & { alpha: number }) | undefined {
  const facing = facingOf(headingOf(look, prop, motion));
  const named = (name: string) => clipOf(look, name, facing, "never");
  const wrecked = isBroken(prop) && named("broken");
  if (wrecked) return { clip: wrecked, cut: cutAt(wrecked, motion.brokenForS), alpha: 1 };
  const opening = !isBroken(prop) && prop.blocks !== "none" && named("open");
  if (opening) {
    const ageS = prop.solid ? secondsOf(opening) - motion.slidForS : motion.slidForS;
    if (ageS >= 0) return { clip: opening, cut: cutAt(opening, ageS), alpha: 1 };
  }
  const clip = (prop.hp < prop.max_hp * DAMAGED_SHARE && named("damaged")) || named("idle");
  if (!clip) return undefined;
  const still = isBroken(prop) || !look.lit;
  const gone = isBroken(prop) ? 1 : opening ? 0 : motion.open;
  return { clip, cut: still ? clip.cuts[0] : loopedCutAt(clip, timeS, prop.id), alpha: 1 - (1 - GHOST_ALPHA) * gone };
}

/** Equal parts along a prop's length, each as near to a frame's shape as fits. `aspect` is width over height. */
export function partsOf(prop: PropState, aspect: number): Iterable<Rect> {
  const { w, h } = prop;
  const columns = w > h ? Math.max(1, Math.round(w / h / aspect)) : 1;
  const rows = h > w ? Math.max(1, Math.round((h / w) * aspect)) : 1;
  return divided(boundsOf(prop), w / columns, h / rows);
}

function isTurned(look: PropLook, prop: PropState): boolean {
  return look.turns === "rotate" && prop.h > prop.w;
}

/** A square one that shoots faces its last shot. */
function headingOf(look: PropLook, prop: PropState, motion: Motion): number {
  if (motion.hasFired && prop.w === prop.h) return motion.aim;
  return ANGLES[look.faces] + (isTurned(look, prop) ? Math.PI / 2 : 0);
}
