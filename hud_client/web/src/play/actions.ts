/** Use and the game's own actions: their keys, and a bar of buttons that shows cooldowns and takes a thumb. */
import { byId, make } from "../dom";
import { actionsOf, type Game, hasProps, USE_KEY, type View } from "../lib";
import { isOnControl, isTyped } from "./focus";
import { actionOn, keyCap, keyOf } from "./keys";
import { titleOf } from "./words";

export interface Presser {
  use(): void;
  act(action: string, byThumb: boolean): void;
}

export class ActionBar {
  private game?: Game;
  private view?: View;
  private buttons = new Map<string, HTMLElement>();

  constructor(private presser: Presser) {
    addEventListener("keydown", (event) => this.press(event));
    onPress(byId("use"), () => presser.use());
    new ResizeObserver(makeRoom).observe(byId("action-bar"));
  }

  update(game: Game, view: View, touched: boolean): void {
    if (game !== this.game) this.fill(game);
    this.view = view;
    byId("action-bar").classList.toggle("touched", touched);
    for (const [name, { cooldown_s }] of actionsOf(game)) {
      const button = this.buttons.get(name);
      if (button) showCooldown(button, view.cooldowns?.[name] ?? 0, cooldown_s);
    }
  }

  private fill(game: Game): void {
    this.game = game;
    this.buttons.clear();
    for (const [name, action] of actionsOf(game)) {
      const button = make("button", make("kbd", keyCap(action.key)), make("span", titleOf(name, action)), make("b"));
      button.tabIndex = -1;
      onPress(button, () => this.presser.act(name, true));
      this.buttons.set(name, button);
    }
    byId("use").hidden = !hasProps(game);
    byId("action-bar").replaceChildren(...this.buttons.values(), byId("use"));
  }

  private press(event: KeyboardEvent): void {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isTyped(event)) return;
    const key = keyOf(event);
    if (key === "space" && isOnControl(event)) return;
    const answersChoice = this.view?.board?.choice?.options[Number(key) - 1] !== undefined;
    if (answersChoice) return;
    const action = actionOn(this.game, event);
    if (action) this.presser.act(action, false);
    if (key === USE_KEY) this.presser.use();
  }
}

function onPress(button: HTMLElement, press: () => void): void {
  // A second finger makes no click, so only a screen reader's click counts.
  button.addEventListener("pointerdown", press);
  button.addEventListener("click", (event) => event.detail === 0 && press());
  // With the focus, it would take the space bar.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("contextmenu", (event) => event.preventDefault());
}

function showCooldown(button: HTMLElement, leftS: number, fullS: number): void {
  const seconds = leftS ? String(Math.ceil(leftS)) : "";
  const figure = button.querySelector("b");
  if (figure && figure.textContent !== seconds) figure.textContent = seconds;
  button.classList.toggle("cooling", leftS > 0);
  button.style.setProperty("--left", String(leftS && leftS / Math.max(leftS, fullS)));
}

/** The banner and a choice keep clear of the bar. */
function makeRoom(): void {
  const { offsetWidth, offsetHeight } = byId("action-bar");
  byId("hud").style.setProperty("--bar-width", `${offsetWidth}px`);
  byId("hud").style.setProperty("--bar-height", `${offsetHeight}px`);
}
