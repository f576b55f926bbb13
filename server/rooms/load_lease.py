"""What a load test holds on one server: the main room, rooms of its own, or both. It lapses unless it is renewed."""

import asyncio
import functools
import itertools
import logging
import time
from collections import Counter
from typing import Any

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.beat import next_beat
from rezhorde.protocol.wire.api import LoadSettings
from rezhorde.protocol.wire.arrays import IDS
from rezhorde.protocol.wire.codec import encode
from rezhorde.protocol.wire.messages import Rezzed
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.core import commands, events
from rezhorde.server.package import Package
from rezhorde.server.rooms.directory import Directory
from rezhorde.server.rooms.room import Room

log = logging.getLogger("rezhorde.server")


class LoadTestLease:
    def __init__(self, directory: Directory, logins: Logins) -> None:
        self._directory = directory
        self._logins = logins
        self.test: int | None = None
        """The test that holds it, known by the epoch that it gave the main room."""
        self.rooms: list[Room] = []
        """Where its bots play."""
        self.leads = False
        """Whether this server has the test's main room."""
        self.other_nodes: dict[str, str] = {}
        """On the node that leads: the address of each other one that takes part, by id."""

    def start(self, settings: LoadSettings, rooms: int, bots: list[str], test: int | None) -> int:
        """Without a `test` to take part in, it begins one in the main room. Gives the test."""
        package, main = Package(settings.game_to_run()), self._directory.main
        self.leads = test is None
        log.info("a load test takes over the arena" if self.leads else "a load test opens rooms on this node")
        own_rooms = [self._directory.create_unstored(package, limits.PLAYERS) for _ in range(rooms)]
        self.rooms = own_rooms if settings.rooms else [main]
        self._bots = bots
        self._was_paused = main.core.report.paused
        first_bots = dict(zip(self.rooms, bots, strict=False))
        for room in [main, *own_rooms] if self.leads else own_rooms:
            room.change_game(package, tenant=functools.partial(self._tell_of_rezzes, first_bots.get(room)))
        for bot, room in zip(bots, itertools.cycle(self.rooms)):
            self._logins.assign_bot(bot, room.code, settings.compact, until_returned=True)
        self.test = main.core.report.epoch if test is None else test
        self.renew()
        self._lapsing = asyncio.create_task(self._end_when_lapsed(self.test))
        return self.test

    def renew(self) -> None:
        self._lapses_s = time.monotonic() + limits.LOAD_LEASE_S

    def end(self) -> None:
        directory, rooms, led = self._directory, self.rooms, self.leads
        self.test, self.rooms, self.leads, self.other_nodes = None, [], False, {}
        log.info("the load test is over; back to %s", directory.offers.package().game.name)
        self._logins.return_bots(self._bots)
        if led:
            directory.main.change_game(directory.offers.package())
            directory.main.apply(commands.pause, self._was_paused)
        for room in rooms:
            directory.discard(room)

    def totals(self) -> dict[str, Any]:
        """What stands in for the main room's figures, where the test has rooms of its own."""
        if self.test is None or any(room.code is None for room in self.rooms):
            return {}
        reports = [room.core.report for room in self.rooms]
        return {
            "counts": sum((report.counts for report in reports), Counter()),
            "active": sum(report.active for report in reports if report.healthy_rezzers),
            "pending": sum(report.ordered for report in reports),
            "population": sum(report.population for report in reports),
            "tick_busy_s": sum(room.times.busy_s for room in self.rooms),
        }

    async def _end_when_lapsed(self, test: int) -> None:
        while self.test == test:
            if time.monotonic() > self._lapses_s:
                self.end()
            await next_beat(0.5)

    def _tell_of_rezzes(self, bot: str | None, event: events.CoreEvent) -> None:
        if bot and isinstance(event, events.MonstersRezzed):
            notice = Rezzed(rezzer=event.rezzer, ids=np.array(event.monsters, IDS).tobytes())
            self._directory.router.send_to_players([(bot, encode(notice))])
