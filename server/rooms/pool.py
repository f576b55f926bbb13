"""The server's rezzers: which there are, which are ready, and which rooms each serves. It does no I/O.

Every rezzer serves the main room. A step costs a rezzer about the same whatever its share of a small room, so a
private room draws one of the least busy, and more as it fills.
"""

import logging
import random
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from rezhorde.protocol import limits
from rezhorde.protocol.wire.internal import Frame
from rezhorde.server.core import commands
from rezhorde.server.core.denials import NotFound, Unavailable
from rezhorde.server.rooms.routing import MAIN, RoomLike

log = logging.getLogger("rezhorde.server")

_STAFF_EVERY_TICKS = 4
State = Literal["silent", "healthy", "drained"]


@dataclass
class Member:
    pid: int
    heard_s: float
    abilities: frozenset[str] | None = None
    """As in `Game.needs`. None if it serves no private rooms."""
    held_off: bool = False
    """Drained by the operator."""
    stopping: bool = False
    state: State = "silent"


class Pool:
    def __init__(self, rooms: Mapping[str | None, RoomLike], clock: Callable[[], float], seed: int | None) -> None:
        """The clock must stand still while no message can arrive."""
        self._rooms = rooms
        self._clock = clock
        self._draw = random.Random(seed)
        self.members: dict[str, Member] = {}
        self._all_back_s = clock() + limits.LEASE_S

    def expect_back(self, room: RoomLike) -> None:
        """Expect back the rezzers that served a room before a restart, drained if they were."""
        for login, lease in room.core.report.rezzers.items():
            self.members.setdefault(login, Member(lease.pid, self._clock(), held_off=lease.held_off))

    def require_place(self, login: str | None) -> None:
        if login not in self.members and len(self.members) >= limits.REZZERS:
            raise Unavailable(f"the arena has its limit of {limits.REZZERS} rezzers")

    def join(self, login: str, pid: int, abilities: frozenset[str] | None) -> None:
        self.require_place(login)
        member = self.members.setdefault(login, Member(pid, self._clock()))
        member.heard_s = self._clock()
        member.abilities = abilities
        member.stopping = False
        self._rooms[MAIN].apply(commands.admit_rezzer, login, pid)
        if member.held_off:
            self.drain(login, on=True)

    def drain(self, rezzer: str, on: bool) -> None:
        """The main room hands its monsters on at once. A private room does when it is next staffed."""
        if rezzer not in self.members:
            raise NotFound(f"there is no rezzer {rezzer!r}")
        self.members[rezzer].held_off = on
        self._rooms[MAIN].apply(commands.drain, rezzer, on)

    def hear(self, login: str, frame: Frame) -> None:
        """Take a frame that one of the rooms has accepted as a heartbeat."""
        if member := self.members.get(login):
            member.heard_s = self._clock()
            member.stopping |= frame.draining
            self._enter(login, "drained" if member.stopping or member.held_off else "healthy")

    def notice_silence(self) -> None:
        for login, member in list(self.members.items()):
            silent_s = self._clock() - member.heard_s
            # One that said it was stopping is not missed.
            if silent_s >= (limits.LEASE_S if member.stopping else limits.FORGET_REZZER_S):
                # Scans must stop naming it too, or it would not know to join again.
                del self.members[login]
                self._rooms[MAIN].apply(commands.dismiss_rezzer, login)
            elif silent_s >= limits.LEASE_S:
                self._enter(login, "silent")

    def ready(self) -> dict[str, Member]:
        self.notice_silence()
        return {login: member for login, member in self.members.items() if member.state == "healthy"}

    def staff(self, room: RoomLike, tick: int) -> None:
        """Replace those of a private room's rezzers that are not ready, if any is, and add one if it needs more."""
        report = room.core.report
        if room.code is MAIN or (report.rezzers and tick % _STAFF_EVERY_TICKS):
            return
        abilities = {login: member.abilities for login, member in self.ready().items() if member.abilities is not None}
        if not abilities:
            self._all_back_s = self._clock() + limits.LEASE_S
        # While rezzers come back one by one, all the rooms would crowd on to the first.
        if report.rezzers and self._clock() < self._all_back_s:
            return
        needed = report.game.needs()
        able = [login for login in abilities if needed <= abilities[login]]
        # One may fail this room alone, and answer in the others.
        silent = report.silent_rezzers()
        able = [login for login in able if login not in silent] or able
        for login in [login for login in report.rezzers if able and login not in able]:
            room.apply(commands.dismiss_rezzer, login)
        if len(report.rezzers) < min(len(able), 1 + report.population // limits.ROOM_MONSTERS_EACH):
            chosen = self._least_busy([login for login in able if login not in report.rezzers])
            room.apply(commands.admit_rezzer, chosen, self.members[chosen].pid)

    def release(self, room: RoomLike) -> None:
        for login in list(room.core.report.rezzers):
            room.apply(commands.dismiss_rezzer, login)

    def _least_busy(self, logins: list[str]) -> str:
        served = Counter(login for room in self._rooms.values() if room.code for login in room.core.report.rezzers)
        self._draw.shuffle(logins)
        return min(logins, key=served.__getitem__)

    def _enter(self, login: str, state: State) -> None:
        if self.members[login].state != state:
            self.members[login].state = state
            log.info("rezzer %s is %s", login, state)
