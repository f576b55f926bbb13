/** Drop-down lists for one of the host's games, and for that game's options. */
import { byId, capitalised, make } from "../dom";
import type { Offer } from "../lib";
import { type Chosen, choiceLabel, optionLabel } from "./options";

export interface Picked {
  game: string;
  options: Chosen;
}

export class GamePicker {
  picked: Picked = { game: "", options: {} };
  private offers: Offer[] = [];
  private games: HTMLSelectElement;
  private options: HTMLElement;

  /** Its elements are `#<name>-game` and `#<name>-options`. */
  constructor(name: string) {
    this.games = byId(`${name}-game`);
    this.options = byId(`${name}-options`);
    this.games.addEventListener("change", () => this.pick(this.games.value));
  }

  offer(offers: Offer[]): void {
    this.offers = offers;
    this.games.replaceChildren(...offers.map(({ game, title }) => new Option(capitalised(title), game)));
  }

  /** A game or a choice that is not on offer gives way to the default. */
  pick(game: string, chosen: Chosen = {}): void {
    const offer = this.offers.find((one) => one.game === game) ?? this.offers[0];
    if (!offer) return;
    this.games.value = offer.game;
    this.picked = { game: offer.game, options: {} };
    this.options.replaceChildren();
    for (const [name, option] of Object.entries(offer.options)) {
      const first = option.choices.find((one) => one === chosen[name]) ?? option.default;
      const list = this.listOf(name, option.choices, first);
      this.options.append(make("label", make("span", optionLabel(name, option)), list));
    }
  }

  private listOf(name: string, choices: Chosen[string][], first: Chosen[string]): HTMLSelectElement {
    const { options } = this.picked;
    const list = make("select", ...choices.map((choice) => new Option(choiceLabel(choice), String(choice))));
    list.name = name;
    list.selectedIndex = choices.indexOf(first);
    options[name] = first;
    list.addEventListener("change", () => {
      options[name] = choices[list.selectedIndex] ?? first;
    });
    return list;
  }
}
