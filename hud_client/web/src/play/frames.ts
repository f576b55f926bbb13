/** Draws one frame of a sprite, in pixels. One that is small and upright is scaled once, and then stamped. */
import type { Pen } from "../dom";
import type { Cut } from "../lib";
import { discard, type Stamp, stampOf } from "../stamp";
import type { Clip } from "./animation";
import { LOCK_COLOR } from "./crowd";
import type { Art } from "./sprites";

const LARGEST_STAMP_PX = 192;
// 32 MB, for all the stamps together.
const MOST_STAMPED_PIXELS = 8_000_000;
const FLASH_EDGE_SHARE = 1 / 24;

export interface Frame {
  art: Art;
  clip: Clip;
  cut: Cut;
}

export class Frames {
  /** By size and mirroring. */
  private stamps = new Map<Cut, Map<number, Stamp>>();
  private stampedPixels = 0;
  private flashes = new WeakMap<Cut, Stamp>();

  /** Its anchor lands on `x` and `y`. */
  draw(pen: Pen, frame: Frame, x: number, y: number, scale: number): void {
    const { art, clip, cut } = frame;
    const width = Math.max(1, Math.ceil(art.widthM * scale));
    const height = Math.max(1, Math.ceil(art.heightM * scale));
    if (clip.angle || width > LARGEST_STAMP_PX || height > LARGEST_STAMP_PX) {
      posed(pen, frame, x, y, width, height, () => drawCut(pen, frame));
      return;
    }
    const [anchorX = 0.5, anchorY = 0.5] = art.look.anchor;
    const left = Math.round(width * (clip.mirrored ? 1 - anchorX : anchorX));
    const top = Math.round(height * anchorY);
    const key = (width * (LARGEST_STAMP_PX + 1) + height) * 2 + Number(clip.mirrored);
    const stamp = this.stamps.get(cut)?.get(key) ?? this.addStamp(frame, key, width, height);
    pen.drawImage(stamp, x - left, y - top);
  }

  drawFlash(pen: Pen, frame: Frame, x: number, y: number, scale: number): void {
    const { art, cut } = frame;
    const flash = this.flashes.get(cut) ?? flashOf(art.picture, cut);
    this.flashes.set(cut, flash);
    const edge = (flash.width - cut.w) / 2;
    const draw = () => pen.drawImage(flash, cut.left - edge, cut.top - edge);
    posed(pen, frame, x, y, art.widthM * scale, art.heightM * scale, draw);
  }

  private addStamp(frame: Frame, key: number, width: number, height: number): Stamp {
    if (this.stampedPixels > MOST_STAMPED_PIXELS) this.forget();
    const [anchorX = 0.5, anchorY = 0.5] = frame.art.look.anchor;
    const x = width * (frame.clip.mirrored ? 1 - anchorX : anchorX);
    const stamp = stampOf(width, height, (pen) =>
      posed(pen, frame, x, height * anchorY, width, height, () => drawCut(pen, frame)),
    );
    this.stampedPixels += width * height;
    this.stamps.set(frame.cut, (this.stamps.get(frame.cut) ?? new Map()).set(key, stamp));
    return stamp;
  }

  private forget(): void {
    for (const sizes of this.stamps.values()) for (const stamp of sizes.values()) discard(stamp);
    this.stamps.clear();
    this.stampedPixels = 0;
  }
}

/** `draw` works in the picture's pixels, from the whole frame's top left corner. */
function posed(pen: Pen, { art, clip }: Frame, x: number, y: number, width: number, height: number, draw: () => void) {
  const { look, sheet } = art;
  const [anchorX = 0.5, anchorY = 0.5] = look.anchor;
  pen.save();
  // Unblended, a picture that is shrunk would lose whole lines.
  pen.imageSmoothingEnabled = look.smooth || height < sheet.height;
  pen.translate(x, y);
  pen.rotate(clip.angle);
  pen.scale((clip.mirrored ? -width : width) / sheet.width, height / sheet.height);
  pen.translate(-anchorX * sheet.width, -anchorY * sheet.height);
  draw();
  pen.restore();
}

function drawCut(pen: Pen, { art, cut }: Frame): void {
  pen.drawImage(art.picture, cut.x, cut.y, cut.w, cut.h, cut.left, cut.top, cut.w, cut.h);
}

/** The frame in white. Its red edge shows on art that is white already. */
function flashOf(picture: ImageBitmap, { x, y, w, h }: Cut): Stamp {
  const edge = Math.max(1, Math.round(w * FLASH_EDGE_SHARE));
  const tinted = (color: string) =>
    stampOf(w, h, (pen) => {
      pen.drawImage(picture, -x, -y);
      pen.globalCompositeOperation = "source-in";
      pen.fillStyle = color;
      pen.fillRect(0, 0, w, h);
    });
  return stampOf(w + 2 * edge, h + 2 * edge, (pen) => {
    const red = tinted(LOCK_COLOR);
    for (const left of [0, 2 * edge]) for (const top of [0, 2 * edge]) pen.drawImage(red, left, top);
    pen.drawImage(tinted("#ffffff"), edge, edge);
  });
}
