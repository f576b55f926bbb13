"""Keeps a node's open rooms the same as the chart says: takes up those that are placed here, and hands them over."""

import asyncio
import contextlib
import logging
import time
from collections import Counter
from collections.abc import Callable

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused, RezhordeError
from rezhorde.server.accounts.admission import Admission
from rezhorde.server.broker_link import BrokerLink
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.logins import NodeLogins
from rezhorde.server.cluster.membership import Membership
from rezhorde.server.cluster.ownership import MAIN_KEY, UNSTORED, least_busy, willing_nodes
from rezhorde.server.cluster.snapshots import StoredSnapshots
from rezhorde.server.replays.node_recordings import NodeRecordings
from rezhorde.server.rooms.directory import Directory
from rezhorde.server.rooms.room import Room
from rezhorde.server.rooms.routing import MAIN
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import ClosedRoom, StoredRoom

log = logging.getLogger("rezhorde.server")

# A player whose room has closed is told so for about this long.
_TIDY_S = 10.0
_TRIM_EVERY_TIDIES = 60


class Node:
    def __init__(
        self,
        membership: Membership,
        store: Store,
        journal: Journal,
        logins: NodeLogins,
        rooms: Directory,
        broker: BrokerLink,
        recordings: NodeRecordings,
        admission: Admission,
    ) -> None:
        self.membership = membership
        self.logins = logins
        self.moves: Counter[str] = Counter()
        """How many rooms it has `taken` up and `given` away."""
        self._store = store
        self._journal = journal
        self._rooms = rooms
        self._broker = broker
        self._recordings = recordings
        self._admission = admission
        self._moving = asyncio.Lock()
        self._has_main = False
        """Without it, the directory's main room is an empty one that holds the rezzers."""
        self._arriving: set[str | None] = set()
        broker.may_speak = membership.is_good
        admission.share()

    def serves(self, code: str | None) -> bool:
        is_open = code in self._rooms.open and (code is not MAIN or self._has_main)
        return is_open and code not in self._arriving and self.membership.is_good()

    def hears(self, login: str) -> bool:
        """A message would wake a room that is still arriving."""
        is_here = self.logins.knows(login) and self.logins.room_of(login) not in self._arriving
        return (is_here or login in self._rooms.pool.members) and self.membership.is_good()

    async def follow_chart(self) -> None:
        await self._broker.link.up.wait()
        while True:
            with contextlib.suppress(StorageError):
                await self._require_own_rooms()
                await self._take_up_new_rooms()
                await self._go_on_draining()
            await self.membership.next_chart()

    async def share_limits(self) -> None:
        while True:
            await asyncio.sleep(limits.NODE_BEAT_S / 2)
            if spent := self._admission.take_spendings():
                await self.membership.tell_others("note_spendings", spent=spent)

    async def keep_tidy(self) -> None:
        homeless: set[str] = set()
        while True:
            for _ in range(_TRIM_EVERY_TIDIES):
                await asyncio.sleep(_TIDY_S)
                before, homeless = homeless, self.logins.homeless({room.code for room in self._own_rooms()})
                self.logins.forget(before & homeless)
            if self._has_main:
                with contextlib.suppress(StorageError):
                    await self._store.write(queries.trim_logins)

    async def open(self, stored: StoredRoom, add: Callable[[], Room]) -> Room:
        """The database must have a room before anyone is told of it. `add` opens it here."""
        async with self._moving:
            if self.membership.draining:
                raise Refused(503, "that node is being drained; try again")
            await self._store.write(queries.add_room, self.membership.id, stored)
            try:
                return add()
            except Refused:
                self._journal.queue(ClosedRoom(stored.code))
                raise

    async def drain(self, on: bool) -> None:
        """A room stays until another node has space for it."""
        membership = self.membership
        was_draining, membership.draining = membership.draining, on
        try:
            await membership.renew()
        except StorageError:
            membership.draining = was_draining
            raise
        await self._go_on_draining()

    async def leave(self) -> None:
        """At a stop. A room that nobody can take waits in the database."""
        try:
            async with asyncio.timeout(limits.HAND_OVER_S), self._moving:
                self.membership.draining = True
                await self.membership.renew()
                await self._let_go(self._own_rooms())
                await self.membership.leave()
        except (StorageError, TimeoutError):
            log.error("the rooms could not be handed over, so they go on from their last stored snapshots")

    def _own_rooms(self) -> list[Room]:
        return [room for room in self._rooms.open.values() if room.code is not MAIN or self._has_main]

    async def _go_on_draining(self) -> None:
        async with self._moving:
            if self.membership.draining and self.membership.has_database() and (rooms := self._rooms_with_a_taker()):
                await self._hand_over(rooms)

    def _rooms_with_a_taker(self) -> list[Room]:
        chart, rooms = self.membership.chart, []
        counts = chart.room_counts()
        for room in [room for room in self._own_rooms() if room.tenant is None]:
            if taker := least_busy(willing_nodes(chart, room.package.game.name), counts, room.code is MAIN):
                counts[taker.id] += room.code is not MAIN
                rooms.append(room)
        return rooms

    async def _hand_over(self, rooms: list[Room]) -> None:
        """If the database fails half-way, the rooms are still this node's, and it takes them up again."""
        await self._let_go(rooms)
        await self.membership.give_up([room.code or MAIN_KEY for room in rooms])

    async def _let_go(self, rooms: list[Room]) -> None:
        self.logins.forget(self.logins.in_rooms({room.code for room in rooms}))
        for room in rooms:
            self._has_main &= room.code is not MAIN
            self._rooms.take_out(room)
        with self._recordings.handing_over({room.code or MAIN_KEY for room in rooms}):
            await asyncio.gather(*(room.save_for_restart() for room in rooms))
        await self._recordings.settle()
        if not await self._journal.flush():
            raise StorageError("the rooms' last changes cannot be written")
        self.moves["given"] += len(rooms)
        for room in rooms:
            log.info("%s is handed over", room.name)

    async def _require_own_rooms(self) -> None:
        """A hand-over that seemed to fail may have landed after all, once its rooms had been taken up again."""

        def strays() -> bool:
            owners = (self.membership.chart.owner(room.code or MAIN_KEY) for room in self._own_rooms())
            return any(owner and owner.id != self.membership.id for owner in owners)

        if strays():
            await self.membership.refresh()
            if strays():
                raise RezhordeError("another node has one of this node's rooms; it stops, to start afresh")

    def _new_rooms(self) -> list[str]:
        held = {room.code or MAIN_KEY for room in self._own_rooms()}
        placed = self.membership.chart.rooms_of(self.membership.id)
        return [room for room in placed if room not in held and ClosedRoom(room).subject not in self._journal.waiting]

    async def _take_up_new_rooms(self) -> None:
        async with self._moving:
            if not (wanted := self._new_rooms()) or not await self._journal.flush():
                return
            found = await self._store.read(queries.belongings, self.membership.id, wanted)
            self._arriving = {room or MAIN for room in found}
            try:
                await self._resume(found)
            finally:
                self._arriving = set()

    async def _resume(self, found: dict[str, queries.Belongings]) -> None:
        await self._recordings.take_up(found.keys())
        # Nothing is awaited until all are open, or their recordings would be taken for abandoned.
        self.logins.take_in(login for room in found.values() for login in room.logins)
        rooms = []
        for key, (stored, snapshot, _) in found.items():
            room = self._rooms.take_in(stored, StoredSnapshots(self._journal, key, snapshot))
            self.logins.take_in_bots(room.core.report.players, room.code)
            self._has_main |= room.code is MAIN
            self.moves["taken"] += 1
            log.info("%s is now on this node", room.name)
            rooms.append(room)
        await self._settle(rooms)
        # A HUD that the broker refuses waits before it tries again.
        if logins_here := self.logins.in_rooms(self._arriving):
            with contextlib.suppress(Refused):
                await self._broker.probe(logins_here[-1])
        for room in rooms:
            room.wake()

    async def _settle(self, rooms: list[Room]) -> None:
        """They are open by now, so this cannot be given up."""
        while True:
            with contextlib.suppress(StorageError):
                return await self._rooms.settle(rooms)
            await asyncio.sleep(limits.NODE_BEAT_S)

    async def chart_unstored(self, rooms: list[str]) -> None:
        """A load test's rooms, so that other nodes can relay to them. Closing one takes it off the chart."""
        await self._store.write(queries.place_unstored, self.membership.id, rooms)

    async def close_abandoned(self) -> None:
        """A load test's rooms end with their node. Another closes once it has waited as long as a room may idle."""
        since_s: dict[str, float] = {}
        while True:
            await asyncio.sleep(limits.NODE_BEAT_S)
            chart, now_s = self.membership.chart, time.monotonic()
            since_s = {room: since_s.get(room, now_s) for room in chart.rooms if room and not chart.owner(room)}
            for room, waiting_s in since_s.items():
                if chart.rooms[room].game == UNSTORED or now_s - waiting_s > limits.ROOM_IDLE_S:
                    with contextlib.suppress(StorageError):
                        await self._store.write(queries.close_waiting, room)
