"""A node's logins: only those of its own rooms' players, and spare ones that no other node has."""

import asyncio
from collections.abc import Container, Iterable
from weakref import WeakValueDictionary

from rezhorde.protocol.errors import Refused
from rezhorde.server.accounts.keyring import Series
from rezhorde.server.accounts.logins import SPARE, Bot, Logins
from rezhorde.server.cluster import queries
from rezhorde.server.storage import tables
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import Change, StoredLogin


class NodeLogins(Logins):
    _fetches: WeakValueDictionary[str, asyncio.Lock]

    @classmethod
    async def start(cls, store: Store, journal: Journal, arena: str) -> "NodeLogins":
        logins = cls(store, journal, arena, SPARE, await store.read(tables.meta), [])
        logins._bots.clear()
        logins._fetches = WeakValueDictionary()
        for series in SPARE:
            await logins._add_spares(series)
        return logins

    def knows(self, login: str) -> bool:
        """A player whose room has left must be told nothing, since their HUD would give up."""
        return any(login in known for known in (self._stored, self._bots, self._banned, self._superseded))

    def is_banned(self, login: str) -> bool:
        return login in self._banned

    def fetching(self, login: str) -> asyncio.Lock:
        """Held while a login is brought here from another node."""
        return self._fetches.setdefault(login, asyncio.Lock())

    def take_in(self, rows: Iterable[StoredLogin]) -> None:
        self._apply(rows)
        self.changed.set()

    def take_in_bots(self, logins: Iterable[str], room: str | None) -> None:
        for login in logins:
            if login.startswith(self.keys.tag + Series.BOT):
                self._bots[login] = Bot(room=room)
        self.changed.set()

    def in_rooms(self, rooms: Container[str | None]) -> list[str]:
        players = [row.login for row in self._stored.values() if row.role == Series.PLAYER and row.room in rooms]
        return players + [login for login, bot in self._bots.items() if bot.room in rooms]

    def homeless(self, rooms: Container[str | None]) -> set[str]:
        """The players who are in none of these rooms."""
        return {row.login for row in self._stored.values() if row.role == Series.PLAYER and row.room not in rooms}

    def forget(self, logins: Iterable[str]) -> None:
        """They stay good. The broker drops their connections, and their HUDs find the room again."""
        for login in logins:
            self._stored.pop(login, None)
            self._bots.pop(login, None)
            self.changed.set()

    async def _add_spares(self, series: Series) -> None:
        count = self._spare[series] + self._lock.waiting
        self._issued[series] = await self._reserve(series, count)
        self._granted[series] = self._issued[series] + count
        self.changed.set()

    async def _add_bots(self, count: int) -> list[str]:
        first = await self._reserve(Series.BOT, count)
        return self.keys.logins(Series.BOT, first, first + count)

    async def _reserve(self, series: Series, count: int) -> int:
        try:
            return await self._store.write(queries.reserve_logins, series.value, count)
        except StorageError as error:
            raise Refused(503, f"the login cannot be stored: {error}") from error

    async def _save(self, series: Series, *changes: Change) -> None:
        """A rezzer belongs to one node, and gets a new login from the next."""
        if series is Series.REZZER:
            self._apply(changes)
        else:
            await super()._save(series, *changes)
