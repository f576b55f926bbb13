/** Draws one frame of the game. */

import { type Pen, penOf } from "../dom";
import type { Moment } from "../lib";
import {
  AvatarFlag,
  bearing,
  coverOf,
  distance,
  Flag,
  fullHealth,
  type Game,
  gunOf,
  kindOf,
  type Point,
  type PropState,
  type Rect,
  type View,
} from "../lib";
import { label, oval, ring } from "../pen";
import { type Controls, STICK_PX } from "./controls";
import { LOCK_COLOR } from "./crowd";
import type { Effects } from "./effects";
import { MY_COLOR, mateColor, pointer } from "./figures";
import { drawPads, drawTraps } from "./fixtures";
import type { Gallery } from "./gallery";
import { Ground } from "./ground";
import { inkFor } from "./ink";
import { drawLying, drawProjectile } from "./items";
import { Light } from "./light";
import { drawMark, labelMark, type Mark } from "./marks";
import { Monsters } from "./monsters";
import { Pace } from "./pace";
import { drawPlayer, drawPlayerSigns, type Player } from "./players";
import { drawProp, drawPropHealth, isLandmark, lookOf, outlineProp, propsIn } from "./props";
import { squareRound } from "./rects";
import type { Setting } from "./setting";
import { drawSigns } from "./signs";
import { hasPixelArt, Sprites } from "./sprites";

// Every screen shows the same area of floor, whatever its shape.
const SEEN_M2 = 1400;
const MOST_ARROWS = 12;
const THREAT_INSET_M = 0.9;
// A ping's pointer has a name beside it.
const PING_INSET_M = 2;
// A player's figure reaches this far, with their name and health.
const FIGURE_M = 1.5;

export interface Picture {
  game: Game;
  view: View | null;
  moment: Moment;
  centre: Point;
  aim: number;
  nowS: number;
  nameOf: (id: number) => string;
  usable?: PropState | null;
  marks?: Mark[];
}

export class Scene {
  private pen: Pen;
  private ground: Ground;
  private monsters = new Monsters();
  private sprites = new Sprites();
  private light = new Light();
  private pace = new Pace();
  private calm = matchMedia("(prefers-reduced-motion: reduce)").matches;

  constructor(
    private canvas: HTMLCanvasElement,
    private effects: Effects,
    private gallery: Gallery,
    private controls?: Controls,
  ) {
    this.ground = new Ground(gallery);
    this.pen = penOf(canvas, { alpha: false });
  }

  draw(frame: Picture): void {
    const { pen, effects } = this;
    const { game, view, moment, centre, nowS } = frame;
    this.pace.frame(performance.now() / 1000, this.canvas.width * this.canvas.height);
    effects.lean = this.pace.lean;
    const hurt = Math.max(0, 1 - (nowS - effects.hurtS) / 0.3);
    const active = view?.me.state === "active";
    const { seen, scale } = this.look(centre, this.calm ? 0 : hurt * 0.25);
    const { lean } = effects;
    const swayS = this.calm ? 0 : nowS;
    this.gallery.follow(game);
    effects.ink = inkFor(game);
    const tiled = this.ground.showsTiles(game);
    // A slow device gets a smaller canvas, which the browser would blur as it stretches it.
    this.canvas.classList.toggle("pixelated", lean && (tiled || hasPixelArt(game)));
    this.ground.draw(pen, { game, seen, scale, lean, timeS: swayS });
    effects.paintFloor(pen);
    effects.seeProps(game, view?.props ?? [], centre);
    const props = propsIn(seen, game, view?.props ?? []);
    const bearer = active ? { ...centre, aim: frame.aim } : null;
    if (!lean && (game.map.lights ?? !tiled))
      this.light.cast(pen, game.map, coverOf(game.map, props), seen, bearer, swayS);
    const timeS = view ? moment.timeS : nowS;
    if (!lean && !tiled) drawPads(pen, game.map, seen, timeS);
    drawTraps(pen, game.map, seen, timeS, lean);
    const drawAbove = () => this.ground.drawAbove(pen, { game, seen, scale, lean, timeS: swayS });
    if (!view) {
      drawAbove();
      return;
    }
    const { gallery, sprites } = this;
    const { ink, cast, hitS: struck } = effects;
    const untilRoll = view.roll_call_in_s / game.rules.roll_call_s;
    const setting = { game, seen, scale, nowS, untilRoll, struck, lean, ink, gallery, cast, sprites };
    const players = playersOf(frame, view);
    this.drawThings(frame, props, players, setting);
    drawAbove();
    cast.addEffects(sprites);
    sprites.paint(pen, seen, scale);
    this.drawSigns(frame, props, players, setting);
    effects.paint(pen);
    for (const mark of frame.marks ?? []) this.drawPing(mark, centre, seen);
    if (!active) return;
    this.drawThreats(frame, seen);
    this.drawPain(seen, centre, Math.max(hurt * 0.55, 0.5 - (1.6 * view.me.hp) / fullHealth(game, view)));
    if (this.controls?.touched) this.drawSticks(this.controls);
  }

  /** Where a player's figure is, in the page's pixels. */
  figureOnScreen(player: Point, centre: Point): Rect {
    return this.onScreen(squareRound(player, FIGURE_M), centre);
  }

  onScreen(area: Rect, centre: Point): Rect {
    const scale = pixelsPerM();
    const x = innerWidth / 2 + (area.x - centre.x) * scale;
    const y = innerHeight / 2 + (area.y - centre.y) * scale;
    return { x, y, w: area.w * scale, h: area.h * scale };
  }

  /** The place at a point of the page. */
  placeAt({ x, y }: Point, centre: Point): Point {
    const scale = pixelsPerM();
    return { x: centre.x + (x - innerWidth / 2) / scale, y: centre.y + (y - innerHeight / 2) / scale };
  }

  /** First what can be walked over, then what stands, and then what flies. */
  private drawThings({ view, moment }: Picture, props: PropState[], players: Player[], setting: Setting): void {
    const { pen, effects } = this;
    const { game, seen, scale, cast, sprites } = setting;
    const swayS = this.calm ? 0 : setting.nowS;
    const stands = (prop: PropState) => prop.solid && Boolean(lookOf(game, prop).sheet);
    for (const prop of props) if (!stands(prop)) drawProp(pen, prop, effects.motionOf(prop), swayS, setting);
    sprites.paint(pen, seen, scale);
    cast.addFallen(sprites);
    sprites.paint(pen, seen, scale);

    for (const prop of props) if (stands(prop)) drawProp(pen, prop, effects.motionOf(prop), swayS, setting);
    for (const lying of view?.pickups ?? []) drawLying(pen, lying, setting);
    cast.seeThrows(game, moment.projectiles, moment.monsters);
    this.monsters.draw(pen, moment.monsters, setting);
    const art = cast.playerArt(game);
    // A player's silhouette must not be lost under a crowd of sprites.
    if (!art) sprites.paint(pen, seen, scale);
    for (const player of players) drawPlayer(pen, player, art, setting);
    sprites.paint(pen, seen, scale);

    for (const flying of moment.projectiles) drawProjectile(pen, flying, setting);
    sprites.paint(pen, seen, scale);
  }

  private drawSigns({ view, centre, usable }: Picture, props: PropState[], players: Player[], setting: Setting): void {
    const { pen } = this;
    const { game, seen, ink, cast } = setting;
    if (usable) outlineProp(pen, ink, usable, this.calm ? 0 : setting.nowS);
    this.monsters.drawSigns(pen, setting);
    for (const prop of props) drawPropHealth(pen, game, prop);
    const active = view?.me.state === "active";
    const unprompted = props.filter((prop) => prop.id !== usable?.id);
    if (active) drawSigns(pen, game, unprompted, centre, seen.w / innerWidth);
    const art = cast.playerArt(game);
    for (const player of players) drawPlayerSigns(pen, player, art, setting);
    if (!active || !view.me.reload_s) return;
    const loaded = 1 - view.me.reload_s / gunOf(game, view).reload_s;
    ink.ring(pen, centre.x, centre.y, 1.2, MY_COLOR, 0.12, -Math.PI / 2, loaded);
  }

  /** Sizes the canvas, and scales the pen to metres round a centre. */
  private look(centre: Point, shakeM: number): { seen: Rect; scale: number } {
    const { canvas, pen } = this;
    const density = Math.min(devicePixelRatio, Math.sqrt(this.pace.pixels / (innerWidth * innerHeight)));
    const [width, height] = [Math.round(innerWidth * density), Math.round(innerHeight * density)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const scale = Math.sqrt((width * height) / SEEN_M2);
    const [w, h] = [width / scale, height / scale];
    // Rounded as a sprite's place is, so that the player's own stands still on the screen.
    const left = Math.round((centre.x + (Math.random() - 0.5) * shakeM) * scale) - Math.round(width / 2);
    const top = Math.round((centre.y + (Math.random() - 0.5) * shakeM) * scale) - Math.round(height / 2);
    pen.setTransform(scale, 0, 0, scale, -left, -top);
    pen.lineCap = pen.lineJoin = "round";
    return { seen: { x: left / scale, y: top / scale, w, h }, scale };
  }

  private drawPing(mark: Mark, centre: Point, seen: Rect): void {
    const { beyond, edge } = rimOf(seen, centre, PING_INSET_M);
    if (beyond(mark) <= 1) {
      drawMark(this.pen, mark, 0.5);
      labelMark(this.pen, mark, mark.x, mark.y - 2.2);
      return;
    }
    const at = edge(mark);
    pointer(this.pen, this.effects.ink, at, bearing(centre, mark), 1.1 - 0.3 * (mark.ageS % 1), mark.color);
    labelMark(this.pen, mark, at.x, at.y + (at.y > centre.y ? -1.5 : 1.5));
  }

  private drawThreats({ game, view, moment, centre }: Picture, seen: Rect): void {
    const { beyond, edge } = rimOf(seen, centre, THREAT_INSET_M);
    for (const fallen of moment.avatars.filter((avatar) => avatar.flags & AvatarFlag.down && beyond(avatar) > 1)) {
      pointer(this.pen, this.effects.ink, edge(fallen), bearing(centre, fallen), 1, mateColor(fallen.id));
    }
    for (const prop of view?.props.filter((one) => isLandmark(game, one) && beyond(one) > 1) ?? []) {
      const { flash } = this.effects.motionOf(prop);
      pointer(
        this.pen,
        this.effects.ink,
        edge(prop),
        bearing(centre, prop),
        0.8 + 0.4 * flash,
        flash ? LOCK_COLOR : "#ffffffcc",
      );
    }
    const threats = moment.monsters.filter((m) => !(m.flags & (Flag.asleep | Flag.thrall)) && beyond(m) > 1.06);
    for (const monster of threats.sort((a, b) => distance(a, centre) - distance(b, centre)).slice(0, MOST_ARROWS)) {
      const over = beyond(monster);
      const color =
        monster.flags & Flag.lockedOnYou ? LOCK_COLOR : `${kindOf(game, monster.kind)?.look.color ?? "#ffffff"}b0`;
      pointer(this.pen, this.effects.ink, edge(monster), bearing(centre, monster), Math.max(0.35, 0.7 / over), color);
    }
  }

  private drawPain(seen: Rect, { x, y }: Point, strength: number): void {
    if (strength <= 0) return;
    if (this.effects.lean) {
      [this.pen.strokeStyle, this.pen.lineWidth] = [`rgb(200 0 20 / ${strength})`, 1.5];
      this.pen.strokeRect(seen.x, seen.y, seen.w, seen.h);
      return;
    }
    const edge = this.pen.createRadialGradient(
      x,
      y,
      Math.min(seen.w, seen.h) * 0.35,
      x,
      y,
      Math.hypot(seen.w, seen.h) / 2,
    );
    edge.addColorStop(0, "rgb(200 0 20 / 0)");
    edge.addColorStop(1, `rgb(200 0 20 / ${strength})`);
    this.pen.fillStyle = edge;
    this.pen.fillRect(seen.x, seen.y, seen.w, seen.h);
  }

  private drawSticks({ sticks }: Controls): void {
    const [pen, density] = [this.pen, this.canvas.width / innerWidth];
    pen.setTransform(density, 0, 0, density, 0, 0);
    for (const [side, restX, hint] of [
      ["move", 88, "MOVE"],
      ["aim", innerWidth - 88, "FIRE"],
    ] as const) {
      const stick = sticks[side];
      const { x, y } = stick?.origin ?? { x: restX, y: innerHeight - Math.min(100, innerHeight / 4) };
      // White alone would be lost on a light floor.
      if (this.effects.ink.edged) oval(pen, x, y, STICK_PX, STICK_PX, "#05060a59");
      ring(pen, x, y, STICK_PX, "#ffffff40", 2);
      oval(
        pen,
        x + (stick?.tilt.x ?? 0) * STICK_PX,
        y + (stick?.tilt.y ?? 0) * STICK_PX,
        24,
        24,
        stick ? "#ffffff66" : "#ffffff1f",
      );
      if (!stick) label(pen, hint, x, y, 11, "#ffffffaa", false);
    }
  }
}

/** The viewer's own is where it is predicted to be. */
function playersOf({ moment, centre, aim, nameOf }: Picture, { me }: View): Player[] {
  return moment.avatars.map((avatar) => {
    if (avatar.id !== me.id) return { ...avatar, name: nameOf(avatar.id) };
    const { x, y } = me.state === "active" ? centre : avatar;
    return { ...avatar, x, y, aim, flags: me.flags, name: null };
  });
}

function pixelsPerM(): number {
  return Math.sqrt((innerWidth * innerHeight) / SEEN_M2);
}

/** A frame just inside the screen. `beyond` is over 1 for a place outside it, and `edge` is on the way there. */
function rimOf(seen: Rect, centre: Point, insetM: number) {
  const beyond = (at: Point) =>
    Math.max(Math.abs(at.x - centre.x) / (seen.w / 2 - insetM), Math.abs(at.y - centre.y) / (seen.h / 2 - insetM));
  const edge = (at: Point) => ({
    x: centre.x + (at.x - centre.x) / beyond(at),
    y: centre.y + (at.y - centre.y) / beyond(at),
  });
  return { beyond, edge };
}
