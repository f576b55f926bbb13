"""Reads recordings for their viewers: one at a time, off the thread of the ticks, and never a whole file's labels."""

import asyncio
import functools
import json
from array import array
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgpack

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.fair_lock import RestingLock
from rezhorde.server.replays import file
from rezhorde.server.replays.scenes import Scene, prop_news
from rezhorde.server.web.public import game_info

T = TypeVar("T")
_MARKS = ("entries", "changes", "ends", "falls")


class ReplayReader:
    def __init__(self) -> None:
        self._lock = RestingLock(limits.REPLAY_READ_SHARE, limits.HTTP_WAIT_S, "too many recordings are being read")

    async def read(self, address: str, reading: Callable[[], T]) -> T:
        """The reading thread competes with the ticks for the interpreter, so it rests between readings."""
        async with self._lock.turn(address):
            return await asyncio.to_thread(reading)


class _Index(NamedTuple):
    contents: bytes
    part_starts: Sequence[int]
    game_starts: Sequence[int]


def contents(path: Path, size: int) -> bytes:
    return _index(path, size).contents


def part(number: int, path: Path, size: int) -> bytes:
    starts = _index(path, size).part_starts
    if number >= len(starts):
        raise Refused(404, "the recording has no such part")
    scenes = file.read_scenes(path, file.record_at(path, starts[number]))
    return bytes(msgpack.packb([_told(scene, news) for scene, news in zip(scenes, prop_news(scenes), strict=True)]))


def _told(scene: Scene, news: dict[str, Any] | None) -> dict[str, object]:
    tables = {name: rows.tobytes() for name, rows in scene.tables.items()}
    return {"time_s": scene.time_s, **tables, **({"prop_news": news} if news else {})}


def game(number: int, path: Path, size: int) -> bytes:
    starts = _index(path, size).game_starts
    if number >= len(starts):
        raise Refused(404, "the recording has no such game")
    return _game_json(path, file.record_at(path, starts[number])).encode()


def _game_json(path: Path, record: file.Record) -> str:
    return game_info(file.read_game(path, record), epoch=0, needs_code=False).model_dump_json()


@functools.lru_cache(limits.REPLAY_INDEXES)
def _index(path: Path, size: int) -> _Index:
    """`size` is for the cache, which must miss once a recording has grown."""
    records = file.each_record(path)
    opening = next(records)
    part_starts = array("Q")
    game_starts = array("Q", [opening.start])
    first_parts = [0]
    parts: list[str] = []
    marks: dict[str, list[str]] = {name: [] for name in _MARKS}
    # Encoded piece by piece, since one long call would keep the interpreter from the ticks.
    for label, start, _ in records:
        if label.new_game:
            game_starts.append(start)
            first_parts.append(len(parts))
            continue
        part_starts.append(start)
        parts.append(f"[{label.from_s}, {label.to_s}]")
        for name, listed in marks.items():
            listed += [mark.model_dump_json() for mark in getattr(label, name)[: limits.REPLAY_MARKS - len(listed)]]
    fields = {
        "game": _game_json(path, opening),
        "games": json.dumps(first_parts),
        "started_at": json.dumps(opening.label.at),
    }
    for name, listed in {"parts": parts, **marks}.items():
        fields[name] = f"[{', '.join(listed)}]"
    members = ", ".join(f'"{name}": {value}' for name, value in fields.items())
    return _Index(f"{{{members}}}".encode(), part_starts, game_starts)
