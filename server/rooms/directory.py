"""The rooms that are open: it opens rooms, puts them to sleep, and closes them."""

import asyncio
import contextlib
import gc
import json
import logging
import re
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Callable

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.game.options import Chosen
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.core import commands
from rezhorde.server.core.events import RESTART
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.venue import Venue
from rezhorde.server.package import BrokenSave, Package
from rezhorde.server.replays.recordings import Recordings
from rezhorde.server.rooms.archive import Archive
from rezhorde.server.rooms.arrivals import Arrivals
from rezhorde.server.rooms.offers import Offers
from rezhorde.server.rooms.pool import Pool
from rezhorde.server.rooms.room import Room, Shared
from rezhorde.server.rooms.routing import MAIN, Router
from rezhorde.server.rooms.shares import divide
from rezhorde.server.rooms.vacancy import Held, Use, giving_way
from rezhorde.server.settings import Settings
from rezhorde.server.storage import snapshots, tables
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.profiles import ProfileStore
from rezhorde.server.storage.scores import Scores
from rezhorde.server.storage.snapshots import SnapshotKeeper
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import ClosedRoom, StoredRoom, StoredRun

log = logging.getLogger("rezhorde.server")

# No vowels, so no words; and only one of each pair that is mistaken when read aloud.
_LETTERS = "BFGHJKLMQRSTWXYZ"
_CODE_LENGTH = 6
_STAFFING_S = 1.0
_ROOMS_PER_COLLECTION = 25


def plain_code(code: str) -> str:
    """A room's link stands for its code."""
    linked = re.search(r"[?&]room=(\w+)", code)
    return re.sub(r"[\s-]", "", linked[1] if linked else code).upper()


async def make_ready(room: Room) -> None:
    """Wake a room. A private one waits a moment for its rezzer, so that a first call is not refused."""
    room.wake()
    deadline_s = time.monotonic() + _STAFFING_S
    while room.code and not room.core.report.healthy_rezzers and time.monotonic() < deadline_s:
        await asyncio.sleep(0.02)


class Directory:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        journal: Journal,
        broker: BrokerLink,
        logins: Logins,
        scores: Scores,
        recordings: Recordings,
        keeper_for: Callable[[str | None], SnapshotKeeper],
    ) -> None:
        """`keeper_for` gives a new room its keeper of snapshots."""
        self._keeper_for = keeper_for
        self._settings = settings
        self._store = store
        self._journal = journal
        self._scores = scores
        self._recordings = recordings
        self.open: dict[str | None, Room] = {}
        self.pool = Pool(self.open, lambda: self._rezzers_clock_s(broker), settings.seed)
        self._profiles = ProfileStore(store, journal)
        self.arrivals = Arrivals(self.open, logins, self._profiles, lambda who, why: self.router.shut_out(who, why))
        topics, publish = Topics(settings.arena), broker.link.publish
        self.router: Router = Router(self.open, topics, logins, publish, self.pool.hear, self.arrivals.readmit)
        self._shared = Shared(broker, self.router, self.pool, logins, settings.seed)
        self.offers = Offers([settings.package, *settings.offers])
        scores.offer(package.game for package in self.offers.games.values())
        self.past_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """What closed rooms counted, by game, so that no metric falls."""
        self._divided_s = time.monotonic()
        self._uncollected_rooms = 0
        self.main = self._add(settings.package, Venue(MAIN))

    def private(self) -> list[Room]:
        return [room for room in self.open.values() if room is not self.main]

    def home_of(self, login: str) -> Room | None:
        """None if their room has closed."""
        return self.open.get(self._shared.logins.room_of(login))

    def require_open(self, room: Room) -> None:
        """For whoever has awaited something since they found it."""
        if self.open.get(room.code) is not room:
            raise Refused(404, "that room has just closed")

    def require_vacancy(self, asker: str | None) -> Room | None:
        """Gives the room that would have to give way, if the host is full."""
        most = self._settings.rooms
        if not most:
            raise Refused(409, "this host has no private rooms")
        held = [
            Held(room.code, room.use, len(room.core.report.listeners()), bool(room.holds.holders(time.monotonic())))
            for room in self.open.values()
            if room.code and room.tenant is None
        ]
        if len(held) < most:
            return None
        code = giving_way(held, asker, time.monotonic())
        if code is None:
            raise Refused(503, f"all {most} of this host's rooms are taken; try again later")
        return self.open[code]

    def new_room(self, package: Package, opener: str | None, options: Chosen | None, listed: bool) -> StoredRoom:
        chosen = json.dumps(options or {})
        return StoredRoom(self._unused_code(), package.game.name, bool(opener), chosen, listed, time.time())

    def create(
        self, package: Package, opener: str | None = None, options: Chosen | None = None, listed: bool = False
    ) -> Room:
        """A room that comes back after a restart. `opener` is a guest's address or account."""
        return self.add_stored(self.new_room(package, opener, options, listed), opener)

    def add_stored(self, stored: StoredRoom, opener: str | None) -> Room:
        old, package = self.require_vacancy(opener), self.offers.package(stored.game)
        try:
            self._journal.keep_if_roomy(stored)
        except StorageError as error:
            raise Refused(503, f"the room cannot be stored: {error}") from error
        if old:
            self.discard(old)
            log.info("%s has given way to a new one", old.name)
        room = self._add(package, _venue_of(stored))
        room.use = Use(opener, time.monotonic())
        log.info("%s, of %s, has opened", room.name, package.game.name)
        return room

    def create_unstored(self, package: Package, seats: int) -> Room:
        return self._add(package, Venue(self._unused_code(), seats=seats))

    async def reopen(self) -> None:
        """Bring back the stored rooms whose games are still on offer, and end the runs that have not come back."""
        await self._profiles.load()
        latest = {room.subject: room for room in await self._store.read(tables.rooms)} | self._journal.waiting
        for stored in latest.values():
            if isinstance(stored, StoredRoom):
                self._reopen(stored)
        with contextlib.suppress(OSError):
            snapshots.discard_rooms(self._settings.data, but=self.open)
        await self._catch_up(list(self.open.values()), await self._scores.open_runs())

    def take_in(self, stored: StoredRoom | None, keeper: SnapshotKeeper) -> Room:
        """A room from another node, or with None the main room. It must then be settled, and woken."""
        if stored is None:
            self.main.halt()
            room = self.main = self._add(self.offers.package(), Venue(MAIN), keeper)
        else:
            room = self._add_again(stored, keeper)
        self.pool.release(room)
        return room

    async def settle(self, rooms: list[Room]) -> None:
        """Bring rooms that were taken in up to date with the database."""
        self._profiles.forget_all()
        await self._catch_up(rooms, await self._scores.open_runs({room.code for room in rooms}))

    def take_out(self, room: Room) -> None:
        """For another node. An empty main room stays behind, since the rezzers need one."""
        room.halt()
        self._uncollected_rooms += 1
        self.past_counts[room.package.game.name].update(counts_of(room))
        if room.code is MAIN:
            self.main = self._add(self.offers.package(), Venue(MAIN))
            self.main.wake()
        else:
            del self.open[room.code]

    def share_profiles(self) -> None:
        self._profiles.expect(self.offers.games)

    def close(self, room: Room) -> None:
        """If that cannot be stored, it raises and the room stays open."""
        if room.code:
            self._journal.keep(ClosedRoom(room.code))
            self._shut(room)

    def discard(self, room: Room) -> None:
        """Close a room that nobody has asked to close, and so nobody could be refused."""
        if room.code:
            self._journal.try_to_keep(ClosedRoom(room.code))
            self._shut(room)

    def reload(self, save: Package | BrokenSave) -> None:
        """Put a game's new files into play, in every room that plays it."""
        old = self.offers.take(save)
        if old and isinstance(save, Package):
            self._scores.offer([save.game])
            for room in [room for room in self.open.values() if room.package is old]:
                # Profiles belong to a game's name, so players must come in again to get those of a new one.
                has_profiles = self._profiles.has_any(save.game.name) or room.core.report.profile_owners()
                if has_profiles and save.game.name != old.game.name:
                    room.change_game(save)
                else:
                    room.reload(save)
            log.info("reloaded %s", save.game.name)

    def tidy(self) -> None:
        """The main room never sleeps or closes, and its failure is the server's."""
        if self.main.failure:
            raise self.main.failure
        self.pool.notice_silence()
        self._divide_thread()
        self._collect_gone_rooms()
        for room in self.private():
            rules, unused_s = room.package.game.rules, time.monotonic() - room.used_s
            if room.failure:
                log.error("%s has failed", room.name, exc_info=room.failure)
            if room.failure or unused_s > limits.ROOM_IDLE_S:
                self.discard(room)
            elif not room.asleep and _is_deserted(room) and unused_s > rules.silence_s + rules.reset_s:
                room.sleep()

    async def _catch_up(self, rooms: list[Room], open_runs: list[StoredRun]) -> None:
        going_on = {run for room in rooms for run in room.core.report.runs()}
        lost = [run for run in open_runs if (run.epoch, run.run) not in going_on]
        for room in rooms:
            runners = [Identity(run.login, run.name, account=run.account) for run in lost if run.room == room.code]
            await self.arrivals.catch_up(room, runners)
        self._end_lost_runs(rooms, lost)
        for room in rooms:
            self._dismiss_those_gone(room)

    def _divide_thread(self) -> None:
        awake, now_s = [room for room in self.open.values() if not room.asleep], time.monotonic()
        divide({room.share: len(room.core.report.listeners()) for room in awake}, now_s - self._divided_s)
        for room in awake:
            room.intake.review(now_s - self._divided_s)
            room.tell_if_slowed()
        self._divided_s = now_s

    def _collect_gone_rooms(self) -> None:
        """A room's parts refer to each other, and have lived long. Python would look for such garbage only rarely."""
        if self._uncollected_rooms >= _ROOMS_PER_COLLECTION:
            self._uncollected_rooms = 0
            gc.collect()

    def _rezzers_clock_s(self, broker: BrokerLink) -> float:
        """A rezzer speaks only when it is sent a scan, and most are sent none while the main room rests."""
        return broker.live_s - (self.open[MAIN].times.rested_s if self.open else 0.0)

    def _unused_code(self) -> str:
        code = "".join(secrets.choice(_LETTERS) for _ in range(_CODE_LENGTH))
        return self._unused_code() if code in self.open else code

    def _reopen(self, stored: StoredRoom) -> None:
        if stored.game not in self.offers.games or len(self.private()) >= self._settings.rooms:
            log.warning("a room of %s is closed, since that game is not offered or --rooms is too low", stored.game)
            self._journal.queue(ClosedRoom(stored.code))
            return
        self._add_again(stored)

    def _add_again(self, stored: StoredRoom, keeper: SnapshotKeeper | None = None) -> Room:
        room = self._add(self.offers.games[stored.game], _venue_of(stored), keeper)
        if stored.by_guest:
            # Addresses are not stored, so each such room counts as another guest's.
            room.use = Use(opener=stored.code, opened_s=time.monotonic(), heard_s=time.monotonic())
        return room

    def _add(self, package: Package, venue: Venue, keeper: SnapshotKeeper | None = None) -> Room:
        """It goes on from its snapshot, if it has one. One with its own `keeper` had another node's rezzers."""
        file = keeper or self._keeper_for(venue.code)
        archive = Archive(file, self._scores, self._recordings, self._profiles, venue.code)
        room = self.open[venue.code] = Room(self._shared, archive, package, venue)
        if keeper is None:
            self.pool.expect_back(room)
        return room

    def _shut(self, room: Room) -> None:
        if self.open.pop(room.code, None) is None:
            return
        log.info("%s has closed", room.name)
        self._uncollected_rooms += 1
        try:
            room.close()
            self.past_counts[room.package.game.name].update(counts_of(room))
        except Exception:
            log.exception("a room could not be closed in good order")

    def _end_lost_runs(self, rooms: list[Room], checkpoints: list[StoredRun]) -> None:
        checkpoints = [run for run in checkpoints if not self._scores.finish_like_its_team(run)]
        for room in rooms:
            game = room.package.game.name
            room.end_lost_runs([run for run in checkpoints if (run.room, run.game) == (room.code, game)])
        for run in checkpoints:
            if run.subject not in self._journal.waiting:
                self._scores.add_run(run._replace(cause=RESTART))

    def _dismiss_those_gone(self, room: Room) -> None:
        """A player may have moved, or been kicked, since the snapshot."""
        logins = self._shared.logins
        for login in list(room.core.report.players):
            who = logins.identify(login)
            if who and who.bot:
                logins.assign_bot(login, room.code)
            elif who is None:
                room.apply(commands.dismiss, login)
            elif logins.room_of(login) != room.code:
                room.apply(commands.move_out, login)
            else:
                room.apply(commands.admit_player, who, returning=True)


def _venue_of(stored: StoredRoom) -> Venue:
    return Venue(stored.code, json.loads(stored.options), bool(stored.listed))


def _is_deserted(room: Room) -> bool:
    """The script must hear everyone part before its room sleeps, unless a pause keeps that from happening."""
    report = room.core.report
    return not report.active and (report.paused or not report.present())


def counts_of(room: Room) -> Counter[str]:
    """The core's counts, and the shell's own."""
    counts = room.core.report.counts
    counts["ticks_without_views"] = room.times.ticks_without_views
    counts["rested_seconds"] = room.times.rested_s  # type: ignore[assignment]
    if room.intake.dropped:
        counts["dropped.swamped"] = room.intake.dropped
    counts["slow_handlers"] = room.scripts.slow_calls
    counts["script_seconds"] = room.scripts.busy_s  # type: ignore[assignment]
    return counts
