/** A game's monsters and pickups with their pictures, on the lobby's card and the help sheet. */
import { byId, make, type Pen, penOf } from "../dom";
import { type Game, PickupType, type Sprite } from "../lib";
import { restingClip } from "./animation";
import type { Gallery } from "./gallery";
import { drawPickup } from "./items";
import { drawMonster } from "./silhouettes";
import { describePickup, noteOn, titleOf } from "./words";

const SIDE_PX = 96;

export class Bestiary {
  private game?: Game;
  private revision = 0;

  constructor(private gallery: Gallery) {}

  /** Cheap unless the game is another, or a file has arrived. */
  update(game: Game): void {
    if (game === this.game && this.gallery.revision === this.revision) return;
    this.game = game;
    this.revision = this.gallery.revision;
    for (const id of ["bestiary", "help-bestiary"]) byId(id).replaceChildren(...this.entries(game));
  }

  private entries(game: Game): HTMLElement[] {
    const kinds = Object.entries(game.kinds).filter(([, kind]) => kind.weight || kind.note);
    const drops = Object.entries(game.pickups).filter(([, pickup], type) => pickup.every_s || type > PickupType.charm);
    return [
      ...kinds.map(([name, kind]) =>
        this.entry(titleOf(name, kind), noteOn(kind, game), kind.look, (pen) => drawMonster(pen, kind.look, 0, true)),
      ),
      ...drops.map(([name, pickup]) =>
        this.entry(...describePickup(name, pickup), pickup.look, (pen) => drawPickup(pen, pickup.look)),
      ),
    ];
  }

  private entry(name: string, note: string, look: Sprite, drawShape: (pen: Pen) => void): HTMLElement {
    const pen = penOf(Object.assign(make("canvas"), { width: SIDE_PX, height: SIDE_PX }));
    const picture = this.gallery.picture(look.image);
    const cut = restingClip(look)?.cuts[0];
    pen.translate(SIDE_PX / 2, SIDE_PX / 2);
    if (picture && cut) {
      const zoom = SIDE_PX / Math.max(cut.w, cut.h);
      pen.imageSmoothingEnabled = look.smooth || zoom < 1;
      pen.scale(zoom, zoom);
      pen.drawImage(picture, cut.x, cut.y, cut.w, cut.h, -cut.w / 2, -cut.h / 2, cut.w, cut.h);
    } else {
      pen.scale(SIDE_PX / 4, SIDE_PX / 4);
      pen.lineCap = pen.lineJoin = "round";
      drawShape(pen);
    }
    return make("li", pen.canvas, make("span", make("b", name), note));
  }
}
