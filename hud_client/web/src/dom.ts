/** Page helpers. Text only ever enters the page as text nodes, so players' names cannot become markup. */

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

export function make<K extends keyof HTMLElementTagNameMap>(tag: K, ...children: (Node | string)[]) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

export function setText(id: string, text: string): void {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
}

export function tableRow(...cells: (Node | string | number)[]): HTMLTableRowElement {
  return make("tr", ...cells.map((cell) => make("td", typeof cell === "number" ? String(cell) : cell)));
}

export type Pen = CanvasRenderingContext2D;

export function penOf(canvas: HTMLCanvasElement, settings: CanvasRenderingContext2DSettings = {}): Pen {
  const pen = canvas.getContext("2d", settings);
  if (!pen) throw new Error("this browser has no 2D canvas");
  return pen;
}

export function clock(seconds: number): string {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function percent(share: number): string {
  return `${Math.max(1, Math.round(share * 100))}%`;
}

/** Browsers that block storage throw on any use of it; the game then merely forgets. */
export function remembered(store: "localStorage" | "sessionStorage", key: string, value?: string): string | null {
  try {
    if (value !== undefined) window[store].setItem(`rezhorde.${key}`, value);
    return window[store].getItem(`rezhorde.${key}`);
  } catch {
    return null;
  }
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
