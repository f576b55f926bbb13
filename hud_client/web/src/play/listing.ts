/** The list of open rooms. */
import { byId, capitalised, make } from "../dom";
import type { ListedRoom, Offer, RoomList } from "../lib";
import { ROOM } from "../place";
import { describeOptions } from "./options";

export class RoomListing {
  private rows = new Map<string, HTMLButtonElement>();

  constructor(private join: (room: string) => void) {}

  /** A room keeps its row and its place, so that a refresh moves little under a finger and takes no focus. */
  show({ games, rooms }: RoomList): void {
    for (const [code, row] of this.rows) {
      if (rooms.some(({ room }) => room === code)) continue;
      row.remove();
      this.rows.delete(code);
    }
    for (const room of rooms) {
      const offer = games.find(({ game }) => game === room.game);
      fill(this.rows.get(room.room) ?? this.addRow(room.room), room, offer);
    }
    byId("no-open-rooms").hidden = rooms.length > 0;
  }

  private addRow(code: string): HTMLButtonElement {
    const row = make("button");
    row.type = "button";
    row.addEventListener("click", () => this.join(code));
    byId("open-rooms").append(row);
    this.rows.set(code, row);
    return row;
  }
}

function fill(row: HTMLButtonElement, room: ListedRoom, offer: Offer | undefined): void {
  const options = describeOptions(offer?.options ?? {}, room.options);
  const action = room.room === ROOM ? "Here" : room.free ? "Join" : "Full";
  row.disabled = action !== "Join";
  row.replaceChildren(
    make("b", capitalised(offer?.title ?? room.game)),
    make("span", `${room.players}/${room.seats}`),
    make("em", action),
    make("small", options),
  );
}
