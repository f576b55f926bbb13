"""The server's shell: gives the core its ticks and messages, and carries away what it produces."""

import asyncio
import logging
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass

from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.codec import Outgoing
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.core.arena import Arena
from rezhorde.server.core.players.roster import RunRecord
from rezhorde.server.core.world import Trial
from rezhorde.server.metrics import Metrics
from rezhorde.server.settings import Settings
from rezhorde.server.storage.scores import Scores
from rezhorde.server.storage.store import Store

log = logging.getLogger("rezhorde.server")

# Ticks missed by less than this are caught up; a longer stall is not game time.
_CATCH_UP_S = 0.25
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
        self.settings, self.topics = settings, Topics(settings.arena)
        self.logins = Logins(store, settings.arena)
        self.arena = self._new_arena(settings.game, Trial())
        self.scores = Scores(store, self.arena.world.epoch, self._announce_rank)
        self.broker = BrokerLink(settings, self.logins.keys, self._receive)
        self.metrics = Metrics()
        self.load_test: LoadTest | None = None
        self._ticked_s = time.monotonic()

    async def run(self) -> None:
        jobs = (self.logins.publish_grants(self.settings.grants), self.broker.run(), self.scores.run(), self._beat())
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            self.arena.end_runs("a restart")
            self._collect()
            if not await self.scores.flush():
                log.error("%d runs could not be written before stopping", len(self.scores.unwritten))

    def start_load_test(self, game: Game, trial: Trial, bots: list[str]) -> None:
        log.info("a load test takes over the arena")
        self.load_test = LoadTest(bots, self.arena.world.paused)
        self.load_test.renew()
        self._change_game(game, trial)

    def end_load_test(self) -> None:
        if self.load_test:
            log.info("the load test is over; back to %s", self.settings.game.name)
            self.logins.return_bots(self.load_test.bots)
            self._change_game(self.settings.game, Trial())
            self.arena.world.paused, self.load_test = self.load_test.was_paused, None

    def _new_arena(self, game: Game, trial: Trial) -> Arena:
        epoch = secrets.randbits(48)
        return Arena(game, self.topics, self.logins.identify, epoch=epoch, seed=self.settings.seed, trial=trial)

    def _change_game(self, game: Game, trial: Trial) -> None:
        self.arena.end_runs("the operator")
        self._collect()
        self.arena = self._new_arena(game, trial)

    async def _beat(self) -> None:
        due_s = time.monotonic()
        while True:
            tick_s = self.arena.world.tick_s
            due_s += tick_s
            await asyncio.sleep(max(0.0, due_s - time.monotonic()))
            start_s = time.monotonic()
            late_s = start_s - due_s
            if self.load_test and start_s > self.load_test.lapses_s:
                self.end_load_test()
            if self.broker.live:
                self._tick(due_at=time.time() - late_s, behind=tick_s < late_s < _CATCH_UP_S)
                self.metrics.record(self.arena, time.monotonic() - start_s)
            self._collect()
            if late_s >= _CATCH_UP_S:
                due_s = start_s
            self._ticked_s = due_s

    def _tick(self, due_at: float, behind: bool) -> None:
        link, world = self.broker.link, self.arena.world
        # In a large arena inputs arrive all the time, and cost half as much read in batches as one by one.
        streaming = world.trial.views and len(world.runners) >= _REST_FROM_PLAYERS
        link.rest_s = _REST_TICKS * world.tick_s * streaming
        self._publish(self.arena.tick())
        if behind or link.queued_bytes() > _SHED_VIEWS_BYTES:
            world.counts["ticks_without_views"] += 1
        else:
            for number, (topic, payload) in enumerate(self.arena.views(due_at), 1):
                link.publish(topic, payload)
                # The broker starts on the first views while the rest are being packed.
                if number % _VIEWS_PER_WRITE == 0:
                    link.flush()

    def _receive(self, topic: str, payload: bytes) -> None:
        if replies := self.arena.receive(topic, payload, time.monotonic() - self._ticked_s):
            self._publish(replies)

    def _publish(self, messages: Iterable[Outgoing]) -> None:
        for topic, payload in messages:
            self.broker.link.publish(topic, payload)

    def _collect(self) -> None:
        arena = self.arena
        for login in arena.flooders:
            log.warning("%s floods the server and is cut off for %.0f s", login, limits.FLOOD_BAN_S)
            arena.roster.dismiss(login, "the operator")
            arena.world.counts["cut_off"] += 1
            self.logins.ban(login)
        arena.flooders.clear()
        for record in arena.roster.records:
            self.scores.add(record)
            if record.cause and not record.who.bot and record.survived_s >= 1:
                log.info("%r lasted %.0f s, ended by %s", record.who.name, record.survived_s, record.cause)
        arena.roster.records.clear()

    def _announce_rank(self, record: RunRecord, rank: int, rank_today: int) -> None:
        self.arena.roster.announce_rank(record, rank, rank_today)
