/** What a game's script shows: a banner, counters and a choice. */
import { byId, make, setText } from "../dom";
import type { Board, Choice, Counter } from "../lib";

// A choice appears in the thick of a fight, and must not be answered by a press that was meant as a shot.
const DEAF_MS = 600;

export class BoardPanel {
  private counters = "";
  private choice: number | undefined;
  private openedMs = 0;

  constructor(private choose: (option: number) => void) {
    addEventListener("keydown", (event) => {
      const digit = /^(?:Digit|Numpad)([1-4])$/.exec(event.code)?.[1];
      if (digit && !(event.target instanceof HTMLInputElement)) choose(Number(digit) - 1);
    });
  }

  update(board: Board | null | undefined): void {
    setText("banner", board?.banner ?? "");
    const counters = JSON.stringify(board?.counters);
    if (counters !== this.counters) byId("counters").replaceChildren(...(board?.counters ?? []).map(counterRow));
    this.counters = counters;
    if (board?.choice && board.choice.id !== this.choice) this.open(board.choice);
    this.choice = board?.choice?.id;
    byId("choice").hidden = !board?.choice;
    byId("choice").inert = performance.now() - this.openedMs < DEAF_MS;
  }

  private open({ prompt, options }: Choice): void {
    const buttons = options.map((option, index) => {
      const button = make("button", make("kbd", String(index + 1)), option);
      // A second finger makes no click while a thumb holds a stick.
      button.addEventListener("pointerdown", () => this.choose(index));
      button.addEventListener("click", () => this.choose(index));
      return button;
    });
    setText("choice-prompt", prompt);
    byId("options").replaceChildren(...buttons);
    this.openedMs = performance.now();
  }
}

function counterRow({ label, value, of }: Counter): HTMLElement {
  if (of === null || typeof value === "string") return make("li", label, make("b", String(value)));
  const row = make("li", label, Object.assign(make("progress"), { max: of, value }));
  row.className = "bar";
  return row;
}
