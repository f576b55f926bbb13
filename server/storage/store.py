"""The SQLite file that keeps logins, rooms and runs. Its methods block, so the shell calls them through `call`."""

import asyncio
import contextlib
import itertools
import os
import secrets
import sqlite3
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError

T = TypeVar("T")
FILE_NAME = "rezhorde.db"

# The n-th script takes a file from version n to version n + 1. A released script never changes.
_MIGRATIONS = (
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE logins (
        login TEXT PRIMARY KEY, role TEXT NOT NULL, name TEXT NOT NULL, json INTEGER NOT NULL, joined_at REAL NOT NULL
    );
    CREATE TABLE runs (
        epoch INTEGER NOT NULL, run INTEGER NOT NULL, game TEXT NOT NULL, login TEXT NOT NULL, name TEXT NOT NULL,
        survived_s REAL NOT NULL, kills INTEGER NOT NULL, ranked INTEGER NOT NULL, cause TEXT, ended_at REAL NOT NULL,
        PRIMARY KEY (epoch, run)
    );
    CREATE INDEX runs_by_score ON runs (game, survived_s DESC, kills DESC) WHERE ranked AND cause IS NOT NULL;
    """,
    """
    ALTER TABLE logins ADD COLUMN room TEXT;
    ALTER TABLE logins ADD COLUMN account TEXT;
    ALTER TABLE logins ADD COLUMN compact INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN points INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE runs ADD COLUMN won INTEGER;
    ALTER TABLE runs ADD COLUMN account TEXT;
    ALTER TABLE runs ADD COLUMN recording TEXT;
    CREATE INDEX runs_by_points ON runs (game, points DESC, survived_s DESC) WHERE ranked AND cause IS NOT NULL;
    CREATE TABLE rooms (code TEXT PRIMARY KEY, game TEXT NOT NULL);
    """,
)
_DISK_FULL = (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN)
# The columns that order a table, from the most telling. Of equal runs, the earlier is ahead.
_RANK_BY = {"survival": ("survived_s", "kills"), "points": ("points", "survived_s")}
_RANKED = "FROM runs WHERE ranked AND cause IS NOT NULL AND game = ? AND ended_at >= ?"


class StoredLogin(NamedTuple):
    login: str
    role: str
    name: str
    json: bool
    joined_at: float
    room: str | None = None
    account: str | None = None
    compact: bool = False


class StoredRun(NamedTuple):
    epoch: int
    run: int
    game: str
    login: str
    name: str
    survived_s: float
    kills: int
    ranked: bool
    cause: str | None
    ended_at: float
    points: int = 0
    won: bool | None = None
    account: str | None = None
    recording: str | None = None


class Store:
    def __init__(self, folder: Path) -> None:
        self._path = path = folder / FILE_NAME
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
            for number, script in enumerate(_MIGRATIONS[version:], version + 1):
                self._db.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT")
            if "secret" not in self.meta():
                with self._db:
                    first = {"secret": secrets.token_hex(32), "tag": secrets.token_hex(4)}
                    self._db.executemany("INSERT OR IGNORE INTO meta VALUES (?, ?)", first.items())
        except (OSError, sqlite3.OperationalError) as error:
            raise RezhordeError(f"{path} cannot be opened: {error}") from error
        self._thread = ThreadPoolExecutor(1, "store")

    async def call(self, method: Callable[..., T], *arguments: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, method, *arguments)

    def close(self) -> None:
        self._thread.shutdown()
        self._db.close()

    @property
    def deleted(self) -> bool:
        return not self._path.exists()

    def restore_if_deleted(self) -> bool:
        """The open connection still has the whole database, which the next start would find gone."""
        if not self.deleted:
            return False
        draft = self._path.with_suffix(".restored")
        _create(draft)
        with contextlib.closing(sqlite3.connect(draft)) as copy:
            self._db.backup(copy)
        self._db.close()
        for suffix in ("-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        draft.replace(self._path)
        self._db = _connect(self._path)
        return True

    def meta(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT key, value FROM meta"))

    def logins(self) -> list[StoredLogin]:
        rows = self._db.execute("SELECT * FROM logins ORDER BY joined_at")
        return [StoredLogin(login, role, name, bool(json), *rest) for login, role, name, json, *rest in rows]

    def change_logins(self, add: Iterable[StoredLogin], drop: Iterable[str], meta: dict[str, int]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM logins WHERE login = ?", [(login,) for login in drop])
            self._db.executemany("REPLACE INTO logins VALUES (?,?,?,?,?,?,?,?)", add)
            self._db.executemany("REPLACE INTO meta VALUES (?, ?)", meta.items())

    def rooms(self) -> dict[str, str]:
        """Each open room's game, by its code."""
        return dict(self._db.execute("SELECT code, game FROM rooms"))

    def add_room(self, code: str, game: str) -> None:
        with self._db:
            self._db.execute("REPLACE INTO rooms VALUES (?, ?)", (code, game))

    def drop_rooms(self, codes: Iterable[str]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM rooms WHERE code = ?", [(code,) for code in codes])

    def write_runs(self, runs: Iterable[StoredRun]) -> None:
        """A run whose own end is stored stays as it is, should a resumed server tell of it again."""
        unfinished = "DELETE FROM runs WHERE epoch = ? AND run = ? AND (cause IS NULL OR cause = 'a restart')"
        with self._db:
            for run in runs:
                self._db.execute(unfinished, (run.epoch, run.run))
                self._db.execute("INSERT OR IGNORE INTO runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)", run)

    def close_interrupted_runs(self, but: Collection[tuple[int, int]]) -> None:
        """End each run at its last checkpoint, unless its epoch and number are among those that go on."""
        with self._db:
            still_open = self._db.execute("SELECT epoch, run FROM runs WHERE cause IS NULL").fetchall()
            lost = set(still_open) - set(but)
            self._db.executemany("UPDATE runs SET cause = 'a restart' WHERE epoch = ? AND run = ?", lost)

    def trim_runs(self) -> None:
        """The lowest places go, counted within each game, since one game's points say nothing of another's."""
        place = "row_number() OVER (PARTITION BY game ORDER BY ranked DESC, points DESC, survived_s DESC)"
        with self._db:
            self._db.execute(
                "DELETE FROM runs WHERE rowid IN (SELECT rowid FROM runs WHERE cause IS NOT NULL "
                f"ORDER BY ranked DESC, {place} LIMIT -1 OFFSET ?)",
                (limits.STORED_RUNS,),
            )

    def scores(self, game: str, since: float, best: bool = False, rank_by: str = "survival") -> list[dict[str, Any]]:
        """The top runs or, with `best`, the top names, each with its best run."""
        columns = ("name", "survived_s", "kills", "ended_at", "points", "won", "recording", "run")
        query = f"SELECT {', '.join(columns)} {_RANKED} ORDER BY {' DESC, '.join(_RANK_BY[rank_by])} DESC, ended_at"
        table: dict[object, dict[str, Any]] = {}
        with contextlib.closing(self._db.execute(query, (game, since))) as rows:
            for number, row in enumerate(rows):
                table.setdefault(row[0] if best else number, dict(zip(columns, row, strict=True)))
                if len(table) == limits.SCORE_ROWS:
                    break
        return [row | {"won": None if row["won"] is None else bool(row["won"])} for row in table.values()]

    def best_recordings(self, today: float) -> list[str]:
        """Those that a score table links to, the best runs' first."""
        games = [game for (game,) in self._db.execute("SELECT DISTINCT game FROM runs WHERE recording IS NOT NULL")]
        has_points = "SELECT 1 FROM runs WHERE ranked AND cause IS NOT NULL AND game = ? AND points > 0"
        placed = []
        for game in games:
            orders = _RANK_BY if self._db.execute(has_points, (game,)).fetchone() else ["survival"]
            for since, best, rank_by in itertools.product((0.0, today), (True, False), orders):
                rows = self.scores(game, since, best, rank_by)
                placed += [(since, place, row["recording"]) for place, row in enumerate(rows) if row["recording"]]
        return list(dict.fromkeys(recording for *_, recording in sorted(placed)))

    def rank(self, run: StoredRun, since: float, rank_by: str = "survival") -> int:
        columns = _RANK_BY[rank_by]
        # A run that is stored again after a restart must not stand behind itself.
        better = f"({', '.join(columns)}, -ended_at) > (?, ?, ?) AND (epoch, run) != (?, ?)"
        query = f"SELECT count(*) {_RANKED} AND {better}"
        score = [getattr(run, column) for column in columns]
        ahead: int = self._db.execute(query, (run.game, since, *score, -run.ended_at, run.epoch, run.run)).fetchone()[0]
        return ahead + 1


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _connect(path: Path, locking: str = "NORMAL") -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=0.5, check_same_thread=False)
    try:
        db.executescript(f"PRAGMA locking_mode = {locking}; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
    except sqlite3.Error:
        db.close()
        raise
    return db


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a Windows network path goes whole into the URI's path."""
    posix = path.as_posix()
    return "file://" + quote(posix if posix.startswith("/") else f"/{posix}", safe="/:", errors="surrogateescape")


def _inspect(path: Path, how: str) -> int:
    """The file's version, found without writing to it."""
    remedy = "It was left untouched. Restore a backup, or move it away to start afresh."
    try:
        with contextlib.closing(sqlite3.connect(f"{sqlite_uri(path.resolve())}?{how}", uri=True)) as db:
            version: int = db.execute("PRAGMA user_version").fetchone()[0]
            verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError as error:
        raise RezhordeError(f"{path} is damaged ({error}). {remedy}") from error
    if version > len(_MIGRATIONS):
        raise RezhordeError(
            f"{path} is from a newer rezhorde (format {version}; this one reads up to {len(_MIGRATIONS)}). "
            "It was left untouched. Upgrade rezhorde, or use another --data folder."
        )
    if verdict != "ok":
        raise RezhordeError(f"{path} is damaged ({' '.join(verdict.split())}). {remedy}")
    if (version or tables) and not {"meta", "logins", "runs"} <= tables:
        raise RezhordeError(f"{path} is not a rezhorde database. {remedy}")
    return version
