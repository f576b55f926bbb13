/** Which of a sprite's frames to show, and how to turn it. */
import type { Cut, Sheet, Sprite } from "../lib";
import { ANGLES, type Facing, facingOf, type Way } from "./facing";

const OPPOSITE = { left: "right", right: "left" } as const;

export type Turning = NonNullable<Sprite["turns"]>;

/** An animation, as it is shown for one facing. */
export interface Clip {
  cuts: Cut[];
  mirrored: boolean;
  angle: number;
}

type Variants = Partial<Record<Way | "plain", Cut[]>>;

// A crowd asks hundreds of times a frame.
const variantsBySheet = new WeakMap<Sheet, Map<string, Variants>>();

/** Undefined if the sprite has no such animation. `turning` holds for a look that names none. */
export function clipOf(look: Sprite, name: string, facing: Facing, turning: Turning): Clip | undefined {
  if (!look.sheet) return undefined;
  const variants = variantsOf(look.sheet, name);
  const { way, side } = facing;
  const drawnThatWay = way === "left" || way === "right" ? sideways(variants, way) : asDrawn(variants[way]);
  if (drawnThatWay) return drawnThatWay;
  if (!variants.plain) return sideways(variants, side) ?? asDrawn(variants.down ?? variants.up);
  const turns = look.turns ?? turning;
  return {
    cuts: variants.plain,
    mirrored: turns === "mirror" && look.faces === OPPOSITE[side],
    angle: turns === "rotate" ? facing.angle - ANGLES[look.faces] : 0,
  };
}

/** The `idle` of what has no way to face. */
export function restingClip(look: Sprite): Clip | undefined {
  return clipOf(look, "idle", facingOf(ANGLES[look.faces]), "never");
}

export function secondsOf({ cuts }: Clip): number {
  let seconds = 0;
  for (const cut of cuts) seconds += cut.seconds;
  return seconds;
}

/** The frame of a clip that plays once, and then holds its last. */
export function cutAt({ cuts }: Clip, ageS: number): Cut | undefined {
  let endS = 0;
  for (const cut of cuts) {
    endS += cut.seconds;
    if (ageS < endS) return cut;
  }
  return cuts.at(-1);
}

/** The frame of a clip that repeats. Each `id` starts at its own point, so that a crowd is not in step. */
export function loopedCutAt(clip: Clip, timeS: number, id: number): Cut | undefined {
  const seconds = secondsOf(clip);
  const goldenShare = (id * 0.618034) % 1;
  return cutAt(clip, (timeS + goldenShare * seconds) % seconds);
}

function asDrawn(cuts: Cut[] | undefined, mirrored = false): Clip | undefined {
  return cuts && { cuts, mirrored, angle: 0 };
}

function sideways(variants: Variants, side: Facing["side"]): Clip | undefined {
  return asDrawn(variants[side]) ?? asDrawn(variants[OPPOSITE[side]], true);
}

function variantsOf(sheet: Sheet, name: string): Variants {
  let byName = variantsBySheet.get(sheet);
  if (!byName) {
    byName = new Map();
    variantsBySheet.set(sheet, byName);
  }
  let variants = byName.get(name);
  if (!variants) {
    variants = findVariants(sheet, name);
    byName.set(name, variants);
  }
  return variants;
}

function findVariants(sheet: Sheet, name: string): Variants {
  const { animations } = sheet;
  const standsAsItWalks = name === "idle" && idlesInAWalk(sheet);
  const variants: Variants = { plain: animations[name] };
  for (const way of Object.keys(ANGLES) as Way[]) {
    const firstStep = standsAsItWalks ? animations[`walk_${way}`]?.slice(0, 1) : undefined;
    variants[way] = animations[`${name}_${way}`] ?? firstStep;
  }
  return variants;
}

/** Such an `idle` faces one way only, so a walker would spin round whenever it stopped. */
function idlesInAWalk({ animations }: Sheet): boolean {
  const [still, ...more] = animations.idle ?? [];
  const firstSteps = Object.entries(animations).flatMap(([name, cuts]) => (name.startsWith("walk") && cuts[0]) || []);
  return !more.length && firstSteps.some((cut) => cut.x === still?.x && cut.y === still.y);
}
