/** The sheets that open over any state: help, the invitation, a change of name, private rooms and matches. */
import { byId, setText } from "../dom";
import { savedLogin } from "../place";
import { reasonOf } from "../server";
import { focusTopCard } from "./focus";
import { bindInvitation, showInvitation } from "./invitation";
import { joinAs } from "./login";
import { matchPicker, placeFinder } from "./matches";
import { fillRoomsSheet } from "./rooms";
import { shieldAfter } from "./shield";

const SHEETS = ["help", "invitation", "rename", "rooms", "matches"] as const;
export type Sheet = (typeof SHEETS)[number];

export function openSheet(sheet: Sheet | null): void {
  for (const id of SHEETS) byId(id).hidden = id !== sheet;
  document.body.classList.toggle("sheet-open", sheet !== null);
  for (const id of ["invite", "change-name"]) byId(id).hidden = !byId("join").hidden;
  placeFinder(sheet === "matches");
  focusTopCard();
  if (sheet === "invitation") void showInvitation();
  if (sheet === "rename") askName();
  if (sheet === "rooms") fillRoomsSheet(matchPicker.picked);
}

export function sheetIsOpen(): boolean {
  return SHEETS.some((id) => !byId(id).hidden);
}

export function bindSheets(): void {
  for (const button of document.querySelectorAll<HTMLElement>("[data-sheet]")) {
    button.addEventListener("click", (event) => {
      openSheet((button.dataset.sheet || null) as Sheet | null);
      shieldAfter(event);
    });
  }
  addEventListener("keydown", (event) => event.key === "Escape" && openSheet(null));
  bindInvitation();
  byId("rename").addEventListener("submit", (event) => {
    event.preventDefault();
    joinAs(byId<HTMLInputElement>("new-name").value).then(
      () => openSheet(null),
      (error) => setText("rename-error", reasonOf(error)),
    );
  });
}

function askName(): void {
  const field = byId<HTMLInputElement>("new-name");
  field.value = savedLogin()?.name ?? "";
  field.focus();
  field.select();
  setText("rename-error", "");
}
