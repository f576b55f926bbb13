/** The monsters in the scene, with the marks that show their state. */
import type { Pen } from "../dom";
import { Flag, type Kind, type Monster, overlaps, type Point, type Rect, type Shown, solidsOf } from "../lib";
import { glow, label, TAU } from "../pen";
import { Crowd, LOCK_COLOR, LOCK_RADII, type Pose } from "./crowd";
import { healthBar } from "./figures";
import type { Setting } from "./setting";
import { type Art, circleOf } from "./sprites";

// Figures are drawn larger than their bodies, to be legible on a phone.
const ENLARGED = 1.55;
const OFF_SCREEN_M = 4;
const FULL_HEALTH = 255;
const THRALL_COLOR = "#7dffa8";

/** Its place is the middle of what is drawn. */
interface Figure extends Pose, Point {
  monster: Shown<Monster>;
  kind: Kind;
  art: Art | undefined;
}

export class Monsters {
  private crowd = new Crowd();
  private figures: Figure[] = [];
  private wardens: { at: Point; radiusM: number; color: string }[] = [];

  /** Draws the silhouettes, and adds the others to the setting's sprites. */
  draw(pen: Pen, monsters: Shown<Monster>[], setting: Setting): void {
    const { game, seen, nowS, lean } = setting;
    this.gather(monsters, setting);
    for (const figure of this.figures) drawGlow(pen, figure, setting);
    this.crowd.begin(pen, game, seen, setting.scale, lean);
    let alpha = 1;
    for (const figure of this.figures) {
      if (figure.art) {
        addSprite(figure, figure.art, setting);
        continue;
      }
      const wanted = alphaOf(figure, nowS);
      if (wanted !== alpha) pen.globalAlpha = alpha = wanted;
      this.crowd.stamp(pen, figure.kind.look, figure.monster, figure);
    }
    this.crowd.end(pen);
  }

  /** For those that were last drawn. */
  drawSigns(pen: Pen, setting: Setting): void {
    const { game, seen, scale, ink, lean } = setting;
    for (const { at, radiusM, color } of this.wardens) {
      pen.globalAlpha = ink.edged ? 0.7 : 0.15;
      ink.ring(pen, at.x, at.y, radiusM, color, 0.08);
      pen.globalAlpha = 1;
    }
    // A lean silhouette has its lock's ring in its stamp, but art may hide that.
    if (lean && ink.edged) {
      this.crowd.begin(pen, game, seen, scale, lean);
      for (const figure of this.figures) if (figure.locked) this.crowd.stampLock(pen, ink, figure, figure.radius);
      this.crowd.end(pen);
    }
    for (const figure of this.figures) drawRings(pen, figure, setting);
    for (const figure of this.figures) drawState(pen, figure, setting);
  }

  private gather(monsters: Shown<Monster>[], setting: Setting): void {
    const { game, seen, lean, cast } = setting;
    const kinds = game.kind_names.map((name) => game.kinds[name]);
    const arts = kinds.map((kind) => kind && cast.kindArt(kind));
    const solids = solidsOf(game.map).filter((solid) => overlaps(solid, seen));
    this.figures = [];
    this.wardens = [];
    for (const monster of monsters) {
      const kind = kinds[monster.kind];
      const art = arts[monster.kind];
      if (!kind) continue;
      if (kind.guard && !lean) this.wardens.push({ at: monster, radiusM: kind.guard.radius_m, color: kind.look.color });
      const marginM = art ? Math.max(OFF_SCREEN_M, art.widthM, art.heightM) : OFF_SCREEN_M;
      if (isNear(monster, seen, marginM)) this.figures.push(figureOf(monster, kind, art, solids, setting));
    }
  }
}

function isNear({ x, y }: Point, seen: Rect, marginM: number): boolean {
  const across = x > seen.x - marginM && x < seen.x + seen.w + marginM;
  return across && y > seen.y - marginM && y < seen.y + seen.h + marginM;
}

function figureOf(monster: Shown<Monster>, kind: Kind, art: Art | undefined, solids: Rect[], setting: Setting): Figure {
  const { flags, moving } = monster;
  const stridesPerS = moving ? 4 + kind.speed_mps * 2 : 1.5;
  const circle = art && circleOf(art, monster);
  return {
    monster,
    kind,
    art,
    x: monster.x,
    y: circle?.y ?? monster.y,
    facing: monster.facing,
    radius: circle?.radius ?? drawnRadius(monster, kind, solids) * (flags & Flag.asleep ? 0.85 : 1),
    gait: Math.sin(setting.nowS * stridesPerS + monster.id) * (moving ? 1 : 0.25),
    awake: !(flags & (Flag.asleep | Flag.waking)),
    struck: setting.struck.has(monster.id),
    locked: (flags & Flag.lockedOnYou) !== 0,
  };
}

function alphaOf({ awake, monster }: Figure, nowS: number): number {
  return awake ? 1 : monster.flags & Flag.asleep ? 0.45 : 0.6 + 0.15 * Math.sin(nowS * 7);
}

function addSprite(figure: Figure, art: Art, { cast, sprites, nowS }: Setting): void {
  const { monster, struck } = figure;
  const posture = cast.monster(monster).postureOf(art.look, nowS, (monster.flags & Flag.asleep) !== 0);
  // Art is fainter than a silhouette against a busy floor, so it fades half as far.
  if (posture) sprites.add(art, monster, posture, (1 + alphaOf(figure, nowS)) / 2, Number(struck));
}

/** Only a body can be shot, so its enlarged figure must not show on the far side of a wall. */
function drawnRadius({ x, y }: Point, kind: Kind, solids: Rect[]): number {
  let radius = kind.radius_m * ENLARGED;
  if (kind.crosses_walls) return radius;
  for (const wall of solids) {
    const gapX = Math.max(wall.x - x, x - wall.x - wall.w, 0);
    const gapY = Math.max(wall.y - y, y - wall.y - wall.h, 0);
    const farSide = gapX > gapY ? gapX + wall.w : gapY + wall.h;
    radius = Math.min(radius, farSide);
  }
  return Math.max(radius, kind.radius_m);
}

function isWaking({ flags }: Monster): boolean {
  return (flags & (Flag.waking | Flag.asleep)) === Flag.waking;
}

function drawGlow(pen: Pen, { monster, x, y, radius }: Figure, { lean }: Setting): void {
  if (isWaking(monster) && !lean) glow(pen, x, y, radius * 2.6, "#a06bff", 0.55);
  if (monster.flags & Flag.thrall) glow(pen, x, y, radius * 2.6, THRALL_COLOR, 0.55);
}

function drawRings(pen: Pen, { monster, x, y, radius, locked }: Figure, { nowS, untilRoll, lean, ink }: Setting): void {
  if (isWaking(monster)) ink.ring(pen, x, y, radius * 1.7, "#cdb0ff", 0.11, -TAU / 4, 1 - untilRoll);
  if (monster.flags & Flag.thrall) ink.ring(pen, x, y, radius * 1.6, THRALL_COLOR, 0.1);
  if (!locked || lean) return;
  for (const quarter of [0, 1, 2, 3])
    ink.ring(pen, x, y, radius * LOCK_RADII, LOCK_COLOR, 0.11, nowS * 2 + (quarter * TAU) / 4, 0.12);
  label(pen, "!", x, y - radius * LOCK_RADII - 0.5, 0.85, LOCK_COLOR);
}

function drawState(pen: Pen, { monster, x, y, radius }: Figure, { nowS, lean, ink }: Setting): void {
  const { flags, health } = monster;
  if (flags & Flag.asleep && !lean) label(pen, "z Z", x + radius, y - radius - ((nowS * 0.4) % 0.6), 0.6, "#b9c6e8");
  if (flags & Flag.stunned) {
    for (const third of lean ? [0] : [0, 1, 2]) {
      const angle = nowS * 5 + (third * TAU) / 3;
      ink.dot(pen, x + Math.cos(angle) * radius * 1.3, y + Math.sin(angle) * radius * 1.3, 0.14, "#6be4ff");
    }
  }
  if (health < FULL_HEALTH) healthBar(pen, x, y + radius + 0.4, health / FULL_HEALTH, "#ff6b6b");
}
