/** The console's lists. */
import { byId, make, tableRow } from "../dom";

export interface Row {
  key: string;
  cells: string[];
  /** Smaller words, under the first cell. */
  note?: string;
  noteColor?: string;
  color?: string;
  action: string;
  press: () => void;
}

/** Rows are updated in place: one replaced between a press and its release would lose the click. */
export function fillTable(id: string, rows: Row[]): void {
  const body = byId<HTMLTableSectionElement>(id);
  const keys = rows.map((row) => row.key).join();
  if (body.dataset.keys !== keys) {
    body.dataset.keys = keys;
    body.replaceChildren(...rows.map(blankRow));
  }
  rows.forEach((row, index) => {
    const parts = [...(body.rows[index]?.querySelectorAll<HTMLElement>("bdi, small, button") ?? [])];
    const [first, ...others] = row.cells;
    const texts = [first, row.note ?? "", ...others, row.action];
    for (const [i, part] of parts.entries()) if (part.textContent !== texts[i]) part.textContent = texts[i] ?? "";
    parts[0]?.style.setProperty("color", row.color ?? "");
    parts[1]?.style.setProperty("color", row.noteColor ?? "");
    Object.assign(parts.at(-1) ?? {}, { onclick: row.press });
  });
}

function blankRow({ cells }: Row): HTMLTableRowElement {
  const row = tableRow(...cells.map(() => make("bdi")), make("button"));
  row.cells[0]?.append(make("small"));
  return row;
}
