"""Changes on their way to the database. What `keep` has taken outlasts a kill, however the database is doing.

The file is a line with the format's number, and then a record of msgpack for each change: its type's name, and its
fields. The file keeps its size when it is emptied, so that it has room on a full disk.
"""

import asyncio
import contextlib
import logging
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import get_args

import msgpack
from pydantic import TypeAdapter

from rezhorde.protocol import limits
from rezhorde.server.storage import records, tables
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import Change, Subject

log = logging.getLogger("rezhorde.server")

FILE_NAME = "journal"
_FIRST_LINE = b"rezhorde journal 1\n"
_RETRY_S = 0.5
_TOO_MUCH = "too much is waiting for the database"
_TYPES = {kind.__name__: TypeAdapter(kind) for kind in get_args(Change)}


class Journal:
    def __init__(self, data: Path | None, store: Store) -> None:
        """A node has no `data`. What it had not written when it died is no longer its own to write."""
        self._store = store
        self._file = _File(data / FILE_NAME) if data else _NoFile()
        self.waiting: dict[Subject, Change] = {change.subject: change for change in self._file.read()}
        """Whoever reads the database at the start must take these into account."""
        self._promised = dict(self.waiting)
        """Of each subject that waits, the last change that the file has."""
        self.on_written: Callable[[list[Change]], None] = lambda changes: None
        self._wanted = asyncio.Event()
        self._written = asyncio.Event()
        self._flushing = asyncio.Lock()
        self._batch: asyncio.TimerHandle | None = None
        self._failing = False

    def keep(self, change: Change) -> None:
        """Call it before anyone is told of the change. If it raises, the change must not be made."""
        try:
            self._file.append(change)
        except OSError as error:
            raise StorageError(error.strerror or str(error)) from error
        self._promised[change.subject] = change
        self.queue(change)

    def keep_if_roomy(self, change: Change) -> None:
        """For what a guest can ask for again and again. It leaves half of the file's own room to the rest."""
        if self._file.size > limits.JOURNAL_RESERVE_BYTES / 2:
            raise StorageError(_TOO_MUCH)
        self.keep(change)

    def try_to_keep(self, change: Change) -> bool:
        """For what has happened already. Gives False if it can only wait in memory."""
        try:
            self.keep(change)
        except StorageError:
            self.queue(change)
            return False
        return True

    def has_kept(self, change: Change) -> bool:
        return self._promised.get(change.subject) is change

    def queue(self, change: Change) -> None:
        """For what a kill may lose."""
        self.waiting[change.subject] = change
        self._wanted.set()

    async def write_soon(self, change: Change) -> None:
        """Returns once the database has it, or a later change of its subject. It waits a moment for company."""
        self.waiting[change.subject] = change
        self._batch = self._batch or asyncio.get_running_loop().call_later(limits.SNAPSHOT_BATCH_S, self._wanted.set)
        while change.subject in self.waiting:
            await self._written.wait()

    async def keep_promises(self) -> None:
        """Where there is no file, a reply waits for the database instead, if that is quick."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(limits.PEER_WAIT_S):
                while self._promised and not self._failing:
                    await self._written.wait()

    def reserve(self) -> None:
        with contextlib.suppress(OSError):
            self._file.reserve()

    async def run(self) -> None:
        while True:
            self._wanted.clear()
            if await self.flush():
                await self._wanted.wait()
            else:
                await asyncio.sleep(_RETRY_S)

    async def flush(self) -> bool:
        """Whether all that was waiting is now in the database."""
        # A second copy of a batch could land after its rooms had gone to another node.
        async with self._flushing:
            return await self._write_waiting()

    async def _write_waiting(self) -> bool:
        batch = list(self.waiting.values())
        if self._batch:
            self._batch.cancel()
            self._batch = None
        try:
            await self._store.write(tables.apply_changes, batch)
        except StorageError as error:
            if not self._failing:
                log.warning("scores cannot be written (%s); they and other changes wait until they can", error)
            self._failing = True
            return False
        if self._failing:
            log.info("the database is being written again")
        self._failing = False
        for change in batch:
            if self.waiting.get(change.subject) is change:
                del self.waiting[change.subject]
                self._promised.pop(change.subject, None)
        with contextlib.suppress(OSError):
            self._shorten_file()
        self.on_written(batch)
        self._written.set()
        self._written = asyncio.Event()
        return True

    def _shorten_file(self) -> None:
        if not self._promised:
            self._file.empty()
        elif self._file.size > limits.JOURNAL_RESERVE_BYTES / 4:
            self._file.rewrite(change for subject, change in self.waiting.items() if subject in self._promised)


class _File:
    """It is not flushed to the disk: it need only outlast the process, and the database is."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._content = bytearray(_FIRST_LINE)

    @property
    def size(self) -> int:
        return len(self._content)

    def read(self) -> list[Change]:
        changes: list[Change] = []
        try:
            content = self._path.read_bytes()
            if content and not content.startswith(_FIRST_LINE):
                raise ValueError("it is no journal of this version")
            for body in records.bodies(content, len(_FIRST_LINE)):
                name, fields = msgpack.unpackb(body)
                changes.append(_TYPES[name].validate_python(fields))
                self._content += records.framed(body)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, TypeError, KeyError) as error:
            log.warning("%s can be read only up to its change number %d: %s", self._path, len(changes), error)
        return changes

    def reserve(self) -> None:
        self._write(0, bytes(self._content + records.END).ljust(limits.JOURNAL_RESERVE_BYTES, b"\0"))

    def append(self, change: Change) -> None:
        record, end = _record_of(change), len(self._content)
        if end + len(record) > limits.JOURNAL_BYTES:
            raise OSError(_TOO_MUCH)
        if not self._path.exists():
            self.reserve()
        try:
            self._write(end, record + records.END)
        except OSError:
            # What is said to have failed must not turn up after a restart.
            self._write(end, records.END)
            raise
        self._content += record

    def empty(self) -> None:
        if self._content != _FIRST_LINE:
            self._write(0, _FIRST_LINE + records.END)
            self._content = bytearray(_FIRST_LINE)

    def rewrite(self, changes: Iterable[Change]) -> None:
        draft = _File(self._path.with_suffix(".draft"))
        draft._content += b"".join(map(_record_of, changes))
        try:
            draft.reserve()
            draft._path.replace(self._path)
        finally:
            draft._path.unlink(missing_ok=True)
        self._content = draft._content

    def _write(self, at: int, data: bytes) -> None:
        with open(self._path, "r+b", opener=lambda path, flags: os.open(path, flags | os.O_CREAT, 0o600)) as file:
            file.seek(at)
            file.write(data)


class _NoFile:
    size = 0

    def read(self) -> list[Change]:
        return []

    def reserve(self) -> None: ...

    def append(self, change: Change) -> None: ...

    def empty(self) -> None: ...

    def rewrite(self, changes: Iterable[Change]) -> None: ...


def _record_of(change: Change) -> bytes:
    return records.framed(msgpack.packb([type(change).__name__, change._asdict()]))
