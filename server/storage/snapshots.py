"""One room's snapshot on disk. It is a cache: whatever is wrong with it, it is set aside and the game starts afresh.

The file is a line of JSON, the core's snapshot, and then a line for each run that has ended since.
"""

import asyncio
import contextlib
import functools
import hashlib
import logging
import os
import time
import zlib
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.game.models import Game
from rezhorde.server import core
from rezhorde.server.core.events import RunRecord

log = logging.getLogger("rezhorde.server")

FOLDER = "snapshots"
_ROOM_PREFIX = "room-"
# A server that dies this soon after resuming, this many times in a row, is taken to be dying of the snapshot.
_PROBATION_S = 5.0
_MOST_QUICK_DEATHS = 3
_records = TypeAdapter(RunRecord)

# One thread: a write goes on when its task is cancelled, and must not meet the next in the same draft.
_writer = ThreadPoolExecutor(1, "snapshots")


class Header(BaseModel, allow_inf_nan=False):
    version: str
    game: str
    taken_at: float
    resumes: int
    """How many servers in a row have resumed it, none of which has lasted yet."""
    recordings: dict[str, list[int]]
    """The numbers of the runs in each recording that is open."""
    size: int
    checksum: int


class Snapshot(NamedTuple):
    header: Header
    data: bytes
    ended: tuple[RunRecord, ...]


@functools.cache
def _version() -> str:
    """Any change to the core's code makes it another version."""
    files = sorted(Path(core.__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def digest(game: Game) -> str:
    return hashlib.sha256(game.model_dump_json().encode()).hexdigest()[:16]


def parse(content: bytes) -> Snapshot:
    line, _, rest = content.partition(b"\n")
    try:
        header = Header.model_validate_json(line)
        data, tail = rest[: header.size], rest[header.size :]
        # The last line is empty, or was cut short by a crash before its result could be shown.
        ended = tuple(_records.validate_json(record) for record in tail.split(b"\n")[:-1])
    except ValidationError as error:
        raise Malformed("it is damaged") from error
    if len(data) != header.size or zlib.crc32(data) != header.checksum:
        raise Malformed("it is damaged")
    return Snapshot(header, data, ended)


class SnapshotFile:
    def __init__(self, data: Path, room: str | None = None) -> None:
        self._path = data / FOLDER / (_ROOM_PREFIX + room if room else "main")
        self._resumes = 0
        self._resumed_s = 0.0
        self._ended_meanwhile: list[RunRecord] | None = None
        """While one is being written: the runs that have ended since it was taken."""
        self._failing = False

    @property
    def on_probation(self) -> bool:
        return self._resumes > 0 and time.monotonic() - self._resumed_s < _PROBATION_S

    def load(self, game: str) -> Snapshot | None:
        """`game` is the digest of the game that is to be played."""
        try:
            snapshot = parse(self._path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, Malformed) as error:
            self.set_aside(str(error))
            return None
        if objection := _objection(snapshot.header, game):
            self.set_aside(objection)
            return None
        self._resumes = snapshot.header.resumes + 1
        self._resumed_s = time.monotonic()
        return snapshot

    def set_aside(self, why: str) -> None:
        log.warning("the snapshot %s is set aside, and its game starts afresh: %s", self._path, why)
        self._resumes = 0
        with contextlib.suppress(OSError):
            self._path.replace(self._path.with_suffix(".set-aside"))

    def discard(self) -> None:
        for path in (self._path, self._path.with_suffix(".draft")):
            with contextlib.suppress(OSError):
                path.unlink()

    async def write(self, pieces: list[bytes], game: str, recordings: dict[str, list[int]]) -> None:
        """One at a time. It is not flushed to the disk: it need only outlast the process."""
        self._ended_meanwhile = []
        try:
            draft = await asyncio.get_running_loop().run_in_executor(
                _writer, self._write_draft, pieces, game, recordings
            )
            _append(draft, self._ended_meanwhile)
            draft.replace(self._path)
            self._failing = False
        except OSError as error:
            self._give_up(error)
        finally:
            self._ended_meanwhile = None

    def note_end(self, record: RunRecord) -> None:
        """At once, before any view shows the result: a run that was seen to end must not be resumed."""
        if self._ended_meanwhile is not None:
            self._ended_meanwhile.append(record)
        try:
            _append(self._path, [record])
        except FileNotFoundError:
            pass
        except OSError as error:
            self._give_up(error)

    def _write_draft(self, pieces: list[bytes], game: str, recordings: dict[str, list[int]]) -> Path:
        header = Header(
            version=_version(),
            game=game,
            taken_at=time.time(),
            resumes=self._resumes if self.on_probation else 0,
            recordings=recordings,
            size=sum(map(len, pieces)),
            checksum=functools.reduce(lambda checksum, piece: zlib.crc32(piece, checksum), pieces, 0),
        )
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        draft = self._path.with_suffix(".draft")
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.writelines([header.model_dump_json().encode(), b"\n", *pieces])
        return draft

    def _give_up(self, error: OSError) -> None:
        if not self._failing:
            log.warning("no snapshot can be written (%s), so a restart would end the fight", error.strerror)
        self._failing = True
        self.discard()


def discard_rooms(data: Path, but: Container[str]) -> None:
    for path in (data / FOLDER).glob(f"{_ROOM_PREFIX}*"):
        if path.stem.removeprefix(_ROOM_PREFIX) not in but:
            path.unlink()


def _objection(header: Header, game: str) -> str | None:
    if header.version != _version():
        return "it is from another version of rezhorde"
    if header.game != game:
        return "it is from another game"
    if abs(time.time() - header.taken_at) > limits.SNAPSHOT_AGE_S:
        return f"it is over {limits.SNAPSHOT_AGE_S:.0f} s old"
    return "the server keeps dying after resuming it" if header.resumes >= _MOST_QUICK_DEATHS else None


def _append(path: Path, records: list[RunRecord]) -> None:
    if records:
        with path.open("r+b") as file:
            file.seek(0, os.SEEK_END)
            file.write(b"".join(_records.dump_json(record) + b"\n" for record in records))
