/** The console's list of private rooms. */
import { byId, setText } from "../dom";
import { api, ROOM, reasonOf } from "../server";
import { confirmThen, fillTable } from "./tables";

interface Listed {
  room: string;
  game: string;
  players: number;
  population: number;
  tick_ms: number;
  asleep: boolean;
}

export async function showRooms(token: string): Promise<void> {
  const { rooms, most } = await api<{ rooms: Listed[]; most: number }>("admin/rooms", { token });
  const rows = rooms.map(({ room, game, players, population, tick_ms, asleep }) => ({
    key: room,
    cells: [room, game, asleep ? "asleep" : `${players} / ${population} / ${tick_ms.toFixed(1)}`],
    color: room === ROOM ? "#ffc857" : undefined,
    action: "Open",
    press: () => location.assign(`?room=${room}`),
  }));
  fillTable("rooms", rows);
  setText("room-count", `${rooms.length} of ${most} rooms are open. Load is players / monsters / ms a tick.`);
  byId("main-room").hidden = byId("close-room").hidden = !ROOM;
  byId("close-room").onclick = () =>
    confirmThen(`Close room ${ROOM}? Its runs end.`, "Close it", () =>
      api("admin/rooms/close", { body: { room: ROOM }, token }).then(
        () => location.assign("admin"),
        (error) => setText("outcome", reasonOf(error)),
      ),
    );
}
