"""One running game: it ticks its core, and routes what goes in and comes out."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice

from rezhorde.protocol import limits
from rezhorde.protocol.wire.codec import encode_as
from rezhorde.protocol.wire.internal import Frame
from rezhorde.protocol.wire.messages import Slowed
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.core import commands, events
from rezhorde.server.core.commands import Command, P, R
from rezhorde.server.core.mail import ForPlayer
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.core.venue import Venue
from rezhorde.server.metrics import TickTimes
from rezhorde.server.package import Package
from rezhorde.server.rooms.archive import Archive
from rezhorde.server.rooms.beat import Beat
from rezhorde.server.rooms.downbeat import Downbeat
from rezhorde.server.rooms.intake import Intake
from rezhorde.server.rooms.pool import Pool
from rezhorde.server.rooms.routing import Router
from rezhorde.server.rooms.script_jobs import ScriptJobs
from rezhorde.server.rooms.script_monitor import ScriptMonitor
from rezhorde.server.rooms.seats import Holds
from rezhorde.server.rooms.shares import LONG_WORK_S, Share
from rezhorde.server.rooms.vacancy import Use
from rezhorde.server.storage.tables import StoredRun

log = logging.getLogger("rezhorde.server")

_SLOWED_LOG_S = 60.0
_VIEWS_PER_WRITE = 128
_SHED_VIEWS_BYTES = 1 << 20
_SAVED_AT_ONCE: tuple[object, ...] = (commands.pause, commands.drain)


@dataclass(frozen=True)
class Shared:
    """What all of a server's rooms share."""

    broker: BrokerLink
    router: Router
    pool: Pool
    logins: Logins
    seed: int | None
    downbeat: Downbeat = field(default_factory=Downbeat)
    slow_lane: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Rooms that are over their shares tick one at a time."""


class Room:
    def __init__(self, shared: Shared, archive: Archive, package: Package, venue: Venue) -> None:
        self._shared = shared
        self._archive = archive
        self._venue = venue
        self.code = code = venue.code
        self.name = f"the room {code}" if code else "the main room"
        self.scripts = ScriptMonitor(self.name)
        self._jobs = ScriptJobs(self.scripts, self._answer_job)
        self.times = TickTimes()
        self.tenant: Callable[[events.CoreEvent], None] | None = None
        """Whoever has leased the room. They are told its events, and their game is not kept."""
        self.use = Use()
        self.holds = Holds()
        self.share = Share()
        self.intake = Intake()
        self.failure: BaseException | None = None
        self.used_s = self._asleep_since_s = time.monotonic()
        self._beat = Beat(self, shared.broker, shared.downbeat, shared.slow_lane)
        self._tasks: list[asyncio.Task[None]] = []
        self._halted = False
        self._slowed_logged_s = -math.inf
        self._start(package)
        if not archive.resume():
            # The snapshot has been set aside, and has left the core in no known state.
            self._start(package)
        self._route_events()

    def end_lost_runs(self, checkpoints: list[StoredRun]) -> None:
        self._archive.end_lost_runs(checkpoints)
        self._route_events()

    @property
    def asleep(self) -> bool:
        return not self._tasks

    def wake(self) -> None:
        self.used_s = time.monotonic()
        if not self._tasks and not self._halted:
            self.core.apply(commands.note_sleep, self.used_s - self._asleep_since_s)
            for work in (self._archive.keep_snapshots(self._snapshot), self._beat.run()):
                self._tasks.append(asyncio.create_task(work))
                self._tasks[-1].add_done_callback(self._note_failure)

    def sleep(self) -> None:
        self._asleep_since_s = time.monotonic()
        while self._tasks:
            self._tasks.pop().cancel()
        self._shared.pool.release(self)
        if self.core.remembers():
            self.commit()
        else:
            self._archive.discard_snapshot()

    def commit(self) -> None:
        """Write a snapshot and store the profiles now."""
        self._archive.commit(self._snapshot)

    def halt(self) -> None:
        """For good."""
        self._halted = True
        for task in self._tasks:
            task.cancel()

    async def save_for_restart(self) -> None:
        """Once halted. The next server resumes the runs, or else records them as they stand now."""
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if not self.failure:
            await self._archive.save_at_stop(self._last_snapshot)
        self._archive.stop_recording()

    def close(self) -> None:
        self.halt()
        try:
            for who in self.core.report.listeners():
                self._shared.router.shut_out(who, "room_closed")
            self._empty()
        finally:
            self._archive.stop_recording()
            self._archive.discard_snapshot()

    def change_game(self, package: Package, tenant: Callable[[events.CoreEvent], None] | None = None) -> None:
        """End every run, and start another game."""
        self._empty()
        self._jobs.forget_replies()
        self.tenant = tenant
        self._start(package)

    def reload(self, package: Package) -> None:
        """Carry the fight on under new rules."""
        self._start(package, self._snapshot())

    def apply(self, command: Command[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        result = self.core.apply(command, *args, **kwargs)
        self._route_events()
        if command in _SAVED_AT_ONCE:
            self._archive.snapshot_wanted.set()
        return result

    def from_hud(self, login: str, payload: bytes) -> list[ForPlayer]:
        self.used_s = self.use.heard_s = time.monotonic()
        if not self._tasks:
            self.wake()
        if not self.tenant and not self.intake.admits(login):
            return []
        replies = self.core.from_hud(login, payload, self.used_s - self._beat.ticked_s)
        busy_s = min(time.monotonic() - self.use.heard_s, LONG_WORK_S)
        self.share.spend(busy_s)
        self.intake.busy_s += busy_s
        return replies

    def from_rezzer(self, login: str, frame: Frame | None) -> bool:
        current = self.share.spend_on(lambda: self.core.from_rezzer(login, frame))
        self._route_events()
        return current

    def tick(self) -> None:
        for mail in self.core.tick():
            self._shared.router.announce(self, mail)
        self._shared.pool.staff(self, self.times.ticks)
        self._route_events()
        self._archive.tick()

    def show(self, due_at: float, behind: bool) -> None:
        """Send the tick's views, unless the server or the broker is behind."""
        router, link = self._shared.router, self._shared.broker.link
        if behind or link.queued_bytes() > _SHED_VIEWS_BYTES:
            self.times.ticks_without_views += 1
            return
        # The broker starts on the first views while the rest are being packed.
        views = self.core.views(due_at)
        while some := list(islice(views, _VIEWS_PER_WRITE)):
            router.send_to_players(some)
            if len(some) == _VIEWS_PER_WRITE:
                link.flush()

    def tell_if_slowed(self) -> None:
        """Apart from the views, which may be seconds apart by now."""
        if (pace := self.share.slowed_to) is not None:
            notice = Slowed(pace=pace)
            mail = [(who.login, encode_as(notice, who.json)) for who in self.core.report.listeners()]
            self._shared.router.send_to_players(mail)
            if time.monotonic() > self._slowed_logged_s + _SLOWED_LOG_S:
                self._slowed_logged_s = time.monotonic()
                log.warning("%s is over its share of the server, and runs slow", self.name)

    def _start(self, package: Package, snapshot: bytes | None = None) -> None:
        self.package = package
        self.scripts.reset()
        self.core = RoomCore(
            package.game,
            epoch=secrets.randbits(48),
            seed=self._shared.seed,
            script=package.script,
            watchdog=self.scripts.run_handler,
            venue=self._venue,
        )
        if snapshot:
            self.core.apply(commands.restore, snapshot)
            self.core.apply(commands.resume)
        self._archive.follow(self.core, package, lasting=self.tenant is None)

    def _empty(self) -> None:
        self.apply(commands.empty_room)
        if self.core.remembers():
            self.commit()
            self._archive.secure_profiles()

    def _answer_job(self, reply: int, result: object, error: str | None) -> None:
        self.core.apply(commands.answer_job, reply, result, error)
        self.wake()

    def _snapshot(self) -> bytes:
        """Events are no part of it, and the frames that were waiting may bring more."""
        self.core.apply_frames()
        self._route_events()
        return self.share.spend_on(self.core.snapshot)

    def _last_snapshot(self) -> bytes:
        self.apply(commands.checkpoint)
        return self._snapshot()

    def _route_events(self) -> None:
        happened = self.core.take_events()
        # A result is stored at once, and so must all be that led to it.
        committed = any(map(_is_result, happened)) and self.core.remembers()
        if committed:
            self.core.apply_frames()
            happened += self.core.take_events()
            ended = [event for event in happened if isinstance(event, events.RunRecord) and event.cause]
            self._archive.commit(lambda: self.share.spend_on(self.core.snapshot), ended)
        for event in happened:
            self._archive.note(event, committed)
            if self.tenant:
                self.tenant(event)
            match event:
                case events.ScriptFailed():
                    self.scripts.report_failure(event)
                case events.ScriptWarned():
                    self.scripts.report_warning(event)
                case events.JobSent():
                    self._jobs.start(event)
                case events.Flooded(who):
                    log.warning("%s floods the server and is cut off for %.0f s", who.login, limits.FLOOD_BAN_S)
                    self._shared.router.shut_out(who, "flooding")
                    self._shared.logins.ban(who.login, "flooding")

    def _note_failure(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled():
            self.halt()
            self._archive.note_crash()
            self.failure = task.exception()


def _is_result(event: events.CoreEvent) -> bool:
    """The end of a game, or of a run that is stored. Shorter runs can be made at will, and just replay in a resume."""
    if not isinstance(event, events.RunRecord) or not event.cause or event.who.bot:
        return False
    return event.won is not None or event.survived_s >= limits.SHORTEST_RUN_S
