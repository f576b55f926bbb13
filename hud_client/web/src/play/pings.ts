/** Pinging a place: by the middle button or a key where the mouse is, or by a tap on the minimap. */
import { byId, setText } from "../dom";
import type { Game, Point } from "../lib";
import { MIDDLE_BUTTON } from "./controls";
import { isTyped } from "./focus";
import { keyCap, keyOf, pingKey } from "./keys";
import { placeOnMinimap } from "./minimap";

export class PingControls {
  /** Null while the game takes no pings. */
  private game: Game | null = null;
  private mouse: Point | null = null;

  constructor(
    private placeAt: (onScreen: Point) => Point,
    private ping: (place: Point) => void,
  ) {
    addEventListener("mousemove", (event) => {
      this.mouse = pointOf(event);
    });
    // A second button of the mouse makes no pointerdown, and the first may be firing.
    byId("scene").addEventListener("mousedown", (event) => {
      if (event.button !== MIDDLE_BUTTON) return;
      event.preventDefault();
      this.pingAt(pointOf(event));
    });
    byId("minimap").addEventListener("pointerdown", (event) => this.pingAt(pointOf(event)));
    addEventListener("keydown", (event) => this.press(event));
  }

  update(game: Game | null, touched: boolean): void {
    this.game = game;
    byId("minimap").classList.toggle("tappable", game !== null && touched);
    for (const words of document.querySelectorAll<HTMLElement>(".of-pings")) words.hidden = !game;
    if (game) for (const id of ["briefing-ping-key", "help-ping-key"]) setText(id, keyCap(pingKey(game)));
  }

  private press(event: KeyboardEvent): void {
    if (!this.game || event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyped(event)) return;
    if (keyOf(event) === pingKey(this.game)) this.pingAt(this.mouse ?? { x: innerWidth / 2, y: innerHeight / 2 });
  }

  private pingAt(onScreen: Point): void {
    if (!this.game) return;
    const { map } = this.game;
    const { x, y } = placeOnMinimap(byId("minimap"), map, onScreen) ?? this.placeAt(onScreen);
    this.ping({ x: within(x, map.width_m), y: within(y, map.height_m) });
  }
}

function pointOf({ clientX, clientY }: MouseEvent): Point {
  return { x: clientX, y: clientY };
}

function within(metres: number, most: number): number {
  return Math.min(Math.max(metres, 0), most);
}
