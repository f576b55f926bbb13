/** The keys that a game's file names. Like W, A, S and D, a letter stands for its place on the keyboard. */
import { actionsOf, type Game } from "../lib";

// One more than a game can have actions.
const PING_KEYS = [..."qfcgvxztb"];

/** As a game's file would name it. */
export function keyOf({ code }: KeyboardEvent): string {
  return code.startsWith("Shift") ? "shift" : code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
}

export function actionOn(game: Game | undefined, event: KeyboardEvent): string | undefined {
  return game && actionsOf(game).find(([, { key }]) => key === keyOf(event))?.[0];
}

export function pingKey(game: Game): string {
  const taken = actionsOf(game).map(([, { key }]) => key);
  return PING_KEYS.find((key) => !taken.includes(key)) ?? "";
}

export function keyCap(key: string): string {
  return key.charAt(0).toUpperCase() + key.slice(1);
}
