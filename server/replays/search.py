"""Lists recordings for the operator, the newest first, and finds a player's name among them.

It reads files, so it belongs off the thread of the ticks. Each `size` is for a cache, which must miss once a
recording has grown.
"""

import contextlib
import functools
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.server.replays import file
from rezhorde.server.replays.recordings import run_page


class Found(NamedTuple):
    recordings: list[dict[str, Any]]
    next: str | None
    """The last recording that was looked at, if there are older ones."""


class Outline(NamedTuple):
    opening: file.Label
    to_s: float
    people: list[file.Entry]
    """One for each name that each person's run has had, in order."""


def search(sizes: Mapping[str, int], path_of: Callable[[str], Path], sought: str, before: str | None) -> Found:
    """An empty name matches all. A search for any other stops when its time is up, and says where."""
    names = sorted((name for name in sizes if before is None or name < before), reverse=True)
    deadline_s = time.monotonic() + limits.REPLAY_SEARCH_S
    sought = sought.strip().casefold()
    found: list[dict[str, Any]] = []
    for name in names:
        with contextlib.suppress(OSError, Malformed):
            if listing := _match(path_of(name), sizes[name], sought):
                found.append(listing)
        out_of_time = sought and time.monotonic() >= deadline_s
        if name != names[-1] and (out_of_time or len(found) == limits.REPLAYS_LISTED):
            return Found(found, name)
    return Found(found, None)


def _match(path: Path, size: int, sought: str) -> dict[str, Any] | None:
    if not sought:
        return _listing(path, size, sought)
    names = _remembered_names(path, size)
    if names is not None and sought not in names:
        return None
    listing = _listing(path, size, sought)
    return listing if listing["runs"] else None


@functools.lru_cache(limits.REPLAYS_REMEMBERED)
def _remembered_names(path: Path, size: int) -> str | None:
    """None if they are too many to keep."""
    names = "\n".join({entry.name.casefold() for entry in _outline(path).people})
    return names if len(names) <= limits.REPLAY_NAMES_CHARS else None


@functools.lru_cache(2 * limits.REPLAYS_LISTED)
def _listing(path: Path, size: int, sought: str) -> dict[str, Any]:
    game = file.read_game(path, next(file.each_record(path)))
    return listing_of(path.stem, game.name, _outline(path), size, sought)


def listing_of(name: str, game: str, outline: Outline, size: int, sought: str) -> dict[str, Any]:
    opening, to_s, people = outline
    # Each run is listed once: in its own recording, and under the last of its names that matches.
    runs = {entry.run: entry for entry in people if not entry.partial and sought in entry.name.casefold()}
    latest_runs = list(runs.values())[-limits.REPLAYS_LISTED :]
    return {
        "id": name,
        "game": game,
        "room": opening.room,
        "started_at": opening.at,
        "seconds": to_s - opening.from_s,
        "players": list(dict.fromkeys(entry.name for entry in people)),
        "runs": [_run(name, entry, opening) for entry in latest_runs],
        "bytes": size,
        "replay": f"/replay?id={name}",
    }


def _run(recording: str, entry: file.Entry, opening: file.Label) -> dict[str, Any]:
    return {
        "name": entry.name,
        "verified": entry.verified,
        "started_at": opening.at + entry.time_s - opening.from_s,
        "replay": run_page(recording, entry.run),
    }


def _outline(path: Path) -> Outline:
    return outline_of(record.label for record in file.each_record(path))


def outline_of(labels: Iterator[file.Label]) -> Outline:
    opening = last = next(labels)
    entries: dict[int, file.Entry] = {}
    people: list[file.Entry] = []
    for last in labels:
        if len(people) >= limits.REPLAY_MARKS:
            continue
        for entry in last.entries:
            # After a restart, a run is entered again.
            if not entry.bot and entry.run not in entries:
                entries[entry.run] = entry
                people.append(entry)
        for change in last.changes:
            if change.run in entries:
                people.append(entries[change.run].model_copy(update={"name": change.name}))
    return Outline(opening, last.to_s, people)
