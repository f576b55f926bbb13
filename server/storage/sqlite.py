"""The store in one SQLite file: a thread that writes, and others that read."""

import asyncio
import contextlib
import logging
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePath
from urllib.parse import quote

from rezhorde.protocol.errors import RezhordeError
from rezhorde.server.storage.migrations import MIGRATIONS
from rezhorde.server.storage.store import Connection, P, Query, StorageError, Store, T
from rezhorde.server.storage.tables import add_secrets

log = logging.getLogger("rezhorde.server")

FILE_NAME = "rezhorde.db"
_DISK_FULL = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN)


class MemoryStore(Store):
    """For what need not outlast the process. A query that raises changes nothing."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:")
        self._db.executescript("".join(MIGRATIONS))

    async def read(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return query(self._db, *args, **kwargs)

    async def write(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self._db:
            return query(self._db, *args, **kwargs)

    async def outside_writes(self) -> int:
        return 0

    async def maintain(self) -> None:
        """Nothing can happen to it."""

    def close(self) -> None:
        self._db.close()


class SqliteStore(Store):
    def __init__(self, folder: Path) -> None:
        self._path = path = folder / FILE_NAME
        self._alone = False
        try:
            _create(path)
            try:
                version = _inspect(path, "mode=ro")
                self._db = _connect(path)
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF not in _DISK_FULL:
                    raise
                # A full disk has no room for the index that readers share. Alone with the file, none is needed.
                version = _inspect(path, "immutable=1")
                self._db = _connect(path, "EXCLUSIVE")
                self._alone = True
            for number, script in enumerate(MIGRATIONS[version:], version + 1):
                self._db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT")
            with self._db:
                add_secrets(self._db)
        except (OSError, sqlite3.OperationalError) as error:
            raise RezhordeError(f"{path} cannot be opened: {error}") from error
        self._writer = ThreadPoolExecutor(1, "writes")
        self._readers = ThreadPoolExecutor(2, "reads")

    async def read(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if self._alone or self._deleted():
            return await self.write(query, *args, **kwargs)
        return await _run(self._readers, self._look_up, lambda db: query(db, *args, **kwargs))

    async def write(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await _run(self._writer, self._transact, lambda db: query(db, *args, **kwargs))

    async def outside_writes(self) -> int:
        version: int = await self.write(lambda db: db.execute("PRAGMA data_version").fetchone()[0])
        return version

    async def maintain(self) -> None:
        if self._deleted():
            await _run(self._writer, self._restore)
            log.warning("the database was deleted while in use, and has been written again")

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.shutdown()
        self._db.close()

    def _deleted(self) -> bool:
        """Without its log, the file lacks the latest writes."""
        return not (self._path.exists() and Path(f"{self._path}-wal").exists())

    def _look_up(self, query: Callable[[Connection], T]) -> T:
        with _open_to_read(self._path, "mode=ro") as db:
            return query(db)

    def _transact(self, query: Callable[[Connection], T]) -> T:
        with self._db:
            return query(self._db)

    def _restore(self) -> None:
        """The open connection still has the whole database, which the next start would find gone."""
        draft = self._path.with_suffix(".restored")
        _create(draft)
        with contextlib.closing(sqlite3.connect(draft)) as copy:
            self._db.backup(copy)
        self._db.close()
        for suffix in ("-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        draft.replace(self._path)
        self._db = _connect(self._path)


async def _run(threads: ThreadPoolExecutor, work: Callable[..., T], *args: object) -> T:
    try:
        return await asyncio.get_running_loop().run_in_executor(threads, work, *args)
    except (sqlite3.Error, OSError) as error:
        raise StorageError(str(error)) from error


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _connect(path: Path, locking: str = "NORMAL") -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0.5, check_same_thread=False)
    try:
        db.executescript(f"PRAGMA locking_mode = {locking}; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        # The first read creates the log.
        db.execute("PRAGMA user_version")
    except sqlite3.Error:
        db.close()
        raise
    return db


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a Windows network path goes whole into the URI's path."""
    posix = path.as_posix()
    return "file://" + quote(posix if posix.startswith("/") else f"/{posix}", safe="/:", errors="surrogateescape")


def _open_to_read(path: Path, how: str) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"{sqlite_uri(path.resolve())}?{how}", uri=True))


def _inspect(path: Path, how: str) -> int:
    """The file's version, found without writing to it."""
    remedy = "It was left untouched. Restore a backup, or move it away to start afresh."
    try:
        with _open_to_read(path, how) as db:
            version: int = db.execute("PRAGMA user_version").fetchone()[0]
            verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise RezhordeError(f"{path} is damaged ({error}). {remedy}") from error
    if version > len(MIGRATIONS):
        raise RezhordeError(
            f"{path} is from a newer rezhorde (format {version}; this one reads up to {len(MIGRATIONS)}). "
            "It was left untouched. Upgrade rezhorde, or use another --data folder."
        )
    if verdict != "ok":
        raise RezhordeError(f"{path} is damaged ({' '.join(verdict.split())}). {remedy}")
    if (version or tables) and not {"meta", "logins", "runs"} <= tables:
        raise RezhordeError(f"{path} is not a rezhorde database. {remedy}")
    return version
