/** A player's name in a list, with the tag that the script gives them. */
import { make } from "../dom";

export function taggedName(name: string, tag: string): HTMLElement {
  const named = make("span", make("bdi", name));
  if (tag) named.append(make("small", tag));
  named.className = "named";
  return named;
}
