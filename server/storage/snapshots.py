"""One room's snapshot on disk. Whatever is wrong with it, it is set aside and the game starts afresh.

The file is a line with the format's number, and then records of msgpack: the header, the core's snapshot, and one
for each run that has ended since.
"""

import asyncio
import contextlib
import logging
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Container, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import msgpack
from pydantic import BaseModel, TypeAdapter

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.server.core.events import RunRecord
from rezhorde.server.storage.records import bodies, framed

log = logging.getLogger("rezhorde.server")

FOLDER = "snapshots"
_FIRST_LINE = b"rezhorde snapshot 1\n"
_ROOM_PREFIX = "room-"
# A server that dies this soon after resuming, this many times in a row, is taken to be dying of the snapshot.
_PROBATION_S = 2.5
_MOST_QUICK_DEATHS = 3
_run_records = TypeAdapter(RunRecord)

# One thread: a write goes on when its task is cancelled, and must not meet the next in the same draft.
_writer = ThreadPoolExecutor(1, "snapshots")


class Header(BaseModel, allow_inf_nan=False):
    game: str
    source: str = ""
    """Where the game came from. Many games have one name, so only a changed one from the same place is resumed."""
    taken_at: float
    resumes: int
    """How many servers in a row have resumed it, none of which has lasted yet."""
    recordings: dict[str, list[int]]
    """The numbers of the runs in each recording that is open."""
    results: list[RunRecord] = []
    """Those that it shows as ended, and that were not yet stored when it was written."""


class Snapshot(NamedTuple):
    header: Header
    data: bytes
    ended: tuple[RunRecord, ...]

    @property
    def is_stale(self) -> bool:
        return abs(time.time() - self.header.taken_at) > limits.SNAPSHOT_AGE_S


def parse(content: bytes) -> Snapshot:
    if not content.startswith(_FIRST_LINE):
        raise Malformed("it is damaged, or in the format of another version of rezhorde")
    try:
        header, data, *tail = bodies(content, len(_FIRST_LINE))
        ended = tuple(_run_records.validate_python(msgpack.unpackb(body)) for body in tail)
        return Snapshot(Header.model_validate(msgpack.unpackb(header)), data, ended)
    except (ValueError, TypeError) as error:
        raise Malformed("it is damaged") from error


def content_of(header: Header, data: bytes) -> bytes:
    fields = dict(header, results=[run._asdict() for run in header.results])
    return b"".join([_FIRST_LINE, framed(msgpack.packb(fields, default=asdict)), framed(data)])


def ending_of(run: RunRecord) -> bytes:
    return framed(msgpack.packb(run._asdict(), default=asdict))


class SnapshotKeeper(ABC):
    def __init__(self, name: str) -> None:
        self._name = name
        self._resumes = 0
        self._resumed_s = 0.0

    @property
    def on_probation(self) -> bool:
        return self._resumes > 0 and time.monotonic() - self._resumed_s < _PROBATION_S

    def load(self, game: str) -> Snapshot | None:
        """`game` is the name of the game that is to be played."""
        try:
            if (content := self._read()) is None:
                return None
            snapshot = parse(content)
            _require_fit(snapshot.header, game)
        except (OSError, Malformed) as error:
            self.set_aside(str(error))
            return None
        self._resumes = snapshot.header.resumes + 1
        self._resumed_s = time.monotonic()
        return snapshot

    def end_probation(self) -> None:
        self._resumes = 0

    def set_aside(self, why: str) -> None:
        log.warning("the snapshot %s is set aside, and its game starts afresh: %s", self._name, why)
        self._resumes = 0
        self._put_aside()

    @abstractmethod
    def discard(self) -> None: ...

    @abstractmethod
    async def write(self, data: bytes, game: str, recordings: dict[str, list[int]], source: str = "") -> None:
        """One at a time."""

    @abstractmethod
    def write_now(
        self, data: bytes, game: str, recordings: dict[str, list[int]], source: str, results: Sequence[RunRecord]
    ) -> None:
        """It overtakes one that is being written."""

    @abstractmethod
    def note_end(self, record: RunRecord) -> None:
        """At once, before any view shows the result: a run that was seen to end must not be resumed."""

    @abstractmethod
    def _read(self) -> bytes | None: ...

    @abstractmethod
    def _put_aside(self) -> None: ...

    def _header(
        self, game: str, recordings: dict[str, list[int]], source: str, results: Sequence[RunRecord] = ()
    ) -> Header:
        resumes = self._resumes if self.on_probation else 0
        return Header(
            game=game, source=source, taken_at=time.time(), resumes=resumes, recordings=recordings, results=[*results]
        )


class SnapshotFile(SnapshotKeeper):
    def __init__(self, data: Path, room: str | None = None) -> None:
        self._path = data / FOLDER / (_ROOM_PREFIX + room if room else "main")
        super().__init__(str(self._path))
        self._ended_meanwhile: list[RunRecord] | None = None
        """While one is being written, and is not overtaken: the runs that have ended since it was taken."""
        self._failing = False

    def discard(self) -> None:
        for path in (self._path, self._path.with_suffix(".draft"), self._path.with_suffix(".urgent")):
            with contextlib.suppress(OSError):
                path.unlink()

    async def write(self, data: bytes, game: str, recordings: dict[str, list[int]], source: str = "") -> None:
        """It is not flushed to the disk: it need only outlast the process."""
        header = self._header(game, recordings, source)
        self._ended_meanwhile = []
        try:
            loop = asyncio.get_running_loop()
            draft = await loop.run_in_executor(_writer, self._write_draft, header, data, ".draft")
            if self._ended_meanwhile is not None:
                for record in self._ended_meanwhile:
                    _append(draft, record)
                draft.replace(self._path)
                self._failing = False
        except OSError as error:
            self._give_up(error)
        finally:
            self._ended_meanwhile = None

    def write_now(
        self, data: bytes, game: str, recordings: dict[str, list[int]], source: str, results: Sequence[RunRecord]
    ) -> None:
        self._ended_meanwhile = None
        try:
            self._write_draft(self._header(game, recordings, source, results), data, ".urgent").replace(self._path)
            self._failing = False
        except OSError as error:
            self._give_up(error)

    def note_end(self, record: RunRecord) -> None:
        if self._ended_meanwhile is not None:
            self._ended_meanwhile.append(record)
        try:
            _append(self._path, record)
        except FileNotFoundError:
            pass
        except OSError as error:
            self._give_up(error)

    def _read(self) -> bytes | None:
        try:
            return self._path.read_bytes()
        except FileNotFoundError:
            return None

    def _put_aside(self) -> None:
        with contextlib.suppress(OSError):
            self._path.replace(self._path.with_suffix(".set-aside"))

    def _write_draft(self, header: Header, data: bytes, suffix: str) -> Path:
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        draft = self._path.with_suffix(suffix)
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(content_of(header, data))
        return draft

    def _give_up(self, error: OSError) -> None:
        if not self._failing:
            log.warning("no snapshot can be written (%s), so a restart would end the fight", error.strerror)
        self._failing = True
        self.discard()


def discard_rooms(data: Path, but: Container[str | None]) -> None:
    for path in (data / FOLDER).glob(f"{_ROOM_PREFIX}*"):
        if path.stem.removeprefix(_ROOM_PREFIX) not in but:
            path.unlink()


def _require_fit(header: Header, game: str) -> None:
    if header.game != game:
        raise Malformed("it is from another game")
    if header.resumes >= _MOST_QUICK_DEATHS:
        raise Malformed("the server keeps dying after resuming it")


def _append(path: Path, run: RunRecord) -> None:
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(ending_of(run))
