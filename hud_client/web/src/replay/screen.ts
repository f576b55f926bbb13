/** Draws a moment of a recording with the HUD's own renderer. */
import type { Game, Me, Point, View } from "../lib";
import { blend, flown } from "../lib";
import { Effects } from "../play/effects";
import { Gallery } from "../play/gallery";
import { Scene } from "../play/scene";
import type { Sound } from "../play/sound";
import { SERVER_URL } from "../server";
import type { Still } from "./contents";
import type { Runs } from "./runs";

// After a longer jump than this, what lay between is not played.
const LONGEST_STEP_S = 1;
const IDLE = { run: 0, ammo: 1, reload_s: 0, kills: 0, run_s: 0, speed_mps: 0, seq: 0, held_s: 0 };

export class Screen {
  readonly gallery = new Gallery(SERVER_URL);
  private effects: Effects;
  private scene: Scene;
  private centre: Point;
  private shownS = 0;

  constructor(
    canvas: HTMLCanvasElement,
    game: Game,
    private runs: Runs,
    sound: Sound,
  ) {
    const { width_m, height_m } = game.map;
    this.centre = { x: width_m / 2, y: height_m / 2 };
    this.effects = new Effects(sound, this.gallery, false);
    this.scene = new Scene(canvas, this.effects, this.gallery);
  }

  draw(stills: Still[], timeS: number, player: number, playing: boolean): void {
    const next = stills.find((still) => still.time_s > timeS) ?? stills.at(-1);
    if (!next) return;
    const { game } = next;
    const earlier = stills[stills.indexOf(next) - 1];
    const last = earlier?.game === game ? earlier : next;
    const share = next.time_s > last.time_s ? Math.min(1, (timeS - last.time_s) / (next.time_s - last.time_s)) : 1;
    const moment = {
      timeS,
      monsters: blend(last.monsters, next.monsters, share),
      avatars: blend(last.avatars, next.avatars, share),
      projectiles: flown(last.projectiles, timeS - last.time_s),
      events: [],
    };
    const avatar = moment.avatars.find(({ id }) => id === player);
    const nameOf = (id: number) => this.runs.nameOf(id, timeS);
    this.centre =
      avatar ??
      stills
        .flatMap((still) => still.avatars)
        .filter(({ id }) => id === player)
        .at(-1) ??
      this.centre;
    const jumped = timeS < this.shownS || timeS - this.shownS > LONGEST_STEP_S;
    if (jumped) this.effects.clear();
    // While time stands still, a door that began to slide would never finish.
    if (!playing && timeS !== this.shownS) this.effects.forgetProps();
    this.effects.advance(timeS);
    for (const still of stills.filter(({ time_s }) => !jumped && this.shownS < time_s && time_s <= timeS)) {
      this.effects.play(still.events, still.game, this.centre, player, nameOf);
    }
    this.shownS = timeS;
    const hp = ((avatar?.health ?? 0) / 255) * game.player.health;
    const me: Me = {
      ...IDLE,
      ...this.centre,
      id: player,
      state: avatar ? "active" : "dead",
      hp,
      flags: avatar?.flags ?? 0,
    };
    this.scene.draw({
      game,
      // A prop changes when the events that changed it are played.
      view: viewOf(game, { ...next, props: (next.time_s <= timeS ? next : last).props }, me),
      moment,
      centre: this.centre,
      aim: avatar?.aim ?? 0,
      nowS: timeS,
      nameOf,
    });
  }
}

function viewOf({ rules }: Game, still: Still, me: Me): View {
  const roll_call_in_s = rules.roll_call_s - (still.time_s % rules.roll_call_s);
  return { ...still, t: "view", epoch: 0, tick: 0, due_at: 0, population: 0, paused: false, roll_call_in_s, me };
}
