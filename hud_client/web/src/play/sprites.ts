/** Draws frames of a game's own pictures. They are gathered first, so that the lower ones can cover those above. */
import type { Pen } from "../dom";
import type { Cut, Game, Point, Rect, Sheet, Sprite } from "../lib";
import type { Clip } from "./animation";
import { type Frame, Frames } from "./frames";
import type { Gallery } from "./gallery";

const FLASH_ALPHA = 0.5;
// A frame has room round its figure.
const FILLED_SHARE = 0.8;

/** A look whose picture has arrived. */
export interface Art {
  look: Sprite;
  sheet: Sheet;
  picture: ImageBitmap;
  widthM: number;
  heightM: number;
}

/** A clip's frame. */
export interface Posture {
  clip: Clip;
  cut: Cut | undefined;
}

interface Placed extends Frame, Point {
  alpha: number;
  flash: number;
}

/** `widthM` holds for a look that names none. An older server's game has no looks for some things. */
export function artOf(gallery: Gallery, look: Sprite | undefined, widthM: number): Art | undefined {
  const picture = look?.sheet ? gallery.picture(look.image) : undefined;
  if (!picture || !look?.sheet) return undefined;
  const { sheet } = look;
  const wideM = look.width_m ?? widthM;
  return { look, sheet, picture, widthM: wideM, heightM: (wideM * sheet.height) / sheet.width };
}

export function hasPixelArt(game: Game): boolean {
  const looks = [game.player.look, ...Object.values(game.kinds).map((kind) => kind.look)];
  return looks.some((look) => look?.sheet && !look.smooth);
}

/** The circle round a sprite, for the signs that go round it. */
export function circleOf({ look, widthM, heightM }: Art, { x, y }: Point): Point & { radius: number } {
  const raisedM = look.turns === "rotate" ? 0 : ((look.anchor[1] ?? 0.5) - 0.5) * heightM;
  return { x, y: y - raisedM, radius: (FILLED_SHARE * Math.max(widthM, heightM)) / 2 };
}

export class Sprites {
  private placed: Placed[] = [];
  private frames = new Frames();

  add(art: Art, { x, y }: Point, { clip, cut }: Posture, alpha = 1, flash = 0): void {
    if (cut?.w && cut.h) this.placed.push({ art, x, y, clip, cut, alpha, flash });
  }

  /** Draws all that were added since the last time. `scale` is in pixels a metre. */
  paint(pen: Pen, seen: Rect, scale: number): void {
    if (!this.placed.length) return;
    pen.save();
    pen.resetTransform();
    let alpha = pen.globalAlpha;
    for (const one of this.placed.sort((a, b) => a.y - b.y)) {
      // On whole pixels, pixel art does not shimmer as it moves.
      const x = Math.round((one.x - seen.x) * scale);
      const y = Math.round((one.y - seen.y) * scale);
      if (one.alpha !== alpha) pen.globalAlpha = alpha = one.alpha;
      this.frames.draw(pen, one, x, y, scale);
      if (!one.flash) continue;
      pen.globalAlpha = alpha = one.flash * FLASH_ALPHA;
      this.frames.drawFlash(pen, one, x, y, scale);
    }
    pen.restore();
    this.placed = [];
  }
}
