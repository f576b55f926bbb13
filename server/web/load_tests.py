"""A load test leases the main room, and rooms of its own if it asks. The lease lapses unless it is renewed."""

import asyncio
import functools
import itertools
import logging
import time
from collections import Counter
from typing import Any

import numpy as np
from aiohttp import web

from rezhorde.protocol import limits
from rezhorde.protocol.beat import next_beat
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import LoadLease, LoadSettings
from rezhorde.protocol.wire.arrays import IDS
from rezhorde.protocol.wire.codec import encode
from rezhorde.protocol.wire.fields import Message
from rezhorde.protocol.wire.messages import Rezzed
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.core import commands, events
from rezhorde.server.package import Package
from rezhorde.server.rooms.directory import Directory
from rezhorde.server.rooms.room import Room
from rezhorde.server.web.joining import bot_credentials, lend_bots, reply
from rezhorde.server.web.requests import SERVICE, read_body

routes = web.RouteTableDef()
log = logging.getLogger("rezhorde.server")


class LoadTestLease:
    def __init__(self, directory: Directory, logins: Logins) -> None:
        self._directory = directory
        self._logins = logins
        self.rooms: list[Room] = []
        """Where its bots play; none while no test runs."""

    def start(self, settings: LoadSettings, bots: list[str]) -> None:
        log.info("a load test takes over the arena")
        package, main = Package(settings.game_to_run()), self._directory.main
        own_rooms = [self._directory.create_unstored(package, limits.PLAYERS) for _ in range(settings.rooms)]
        self.rooms = own_rooms or [main]
        self._bots = bots
        self._was_paused = main.core.report.paused
        first_bots = dict(zip(self.rooms, bots, strict=False))
        for room in (main, *own_rooms):
            room.change_game(package, tenant=functools.partial(self._tell_of_rezzes, first_bots.get(room)))
        for bot, room in zip(bots, itertools.cycle(self.rooms)):
            self._logins.assign_bot(bot, room.code, settings.compact, until_returned=True)
        self.renew()
        self._lapsing = asyncio.create_task(self._end_when_lapsed())

    def renew(self) -> None:
        self._lapses_s = time.monotonic() + limits.LOAD_LEASE_S

    def end(self) -> None:
        directory, rooms = self._directory, self.rooms
        self.rooms = []
        log.info("the load test is over; back to %s", directory.offers.package().game.name)
        self._logins.return_bots(self._bots)
        directory.main.change_game(directory.offers.package())
        directory.main.apply(commands.pause, self._was_paused)
        for room in rooms:
            directory.discard(room)

    def totals(self) -> dict[str, Any]:
        """What stands in for the main room's figures, where the test has rooms of its own."""
        reports = [room.core.report for room in self.rooms if room.code]
        if not reports:
            return {}
        return {
            "counts": sum((report.counts for report in reports), Counter()),
            "active": sum(report.active for report in reports if report.healthy_rezzers),
            "pending": sum(report.ordered for report in reports),
            "population": sum(report.population for report in reports),
            "tick_busy_s": sum(room.times.busy_s for room in self.rooms),
        }

    async def _end_when_lapsed(self) -> None:
        while self.rooms:
            if time.monotonic() > self._lapses_s:
                self.end()
            await next_beat(0.5)

    def _tell_of_rezzes(self, bot: str | None, event: events.CoreEvent) -> None:
        if bot and isinstance(event, events.MonstersRezzed):
            notice = Rezzed(rezzer=event.rezzer, ids=np.array(event.monsters, IDS).tobytes())
            self._directory.router.send_to_players([(bot, encode(notice))])


LOAD_TEST = web.AppKey("load_test", LoadTestLease)


class Holder(Message):
    epoch: int


@routes.post("/api/admin/load")
async def start(request: web.Request) -> web.Response:
    service, wanted = request.app[SERVICE], await read_body(request, LoadSettings, limits.GAME_FILE_BYTES)
    if unknown := wanted.game.behaviours() - service.rooms.offers.package().game.behaviours():
        names = ", ".join(sorted(unknown))
        raise Refused(409, f"the behaviour {names} can be tested only on a server whose own game uses it")
    _require_vacant(request, wanted.force)
    bots = await lend_bots(request, wanted, service.rooms.main)
    _require_vacant(request, wanted.force)
    request.app[LOAD_TEST].start(wanted, bots)
    return reply(LoadLease(bots=bot_credentials(request, bots, wanted.url), epoch=service.rooms.main.core.report.epoch))


@routes.post("/api/admin/load/renew")
async def renew(request: web.Request) -> web.Response:
    (await _held(request)).renew()
    return web.json_response({})


@routes.post("/api/admin/load/fill")
async def fill(request: web.Request) -> web.Response:
    test = await _held(request)
    test.renew()
    for room in test.rooms:
        room.core.apply(commands.fill)
    return web.json_response({})


@routes.post("/api/admin/load/stop")
async def stop(request: web.Request) -> web.Response:
    test = await _held(request)
    test.end()
    return web.json_response({})


async def _held(request: web.Request) -> LoadTestLease:
    service, holder = request.app[SERVICE], await read_body(request, Holder)
    if not request.app[LOAD_TEST].rooms or holder.epoch != service.rooms.main.core.report.epoch:
        raise Refused(409, "the load settings have lapsed, or the server has restarted")
    return request.app[LOAD_TEST]


def _require_vacant(request: web.Request, force: bool) -> None:
    if request.app[LOAD_TEST].rooms:
        raise Refused(409, f"another load test holds the arena; if it died, wait {limits.LOAD_LEASE_S:.0f} s")
    rooms = request.app[SERVICE].rooms.open.values()
    people = sum(not who.bot for room in rooms for who in room.core.report.listeners())
    if people and not force:
        raise Refused(409, f"people are in this arena ({people}); a load test ends their runs. Add --force to go on")
