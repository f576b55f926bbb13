/** What a game's script shows: a banner, counters and a choice. */
import { byId, make, setText } from "../dom";
import type { Board, Counter } from "../lib";
import { ChoicePanel } from "./choice";

export class BoardPanel {
  private counters = "";
  private choice: ChoicePanel;

  constructor(choose: (option: number) => void) {
    this.choice = new ChoicePanel(choose);
  }

  /** A refusal comes as the banner too, and the lobby shows it already. */
  update(board: Board | null | undefined, refusal: string | undefined): void {
    const banner = board?.banner ?? "";
    setText("banner", banner === refusal ? "" : banner);
    const counters = JSON.stringify(board?.counters);
    if (counters !== this.counters) byId("counters").replaceChildren(...(board?.counters ?? []).map(counterItem));
    this.counters = counters;
    this.choice.update(board?.choice ?? null);
  }
}

function counterItem({ label, value, of }: Counter): HTMLElement {
  const name = make("span", label);
  if (of === null || typeof value === "string") return make("li", name, make("b", String(value)));
  const item = make("li", name, Object.assign(make("progress"), { max: of, value }));
  item.className = "bar";
  return item;
}
