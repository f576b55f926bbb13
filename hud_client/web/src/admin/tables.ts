/** The console's lists, and the question that it asks before anything drastic. */
import { byId, make, setText, tableRow } from "../dom";

// The second click of a double click must not answer the question that the first one raised.
const QUESTION_DEAF_MS = 600;

interface Row {
  key: string;
  cells: string[];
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
    body.replaceChildren(...rows.map((row) => tableRow(...row.cells.map(() => make("bdi")), make("button"))));
  }
  rows.forEach((row, index) => {
    const parts = [...(body.rows[index]?.querySelectorAll<HTMLElement>("bdi, button") ?? [])];
    const texts = [...row.cells, row.action];
    for (const [i, part] of parts.entries()) if (part.textContent !== texts[i]) part.textContent = texts[i] ?? "";
    parts[0]?.style.setProperty("color", row.color ?? "");
    Object.assign(parts.at(-1) ?? {}, { onclick: row.press });
  });
}

export function confirmThen(question: string, answer: string, action: () => void): void {
  const dialog = byId<HTMLDialogElement>("question");
  const yes = byId<HTMLButtonElement>("yes");
  const no = byId<HTMLButtonElement>("no");
  setText("question-text", question);
  setText("yes", answer);
  yes.disabled = no.disabled = true;
  setTimeout(() => {
    yes.disabled = no.disabled = false;
    no.focus();
  }, QUESTION_DEAF_MS);
  no.onclick = () => dialog.close();
  yes.onclick = () => {
    if (!dialog.open) return;
    dialog.close();
    action();
  };
  dialog.showModal();
}
