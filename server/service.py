"""One server: puts its parts together, and keeps their work going."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Coroutine

from rezhorde.protocol.beat import next_beat
from rezhorde.server.accounts.admission import Admission
from rezhorde.server.accounts.grants_file import publish_grants
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.accounts.tickets import Tickets
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.cluster.node import Node
from rezhorde.server.core import commands
from rezhorde.server.package import Package, Saves
from rezhorde.server.replays.library import FolderLibrary, Library
from rezhorde.server.replays.recordings import Recordings
from rezhorde.server.rooms.directory import Directory
from rezhorde.server.rooms.load_lease import LoadTestLease
from rezhorde.server.rooms.routing import MAIN
from rezhorde.server.settings import Settings
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.scores import Ranks, Scores
from rezhorde.server.storage.snapshots import SnapshotFile, SnapshotKeeper
from rezhorde.server.storage.sqlite import MemoryStore, SqliteStore
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import StoredRun

log = logging.getLogger("rezhorde.server")

_CHORES_S = 0.5


class Service:
    node: Node | None = None

    @classmethod
    async def open(cls, settings: Settings) -> "Service":
        """A single server, with the rooms of its data folder."""
        store = SqliteStore(settings.data)
        journal = Journal(settings.data, store)
        journal.reserve()
        recordings = Recordings(settings.data, settings.replay_bytes)
        service = cls(
            settings,
            store,
            journal,
            await Logins.load(store, journal, settings.arena),
            tickets=Tickets(MemoryStore()),
            recordings=recordings,
            replays=FolderLibrary(recordings),
            keeper_for=lambda code: SnapshotFile(settings.data, code),
        )
        await service.rooms.reopen()
        return service

    def __init__(
        self,
        settings: Settings,
        store: Store,
        journal: Journal,
        logins: Logins,
        *,
        tickets: Tickets,
        recordings: Recordings,
        replays: Library,
        keeper_for: Callable[[str | None], SnapshotKeeper],
    ) -> None:
        self.settings = settings
        self.started_at = time.time()
        self.store = store
        self.journal = journal
        self.logins = logins
        self.admission = Admission(settings.join_code, settings.joins_per_address, settings.tickets_only)
        logins.tickets_only = settings.tickets_only
        self.tickets = tickets
        self.scores = Scores(store, journal, self._announce_stored)
        self.recordings = recordings
        self.replays = replays
        self.broker = BrokerLink(settings, logins.keys)
        self.rooms = Directory(settings, store, journal, self.broker, logins, self.scores, recordings, keeper_for)
        self.load_test = LoadTestLease(self.rooms, logins)
        self.opening = asyncio.Lock()
        """Held from choosing a room's node or a match's room until it is opened or its seat is held."""

    def packages(self) -> list[Package]:
        """Those on offer, and those in play."""
        return [*self.rooms.offers.games.values(), *(room.package for room in self.rooms.open.values())]

    async def close(self) -> None:
        self.store.close()

    async def run(self, stop: asyncio.Event, saves: Saves | None) -> None:
        """Until it is told to stop, or one of its jobs fails."""
        rooms = self.rooms.open.values()
        tasks = [asyncio.create_task(job) for job in (*self._jobs(saves), self._await_stop(stop))]
        for room in rooms:
            room.wake()
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        for room in rooms:
            room.halt()
        await self._finish(in_good_order=stop.is_set())
        for task in ended:
            task.result()

    def _jobs(self, saves: Saves | None) -> list[Coroutine[None, None, None]]:
        jobs = [self.broker.run(self._receiver()), publish_grants(self.logins, self.settings.grants)]
        jobs += [self.journal.run(), self.scores.keep_ranking(), self.scores.keep_tidy()]
        jobs += [self._do_chores(), self._trim_replays()]
        if saves:
            jobs.append(self._follow(saves))
        return jobs

    def _receiver(self) -> Callable[[str, bytes], None]:
        return self.rooms.router.receive

    async def _await_stop(self, stop: asyncio.Event) -> None:
        await stop.wait()

    async def _finish(self, in_good_order: bool) -> None:
        """After a failure, the last snapshots that were taken in good order stay as they are."""
        if in_good_order:
            await asyncio.gather(*(room.save_for_restart() for room in self.rooms.open.values()))
        await self.recordings.settle()
        if not await self.journal.flush():
            log.error("%d runs could not be written to the database before stopping", self.scores.unwritten)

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
            # In a cluster, the main room's node does it for all.
            if self.node is None or self.node.serves(MAIN):
                with contextlib.suppress(StorageError):
                    await self.recordings.trim(self.scores.best_recordings)

    def _announce_stored(self, run: StoredRun, ranks: Ranks | None) -> None:
        for room in self.rooms.open.values():
            if room.package.game.name == run.game:
                room.apply(commands.amend_summary, run.login, run.run, kept=True)
                if ranks:
                    room.apply(commands.announce_rank, run.login, run.epoch, run.run, *ranks)
