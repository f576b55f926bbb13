/** What the parts of the scene need to know of the frame that they draw. */
import type { Game, Rect } from "../lib";
import type { Cast } from "./cast";
import type { Gallery } from "./gallery";
import type { Ink } from "./ink";
import type { Sprites } from "./sprites";

export interface Setting {
  game: Game;
  seen: Rect;
  scale: number;
  nowS: number;
  /** Falls from 1 to 0 as the next roll call nears. */
  untilRoll: number;
  /** The monsters that have just been hit. */
  struck: { has(id: number): boolean };
  lean: boolean;
  ink: Ink;
  gallery: Gallery;
  cast: Cast;
  sprites: Sprites;
}
