"""The server's shell: gives the core its ticks and messages, and carries away what it produces."""

import asyncio
import contextlib
import logging
import secrets
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.arrays import IDS
from rezhorde.protocol.wire.codec import Outgoing, encode
from rezhorde.protocol.wire.messages import Rezzed
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.accounts.gate import Gate
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.core import commands, events
from rezhorde.server.core.arena import Arena
from rezhorde.server.metrics import Metrics
from rezhorde.server.reception import Reception
from rezhorde.server.settings import Settings
from rezhorde.server.storage.scores import Scores
from rezhorde.server.storage.store import Store

log = logging.getLogger("rezhorde.server")

# Ticks missed by less than this are caught up; a longer stall is not game time.
_CATCH_UP_S = 0.25
_STORAGE_CHECK_S = 1.0
_VIEWS_PER_WRITE = 128
_REST_TICKS = 0.25
_REST_FROM_PLAYERS = 100
_SHED_VIEWS_BYTES = 1 << 20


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
        self.topics = Topics(settings.arena)
        self._frame_topics = self.topics.frame("")
        self.logins = Logins(store, settings.arena)
        self.gate = Gate(settings.join_code, settings.joins_per_address)
        self._store = store
        self.arena = self._new_arena(settings.game)
        self._reception = Reception(self.topics, self.logins.identify, self.logins.why_shut_out)
        self.scores = Scores(store, self.arena.report.epoch, self._announce_rank)
        self.broker = BrokerLink(settings, self.logins.keys, self._receive)
        self.metrics = Metrics()
        self.load_test: LoadTest | None = None
        self._ticked_s = time.monotonic()

    async def run(self) -> None:
        jobs = (
            self.logins.publish_grants(self.settings.grants),
            self.broker.run(),
            self.scores.run(),
            self._beat(),
            self._look_after_storage(),
        )
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            self.arena.apply(commands.EndRuns("a restart"))
            self._act_on_events()
            await self.logins.save_changes()
            if not await self.scores.flush():
                log.error("%d runs could not be written before stopping", len(self.scores.unwritten))

    async def kick(self, login: str) -> None:
        who = self.arena.report.identity(login)
        self.arena.apply(commands.Dismiss(login))
        # Before the broker drops them, or they would never learn why.
        self._publish(self._reception.shut_out(who, "kicked"))
        log.info("the operator kicked %r", who.name)
        await self.logins.revoke(login)

    def start_load_test(self, game: Game, bots: list[str]) -> None:
        log.info("a load test takes over the arena")
        self.load_test = LoadTest(bots, self.arena.report.paused)
        self.load_test.renew()
        self._change_game(game)

    def end_load_test(self) -> None:
        if self.load_test:
            log.info("the load test is over; back to %s", self.settings.game.name)
            self.logins.return_bots(self.load_test.bots)
            self._change_game(self.settings.game)
            self.arena.apply(commands.Pause(self.load_test.was_paused))
            self.load_test = None

    def _new_arena(self, game: Game) -> Arena:
        epoch = secrets.randbits(48)
        return Arena(game, self.topics, epoch=epoch, seed=self.settings.seed)

    def _change_game(self, game: Game) -> None:
        self.arena.apply(commands.EndRuns("the operator"))
        self._act_on_events()
        self.arena = self._new_arena(game)

    async def _look_after_storage(self) -> None:
        while True:
            await asyncio.sleep(_STORAGE_CHECK_S)
            with contextlib.suppress(OSError, sqlite3.Error):
                if await self._store.call(self._store.restore_if_deleted):
                    log.warning("the database was deleted while in use, and has been written again")
            await self.logins.save_changes()

    async def _beat(self) -> None:
        due_s = time.monotonic()
        while True:
            tick_s = 1 / self.arena.report.game.tick_hz
            due_s += tick_s
            await asyncio.sleep(max(0.0, due_s - time.monotonic()))
            start_s = time.monotonic()
            late_s = start_s - due_s
            if self.load_test and start_s > self.load_test.lapses_s:
                self.end_load_test()
            if self.broker.live:
                self._tick(due_at=time.time() - late_s, behind=tick_s < late_s < _CATCH_UP_S)
                self.metrics.record(self.arena.report, time.monotonic() - start_s)
            elif late_s < _CATCH_UP_S:
                self.metrics.broker_down_s += tick_s
            self._act_on_events()
            if late_s >= _CATCH_UP_S:
                self.metrics.stalled_s += late_s
                due_s = start_s
            self._ticked_s = due_s

    def _tick(self, due_at: float, behind: bool) -> None:
        link, report = self.broker.link, self.arena.report
        # In a large arena inputs arrive all the time, and cost half as much read in batches as one by one.
        streaming = report.game.bots.views and report.active >= _REST_FROM_PLAYERS
        link.rest_s = _REST_TICKS / report.game.tick_hz if streaming else 0.0
        self._publish(self.arena.tick())
        if behind or link.queued_bytes() > _SHED_VIEWS_BYTES:
            self.metrics.ticks_without_views += 1
        else:
            for number, (topic, payload) in enumerate(self.arena.views(due_at), 1):
                link.publish(topic, payload)
                # The broker starts on the first views while the rest are being packed.
                if number % _VIEWS_PER_WRITE == 0:
                    link.flush()

    def _receive(self, topic: str, payload: bytes) -> None:
        if replies := self._reception.receive(self.arena, topic, payload, time.monotonic() - self._ticked_s):
            self._publish(replies)
        elif topic.startswith(self._frame_topics):
            # Word that a monster stands should not wait for the tick.
            self._act_on_events()

    def _publish(self, messages: Iterable[Outgoing]) -> None:
        for topic, payload in messages:
            self.broker.link.publish(topic, payload)

    def _act_on_events(self) -> None:
        for event in self.arena.take_events():
            match event:
                case events.RunRecord():
                    self._keep_run(event)
                case events.LeaseChanged(rezzer, state):
                    log.info("rezzer %s is %s", rezzer, state)
                case events.Flooded(who):
                    log.warning("%s floods the server and is cut off for %.0f s", who.login, limits.FLOOD_BAN_S)
                    self._publish(self._reception.shut_out(who, "flooding"))
                    self.logins.ban(who.login, "flooding")
                case events.MonstersRezzed(rezzer, monsters) if self.load_test:
                    notice = Rezzed(rezzer=rezzer, ids=np.array(monsters, IDS).tobytes())
                    self.broker.link.publish(self.topics.receive(self.load_test.bots[0]), encode(notice))

    def _keep_run(self, record: events.RunRecord) -> None:
        self.scores.add(record)
        if record.cause and not record.who.bot and record.survived_s >= 1:
            log.info("%r lasted %.0f s, ended by %s", record.who.name, record.survived_s, record.cause)

    def _announce_rank(self, record: events.RunRecord, rank: int, rank_today: int) -> None:
        self.arena.apply(commands.AnnounceRank(record.who.login, record.epoch, record.run, rank, rank_today))
