"""The stored rows, and their queries. `Store.read` and `Store.write` run them, on SQLite or PostgreSQL."""

import itertools
import secrets
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from rezhorde.protocol import limits
from rezhorde.server.core.identity import GUEST
from rezhorde.server.storage.store import Connection

# The columns that order a table, from the most telling. Of equal runs, the earlier is ahead.
_RANK_BY = {"survival": ("survived_s", "kills"), "points": ("points", "survived_s")}
_RANKED = "FROM runs WHERE ranked AND cause IS NOT NULL AND game = ?"
_ALL_ROWS = 1 << 62
_MOST_PAGE_ROWS = 20_000
Subject = tuple[str | int, ...]
"""What a change is about. A later change replaces an earlier one of the same subject."""


class StoredLogin(NamedTuple):
    login: str
    role: str
    name: str
    json: bool
    joined_at: float
    room: str | None = None
    account: str | None = None
    compact: bool = False
    ticket: str | None = None
    """The data of the ticket that opened it, as JSON."""

    @property
    def subject(self) -> Subject:
        return "login", self.login


class RevokedLogin(NamedTuple):
    login: str

    @property
    def subject(self) -> Subject:
        return "login", self.login


class IssuedLogins(NamedTuple):
    series: str
    issued: int

    @property
    def subject(self) -> Subject:
        return "series", self.series


class StoredProfile(NamedTuple):
    owner: str
    game: str
    revision: int
    data: str
    """As JSON. A deleted one stays as null, so that no older copy can come back."""

    @property
    def subject(self) -> Subject:
        return "profile", self.owner, self.game


class StoredRoom(NamedTuple):
    code: str
    game: str
    by_guest: bool = False
    options: str = "{}"
    """As JSON."""
    listed: bool = False
    opened_at: float = 0.0

    @property
    def subject(self) -> Subject:
        return "room", self.code


class ClosedRoom(NamedTuple):
    code: str

    @property
    def subject(self) -> Subject:
        return "room", self.code


class StoredSnapshot(NamedTuple):
    """A node's. A single server keeps its snapshots in files."""

    room: str
    content: bytes | None

    @property
    def subject(self) -> Subject:
        return "snapshot", self.room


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
    room: str | None = None

    @property
    def subject(self) -> Subject:
        return "run", self.epoch, self.run

    def standing(self, rank_by: str) -> tuple[float, ...]:
        """The greater, the better."""
        return *(getattr(self, column) for column in _RANK_BY[rank_by]), -self.ended_at


class SupersededRun(NamedTuple):
    """It leaves the score tables, since a later run has its points."""

    epoch: int
    run: int

    @property
    def subject(self) -> Subject:
        return "superseded", self.epoch, self.run


class ScoreTable(NamedTuple):
    game: str
    rank_by: str = "survival"
    since: float = 0.0
    best: bool = False
    """Whether it has only the best run of each account, and of each name among the guests."""

    def top_of(self, runs: Iterable[StoredRun]) -> list[StoredRun]:
        """They come in the table's order."""
        top: dict[object, StoredRun] = {}
        for run in runs:
            who = ("account", run.account) if run.account else ("guest", run.name)
            top.setdefault(who if self.best else run.subject, run)
            if len(top) == limits.SCORE_ROWS:
                break
        return list(top.values())


Row = TypeVar("Row", StoredLogin, StoredRoom, StoredRun)
# These names and their fields are part of the journal's format.
Change = (
    StoredRun
    | SupersededRun
    | StoredLogin
    | RevokedLogin
    | IssuedLogins
    | StoredProfile
    | StoredRoom
    | ClosedRoom
    | StoredSnapshot
)


def apply_changes(db: Connection, changes: Iterable[Change]) -> None:
    """Any of them may have been applied before."""
    for change in changes:
        match change:
            case StoredRun():
                _write_run(db, change)
            case SupersededRun():
                db.execute("UPDATE runs SET ranked = FALSE WHERE epoch = ? AND run = ?", change)
            case StoredLogin():
                _replace(db, "logins", change)
            case RevokedLogin():
                db.execute("DELETE FROM logins WHERE login = ?", change)
                db.execute("DELETE FROM profiles WHERE owner = ?", (GUEST + change.login,))
            case IssuedLogins():
                _write_issued(db, change)
            case StoredProfile():
                _write_profile(db, change)
            case StoredRoom():
                _replace(db, "rooms", change)
            case ClosedRoom():
                db.execute("DELETE FROM rooms WHERE code = ?", change)
                db.execute("DELETE FROM placements WHERE room = ?", change)
            case StoredSnapshot(room, None):
                db.execute("DELETE FROM snapshots WHERE room = ?", (room,))
            case StoredSnapshot():
                _replace(db, "snapshots", change)


def add_secrets(db: Connection) -> None:
    """For a new database."""
    if "secret" not in meta(db):
        first = {"secret": secrets.token_hex(32), "tag": secrets.token_hex(4)}
        db.executemany("INSERT INTO meta VALUES (?, ?) ON CONFLICT DO NOTHING", first.items())


def meta(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT key, value FROM meta"))


def logins(db: Connection) -> list[StoredLogin]:
    rows = db.execute("SELECT * FROM logins ORDER BY joined_at")
    return [_with_flags(StoredLogin(*row), "json", "compact") for row in rows]


def rooms(db: Connection) -> list[StoredRoom]:
    """Those that are open, oldest first."""
    rows = db.execute("SELECT * FROM rooms ORDER BY opened_at")
    return [_with_flags(StoredRoom(*row), "by_guest", "listed") for row in rows]


def profile(db: Connection, game: str, owner: str) -> StoredProfile | None:
    row = db.execute("SELECT * FROM profiles WHERE owner = ? AND game = ?", (owner, game)).fetchone()
    return StoredProfile(*row) if row else None


def games_with_profiles(db: Connection) -> set[str]:
    return {game for (game,) in db.execute("SELECT DISTINCT game FROM profiles")}


def open_runs(db: Connection) -> list[StoredRun]:
    return [StoredRun(*row) for row in db.execute("SELECT * FROM runs WHERE cause IS NULL")]


def surplus_runs(db: Connection, rank_by: Mapping[str, str]) -> list[tuple[int, int]]:
    """The lowest places beyond the limit, each game's by its own order. In a game that is not named, by either."""
    if db.execute("SELECT count(*) FROM runs").fetchone()[0] <= limits.STORED_RUNS:
        return []
    places = {by: f"row_number() OVER (PARTITION BY game ORDER BY ranked DESC, {_order(by)})" for by in _RANK_BY}
    placed = ", ".join(f"{place} AS by_{by}" for by, place in places.items())
    cases = "".join(f" WHEN game = ? THEN by_{by}" for by in rank_by.values())
    query = f"""
        SELECT epoch, run FROM (SELECT epoch, run, game, ranked, {placed} FROM runs WHERE cause IS NOT NULL) AS placed
        ORDER BY ranked DESC, CASE {cases} WHEN by_survival < by_points THEN by_survival ELSE by_points END
        LIMIT {_ALL_ROWS} OFFSET ?
    """
    return list(db.execute(query, (*rank_by, limits.STORED_RUNS)))


def drop_runs(db: Connection, runs: Iterable[tuple[int, int]]) -> None:
    db.executemany("DELETE FROM runs WHERE epoch = ? AND run = ?", runs)


def scores(db: Connection, table: ScoreTable) -> list[StoredRun]:
    return table.top_of(_in_order(db, table))


def _in_order(db: Connection, table: ScoreTable) -> Iterator[StoredRun]:
    """In ever larger pages, since PostgreSQL sends all that it is asked for, and the first few usually do."""
    query = f"SELECT * {_RANKED} AND ended_at >= ? ORDER BY {_order(table.rank_by)} LIMIT ? OFFSET ?"
    count, skipped = limits.SCORE_ROWS, 0
    while rows := db.execute(query, (table.game, table.since, count, skipped)).fetchall():
        yield from (StoredRun(*row) for row in rows)
        count, skipped = min(4 * count, _MOST_PAGE_ROWS), skipped + len(rows)


def best_recordings(db: Connection, today: float) -> list[str]:
    """Those that a score table links to, the best runs' first."""
    games = [game for (game,) in db.execute("SELECT DISTINCT game FROM runs WHERE recording IS NOT NULL")]
    placed = []
    for game in games:
        has_points = db.execute(f"SELECT 1 {_RANKED} AND points > 0 LIMIT 1", (game,)).fetchone()
        for since, best, rank_by in itertools.product((0.0, today), (True, False), _RANK_BY):
            runs = scores(db, ScoreTable(game, rank_by, since, best)) if has_points or rank_by == "survival" else []
            placed += [(since, place, run.recording) for place, run in enumerate(runs) if run.recording]
    return list(dict.fromkeys(recording for *_, recording in sorted(placed)))


def ranks(db: Connection, run: StoredRun, rank_by: str, today: float) -> tuple[int, int]:
    """Its place among all runs, and among those since `today`."""
    # A run that is told of again after a restart must not stand behind itself.
    stored = db.execute("SELECT * FROM runs WHERE epoch = ? AND run = ?", (run.epoch, run.run)).fetchone()
    standing = (StoredRun(*stored) if stored else run).standing(rank_by)
    first, second = _RANK_BY[rank_by]
    better = f"{first} >= ? AND ({first}, {second}, -ended_at) > (?, ?, ?)"
    query = f"SELECT count(*), count(*) FILTER (WHERE ended_at >= ?) {_RANKED} AND {better}"
    ahead, ahead_today = db.execute(query, (today, run.game, standing[0], *standing)).fetchone()
    return ahead + 1, ahead_today + 1


def _order(rank_by: str) -> str:
    return f"{' DESC, '.join(_RANK_BY[rank_by])} DESC, ended_at"


def _with_flags(row: Row, *names: str) -> Row:
    """SQLite gives booleans back as numbers, and PostgreSQL takes no number for one."""
    flags: dict[str, Any] = {name: bool(flag) for name in names if (flag := getattr(row, name)) is not None}
    return row._replace(**flags)


def _replace(db: Connection, table: str, row: StoredLogin | StoredRoom | StoredSnapshot) -> None:
    """The row's fields are the table's columns, and the first is its key."""
    key, *others = row._fields
    changes = ", ".join(f"{column} = excluded.{column}" for column in others)
    db.execute(f"INSERT INTO {table} VALUES (?{', ?' * len(others)}) ON CONFLICT ({key}) DO UPDATE SET {changes}", row)


def _write_issued(db: Connection, issued: IssuedLogins) -> None:
    """Another node may be further on."""
    query = """
        INSERT INTO meta VALUES (?, ?) ON CONFLICT (key)
        DO UPDATE SET value = excluded.value WHERE CAST(excluded.value AS BIGINT) > CAST(meta.value AS BIGINT)
    """
    db.execute(query, (issued.series, str(issued.issued)))


def _write_run(db: Connection, run: StoredRun) -> None:
    """A run whose own end is stored stays as it is, should a resumed server tell of it again."""
    unfinished = "DELETE FROM runs WHERE epoch = ? AND run = ? AND (cause IS NULL OR cause = 'a restart')"
    db.execute(unfinished, (run.epoch, run.run))
    if run.survived_s >= limits.SHORTEST_RUN_S:
        db.execute(
            "INSERT INTO runs VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,?) ON CONFLICT DO NOTHING",
            _with_flags(run, "ranked", "won"),
        )


def _write_profile(db: Connection, profile: StoredProfile) -> None:
    """A guest's goes with their login."""
    login = profile.owner.removeprefix(GUEST)
    if profile.owner.startswith(GUEST) and not db.execute("SELECT 1 FROM logins WHERE login = ?", (login,)).fetchone():
        return
    query = """
        INSERT INTO profiles VALUES (?,?,?,?) ON CONFLICT (owner, game)
        DO UPDATE SET revision = excluded.revision, data = excluded.data WHERE excluded.revision > profiles.revision
    """
    db.execute(query, profile)
