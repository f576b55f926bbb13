"""Hands out logins from a pool that the broker already knows, and takes them back."""

import asyncio
import contextlib
import logging
import math
import sqlite3
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Container
from pathlib import Path

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.mqtt.grants import SUFFIX, Grants, write_private
from rezhorde.protocol.wire.api import Resumable
from rezhorde.server.accounts.keyring import Keyring, Series, same_secret
from rezhorde.server.core.identity import Identity
from rezhorde.server.storage.store import Store, StoredLogin

log = logging.getLogger("rezhorde.server")

# A reload stalls Mosquitto, so the pool grows by this many at a time.
POOL = {Series.PLAYER: 128, Series.REZZER: 32}
_KEPT = {Series.PLAYER: limits.STORED_PLAYER_LOGINS, Series.REZZER: limits.STORED_REZZER_LOGINS}
_BOT_HOLD_S = 30.0
_REWRITE_S = 0.25
Probe = Callable[[str], Awaitable[None]]


class Logins:
    def __init__(self, store: Store, arena: str, pool: dict[Series, int] = POOL) -> None:
        meta = store.meta()
        self._store = store
        self._arena = arena
        self._pool = pool
        self.keys = Keyring(meta)
        self._stored = {row.login: row for row in store.logins()}
        self._issued = {series: int(meta.get(series, 0)) for series in (*POOL, Series.BOT)}
        self._pooled = {series: self._issued[series] + size for series, size in pool.items()}
        bots = self.keys.logins(Series.BOT, 0, max(self._issued[Series.BOT], pool.get(Series.BOT, 0)))
        self._bots = dict.fromkeys(bots, -math.inf)
        """When each bot login was last handed out."""
        self._banned: set[str] = set()
        self._changed = asyncio.Event()
        self._lock = asyncio.Lock()
        self._waiting = 0

    def identify(self, login: str) -> Identity | None:
        if login in self._banned:
            return None
        if login in self._bots:
            return Identity(login, f"bot {int(login[len(self.keys.tag) + 1 :]) + 1}", bot=True)
        row = self._stored.get(login)
        return Identity(login, row.name, json=row.json) if row and row.role == Series.PLAYER else None

    def resumed(self, join: Resumable, series: Series) -> str | None:
        """The login that a join shows, if it is still good."""
        row = self._stored.get(join.login or "")
        if row is None or row.role != series or not same_secret(join.password, self.keys.password(row.login)):
            return None
        if row.login in self._banned:
            raise Refused(429, f"this login sent too fast and is cut off for {limits.FLOOD_BAN_S:.0f} s")
        return row.login

    async def issue(self, series: Series, name: str, json: bool, in_use: Container[str], probe: Probe) -> str:
        async with self._turn():
            number = self._issued[series]
            if self._pooled[series] - number <= self._pool[series] // 4:
                self._pooled[series] = number + self._pool[series]
                self._changed.set()
            (login,) = self.keys.logins(series, number, number + 1)
            await probe(login)
            kept = [row.login for row in self._stored.values() if row.role == series]
            evicted = [old for old in kept if old not in in_use][: max(0, len(kept) + 1 - _KEPT[series])]
            await self._save([StoredLogin(login, series, name, json, time.time())], evicted, {series: number + 1})
            return login

    async def rename(self, login: str, name: str, json: bool) -> None:
        old = self._stored[login]
        if (old.name, old.json) != (name, json) or time.time() - old.joined_at > 3600:
            async with self._turn():
                await self._save([StoredLogin(login, old.role, name, json, time.time())], [], {})

    async def lend_bots(self, count: int, in_use: Container[str], probe: Probe) -> list[str]:
        async with self._turn():
            idle_since = time.monotonic() - _BOT_HOLD_S
            free = [bot for bot, at in self._bots.items() if at < idle_since and bot not in in_use][:count]
            total = len(self._bots) + count - len(free)
            if total > limits.BOTS:
                raise Refused(503, f"too many bots: {limits.BOTS} is the limit, and some are in use")
            if added := self.keys.logins(Series.BOT, len(self._bots), total):
                await self._save([], [], {Series.BOT: total})
                self._bots |= dict.fromkeys(added, -math.inf)
                self._changed.set()
            await probe((free + added)[-1])
            self._bots |= dict.fromkeys(free + added, time.monotonic())
            return free + added

    def return_bots(self, logins: list[str]) -> None:
        self._bots |= dict.fromkeys(logins, -math.inf)

    async def revoke(self, login: str) -> None:
        if login in self._stored:
            await self._save([], [login], {})
            self._changed.set()
        else:
            self.ban(login)

    def ban(self, login: str) -> None:
        def lift() -> None:
            self._banned.discard(login)
            self._changed.set()

        self._banned.add(login)
        self._changed.set()
        asyncio.get_running_loop().call_later(limits.FLOOD_BAN_S, lift)

    def granted(self) -> list[str]:
        pooled = [login for s in POOL for login in self.keys.logins(s, self._issued[s], self._pooled[s])]
        every = [self.keys.server, self.keys.lookout, *self._stored, *pooled, *self._bots]
        return [login for login in every if login not in self._banned]

    def grants(self, logins: list[str]) -> Grants:
        return Grants(arena=self._arena, grants=self.keys.grants(logins))

    async def publish_grants(self, folder: Path) -> None:
        """Keep the broker's file of logins current."""

        def write(logins: list[str]) -> None:
            write_private(folder / f"{self.keys.tag}{SUFFIX}", self.grants(logins).model_dump_json())

        while True:
            self._changed.clear()
            try:
                await asyncio.to_thread(write, self.granted())
            except OSError as error:
                log.warning("the broker's logins cannot be written to %s: %s", folder, error.strerror)
                await asyncio.sleep(10)
                continue
            await asyncio.sleep(_REWRITE_S)
            await self._changed.wait()

    async def _save(self, add: list[StoredLogin], drop: list[str], issued: dict[Series, int]) -> None:
        try:
            await self._store.call(self._store.change_logins, add, drop, {s.value: n for s, n in issued.items()})
        except sqlite3.Error as error:
            raise Refused(503, f"the login cannot be stored: {error}") from error
        for login in drop + [row.login for row in add]:
            self._stored.pop(login, None)
        self._stored |= {row.login: row for row in add}
        self._issued |= issued

    @contextlib.asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        if self._waiting >= limits.JOINS_WAITING:
            raise Refused(503, "too many joins are waiting; try again in a moment")
        self._waiting += 1
        try:
            try:
                await asyncio.wait_for(self._lock.acquire(), limits.CONNECT_S)
            except TimeoutError:
                raise Refused(503, "joins are held up by the broker or the disk; try again in a moment") from None
            try:
                yield
            finally:
                self._lock.release()
        finally:
            self._waiting -= 1
