"""Runs: hands them to the journal, ranks them once they are stored, and keeps their number within its limit."""

import asyncio
import bisect
import contextlib
import datetime
import itertools
import time
from collections.abc import Callable, Container, Iterable

from rezhorde.protocol import limits
from rezhorde.protocol.beat import next_beat
from rezhorde.protocol.game.models import Game
from rezhorde.server.core.events import RunRecord
from rezhorde.server.storage import tables
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.score_tables import ScoreTables
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import Change, ScoreTable, StoredRun, Subject, SupersededRun

_RETRY_S = 0.5
_TRIM_EVERY_RUNS = 5000
_TRIMMED_AT_ONCE = 200
Ranks = tuple[int, int]
"""Among all runs, and among today's."""


class Scores:
    def __init__(self, store: Store, journal: Journal, on_stored: Callable[[StoredRun, Ranks | None], None]) -> None:
        """`on_stored` hears of each player's latest result, with its ranks if it is ranked."""
        self._store = store
        self._journal = journal
        self._on_stored = on_stored
        journal.on_written = self._note_written
        self._searching = asyncio.Lock()
        """Long reads take turns, so that one of the store's two readers is always free for ranks."""
        self._tables = ScoreTables(store, self._searching)
        self._rank_by: dict[str, str] = {}
        self._checkpointed: set[Subject] = set()
        self._unranked: list[StoredRun] = []
        """The best is last."""
        self._latest: dict[str, StoredRun] = {}
        """Each login's last run among those. A HUD shows no earlier one."""
        self._ranks_wanted = asyncio.Event()
        self._since_trim = _TRIM_EVERY_RUNS
        self._outside_writes: int | None = None
        self.lost = 0

    @property
    def unwritten(self) -> int:
        return sum(isinstance(change, StoredRun) for change in self._journal.waiting.values())

    def offer(self, games: Iterable[Game]) -> None:
        self._rank_by |= {game.name: game.rules.rank_by for game in games}

    async def open_runs(self, rooms: Container[str | None] | None = None) -> list[StoredRun]:
        """The last checkpoint of each run whose end the last server did not see, in these rooms or in all."""
        stored = await self._store.read(tables.open_runs)
        runs = [run for run in stored if run.subject not in self._journal.waiting]
        runs = [run for run in runs if rooms is None or run.room in rooms]
        self._checkpointed.update(run.subject for run in runs)
        return runs

    def finish_like_its_team(self, checkpoint: StoredRun) -> bool:
        """A kill may have come between two results of one game. Gives whether the other's verdict was found."""
        for other in list(self._journal.waiting.values()):
            if not isinstance(other, StoredRun) or other.won is None:
                continue
            if (other.room, other.game) == (checkpoint.room, checkpoint.game) and other.ended_at >= checkpoint.ended_at:
                self.add_run(checkpoint._replace(cause=other.cause, won=other.won))
                return True
        return False

    def add(self, record: RunRecord, recording: str | None = None, room: str | None = None) -> bool:
        """Gives False for a result that should outlast a kill, and might not."""
        who = record.who
        told = {name: value for name, value in record._asdict().items() if name in StoredRun._fields}
        told |= {"login": who.login, "name": who.name, "account": who.account}
        run = StoredRun(ended_at=time.time(), recording=recording, room=room, **told)
        self._rank_by[run.game] = record.rank_by
        kept = who.bot or self.add_run(run)
        if kept and record.supersedes and record.ranked and record.cause:
            self._journal.try_to_keep(SupersededRun(*record.supersedes))
        return kept

    def add_run(self, run: StoredRun) -> bool:
        # A run can shrink below the shortest, by time offline. Its end then takes its checkpoint away.
        if run.survived_s < limits.SHORTEST_RUN_S and run.subject not in self._checkpointed:
            return True
        waiting = self._journal.waiting.get(run.subject)
        if isinstance(waiting, StoredRun) and waiting.cause:
            return True
        if run.cause:
            self._checkpointed.discard(run.subject)
        # Runs of a few seconds can be made by the thousand, and must not crowd out real ones.
        most = limits.UNWRITTEN_RUNS // (2 if run.survived_s < limits.CHECKPOINT_S else 1)
        if len(self._journal.waiting) >= most and not waiting:
            self.lost += run.cause is not None
            return False
        if run.cause:
            return self._journal.try_to_keep(run)
        self._checkpointed.add(run.subject)
        self._journal.queue(run)
        return True

    async def page(self, game: Game, today: bool, best: bool = False) -> list[StoredRun]:
        return await self._tables.top(ScoreTable(game.name, game.rules.rank_by, _midnight() if today else 0.0, best))

    async def best_recordings(self) -> list[str]:
        async with self._searching:
            return await self._store.read(tables.best_recordings, _midnight())

    async def keep_ranking(self) -> None:
        while True:
            await self._ranks_wanted.wait()
            self._ranks_wanted.clear()
            while self._unranked:
                try:
                    await self.rank_next()
                except StorageError:
                    await asyncio.sleep(_RETRY_S)

    async def rank_next(self) -> None:
        """The best first, since each announcement moves down those before it that are no better."""
        run = self._unranked[-1]
        ranks = await self._store.read(tables.ranks, run, self._rank_by[run.game], _midnight())
        if self._unranked[-1] is run:
            del self._unranked[-1], self._latest[run.login]
            self._on_stored(run, ranks)

    async def keep_tidy(self) -> None:
        while True:
            with contextlib.suppress(StorageError):
                await self.tidy()
            await next_beat(_RETRY_S)

    async def tidy(self) -> None:
        """Fill the tables before anyone asks, and again if another program has edited the database. Trim the runs."""
        outside_writes = await self._store.outside_writes()
        if outside_writes is None:
            self._tables.forget()
        elif outside_writes != self._outside_writes:
            self._tables.forget()
            for (game, rank_by), since, best in itertools.product(self._rank_by.items(), (0.0, _midnight()), (0, 1)):
                await self._tables.top(ScoreTable(game, rank_by, since, bool(best)))
            self._outside_writes = outside_writes
        if self._since_trim >= _TRIM_EVERY_RUNS:
            self._since_trim = 0
            await self._trim()

    async def _trim(self) -> None:
        """A few at a time, so that no join waits for it."""
        async with self._searching:
            surplus = await self._store.read(tables.surplus_runs, dict(self._rank_by))
        for start in range(0, len(surplus), _TRIMMED_AT_ONCE):
            await self._store.write(tables.drop_runs, surplus[start : start + _TRIMMED_AT_ONCE])

    def _want_ranks(self, run: StoredRun) -> None:
        if earlier := self._latest.get(run.login):
            self._unranked.remove(earlier)
        self._latest[run.login] = run
        bisect.insort(self._unranked, run, key=lambda one: one.standing(self._rank_by[one.game]))
        self._ranks_wanted.set()

    def _note_written(self, changes: list[Change]) -> None:
        finished = [run for run in changes if isinstance(run, StoredRun) and run.cause]
        self._since_trim += len(finished)
        self._tables.add([run for run in finished if run.ranked and run.survived_s >= limits.SHORTEST_RUN_S])
        self._tables.remove({change for change in changes if isinstance(change, SupersededRun)})
        for run in finished:
            if run.ranked and run.game in self._rank_by:
                self._want_ranks(run)
            else:
                self._on_stored(run, None)


def _midnight() -> float:
    return datetime.datetime.combine(datetime.date.today(), datetime.time()).timestamp()
