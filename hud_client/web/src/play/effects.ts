/** Turns events into brief sights and sounds. */
import type { Pen } from "../dom";
import {
  distance,
  EventType,
  effectOf,
  type Game,
  type GameEvent,
  type Gun,
  kindOf,
  NO_KIND,
  type Point,
  type PropState,
  weaponOf,
} from "../lib";
import { disc, glow, label, line, scatter, TAU } from "../pen";
import { Cast } from "./cast";
import type { Gallery } from "./gallery";
import { PLAIN_INK } from "./ink";
import { type Motion, Motions } from "./motions";
import type { Sound, SoundName } from "./sound";
import { describePickup } from "./words";

const MOST_EFFECTS = 400;
const FEWEST_EFFECTS = 12;
const FEWEST_NUMBERS = 32;
const MOST_STAINS = 120;
const HEARD_M = 35;
// A door opens this soon after its use, and must not sound twice.
const USE_ECHO_S = 0.6;
const HEALING = "#7dffc8";
const FIRE = "#ff8a2a";
const GUARD = "#c9bfff";

/** `share` runs from 0 to 1 over the effect's life. */
type Painter = (pen: Pen, share: number) => void;

/** What may have a sound file of its own. */
interface Sounding {
  sound: string | null;
}

interface Effect {
  startS: number;
  seconds: number;
  paint: Painter;
}

function propColor(game: Game, kind: number): string {
  return Object.values(game.props)[kind]?.look.color ?? "#ffffff";
}

function shotSound({ projectile, pierce, pellets }: Gun): SoundName {
  if (projectile) return "launch";
  return pierce ? "beam" : pellets > 1 ? "boom" : "shot";
}

export class Effects {
  /** When each monster was last hit, for its flash. */
  hitS = new Map<number, number>();
  hurtS = -1;
  /** For a device that cannot keep up. */
  lean = false;
  ink = PLAIN_INK;
  cast: Cast;
  private used = { id: 0, atS: -Infinity };
  private lastShot?: { atS: number; gun: Gun; from: Point };
  private said = { text: "", untilS: 0 };
  private live: Effect[] = [];
  /** Kept apart, so that a hail of tracers cannot push them out. */
  private numbers: Effect[] = [];
  private stains: (Point & { color: string; seed: number })[] = [];
  private motions = new Motions();
  private nowS = 0;

  constructor(
    private sound: Sound,
    private gallery: Gallery,
    private shotsArePredicted = true,
  ) {
    this.cast = new Cast(gallery);
  }

  advance(nowS: number): void {
    this.nowS = nowS;
    this.cast.advance(nowS);
    this.sound.sparse = this.lean;
    const lasts = (effect: Effect) => nowS - effect.startS < effect.seconds;
    this.live = this.live.filter(lasts).slice(-(this.lean ? FEWEST_EFFECTS : MOST_EFFECTS));
    this.numbers = this.numbers.filter(lasts).slice(-(this.lean ? FEWEST_NUMBERS : MOST_EFFECTS));
    for (const [monster, timeS] of this.hitS) if (nowS - timeS > 0.1) this.hitS.delete(monster);
  }

  clear(): void {
    this.live = [];
    this.numbers = [];
    this.stains = [];
    this.hitS.clear();
    this.hurtS = -1;
    this.cast = new Cast(this.gallery);
    this.forgetProps();
  }

  forgetProps(): void {
    this.motions = new Motions();
  }

  seeProps(game: Game, props: PropState[], me: Point): void {
    for (const slid of this.motions.see(props, this.nowS)) {
      const heard = slid.id === this.used.id && this.nowS - this.used.atS < USE_ECHO_S;
      if (!heard) this.hear("slide", 1 - distance(slid, me) / HEARD_M, game.props[slid.kind]);
    }
  }

  use(game: Game, prop: PropState): void {
    const file = this.gallery.sound(game.props[prop.kind]?.sound);
    if (!file) return;
    this.used = { id: prop.id, atS: this.nowS };
    this.sound.play(null, 1, file);
  }

  motionOf(prop: PropState): Motion {
    return this.motions.of(prop, this.nowS);
  }

  paintFloor(pen: Pen): void {
    for (const { x, y, color, seed } of this.lean ? [] : this.stains) {
      pen.beginPath();
      for (let drop = 0; drop < 5; drop++)
        disc(
          pen,
          x + scatter(drop, seed) * 1.6 - 0.8,
          y + scatter(seed + 1, drop) * 1.6 - 0.8,
          0.12 + scatter(seed, drop) * 0.45,
        );
      pen.fillStyle = `${color}38`;
      pen.fill();
    }
  }

  paint(pen: Pen): void {
    for (const effect of [...this.live, ...this.numbers]) {
      const share = (this.nowS - effect.startS) / effect.seconds;
      pen.globalAlpha = 1 - share ** 3;
      effect.paint(pen, share);
    }
    pen.globalAlpha = 1;
  }

  shot(from: Point, to: Point, gun: Gun, volume: number): void {
    const { color } = gun;
    const { lastShot } = this;
    const isFurtherPellet = lastShot?.atS === this.nowS && lastShot.gun === gun && !distance(lastShot.from, from);
    this.lastShot = { atS: this.nowS, gun, from };
    if (!isFurtherPellet) this.hear(shotSound(gun), volume, gun);
    if (gun.projectile) {
      this.add(0.13, (pen, share) => glow(pen, from.x, from.y, 1.6 - share, color, 0.7 / gun.pellets));
      return;
    }
    const muzzle = Math.min(1, 1.2 / (distance(from, to) + 0.01));
    const [x, y] = [from.x + (to.x - from.x) * muzzle, from.y + (to.y - from.y) * muzzle];
    const heft = Math.max(0.6, Math.min(2.6, Math.sqrt(gun.damage / 12)));
    this.add(gun.pierce ? 0.4 : gun.pellets > 1 ? 0.24 : 0.13, (pen, share) => {
      const tail = gun.pierce ? 0 : share;
      const width = heft * (gun.pierce ? 1.3 - share : 1);
      line(pen, `${color}66`, 0.22 * width, x, y, to.x, to.y);
      this.ink.line(pen, "#fff6dc", 0.07 * width, x + (to.x - x) * tail, y + (to.y - y) * tail, to.x, to.y);
      glow(pen, x, y, 1.5 * heft * (1 - share) + 0.1, color, 0.9 / Math.sqrt(gun.pellets));
    });
    this.sparks(to, color, 4, 0.7 * heft);
  }

  play(events: GameEvent[], game: Game, me: Point, myId: number, nameOf: (id: number) => string): void {
    for (const [index, event] of events.entries()) this.playOne(event, events[index + 1], game, me, myId, nameOf);
  }

  get notice(): string {
    return this.nowS < this.said.untilS ? this.said.text : "";
  }

  say(text: string): void {
    this.said = { text, untilS: this.nowS + 2.5 };
  }

  private playOne(
    event: GameEvent,
    next: GameEvent | undefined,
    game: Game,
    me: Point,
    myId: number,
    nameOf: (id: number) => string,
  ): void {
    const [mine, other] = [event.player === myId, { x: event.x2, y: event.y2 }];
    const color = kindOf(game, event.kind)?.look.color ?? "#ffffff";
    const volume = (mine ? 1 : 0.6) * (1 - distance(event, me) / HEARD_M);
    const hear = (name: SoundName | null, thing?: Sounding) => this.hear(name, volume, thing);
    const shown = this.cast.show(event, game);
    switch (event.type) {
      case EventType.shot:
        if (mine && this.shotsArePredicted) break;
        this.shot(event, other, weaponOf(game, event.kind), volume);
        this.cast.fired(game, event.player);
        if (!event.player && distance(event, other)) this.motions.fired(event, other);
        break;
      case EventType.hit:
        this.hitS.set(event.monster, this.nowS);
        this.sparks(event, color, 5, 1.2);
        if (!this.lean) this.number(event, event.amount, mine ? "#ffffff" : "#aab2c2");
        hear("hit");
        break;
      case EventType.guard:
        this.hitS.set(event.monster, this.nowS);
        this.tether(event, other);
        this.number(event, event.amount, GUARD);
        this.number({ x: other.x, y: other.y - 0.8 }, event.amount2, GUARD);
        hear("guard");
        break;
      case EventType.kill:
        hear("kill", kindOf(game, event.kind));
        if (shown) break;
        this.sparks(event, color, 16, 2.4);
        this.stains = [...this.stains.slice(-MOST_STAINS), { x: event.x, y: event.y, color, seed: event.id % 997 }];
        break;
      case EventType.strike:
        this.sparks(event, "#ff4545", 7, 1.3);
        if (!mine) break;
        this.hurtS = this.nowS;
        if (!this.lean) this.number(event, -event.amount, "#ff6b6b");
        hear("hurt");
        break;
      case EventType.death:
        this.wave(event, 4, "#ff4545");
        if (!mine) this.say(`${nameOf(event.player)} is down`);
        hear("death");
        break;
      case EventType.blast: {
        // A blast's own effect is the very next event, and alone has a radius.
        const own = next?.type === EventType.effect && next.amount ? effectOf(game, next.kind) : undefined;
        if (!this.gallery.sound(own?.sound)) hear("blast");
        if (this.gallery.picture(own?.look.image)) break;
        if (event.kind !== NO_KIND) this.fireball(event, event.amount);
        else this.wave(event, event.amount, "#c8f060");
        break;
      }
      case EventType.effect: {
        const effect = effectOf(game, event.kind);
        if (effect?.look.image && !shown && !event.amount) this.wave(event, 1, "#ffffff");
        hear(null, effect);
        break;
      }
      case EventType.stun:
        this.wave(event, event.amount, "#6be4ff");
        hear("stun");
        break;
      case EventType.raise:
        this.wave(event, 2.5, "#7dffa8");
        if (mine) this.say("It rises, and fights for you");
        break;
      case EventType.down:
        this.wave(event, 3, "#ff4545");
        hear("death");
        break;
      case EventType.revive:
        this.wave(event, 3, HEALING);
        hear("pickup");
        break;
      case EventType.heal:
        this.add(0.6, (pen, share) => label(pen, "+", event.x + 0.7, event.y - 0.6 - share, 0.9, HEALING));
        break;
      case EventType.propHit:
        this.sparks(event, propColor(game, event.kind), 6, 1.2);
        if (mine && !this.lean) this.number(event, event.amount, "#ffffff");
        hear("knock");
        break;
      case EventType.propBreak:
        this.wave(event, 2, propColor(game, event.kind));
        this.sparks(event, propColor(game, event.kind), 24, 3);
        hear("crash", Object.values(game.props)[event.kind]);
        break;
      case EventType.pickup: {
        const [name, pickup] = Object.entries(game.pickups)[event.kind] ?? [];
        if (!name || !pickup) break;
        const [title, note] = describePickup(name, pickup);
        if (mine) this.say(note ? `${title.toUpperCase()}: ${note}` : title.toUpperCase());
        this.wave(event, 1.8, pickup.look.color);
        hear("pickup", pickup);
      }
    }
  }

  private hear(name: SoundName | null, volume: number, thing?: Sounding): void {
    this.sound.play(name, volume, this.gallery.sound(thing?.sound));
  }

  private add(seconds: number, paint: Painter): void {
    this.live.push({ startS: this.nowS, seconds, paint });
  }

  private number(at: Point, amount: number, color: string): void {
    const [text, drift] = [String(Math.round(amount * 10) / 10), Math.random() * 1.6 - 0.8];
    const paint: Painter = (pen, share) => label(pen, text, at.x + drift * share, at.y - 1 - share * 1.4, 0.72, color);
    this.numbers.push({ startS: this.nowS, seconds: 0.7, paint });
  }

  private tether(ally: Point, warden: Point): void {
    this.add(0.45, (pen, share) => {
      line(pen, `${GUARD}33`, 0.4, ally.x, ally.y, warden.x, warden.y);
      this.ink.line(pen, GUARD, 0.08, ally.x, ally.y, warden.x, warden.y);
      glow(pen, ally.x + (warden.x - ally.x) * share, ally.y + (warden.y - ally.y) * share, 0.8, GUARD, 1);
      this.ink.ring(pen, ally.x, ally.y, 1.1, `${GUARD}99`, 0.06);
    });
  }

  private wave(at: Point, radius: number, color: string): void {
    this.add(0.45, (pen, share) => {
      glow(pen, at.x, at.y, radius * 1.2, color, 0.55 * (1 - share));
      this.ink.ring(pen, at.x, at.y, radius * Math.sqrt(share), color, 0.25 * (1 - share) + 0.03);
    });
  }

  private fireball(at: Point, radius: number): void {
    this.wave(at, radius, FIRE);
    this.add(0.35, (pen, share) => {
      glow(pen, at.x, at.y, radius * (0.6 + 0.5 * share), FIRE, 0.9);
      glow(pen, at.x, at.y, radius * 0.7 * (1 - share), "#fff6dc", 1);
    });
    this.sparks(at, "#ffd27a", 20, radius * 1.2);
  }

  private sparks(at: Point, color: string, count: number, metres: number): void {
    if (this.lean) return;
    const flights = Array.from(
      { length: count },
      () => [Math.random() * TAU, metres * (0.4 + Math.random() * 0.6)] as const,
    );
    this.add(0.35, (pen, share) => {
      pen.beginPath();
      for (const [angle, far] of flights) {
        const out = far * Math.sqrt(share);
        disc(pen, at.x + Math.cos(angle) * out, at.y + Math.sin(angle) * out, 0.12 * (1 - share) + 0.02);
      }
      pen.fillStyle = color;
      pen.fill();
    });
  }
}
