"""When a room ticks: on the clock while it keeps within its share of the thread, and else after a rest."""

import asyncio
import math
import time
from collections.abc import Iterator
from typing import Protocol

from rezhorde.protocol import limits
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.core import commands
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.metrics import TickTimes
from rezhorde.server.rooms.downbeat import Downbeat
from rezhorde.server.rooms.script_monitor import ScriptMonitor
from rezhorde.server.rooms.shares import Share

# Ticks missed by less than this are caught up; a longer stall is not game time.
_CATCH_UP_S = 0.25
# However many scripts are slow, they leave the thread to the others for this many times as long as they hold it.
_GAP_FOR_SCRIPTS = 4


class Ticking(Protocol):
    core: RoomCore
    share: Share
    times: TickTimes
    scripts: ScriptMonitor

    def tick(self) -> None: ...

    def show(self, due_at: float, behind: bool) -> None: ...


class Beat:
    def __init__(self, room: Ticking, broker: BrokerLink, downbeat: Downbeat, slow_lane: asyncio.Lock) -> None:
        self._room = room
        self._broker = broker
        self._downbeat = downbeat
        self._slow_lane = slow_lane
        self._due_s = self.ticked_s = time.monotonic()

    async def run(self) -> None:
        share = self._room.share
        tick_s = 0.0
        while True:
            if tick_s != self._tick_s():
                tick_s = self._tick_s()
                self._fall_in(time.monotonic())
            self._due_s += tick_s
            if rest_s := share.rest_s():
                await asyncio.sleep(self._wait_s())
                self._put_off_until(time.monotonic() + rest_s)
                await asyncio.sleep(rest_s)
            if share.overruns and (rest_s or share.slowed_to is not None):
                await asyncio.sleep(self._wait_s())
                await self._tick_in_slow_lane()
            else:
                await self._downbeat.play(self._tick(), self._due_s, self._wait_s())

    def _fall_in(self, now_s: float) -> None:
        """Rooms that tick at the same instant share their wakings of the server, the broker and the rezzers."""
        self._due_s = math.floor(now_s / self._tick_s()) * self._tick_s()

    def _wait_s(self) -> float:
        return max(0.0, self._due_s - time.monotonic())

    def _tick_s(self) -> float:
        return 1 / self._room.core.report.game.tick_hz

    async def _tick_in_slow_lane(self) -> None:
        """One room at a time, with a gap after each, so that the others never wait through two such ticks."""
        async with self._slow_lane:
            start_s, script_s = time.monotonic(), self._room.scripts.busy_s
            self._put_off_until(start_s)
            for _ in self._tick():
                pass
            await asyncio.sleep(self._gap_s(time.monotonic() - start_s, self._room.scripts.busy_s - script_s))

    def _gap_s(self, busy_s: float, script_s: float) -> float:
        if script_s > limits.SCRIPT_SHARE_S:
            return min(script_s, limits.SCRIPT_TURN_S) * _GAP_FOR_SCRIPTS
        if busy_s > self._tick_s():
            return min(busy_s, _CATCH_UP_S)
        return busy_s / limits.ROOMS_THREAD_SHARE - busy_s

    def _put_off_until(self, start_s: float) -> None:
        """Whole ticks are given up, and never caught up."""
        lost_s = (start_s - self._due_s) // self._tick_s() * self._tick_s()
        if lost_s > 0:
            self._due_s += lost_s
            self._room.share.note_rested(lost_s)
            self._room.times.rested_s += lost_s
            self._room.core.apply(commands.note_rest, lost_s)

    def _tick(self) -> Iterator[None]:
        """It yields between the rules and the views."""
        room, tick_s, start_s = self._room, self._tick_s(), time.monotonic()
        late_s = start_s - self._due_s
        if self._broker.live:
            due_at = time.time() - late_s
            room.share.spend_on(room.tick)
            rules_s = time.monotonic() - start_s
            yield
            views_from_s = time.monotonic()
            room.share.spend_on(lambda: room.show(due_at, behind=tick_s < late_s < _CATCH_UP_S))
            room.times.record(room.core.report, rules_s + time.monotonic() - views_from_s)
        elif late_s < _CATCH_UP_S:
            room.times.broker_down_s += tick_s
        room.share.end_turn(tick_s, room.scripts.end_turn())
        if late_s >= _CATCH_UP_S:
            room.times.stalled_s += late_s
            self._fall_in(start_s)
        self.ticked_s = self._due_s
