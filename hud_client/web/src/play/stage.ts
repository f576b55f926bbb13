/** Turns each frame of the client into a picture and its sounds. */
import type { Client } from "../lib";
import { boundsOf, coverOf, Flag, type Game, gunOf, nearestPoint, type Point, type PropState, Trigger } from "../lib";
import { SERVER_URL } from "../server";
import { assistedAim, type Controls } from "./controls";
import { tagIn } from "./conventions";
import { Effects } from "./effects";
import { Gallery } from "./gallery";
import { Marks } from "./marks";
import { giveWayTo } from "./news";
import { hidePrompt, showPrompt } from "./prompt";
import { common, squareRound } from "./rects";
import { Scene } from "./scene";
import type { Sound } from "./sound";
import { nameIn } from "./words";

// Between runs the card covers the lower half of the screen, so the camera makes room.
const CARD_ROOM_M = 7;
// A large prop has its prompt at the part round its point nearest to the player.
const PROMPTED_M = 3;

export class Stage {
  readonly effects: Effects;
  readonly marks = new Marks();
  readonly gallery = new Gallery(SERVER_URL, () => this.effects.say("Some art did not load. Trying again"));
  private scene: Scene;
  private centre: Point = { x: 0, y: 0 };
  private usable: PropState | null = null;
  private trigger = new Trigger();
  private rollCallInS = 0;

  constructor(
    canvas: HTMLCanvasElement,
    private controls: Controls,
    private sound: Sound,
  ) {
    this.effects = new Effects(sound, this.gallery);
    this.scene = new Scene(canvas, this.effects, this.gallery, controls);
  }

  drawBackdrop(game: Game, nowS: number): void {
    const centre = { x: game.map.width_m / 2 + Math.sin(nowS / 14) * 14, y: game.map.height_m * 0.36 };
    const moment = { timeS: 0, monsters: [], avatars: [], projectiles: [], events: [] };
    this.scene.draw({ game, view: null, moment, centre, aim: 0, nowS, nameOf: () => "" });
  }

  drawPlay(client: Client, watching: number | null, nowS: number): void {
    const { game, team, active } = client;
    const { controls, effects } = this;
    const intent = controls.read();
    client.input(intent);
    effects.advance(nowS);
    const moment = client.frame(nowS);
    if (!moment) {
      this.drawBackdrop(game, nowS);
      return;
    }
    const { view, me, usable } = moment;
    const watched = moment.avatars.find((avatar) => avatar.id === watching);
    const centre = watched ?? (active ? me : { x: me.x, y: me.y + CARD_ROOM_M });
    const foes = moment.monsters.filter((monster) => !(monster.flags & Flag.thrall));
    const nameOf = (id: number) => nameIn(team, id);
    const gun = gunOf(game, view);
    controls.assist = (aim, tolerance) =>
      assistedAim(me, aim, tolerance, foes, coverOf(game.map, view.props), gun.range_m);
    if (active && client.live && !view.paused) {
      const ends = this.trigger.pull(game, view, me, intent, foes, nowS);
      for (const end of ends) effects.shot(me, end, gun, 1);
      if (ends.length) effects.cast.fired(game, view.me.id);
    }
    effects.play(moment.events, game, centre, view.me.id, nameOf);
    if (active && view.roll_call_in_s > this.rollCallInS) this.sound.play("rollCall");
    this.rollCallInS = view.roll_call_in_s;
    const labelOf = (id: number) => [nameOf(id), tagIn(client.shown, id)].filter(Boolean).join(" · ");
    const marks = this.marks.at(nowS);
    this.centre = centre;
    this.usable = usable;
    this.scene.draw({ game, view, moment, centre, aim: intent.aim, nowS, nameOf: labelOf, usable, marks });
    giveWayTo(moment.avatars.map((avatar) => this.scene.figureOnScreen(avatar, centre)));
    if (usable) this.prompt(usable, me);
    else hidePrompt();
  }

  /** No event tells of a use, so its sound is played at the press. */
  use(client: Client): void {
    client.use();
    if (this.usable) this.effects.use(client.game, this.usable);
  }

  /** The place at a point of the page, in the last picture. */
  placeAt(onScreen: Point): Point {
    return this.scene.placeAt(onScreen, this.centre);
  }

  private prompt(usable: PropState, me: Point): void {
    const near = common(boundsOf(usable), squareRound(nearestPoint(usable, me), PROMPTED_M));
    // Monsters gather beyond what bars only them.
    const barricade = usable.blocks === "monsters";
    showPrompt(usable.use ?? "", this.scene.onScreen(near, me), this.scene.figureOnScreen(me, me), barricade);
  }
}
