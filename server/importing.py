"""Copies a single server's data folder into a cluster's database, in one transaction. It only reads the folder."""

import asyncio
import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import zstandard

from rezhorde.protocol.errors import Malformed, RezhordeError
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.ownership import MAIN_KEY
from rezhorde.server.replays.importing import import_recordings
from rezhorde.server.storage import journal, snapshots, sqlite, tables
from rezhorde.server.storage.store import Connection, open_postgres

_COPIED = ("meta", "logins", "runs", "rooms", "profiles")
_DATA = ("logins", "runs", "rooms", "profiles", "recordings")
# Nodes fill these by merely running.
_LEFT_BY_NODES = ("meta", "nodes", "placements", "snapshots", "node_art", "art")
# SQLite gives these columns as numbers, and PostgreSQL takes no number for a boolean.
_FLAGS = {"json", "compact", "ranked", "won", "by_guest", "listed"}
_IMPORTED = "imported"
_BATCH_ROWS = 1000


def import_folder(folder: Path, url: str) -> dict[str, int]:
    """No server may be using the folder. Gives how many the database now has of each kind of thing."""
    try:
        with _up_to_date_copy(folder) as source, contextlib.closing(open_postgres(url)) as target:
            return asyncio.run(source.read(lambda old: target.write_at_length(_import, old, folder, target.name)))
    except OSError as error:
        raise RezhordeError(f"{folder} cannot be copied: {error}") from error


@contextlib.contextmanager
def _up_to_date_copy(folder: Path) -> Iterator[sqlite.SqliteStore]:
    """In today's format, and with what waited in the journal."""
    database = folder / sqlite.FILE_NAME
    if not database.is_file() or not database.stat().st_size:
        raise RezhordeError(f"{folder} is not a server's data folder: it has no {sqlite.FILE_NAME}")
    with tempfile.TemporaryDirectory(prefix="rezhorde-import-") as temporary:
        copy = Path(temporary)
        for name in (sqlite.FILE_NAME, f"{sqlite.FILE_NAME}-wal", journal.FILE_NAME):
            if (folder / name).exists():
                shutil.copyfile(folder / name, copy / name)
        try:
            store = sqlite.SqliteStore(copy)
        except RezhordeError as error:
            raise RezhordeError(str(error).replace(temporary, str(folder))) from None
        with contextlib.closing(store):
            waiting = journal.Journal(copy, store).waiting
            asyncio.run(store.write(tables.apply_changes, waiting.values()))
            yield store


def _import(db: Connection, source: Connection, folder: Path, database: str) -> dict[str, int]:
    _require_unused(db, database)
    for table in _LEFT_BY_NODES:
        db.execute(f"DELETE FROM {table}")
    for table in _COPIED:
        _copy_table(db, source, table)
    db.execute("INSERT INTO meta VALUES (?, '')", (_IMPORTED,))
    live: dict[str, str] = {}
    for room in [MAIN_KEY, *(room.code for room in tables.rooms(source))]:
        live |= dict.fromkeys(_copy_snapshot(db, folder, room), room)
    import_recordings(db, folder, live)
    return {table: db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in (*_DATA, "snapshots")}


def _require_unused(db: Connection, database: str) -> None:
    """No node can join, and no other import begin, until this transaction is over."""
    if running := queries.live_terms(db):
        url, _ = running[0]
        raise RezhordeError(f"a node is running on {database}, at {url}. Stop every node first.")
    # A node that is starting must not read the secret that is about to be replaced.
    db.execute("LOCK TABLE meta, nodes")
    if _IMPORTED in tables.meta(db):
        raise RezhordeError(f"a data folder has already been imported into {database}. Nothing was changed.")
    for table in _DATA:
        if db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone():
            raise RezhordeError(f"{database} has {table} of its own. Import into an empty database.")


def _copy_table(db: Connection, source: Connection, table: str) -> None:
    cursor = source.execute(f"SELECT * FROM {table}")
    columns = [column for column, *_ in cursor.description]
    values = ", ".join("?::integer::boolean" if column in _FLAGS else "?" for column in columns)
    while rows := cursor.fetchmany(_BATCH_ROWS):
        db.executemany(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({values})", rows)


def _copy_snapshot(db: Connection, folder: Path, room: str) -> list[str]:
    """Gives the recordings that it carries on. A damaged one is for the room's node to set aside."""
    path = folder / snapshots.FOLDER / (f"room-{room}" if room else "main")
    if not path.exists():
        return []
    content = path.read_bytes()
    tables.apply_changes(db, [tables.StoredSnapshot(room, zstandard.compress(content))])
    try:
        return list(snapshots.parse(content).header.recordings)
    except Malformed:
        return []
