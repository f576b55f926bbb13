/** Those who are drawn as sprites: it turns events into their deeds, and shows their deaths and the game's effects. */
import {
  distance,
  EventType,
  effectOf,
  type Flying,
  type Game,
  type GameEvent,
  GUN_KIND,
  type Kind,
  kindOf,
  type Monster,
  NO_KIND,
  type Placed,
  type Point,
  type Shown,
  type Sprite,
} from "../lib";
import { Actor } from "./actor";
import { type Clip, clipOf, cutAt, restingClip, secondsOf } from "./animation";
import { facingOf } from "./facing";
import type { Gallery } from "./gallery";
import { type Art, artOf, type Sprites } from "./sprites";

const PLAYER_WIDTH_M = 1.6;
const MONSTER_RADII = 3.2;
const EFFECT_WIDTH_M = 2;
const FORGOTTEN_S = 1;
const FADE_S = 0.8;
const MOST_SHOWINGS = 64;
// A projectile is first seen about this near to whoever threw it.
const THROWN_M = 3;

/** A clip that plays once at a place. */
interface Showing extends Point {
  art: Art;
  clip: Clip;
  startS: number;
  fadeS: number;
}

export class Cast {
  private monsters = new Map<number, Actor>();
  private players = new Map<number, Actor>();
  private fallen: Showing[] = [];
  private effects: Showing[] = [];
  private flying = new Set<number>();
  private nowS = 0;

  constructor(private gallery: Gallery) {}

  advance(nowS: number): void {
    this.nowS = nowS;
    for (const actors of [this.monsters, this.players])
      for (const [id, actor] of actors) if (nowS - actor.seenS > FORGOTTEN_S) actors.delete(id);
    const lasts = ({ clip, startS, fadeS }: Showing) => nowS - startS < secondsOf(clip) + fadeS;
    this.fallen = this.fallen.filter(lasts).slice(-MOST_SHOWINGS);
    this.effects = this.effects.filter(lasts).slice(-MOST_SHOWINGS);
  }

  kindArt(kind: Kind): Art | undefined {
    return artOf(this.gallery, kind.look, MONSTER_RADII * kind.radius_m);
  }

  playerArt(game: Game): Art | undefined {
    return artOf(this.gallery, game.player.look, PLAYER_WIDTH_M);
  }

  monster(monster: Shown<Monster>): Actor {
    return this.moved(this.monsters, monster);
  }

  player(avatar: Shown<Placed>, aim: number, down: boolean): Actor {
    const known = this.players.get(avatar.id);
    const actor = this.moved(this.players, avatar, down ? known?.facing.angle : aim);
    // One who is first seen down fell long ago.
    actor.downS = down ? (actor.downS ?? (known ? this.nowS : -Infinity)) : null;
    return actor;
  }

  fired(game: Game, player: number): void {
    this.players.get(player)?.begin("strike", game.player.look, this.nowS);
  }

  /** No event tells of a throw, so a new projectile is put down to the nearest of its kind. */
  seeThrows(game: Game, projectiles: Flying[], monsters: Monster[]): void {
    if (!this.monsters.size) return;
    for (const thrown of projectiles.filter(({ id, kind }) => kind < GUN_KIND && !this.flying.has(id))) {
      const near = monsters.filter((one) => one.kind === thrown.kind && distance(one, thrown) < THROWN_M);
      const [thrower] = near.sort((a, b) => distance(a, thrown) - distance(b, thrown));
      if (thrower) this.struck(game, thrower.id, { x: thrown.x + thrown.vx, y: thrown.y + thrown.vy });
    }
    this.flying = new Set(projectiles.map(({ id }) => id));
  }

  /** Whether a sprite now shows the event, in place of the page's own sparks. */
  show(event: GameEvent, game: Game): boolean {
    switch (event.type) {
      case EventType.hit:
      case EventType.guard:
        this.monsters.get(event.monster)?.begin("hurt", kindOf(game, event.kind)?.look, this.nowS);
        return false;
      case EventType.strike:
      case EventType.propHit:
        if (!this.kindOfActor(game, event.monster)?.projectile) this.struck(game, event.monster, event);
        return false;
      case EventType.kill: {
        const kind = kindOf(game, event.kind);
        return this.fall(kind && this.kindArt(kind), event, this.monsters.get(event.monster));
      }
      case EventType.death:
        return this.fall(this.playerArt(game), event, this.players.get(event.player));
      case EventType.effect:
        return this.playEffect(effectOf(game, event.kind)?.look, event);
      default:
        return false;
    }
  }

  addFallen(sprites: Sprites): void {
    for (const showing of this.fallen) this.add(sprites, showing);
  }

  addEffects(sprites: Sprites): void {
    for (const showing of this.effects) this.add(sprites, showing);
  }

  private add(sprites: Sprites, showing: Showing): void {
    const { art, clip, startS, fadeS } = showing;
    const ageS = this.nowS - startS;
    const overS = ageS - secondsOf(clip);
    sprites.add(art, showing, { clip, cut: cutAt(clip, ageS) }, overS > 0 ? 1 - overS / fadeS : 1);
  }

  private moved(actors: Map<number, Actor>, body: Shown<Placed>, aim?: number): Actor {
    let actor = actors.get(body.id);
    if (!actor) {
      actor = new Actor(body, this.nowS);
      actors.set(body.id, actor);
    }
    actor.move(body, this.nowS, aim);
    return actor;
  }

  private kindOfActor(game: Game, monster: number): Kind | undefined {
    return kindOf(game, this.monsters.get(monster)?.kind ?? NO_KIND);
  }

  private struck(game: Game, monster: number, target: Point): void {
    const actor = this.monsters.get(monster);
    actor?.turnTo(target);
    actor?.begin("strike", this.kindOfActor(game, monster)?.look, this.nowS);
  }

  private fall(art: Art | undefined, { x, y }: Point, actor: Actor | undefined): boolean {
    const clip = art && clipOf(art.look, "die", actor?.facing ?? facingOf(0), "mirror");
    if (!art || !clip) return false;
    // One who was down has already fallen.
    const startS = Math.max(actor?.downS ?? this.nowS, this.nowS - secondsOf(clip));
    this.fallen.push({ art, clip, x, y, startS, fadeS: FADE_S });
    return true;
  }

  private playEffect(look: Sprite | undefined, { x, y, amount }: GameEvent): boolean {
    const art = artOf(this.gallery, look, 2 * amount || EFFECT_WIDTH_M);
    const clip = art && restingClip(art.look);
    if (art && clip) this.effects.push({ art, clip, x, y, startS: this.nowS, fadeS: 0 });
    return Boolean(clip);
  }
}
