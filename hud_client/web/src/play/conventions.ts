/** Reads what a script shows for our own HUDs: menus, tags and pings. What has another shape is left out. */
import type { Message, Point } from "../lib";

const TAG_CHARS = 24;
const MENUS_WANTED =
  'player.shown["menus"] should be a list like [{"type": "hat", "choices": [{"value": "cap"}]}]; the rest is left out';
let warnedOfMenus = false;

type Shown = Record<string, unknown>;

export interface Menu {
  type: string;
  title: string;
  choices: MenuChoice[];
}

export interface MenuChoice {
  value: unknown;
  title: string;
  note: string;
  locked: boolean;
  chosen: boolean;
}

export interface Ping extends Point {
  name: string;
}

export function menusIn(shownToMe: Shown): Menu[] {
  if (!warnedOfMenus && !areMenus(shownToMe.menus ?? [])) {
    warnedOfMenus = true;
    console.warn(`rezhorde: ${MENUS_WANTED}`);
  }
  const menus = tablesIn(shownToMe.menus).map(menuOf);
  return menus.filter(({ type, choices }) => type && choices.length);
}

export function tagIn(shown: Shown, player: number): string {
  const tag = isTable(shown.tags) ? textOf(shown.tags[player]) : "";
  return [...tag].slice(0, TAG_CHARS).join("");
}

export function takesPings(shown: Shown): boolean {
  return shown.pings === true;
}

export function pingIn({ type, data }: Message): Ping | null {
  if (type !== "ping" || !isTable(data)) return null;
  const { x, y, name } = data;
  return typeof x === "number" && typeof y === "number" ? { x, y, name: textOf(name) } : null;
}

function areMenus(menus: unknown): boolean {
  return Array.isArray(menus) && menus.every(isMenu);
}

function isMenu(menu: unknown): boolean {
  return isTable(menu) && textOf(menu.type) !== "" && Array.isArray(menu.choices) && menu.choices.every(isChoice);
}

function isChoice(choice: unknown): boolean {
  return isTable(choice) && "value" in choice;
}

function menuOf({ type, title, chosen, choices }: Shown): Menu {
  const offered = tablesIn(choices).filter(isChoice);
  return { type: textOf(type), title: textOf(title), choices: offered.map((choice) => choiceOf(choice, chosen)) };
}

function choiceOf({ value, title, note, locked }: Shown, chosen: unknown): MenuChoice {
  return {
    value,
    title: textOf(title) || textOf(value) || JSON.stringify(value),
    note: textOf(note),
    locked: Boolean(locked),
    chosen: JSON.stringify(value) === JSON.stringify(chosen),
  };
}

function tablesIn(list: unknown): Shown[] {
  return Array.isArray(list) ? list.filter(isTable) : [];
}

function isTable(value: unknown): value is Shown {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}
