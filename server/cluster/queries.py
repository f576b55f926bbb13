"""The queries that only nodes run. They need PostgreSQL's locks and its clock."""

import json
from collections.abc import Collection
from typing import NamedTuple

from rezhorde.protocol import limits
from rezhorde.server.cluster.ownership import MAIN_KEY, UNSTORED, Chart, NodeRow, Placement, place_orphans
from rezhorde.server.core.events import RESTART
from rezhorde.server.core.identity import GUEST
from rezhorde.server.storage import tables
from rezhorde.server.storage.store import Connection, StorageError
from rezhorde.server.storage.tables import StoredLogin, StoredRoom

_NOW = "extract(epoch FROM clock_timestamp())::float8"
# Names the node whose transaction this is, so that it can be ended from outside.
_SIGNED = "set_config('application_name', 'rezhorde ' || id, TRUE)"
_PLACING_LOCK = 0x72657A02


class LeaseLost(StorageError):
    def __init__(self) -> None:
        super().__init__("this node's lease has lapsed, and other nodes have its rooms")


class Belongings(NamedTuple):
    """All that a room needs to go on."""

    room: StoredRoom | None
    """None for the main room."""
    snapshot: bytes | None
    logins: list[StoredLogin]


def fence(db: Connection, node: str) -> None:
    """First in each of a node's transactions. The lock holds off its eviction until the transaction is over."""
    if not db.execute(f"SELECT {_SIGNED} FROM nodes WHERE id = ? FOR KEY SHARE", (node,)).fetchone():
        raise LeaseLost


def live_terms(db: Connection) -> list[tuple[str, dict[str, str]]]:
    """Each running node's address, and what all must agree on. Whoever has read them may join before another does."""
    _take_turn(db)
    rows = db.execute(f"SELECT url, terms FROM nodes WHERE renewed_at > {_NOW} - ?", (limits.NODE_LEASE_S,))
    return [(url, json.loads(terms)) for url, terms in rows]


def add_node(db: Connection, node: NodeRow, terms: dict[str, str], main_game: str) -> None:
    row = (node.id, node.url, json.dumps(node.games), json.dumps(terms), node.most_rooms, node.draining)
    db.execute(f"INSERT INTO nodes VALUES (?, ?, ?, ?, ?, 0, ?, {_NOW})", row)
    main = "INSERT INTO placements VALUES (?, ?, NULL) ON CONFLICT (room) DO UPDATE SET game = excluded.game"
    db.execute(main, (MAIN_KEY, main_game))


def chart_imported_rooms(db: Connection) -> None:
    """Only while no node runs, which could be closing one."""
    db.execute("INSERT INTO placements SELECT code, game, NULL FROM rooms ON CONFLICT DO NOTHING")


def renew(db: Connection, node: str, busy: float, draining: bool) -> Chart:
    renewal = f"UPDATE nodes SET busy = ?, draining = ?, renewed_at = {_NOW} WHERE id = ? RETURNING {_SIGNED}"
    if not db.execute(renewal, (busy, draining, node)).rowcount:
        raise LeaseLost
    return chart(db)


def chart(db: Connection) -> Chart:
    found = Chart()
    rows = db.execute(f"SELECT {_NOW}, id, url, games, most_rooms, busy, draining, renewed_at FROM nodes ORDER BY id")
    for found.at, node, url, games, *rest in rows:
        found.nodes[node] = NodeRow(node, url, json.loads(games), *rest)
    found.rooms = {room: Placement(game, node) for room, game, node in db.execute("SELECT * FROM placements")}
    return found


def evict_and_place(db: Connection, suspects: Collection[str]) -> list[str]:
    """Gives the addresses of the nodes that were evicted. A suspect that has renewed meanwhile stays.

    It waits for no lock, since the caller's own renewal comes next. A node that froze in a transaction would keep its
    locks for ever, so that transaction is ended.
    """
    lapsed = f"SELECT id FROM nodes WHERE id = ANY(?) AND renewed_at < {_NOW} - ?"
    values = (list(suspects), limits.NODE_LEASE_S)
    theirs = f"datname = current_database() AND substr(application_name, 10) IN ({lapsed})"
    db.execute(f"SELECT pg_terminate_backend(pid, 200) FROM pg_stat_activity WHERE {theirs}", values)
    if not db.execute("SELECT pg_try_advisory_xact_lock(?)", (_PLACING_LOCK,)).fetchone()[0]:
        return []
    evicted = db.execute(f"DELETE FROM nodes WHERE id IN ({lapsed} FOR UPDATE SKIP LOCKED) RETURNING url", values)
    urls = [url for (url,) in evicted]
    _place_orphans(db)
    return urls


def give_up(db: Connection, node: str, rooms: Collection[str]) -> None:
    _take_turn(db)
    db.execute("UPDATE placements SET node = NULL WHERE node = ? AND room = ANY(?)", (node, list(rooms)))
    _place_orphans(db)


def remove_node(db: Connection, node: str) -> None:
    _take_turn(db)
    db.execute("DELETE FROM nodes WHERE id = ?", (node,))
    _place_orphans(db)


def add_room(db: Connection, node: str, room: StoredRoom) -> None:
    db.execute("INSERT INTO placements VALUES (?, ?, ?)", (room.code, room.game, node))
    tables.apply_changes(db, [room])


def close_waiting(db: Connection, room: str) -> None:
    """Unless a node has taken it by now."""
    _take_turn(db)
    if chart(db).owner(room) is None:
        tables.apply_changes(db, [tables.ClosedRoom(room), tables.StoredSnapshot(room, None)])
        db.execute("UPDATE runs SET cause = ? WHERE room = ? AND cause IS NULL", (RESTART, room))


def belongings(db: Connection, node: str, rooms: Collection[str]) -> dict[str, Belongings]:
    """Of those rooms that are the node's."""
    query = "SELECT room, content FROM placements LEFT JOIN snapshots USING (room) WHERE node = ? AND room = ANY(?)"
    snapshots = dict(db.execute(query, (node, list(rooms))).fetchall())
    stored = {row[0]: StoredRoom(*row) for row in db.execute("SELECT * FROM rooms WHERE code = ANY(?)", (list(rooms),))}
    return {
        room: Belongings(stored.get(room), snapshot, _logins_in(db, room))
        for room, snapshot in snapshots.items()
        if room in stored or room == MAIN_KEY
    }


def login(db: Connection, name: str) -> StoredLogin | None:
    row = db.execute("SELECT * FROM logins WHERE login = ?", (name,)).fetchone()
    return StoredLogin(*row) if row else None


def move_login(db: Connection, name: str, old: str | None, new: str | None) -> bool:
    """False if it is no longer where it was."""
    query = "UPDATE logins SET room = ? WHERE login = ? AND room IS NOT DISTINCT FROM ?"
    return bool(db.execute(query, (new, name, old)).rowcount)


def logins_of(db: Connection, account: str) -> list[StoredLogin]:
    """The newest last."""
    query = "SELECT * FROM logins WHERE account = ? ORDER BY joined_at"
    return [StoredLogin(*row) for row in db.execute(query, (account,))]


def reserve_logins(db: Connection, series: str, count: int) -> int:
    """Gives the first of so many numbers, which no other node will get."""
    query = """
        INSERT INTO meta VALUES (?, ?) ON CONFLICT (key)
        DO UPDATE SET value = (meta.value::bigint + excluded.value::bigint)::text RETURNING value
    """
    return int(db.execute(query, (series, str(count))).fetchone()[0]) - count


def trim_logins(db: Connection) -> None:
    """Those of closed rooms, which no node holds. The most recently used stay."""
    query = """
        WITH gone AS (
            DELETE FROM logins WHERE login IN (
                SELECT login FROM logins WHERE room IS NOT NULL AND room NOT IN (SELECT code FROM rooms)
                ORDER BY joined_at DESC OFFSET ?
            ) RETURNING login
        )
        DELETE FROM profiles WHERE owner IN (SELECT ? || login FROM gone)
    """
    db.execute(query, (limits.HOMELESS_LOGINS, GUEST))


def _logins_in(db: Connection, room: str) -> list[StoredLogin]:
    where, values = ("room IS NULL", ()) if room == MAIN_KEY else ("room = ?", (room,))
    rows = db.execute(f"SELECT * FROM logins WHERE role = 'p' AND {where} ORDER BY joined_at", values)
    return [StoredLogin(*row) for row in rows]


def _take_turn(db: Connection) -> None:
    db.execute("SELECT pg_advisory_xact_lock(?)", (_PLACING_LOCK,))


def _place_orphans(db: Connection) -> None:
    placed = place_orphans(chart(db))
    db.executemany("UPDATE placements SET node = ? WHERE room = ?", [(node, room) for room, node in placed.items()])


def place_unstored(db: Connection, node: str, rooms: Collection[str]) -> None:
    db.executemany("INSERT INTO placements VALUES (?, ?, ?)", [(room, UNSTORED, node) for room in rooms])
