/** Small sums on rectangles. */
import type { Point, Rect } from "../lib";

/** Where an element is on the screen. */
export function rectOf(element: Element): Rect {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x, y, w: width, h: height };
}

export function grown(rect: Rect, by: number): Rect {
  return { x: rect.x - by, y: rect.y - by, w: rect.w + 2 * by, h: rect.h + 2 * by };
}

export function squareRound({ x, y }: Point, halfSide: number): Rect {
  return grown({ x, y, w: 0, h: 0 }, halfSide);
}

/** Of two that overlap. */
export function common(a: Rect, b: Rect): Rect {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  return { x, y, w: Math.min(a.x + a.w, b.x + b.w) - x, h: Math.min(a.y + a.h, b.y + b.h) - y };
}

export function middle({ x, y, w, h }: Rect): Point {
  return { x: x + w / 2, y: y + h / 2 };
}

export function holds(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x <= rect.x + rect.w && y >= rect.y && y <= rect.y + rect.h;
}

/** The top left corners of those squares of a fixed grid that cover an area. */
export function* squaresOver(area: Rect, side: number): Iterable<Point> {
  for (let x = Math.floor(area.x / side) * side; x < area.x + area.w; x += side) {
    for (let y = Math.floor(area.y / side) * side; y < area.y + area.h; y += side) yield { x, y };
  }
}

/** Cuts a rectangle into equal parts, each as near to the given size as fits. */
export function* divided({ x, y, w, h }: Rect, wantedW: number, wantedH: number): Iterable<Rect> {
  const columns = Math.max(1, Math.round(w / wantedW));
  const rows = Math.max(1, Math.round(h / wantedH));
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      yield { x: x + (column * w) / columns, y: y + (row * h) / rows, w: w / columns, h: h / rows };
    }
  }
}
