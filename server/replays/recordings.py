"""The folder of recordings: writes to it off the tick, and keeps it under its cap."""

import asyncio
import contextlib
import logging
import os
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.game.models import Game
from rezhorde.server.replays import file
from rezhorde.server.replays.kept_art import KeptArt
from rezhorde.server.replays.scenes import Scene, pack_scenes

log = logging.getLogger("rezhorde.server")

FOLDER = "replays"
NAME_PATTERN = r"[0-9]{10}-[0-9a-f]{8}"
SUFFIX = ".replay"
_SLACK = 0.9


class Part(NamedTuple):
    """A few seconds of a recording, on their way to the disk."""

    room: str
    game: Game
    art: Mapping[str, bytes]
    scenes: list[Scene]
    falls: list[file.Fall]
    changes: list[file.Change]
    ends: list[file.End]


def new_name() -> str:
    return f"{int(time.time()):010}-{secrets.token_hex(4)}"


def run_page(name: str, run: int) -> str:
    return f"/replay?id={name}&run={run}"


def game_label(part: file.Label) -> file.Label:
    """For the record of a game, which comes just before this part."""
    return file.Label(at=part.at - (part.to_s - part.from_s), from_s=part.from_s, to_s=part.from_s)


def surplus(names: Collection[str], spared: list[str], total_bytes: Callable[[], int], most: int) -> Iterator[str]:
    """The oldest go first. Those of the best runs go last, and only if they alone are too large."""
    for name in [*sorted(set(names).difference(spared)), *reversed(spared)]:
        if total_bytes() <= most * (1 if name in spared else _SLACK):
            return
        yield name


class Recordings:
    def __init__(self, data: Path, most_bytes: int) -> None:
        self._folder = data / FOLDER
        self.most_bytes = most_bytes
        self.sizes: Counter[str] = Counter({path.stem: path.stat().st_size for path in self._folder.glob(f"*{SUFFIX}")})
        """Names sort by age."""
        self.art = KeptArt(self._folder, self.sizes)
        self.withheld: set[str] = set()
        """Those that show a run which is still going on."""
        self._unwritten: dict[str, dict[int, file.Entry]] = {}
        """By recording and run. They go with each part, until one of those reaches the disk."""
        self._games: WeakValueDictionary[str, Game] = WeakValueDictionary()
        """The last one written to each recording. Only the writing thread uses it."""
        self._thread = ThreadPoolExecutor(1, "replays")
        self._waiting: set[asyncio.Future[int]] = set()
        self._failing = False
        self._warned_of_art = False

    @property
    def total_bytes(self) -> int:
        return self.sizes.total() + self.art.total_bytes

    def path(self, name: str) -> Path:
        return self._folder / f"{name}{SUFFIX}"

    def page(self, name: str | None, run: int) -> str | None:
        """None unless the run can be found in the recording on the disk."""
        if name is None or not self.sizes[name] or run in self._unwritten.get(name, ()):
            return None
        return run_page(name, run)

    def begin(self, name: str) -> None:
        self.sizes[name] = 0
        self.withheld.add(name)

    def list_run(self, name: str, entry: file.Entry) -> None:
        if not self.is_full(name):
            self._unwritten.setdefault(name, {})[entry.run] = entry

    def reopen(self, name: str) -> float | None:
        """Drop what a crash cut short. Gives the last time that is recorded, or None if it cannot be carried on."""
        if name not in self.sizes:
            return None
        try:
            last = file.read_records(self.path(name))[-1]
            os.truncate(self.path(name), last.end)
        except (OSError, Malformed):
            return None
        self.withheld.add(name)
        return last.label.to_s

    def is_full(self, name: str) -> bool:
        return self.sizes[name] >= min(limits.REPLAY_BYTES, self.most_bytes / 2)

    def write(self, name: str, part: Part) -> None:
        """Add a part, on another thread."""
        if name not in self.sizes or self.is_full(name) or len(self._waiting) >= limits.REPLAY_CHUNKS_WAITING:
            return
        writing = asyncio.get_running_loop().run_in_executor(self._thread, self._append, name, part)
        self._waiting.add(writing)
        writing.add_done_callback(lambda _: self._note_written(name, writing))

    async def settle(self) -> None:
        if self._waiting:
            await asyncio.wait(self._waiting)

    async def trim(self, best: Callable[[], Awaitable[list[str]]]) -> None:
        for name in [name for name, size in self.sizes.items() if not size]:
            if name not in self.withheld and not self._waiting:
                await self._delete(name)
        if not self.most_bytes or self.total_bytes <= self.most_bytes:
            return
        spared = await best()
        for name in surplus(self.sizes, spared, lambda: self.total_bytes, self.most_bytes):
            if name not in self.withheld:
                await self._delete(name)

    async def _delete(self, name: str) -> None:
        del self.sizes[name]
        self._unwritten.pop(name, None)
        await asyncio.get_running_loop().run_in_executor(self._thread, self._remove, name)

    def _remove(self, name: str) -> None:
        with contextlib.suppress(OSError):
            self.path(name).unlink()
        self.art.release(name)

    def _append(self, name: str, part: Part) -> int:
        unwritten = self._unwritten.get(name, {})
        entries = list(unwritten.values())
        label = file.Label(
            at=time.time(),
            from_s=part.scenes[0].time_s,
            to_s=part.scenes[-1].time_s,
            entries=entries,
            falls=part.falls,
            changes=part.changes,
            ends=part.ends,
        )
        if self._games.get(name) is not part.game:
            self._keep_art(name, part)
        data = self._game_before(name, part, label) + file.record_bytes(label, pack_scenes(part.scenes))
        self._put(name, part, label, data)
        self._games[name] = part.game
        for entry in entries:
            del unwritten[entry.run]
        return len(data)

    def _put(self, name: str, part: Part, label: file.Label, data: bytes) -> None:
        file.append(self.path(name), data)

    def _is_empty(self, name: str) -> bool:
        path = self.path(name)
        return not (path.exists() and path.stat().st_size)

    def _keep_art(self, name: str, part: Part) -> None:
        """Art that would push every recording out is not kept."""
        if self.art.size_with(name, part.art) <= self.most_bytes / 2:
            self.art.keep(name, part.art)
        else:
            self._warn_of_art(part)

    def _warn_of_art(self, part: Part) -> None:
        if not self._warned_of_art:
            self._warned_of_art = True
            log.warning("a recording of %s does not keep art of over half of --replay-mb", part.game.name)

    def _game_before(self, name: str, part: Part, parts_label: file.Label) -> bytes:
        """The record of a part's game, unless the file has it."""
        label = game_label(parts_label)
        if self._is_empty(name):
            label.room = part.room
            return file.opening_bytes(label, part.game)
        if self._games.get(name) is part.game:
            return b""
        label.new_game = True
        return file.game_bytes(label, part.game)

    def _note_written(self, name: str, writing: asyncio.Future[int]) -> None:
        self._waiting.discard(writing)
        error = writing.exception()
        if error and not self._failing:
            log.warning("a recording cannot be written (%s), so it will have a gap", error)
        self._failing = error is not None
        if not error and name in self.sizes:
            self.sizes[name] += writing.result()
        if not self._unwritten.get(name):
            self._unwritten.pop(name, None)
