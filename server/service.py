"""One server: puts its parts together, and keeps their work going."""

import asyncio
import contextlib
import logging
import time

from rezhorde.protocol.beat import next_beat
from rezhorde.server.accounts.admission import Admission
from rezhorde.server.accounts.grants_file import publish_grants
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.accounts.tickets import Tickets
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.core import commands
from rezhorde.server.package import Saves
from rezhorde.server.replays.recordings import Recordings
from rezhorde.server.rooms.directory import Directory
from rezhorde.server.settings import Settings
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.scores import Ranks, Scores
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import StoredRun

log = logging.getLogger("rezhorde.server")

_CHORES_S = 0.5


class Service:
    def __init__(self, settings: Settings, store: Store, journal: Journal, logins: Logins) -> None:
        self.settings = settings
        self.started_at = time.time()
        self.store = store
        self._journal = journal
        self.logins = logins
        self.admission = Admission(settings.join_code, settings.joins_per_address, settings.tickets_only)
        logins.tickets_only = settings.tickets_only
        self.tickets = Tickets()
        self.scores = Scores(store, journal, self._announce_stored)
        self.recordings = Recordings(settings.data, settings.replay_bytes)
        self.broker = BrokerLink(settings, logins.keys)
        self.rooms = Directory(settings, store, journal, self.broker, logins, self.scores, self.recordings)

    async def run(self, stop: asyncio.Event, saves: Saves | None) -> None:
        """Until it is told to stop, or one of its jobs fails."""
        rooms = self.rooms.open.values()
        jobs = [self.broker.run(self.rooms.router.receive), publish_grants(self.logins, self.settings.grants)]
        jobs += [self._journal.run(), self.scores.keep_ranking(), self.scores.keep_tidy()]
        jobs += [self._do_chores(), self._trim_replays()]
        if saves:
            jobs.append(self._follow(saves))
        tasks = [asyncio.create_task(job) for job in (*jobs, stop.wait())]
        for room in rooms:
            room.wake()
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for room in rooms:
            room.halt()
        # After a failure, the last snapshots that were taken in good order stay as they are.
        if stop.is_set():
            await asyncio.gather(*(room.save_for_restart() for room in rooms))
        await self.recordings.settle()
        if not await self._journal.flush():
            log.error("%d runs could not be written to the database before stopping", self.scores.unwritten)
        for task in ended:
            task.result()

    async def _follow(self, saves: Saves) -> None:
        async for save in saves:
            self.rooms.reload(save)

    async def _do_chores(self) -> None:
        while True:
            await next_beat(_CHORES_S)
            self.rooms.tidy()
            with contextlib.suppress(StorageError):
                await self.store.maintain()

    async def _trim_replays(self) -> None:
        """Apart from the other chores, since it may wait behind a search of the scores."""
        while True:
            await next_beat(_CHORES_S)
            with contextlib.suppress(StorageError):
                await self.recordings.trim(self.scores.best_recordings)

    def _announce_stored(self, run: StoredRun, ranks: Ranks | None) -> None:
        for room in self.rooms.open.values():
            if room.package.game.name == run.game:
                room.apply(commands.amend_summary, run.login, run.run, kept=True)
                if ranks:
                    room.apply(commands.announce_rank, run.login, run.epoch, run.run, *ranks)
