"""One server: its rooms, and the logins, storage and broker link that they share."""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.arrays import IDS
from rezhorde.protocol.wire.codec import encode
from rezhorde.protocol.wire.messages import Rezzed
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.accounts.gate import Gate
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.core import commands, events
from rezhorde.server.package import Package
from rezhorde.server.reception import Reception
from rezhorde.server.replays.library import Library
from rezhorde.server.room import House, Room
from rezhorde.server.settings import Settings
from rezhorde.server.storage.scores import Scores
from rezhorde.server.storage.store import Store

log = logging.getLogger("rezhorde.server")

_CHORES_S = 0.5
_REST_TICKS = 0.25
_REST_FROM_PLAYERS = 100


@dataclass
class LoadTest:
    bots: list[str]
    was_paused: bool
    lapses_s: float = 0.0

    def renew(self) -> None:
        self.lapses_s = time.monotonic() + limits.LOAD_LEASE_S


class Service:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.started_at = time.time()
        self.package = settings.package
        """The main room's own game, even while a load test borrows it."""
        self.topics = Topics(settings.arena)
        self.logins = Logins(store, settings.arena)
        self.gate = Gate(settings.join_code, settings.joins_per_address)
        self.scores = Scores(store, self._announce_rank)
        self.broker = BrokerLink(settings, self.logins.keys, self._receive)
        self.replays = Library(settings.data, settings.replay_bytes)
        self.load_test: LoadTest | None = None
        self._store = store
        self._frame_topics = self.topics.frame("")
        self._reception = Reception(self.topics, self.logins.identify, self.logins.why_shut_out)
        house = House(settings, self.topics, self.broker, self.logins, self._reception, self.scores, self.replays)
        self.main = Room(house, self.package)
        self.scores.close_interrupted_runs(but=self.main.arena.report.runs())

    async def run(self, reloads: AsyncIterator[Package] | None) -> None:
        jobs = [self.logins.publish_grants(self.settings.grants), self.broker.run(), self.scores.run()]
        jobs += [self.main.run(), self._do_chores(), *([self._follow(reloads)] if reloads else [])]
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.gather(*tasks)
        except asyncio.CancelledError:
            await asyncio.wait(tasks)
            await self.main.put_by()
            raise
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            await self.logins.save_changes()
            await self.replays.settle()
            if not await self.scores.flush():
                log.error("%d runs could not be written before stopping", len(self.scores.unwritten))

    async def kick(self, room: Room, login: str) -> None:
        who = room.arena.report.identity(login)
        room.apply(commands.Dismiss(login))
        # Before the broker drops them, or they would never learn why.
        room.publish(self._reception.shut_out(who, "kicked"))
        log.info("the operator kicked %r", who.name)
        await self.logins.revoke(login)

    def start_load_test(self, game: Game, bots: list[str]) -> None:
        def tell_tester(event: events.MonstersRezzed) -> None:
            notice = Rezzed(rezzer=event.rezzer, ids=np.array(event.monsters, IDS).tobytes())
            self.broker.link.publish(self.topics.receive(bots[0]), encode(notice))

        log.info("a load test takes over the arena")
        self.load_test = LoadTest(bots, self.main.arena.report.paused)
        self.load_test.renew()
        self.main.change_game(Package(game, recorded=False))
        self.main.on_rezzed = tell_tester

    def end_load_test(self) -> None:
        if self.load_test:
            log.info("the load test is over; back to %s", self.package.game.name)
            self.logins.return_bots(self.load_test.bots)
            self.main.on_rezzed = None
            self.main.change_game(self.package)
            self.main.apply(commands.Pause(self.load_test.was_paused))
            self.load_test = None

    async def _follow(self, reloads: AsyncIterator[Package]) -> None:
        async for package in reloads:
            self.package = package
            if not self.load_test:
                self.main.reload(package)
            log.info("reloaded %s", package.game.name)

    async def _do_chores(self) -> None:
        while True:
            await asyncio.sleep(_CHORES_S)
            if self.load_test and time.monotonic() > self.load_test.lapses_s:
                self.end_load_test()
            # In a large arena inputs arrive all the time, and cost half as much read in batches as one by one.
            report = self.main.arena.report
            streaming = report.game.bots.views and report.active >= _REST_FROM_PLAYERS
            self.broker.link.rest_s = _REST_TICKS / report.game.tick_hz if streaming else 0.0
            with contextlib.suppress(OSError, sqlite3.Error):
                await self.replays.trim(self.scores.best_recordings)
                if await self._store.call(self._store.restore_if_deleted):
                    log.warning("the database was deleted while in use, and has been written again")
            await self.logins.save_changes()

    def _receive(self, topic: str, payload: bytes) -> None:
        if topic.startswith(self._frame_topics):
            self.main.from_rezzer(topic[len(self._frame_topics) :], payload)
        else:
            self.main.from_hud(topic, payload)

    def _announce_rank(self, record: events.RunRecord, rank: int, rank_today: int) -> None:
        self.main.apply(commands.AnnounceRank(record.who.login, record.epoch, record.run, rank, rank_today))
