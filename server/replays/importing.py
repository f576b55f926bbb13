"""Copies a single server's recordings and their art into a cluster's database. It only reads the folder."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rezhorde.protocol.errors import Malformed
from rezhorde.server.replays import file, queries
from rezhorde.server.replays.kept_art import ART_FOLDER, listed_files
from rezhorde.server.replays.queries import StoredPart, StoredRecording
from rezhorde.server.replays.recordings import FOLDER, NAME_PATTERN, SUFFIX
from rezhorde.server.storage.store import Connection

log = logging.getLogger("rezhorde.server")


def import_recordings(db: Connection, data: Path, live: Mapping[str, str]) -> None:
    """`live` has the room of each recording that a snapshot carries on."""
    replays = data / FOLDER
    for path in sorted(path for path in replays.glob(f"*{SUFFIX}") if re.fullmatch(NAME_PATTERN, path.stem)):
        try:
            opening = next(file.each_record(path))
            game = file.read_game(path, opening)
        except Malformed as error:
            log.warning("%s is left out: %s", path, error)
            continue
        name, label = path.stem, opening.label
        stored = StoredRecording(name, live.get(name, label.room or ""), game.name, label.model_dump_json())
        art = [one for one in listed_files(replays, name) if (replays / ART_FOLDER / one).is_file()]
        queries.add_parts(db, _parts(path, stored._replace(live=name in live), art))
        for one in queries.missing_art(db, art):
            queries.add_art(db, one, (replays / ART_FOLDER / one).read_bytes())


def _parts(path: Path, stored: StoredRecording, art: list[str]) -> Iterator[StoredPart]:
    """One for each whole record, so what a crash cut short is left behind."""
    with path.open("rb") as source:
        for label, _, end in file.each_record(path):
            start = source.tell()
            part = StoredPart(stored.name, start, label, source.read(end - start))
            yield part if start else part._replace(opens=stored, art=art)
