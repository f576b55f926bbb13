"""Puts a player in a room. An account is in one place at a time, and its profile is in that place alone."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Collection, Mapping

from rezhorde.server.accounts.logins import Logins
from rezhorde.server.core import commands
from rezhorde.server.core.denials import Unavailable
from rezhorde.server.core.identity import ACCOUNT, Identity
from rezhorde.server.core.state.profiles import Profile
from rezhorde.server.rooms.room import Room
from rezhorde.server.storage.profiles import ProfileStore
from rezhorde.server.storage.store import StorageError


class Arrivals:
    def __init__(
        self,
        rooms: Mapping[str | None, Room],
        logins: Logins,
        profiles: ProfileStore,
        shut_out: Callable[[Identity, str], None],
    ) -> None:
        self._rooms = rooms
        self._logins = logins
        self._profiles = profiles
        self._shut_out = shut_out
        self._fetching: dict[str, asyncio.Task[None]] = {}

    def require_seat(self, room: Room, login: str | None, account: str | None, address: str | None = None) -> None:
        report = room.core.report
        if login in report.players or (account and report.has_player(ACCOUNT + account)):
            return
        report.require_seat()
        holders = room.holds.holders(time.monotonic())
        if holders and report.free_seats() <= len(holders) and set(holders).isdisjoint(_names(account, address)):
            raise Unavailable("the room is full: its last seats are held for a match")

    async def prepare(self, room: Room, who: Identity) -> Profile:
        """Gives their stored profile for `admit`, before which nothing more may be awaited."""
        if who.login in room.core.report.players:
            return Profile(who.owner)
        return await self._profiles.fetch(room.package.game.name, who.owner)

    def admit(
        self, room: Room, who: Identity, stored: Profile, address: str | None = None, returning: bool = False
    ) -> None:
        for login in self._logins.others_of_account(who):
            self._end_login(login)
        self.move_out(who.login, but=room)
        for holder in self._holding(room.package.game.name, who.owner):
            if holder is not room:
                holder.commit()
        room.core.apply(commands.take_in_profile, self._profiles.at_hand(room.package.game.name, who.owner) or stored)
        room.apply(commands.admit_player, who, returning)
        room.holds.claim(_names(who.account, address), time.monotonic())

    def move_out(self, login: str, but: Room | None = None) -> None:
        for room in self._rooms.values():
            if room is not but and login in room.core.report.players:
                room.apply(commands.move_out, login)

    def let_go(self, login: str, replaced: bool) -> None:
        """They, or their account, are joining on another node, which will read their profile from the database."""
        who = self._logins.identify(login)
        if who is None:
            return
        if replaced:
            self._end_login(login)
        self.move_out(login)
        for room in self._rooms.values():
            if room.core.report.holds_profile(who.owner):
                room.commit()

    def forget_profile(self, owner: str) -> None:
        self._profiles.forget(owner)

    def readmit(self, code: str | None, who: Identity) -> None:
        """For a HUD that speaks without having joined this server. It will speak again once its profile is here."""
        room = self._rooms[code]
        self.require_seat(room, who.login, who.account)
        if stored := self._profiles.at_hand(room.package.game.name, who.owner):
            self.admit(room, who, stored, returning=True)
        elif who.login not in self._fetching:
            self._fetching[who.login] = asyncio.create_task(self._fetch_for(room, who))

    async def catch_up(self, room: Room, expected: Collection[Identity]) -> None:
        """At the start. Since the snapshot, another room or an operator may have changed a profile, or begun one."""
        report = room.core.report
        people = [*map(report.identity, report.players), *expected]
        for owner in {*report.profile_owners(), *(who.owner for who in people)}:
            room.core.apply(commands.take_in_profile, await self._profiles.fetch(room.package.game.name, owner))

    async def profile(self, game: str, owner: str) -> Profile:
        """As it is now, even if its owner is playing."""
        stored = await self._profiles.fetch(game, owner)
        for room in self._holding(game, owner):
            room.commit()
        return self._profiles.at_hand(game, owner) or stored

    async def replace_profile(self, game: str, owner: str, text: bytes) -> None:
        profile = Profile(owner, (await self.profile(game, owner)).revision + 1, text)
        self._profiles.replace(game, profile)
        for room in self._rooms.values():
            if room.package.game.name == game and room.core.report.has_player(owner):
                room.apply(commands.take_in_profile, profile)
                room.commit()

    def _holding(self, game: str, owner: str) -> list[Room]:
        rooms = self._rooms.values()
        return [room for room in rooms if room.package.game.name == game and room.core.report.holds_profile(owner)]

    def _end_login(self, login: str) -> None:
        who = self._logins.identify(login)
        self._logins.supersede(login)
        self.move_out(login)
        if who:
            self._shut_out(who, "replaced")

    async def _fetch_for(self, room: Room, who: Identity) -> None:
        with contextlib.suppress(StorageError):
            await self.prepare(room, who)
        del self._fetching[who.login]


def _names(account: str | None, address: str | None) -> list[str]:
    return [name for name in (account and ACCOUNT + account, address) if name]
