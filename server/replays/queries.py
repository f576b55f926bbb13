"""A cluster's recordings and art in PostgreSQL. A recording's parts, end to end, are the bytes of its file."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from rezhorde.protocol import limits
from rezhorde.server.replays.file import Label
from rezhorde.server.storage.store import Connection

_ART_LOCK = 0x72657A03


class StoredRecording(NamedTuple):
    name: str
    room: str
    game: str
    opening: str
    """The label of its first record, as JSON."""
    to_s: float = 0.0
    size: int = 0
    live: bool = True
    """Whether it is withheld from guests. Its room's node ends that, whichever node that is by then."""


class StoredPart(NamedTuple):
    recording: str
    start: int
    label: Label
    content: bytes
    opens: StoredRecording | None = None
    """With the first part."""
    art: Collection[str] = ()
    """The files that the recording keeps from here on."""


def add_parts(db: Connection, parts: Iterable[StoredPart]) -> None:
    """Any of them may have been added before. Only a part that begins where its recording ends is taken."""
    for name, start, label, content, opens, art in parts:
        if opens:
            db.execute("INSERT INTO recordings VALUES (?,?,?,?,?,?,?) ON CONFLICT DO NOTHING", opens)
        growth = "UPDATE recordings SET size = size + ?, to_s = ? WHERE name = ? AND size = ?"
        if not db.execute(growth, (len(content), label.to_s, name, start)).rowcount:
            continue
        # A search reads only the labels that name someone.
        naming = label.model_dump_json(exclude_defaults=True) if label.entries or label.changes else None
        db.execute("INSERT INTO recording_parts VALUES (?,?,?,?)", (name, start, naming, content))
        if art:
            _hold_off_sweep(db)
            db.executemany("INSERT INTO recording_art VALUES (?,?) ON CONFLICT DO NOTHING", [(name, f) for f in art])


def end_recordings(db: Connection, names: list[str]) -> None:
    db.execute("UPDATE recordings SET live = FALSE WHERE name = ANY(?)", (names,))


def recordings(db: Connection, names: list[str]) -> dict[str, StoredRecording]:
    rows = db.execute("SELECT * FROM recordings WHERE name = ANY(?)", (names,))
    return {row[0]: StoredRecording(*row) for row in rows}


def live_recordings(db: Connection, rooms: list[str]) -> list[tuple[StoredRecording, dict[str, int]]]:
    """Each with the sizes of its art."""
    rows = db.execute("SELECT * FROM recordings WHERE live AND room = ANY(?)", (rooms,)).fetchall()
    art = "SELECT file, length(content) FROM recording_art JOIN art USING (file) WHERE recording = ?"
    return [(StoredRecording(*row), dict(db.execute(art, (row[0],)).fetchall())) for row in rows]


def recordings_before(db: Connection, name: str | None, count: int) -> list[StoredRecording]:
    """The newest first."""
    where, values = ("WHERE name < ?", (name,)) if name else ("", ())
    rows = db.execute(f"SELECT * FROM recordings {where} ORDER BY name DESC LIMIT ?", (*values, count))
    return [StoredRecording(*row) for row in rows]


def naming_labels(db: Connection, names: list[str]) -> dict[str, list[str]]:
    query = "SELECT recording, label FROM recording_parts WHERE label IS NOT NULL AND recording = ANY(?) ORDER BY start"
    labels: dict[str, list[str]] = {name: [] for name in names}
    for name, label in db.execute(query, (names,)):
        labels[name].append(label)
    return labels


def content_from(db: Connection, name: str, start: int) -> bytes:
    """The next few parts. Empty at the recording's end."""
    query = "SELECT content FROM recording_parts WHERE recording = ? AND start >= ? ORDER BY start LIMIT ?"
    return b"".join(content for (content,) in db.execute(query, (name, start, limits.REPLAY_BATCH_PARTS)))


def art(db: Connection, file: str) -> bytes | None:
    row = db.execute("SELECT content FROM art WHERE file = ?", (file,)).fetchone()
    return row[0] if row else None


def missing_art(db: Connection, files: list[str]) -> set[str]:
    return set(files) - {file for (file,) in db.execute("SELECT file FROM art WHERE file = ANY(?)", (files,))}


def add_art(db: Connection, file: str, content: bytes) -> None:
    """A recording or a node must have claimed it first, or it is swept away."""
    db.execute("INSERT INTO art VALUES (?, ?) ON CONFLICT DO NOTHING", (file, content))


def offer_art(db: Connection, node: str, files: list[str]) -> None:
    _hold_off_sweep(db)
    db.execute("DELETE FROM node_art WHERE node = ?", (node,))
    db.executemany("INSERT INTO node_art VALUES (?, ?)", [(node, file) for file in files])


def sweep(db: Connection) -> None:
    """Ends the recordings of closed rooms, and drops the art that no recording and no node has."""
    db.execute("SELECT pg_advisory_xact_lock(?)", (_ART_LOCK,))
    # One that is locked is being written, by a node that may be waiting for the art's lock.
    closed = "SELECT name FROM recordings WHERE live AND room NOT IN (SELECT room FROM placements)"
    db.execute(f"UPDATE recordings SET live = FALSE WHERE name IN ({closed} FOR UPDATE SKIP LOCKED)")
    db.execute("DELETE FROM node_art WHERE node NOT IN (SELECT id FROM nodes)")
    db.execute("""
        DELETE FROM art WHERE NOT EXISTS (SELECT 1 FROM recording_art WHERE file = art.file)
        AND NOT EXISTS (SELECT 1 FROM node_art WHERE file = art.file)
    """)


def total_bytes(db: Connection) -> int:
    """Art that is only on offer does not count."""
    query = """
        SELECT (SELECT coalesce(sum(size), 0) FROM recordings) + coalesce(sum(length(content)), 0)
        FROM art WHERE EXISTS (SELECT 1 FROM recording_art WHERE file = art.file)
    """
    return int(db.execute(query).fetchone()[0])


def finished_recordings(db: Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM recordings WHERE NOT live")]


def drop_recording(db: Connection, name: str) -> int:
    """Gives the bytes that this frees, with those of the art that it alone kept."""
    own_art = """
        SELECT coalesce(sum(length(content)), 0) FROM recording_art AS own JOIN art USING (file) WHERE recording = ?
        AND NOT EXISTS (SELECT 1 FROM recording_art WHERE file = own.file AND recording != own.recording)
    """
    (art_bytes,) = db.execute(own_art, (name,)).fetchone()
    row = db.execute("DELETE FROM recordings WHERE name = ? AND NOT live RETURNING size", (name,)).fetchone()
    return int(row[0] + art_bytes) if row else 0


def _hold_off_sweep(db: Connection) -> None:
    """A sweep that had not seen this claim could drop a file after the claimant has found it there."""
    db.execute("SELECT pg_advisory_xact_lock_shared(?)", (_ART_LOCK,))
