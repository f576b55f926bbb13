/** A game's options, in words. */

import { capitalised } from "../dom";
import type { ListedRoom, Option } from "../lib";
import { titleOf } from "./words";

export type Chosen = ListedRoom["options"];

export function optionLabel(name: string, option: Option | undefined): string {
  return capitalised(titleOf(name, option ?? { title: null }));
}

export function choiceLabel(value: Chosen[string]): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return capitalised(String(value));
}

export function describeOptions(options: Record<string, Option>, chosen: Chosen): string {
  const each = Object.entries(chosen).map(
    ([name, value]) => `${optionLabel(name, options[name])}: ${choiceLabel(value)}`,
  );
  return each.join(" · ");
}
