/** A script's menus, in the lobby. */
import { byId, make } from "../dom";
import type { Menu, MenuChoice } from "./conventions";

export class MenuPanel {
  private shown = "[]";

  constructor(private pick: (type: string, value: unknown) => void) {}

  update(menus: Menu[]): void {
    const shown = JSON.stringify(menus);
    if (shown === this.shown) return;
    this.shown = shown;
    const focused = buttons().findIndex((button) => button.matches(":focus"));
    byId("menus").replaceChildren(...menus.map((menu) => this.group(menu)));
    buttons()[focused]?.focus();
  }

  private group({ type, title, choices }: Menu): HTMLElement {
    const row = make("div", ...choices.map((choice) => this.button(type, choice)));
    return make("fieldset", make("legend", title), row);
  }

  /** A locked one can still take the focus, so that a screen reader reaches its note. */
  private button(type: string, { value, title, note, locked, chosen }: MenuChoice): HTMLElement {
    const button = make("button", make("b", title), make("small", note));
    button.setAttribute("aria-pressed", String(chosen));
    button.setAttribute("aria-disabled", String(locked));
    if (!locked) button.addEventListener("click", () => this.pick(type, value));
    return button;
  }
}

function buttons(): HTMLElement[] {
  return [...byId("menus").querySelectorAll("button")];
}
