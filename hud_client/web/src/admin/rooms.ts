/** The console's list of private rooms. */
import { percent, setText } from "../dom";
import { ROOM } from "../place";
import { addressOf } from "./nodes";
import type { ClusterNode, ListedRoom } from "./state";
import { fillTable } from "./tables";

function loadOf({ players, population, tick_ms, asleep, slowed_to, script }: ListedRoom): string {
  if (script.error) return "script failed";
  if (asleep) return "asleep";
  if (slowed_to !== null) return `slowed to ${percent(slowed_to)}`;
  return `${players} / ${population} / ${tick_ms.toFixed(1)}`;
}

function noteOn({ node, script }: ListedRoom, nodes: ClusterNode[]): string {
  const owner = nodes.find(({ id }) => id === node);
  return [owner && addressOf(owner), script.error].filter(Boolean).join("\n");
}

export function showRooms(rooms: ListedRoom[], most: number, nodes: ClusterNode[]): void {
  const rows = rooms.map((listed) => ({
    key: listed.room,
    cells: [listed.room, listed.game, loadOf(listed)],
    note: noteOn(listed, nodes),
    noteColor: listed.script.error ? "#ff8585" : undefined,
    color: listed.room === ROOM ? "#ffc857" : undefined,
    action: "Open",
    press: () => location.assign(`?room=${listed.room}`),
  }));
  fillTable("rooms", rows);
  setText("room-count", `${rooms.length} of ${most} rooms are open. Load is players / monsters / ms a tick.`);
}
