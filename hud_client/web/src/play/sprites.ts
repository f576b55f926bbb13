/** Draws frames of a game's own pictures. They are gathered first, so that the lower ones can cover those above. */
import type { Pen } from "../dom";
import type { Cut, Point, Rect, Sheet, Sprite } from "../lib";
import { type Stamp, stampOf } from "../stamp";
import type { Clip } from "./animation";
import { LOCK_COLOR } from "./crowd";
import type { Gallery } from "./gallery";

const FLASH_ALPHA = 0.8;
const FLASH_EDGE_SHARE = 1 / 24;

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

interface Placed extends Posture, Point {
  art: Art;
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

/** The circle round a sprite, for the signs that go round it. */
export function circleOf({ look, widthM, heightM }: Art, { x, y }: Point): Point & { radius: number } {
  const raisedM = look.turns === "rotate" ? 0 : ((look.anchor[1] ?? 0.5) - 0.5) * heightM;
  return { x, y: y - raisedM, radius: Math.max(widthM, heightM) / 2 };
}

export class Sprites {
  private placed: Placed[] = [];
  private flashes = new WeakMap<Cut, Stamp>();

  add(art: Art, { x, y }: Point, { clip, cut }: Posture, alpha = 1, flash = 0): void {
    this.placed.push({ art, x, y, clip, cut, alpha, flash });
  }

  /** Draws all that were added since the last time. `scale` is in pixels a metre. */
  paint(pen: Pen, seen: Rect, scale: number): void {
    if (!this.placed.length) return;
    pen.save();
    let [alpha, blends] = [pen.globalAlpha, pen.imageSmoothingEnabled];
    for (const one of this.placed.sort((a, b) => a.y - b.y)) {
      const { art, clip, cut } = one;
      if (!cut) continue;
      const across = ((art.widthM * scale) / art.sheet.width) * (clip.mirrored ? -1 : 1);
      const down = (art.heightM * scale) / art.sheet.height;
      // Unblended, a picture that is shrunk would lose whole lines.
      const wantsBlending = art.look.smooth || down < 1;
      if (wantsBlending !== blends) pen.imageSmoothingEnabled = blends = wantsBlending;
      if (one.alpha !== alpha) pen.globalAlpha = alpha = one.alpha;
      const cos = Math.cos(clip.angle);
      const sin = Math.sin(clip.angle);
      // On whole pixels, pixel art does not shimmer as it moves.
      const x = Math.round((one.x - seen.x) * scale);
      const y = Math.round((one.y - seen.y) * scale);
      pen.setTransform(cos * across, sin * across, -sin * down, cos * down, x, y);
      const left = cut.left - (art.look.anchor[0] ?? 0.5) * art.sheet.width;
      const top = cut.top - (art.look.anchor[1] ?? 0.5) * art.sheet.height;
      pen.drawImage(art.picture, cut.x, cut.y, cut.w, cut.h, left, top, cut.w, cut.h);
      if (!one.flash) continue;
      const flash = this.flashOf(art.picture, cut);
      pen.globalAlpha = alpha = one.flash * FLASH_ALPHA;
      pen.drawImage(flash, left - (flash.width - cut.w) / 2, top - (flash.height - cut.h) / 2);
    }
    pen.restore();
    this.placed = [];
  }

  private flashOf(picture: ImageBitmap, cut: Cut): Stamp {
    const flash = this.flashes.get(cut) ?? drawFlash(picture, cut);
    this.flashes.set(cut, flash);
    return flash;
  }
}

/** The frame in white. Its red edge shows on art that is white already. */
function drawFlash(picture: ImageBitmap, { x, y, w, h }: Cut): Stamp {
  const edge = Math.max(1, Math.round(w * FLASH_EDGE_SHARE));
  return stampOf(w + 2 * edge, h + 2 * edge, (pen) => {
    const trace = (left: number, top: number) => pen.drawImage(picture, x, y, w, h, left, top, w, h);
    for (const left of [0, 2 * edge]) for (const top of [0, 2 * edge]) trace(left, top);
    pen.globalCompositeOperation = "source-in";
    pen.fillStyle = LOCK_COLOR;
    pen.fillRect(0, 0, w + 2 * edge, h + 2 * edge);
    pen.globalCompositeOperation = "source-over";
    const white = stampOf(w, h, (inner) => {
      inner.drawImage(picture, -x, -y);
      inner.globalCompositeOperation = "source-in";
      inner.fillStyle = "#ffffff";
      inner.fillRect(0, 0, w, h);
    });
    pen.drawImage(white, edge, edge);
  });
}
