"""Hands out spare logins that the broker already knows, and takes them back."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Container, Iterable
from dataclasses import dataclass

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.mqtt.grants import Grants
from rezhorde.protocol.wire.api import Encoding, Resumable
from rezhorde.server.accounts.keyring import Keyring, Series, same_secret
from rezhorde.server.core.identity import Identity
from rezhorde.server.fair_lock import FairLock
from rezhorde.server.storage import tables
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.store import StorageError, Store
from rezhorde.server.storage.tables import Change, IssuedLogins, RevokedLogin, StoredLogin

# A reload stalls Mosquitto, so this many spare logins are added at a time.
SPARE = {Series.PLAYER: 128, Series.REZZER: 32}
_KEPT = {Series.PLAYER: limits.STORED_PLAYER_LOGINS, Series.REZZER: limits.STORED_REZZER_LOGINS}
_BOT_HOLD_S = 30.0
_REFRESH_S = 3600.0
_THE_HOST = "the host"
Probe = Callable[[str], Awaitable[None]]


@dataclass
class Bot:
    lent_until_s: float = -math.inf
    room: str | None = None
    compact: bool = False


class Logins:
    @classmethod
    async def load(cls, store: Store, journal: Journal, arena: str, spare: dict[Series, int] = SPARE) -> "Logins":
        return cls(store, journal, arena, spare, await store.read(tables.meta), await store.read(tables.logins))

    def __init__(
        self,
        store: Store,
        journal: Journal,
        arena: str,
        spare: dict[Series, int],
        meta: dict[str, str],
        stored: list[StoredLogin],
    ) -> None:
        self._store = store
        self._journal = journal
        self._arena = arena
        self._spare = spare
        self.keys = Keyring(meta)
        self._stored = {row.login: row for row in stored}
        self._issued = {series: int(meta.get(series, 0)) for series in (*SPARE, Series.BOT)}
        self._apply(journal.waiting.values())
        self._granted = {series: self._issued[series] + size for series, size in spare.items()}
        bots = self.keys.logins(Series.BOT, 0, max(self._issued[Series.BOT], spare.get(Series.BOT, 0)))
        self._bots = {login: Bot() for login in bots}
        self._banned: dict[str, str] = {}
        """The logins that are shut out for now, each with the reason."""
        self._superseded: deque[str] = deque(maxlen=limits.PLAYERS)
        self.tickets_only = False
        """Whether guests' logins from before are turned away. They stay stored."""
        self.changed = asyncio.Event()
        """Set when the logins that the broker should know are no longer the same."""
        self._lock = FairLock(limits.JOIN_WAIT_S, "joins are held up by the broker or the disk")

    def identify(self, login: str) -> Identity | None:
        if login in self._banned:
            return None
        if bot := self._bots.get(login):
            number = int(login[len(self.keys.tag) + 1 :]) + 1
            return Identity(login, f"bot {number}", bot=True, compact=bot.compact)
        row = self._stored.get(login)
        if row is None or row.role != Series.PLAYER or self._lacks_ticket(row):
            return None
        return Identity(
            login, row.name, json=row.json, compact=bool(row.compact), account=row.account, ticket=row.ticket
        )

    def room_of(self, login: str) -> str | None:
        known = self._stored.get(login) or self._bots.get(login)
        return known.room if known else None

    def assign_bot(self, login: str, room: str | None, compact: bool = False, until_returned: bool = False) -> None:
        self._bots[login] = Bot(math.inf if until_returned else self._bots[login].lent_until_s, room, compact)

    def why_shut_out(self, login: str) -> str:
        return self._banned.get(login, "replaced" if login in self._superseded else "unknown")

    def others_of_account(self, who: Identity) -> list[str]:
        rows = self._stored.values() if who.account else ()
        return [row.login for row in rows if row.account == who.account and row.login != who.login]

    def is_genuine(self, join: Resumable) -> bool:
        """Whether its password is its login's, wherever that is and whatever has become of it."""
        return join.login is not None and same_secret(join.password, self.keys.password(join.login))

    def resumed(self, join: Resumable, series: Series) -> str | None:
        """The login that a join shows, if it is still good."""
        row = self._stored.get(join.login or "")
        if row is None or row.role != series or not self.is_genuine(join):
            return None
        if self._lacks_ticket(row):
            return None
        if row.login in self._banned:
            raise Refused(429, f"this login sent too fast and is cut off for {limits.FLOOD_BAN_S:.0f} s")
        return row.login

    async def issue(
        self,
        series: Series,
        name: str,
        encoding: Encoding,
        in_use: Container[str],
        probe: Probe,
        room: str | None = None,
        account: str | None = None,
        address: str = _THE_HOST,
        ticket: str | None = None,
    ) -> str:
        async with self._lock.turn(address):
            if self._granted[series] - self._issued[series] <= self._spare[series] // 4:
                await self._add_spares(series)
            number = self._issued[series]
            (login,) = self.keys.logins(series, number, number + 1)
            await probe(login)
            kept = [row.login for row in self._stored.values() if row.role == series]
            evicted = [old for old in kept if old not in in_use][: max(0, len(kept) + 1 - _KEPT[series])]
            row = StoredLogin(
                login, series, name, encoding == "json", time.time(), room, account, encoding == "compact", ticket
            )
            await self._save(series, IssuedLogins(series, number + 1), *map(RevokedLogin, evicted), row)
            return login

    def update(self, login: str, name: str, encoding: Encoding, room: str | None = None) -> None:
        """A good login waits for neither strangers nor the database. Only a move to another room can be refused."""
        old = self._stored[login]
        new = old._replace(name=name, json=encoding == "json", compact=encoding == "compact", room=room)
        if new == old and time.time() - old.joined_at < _REFRESH_S:
            return
        new = new._replace(joined_at=time.time())
        if new.room != old.room:
            self._journal.keep_if_roomy(new)
        else:
            self._journal.queue(new)
        self._apply([new])

    async def lend_bots(self, count: int, in_use: Container[str], probe: Probe) -> list[str]:
        async with self._lock.turn(_THE_HOST):
            idle = (login for login, bot in self._bots.items() if bot.lent_until_s < time.monotonic())
            free = [bot for bot in idle if bot not in in_use and bot not in self._banned][:count]
            total = len(self._bots) + count - len(free)
            if total > limits.BOTS:
                raise Refused(503, f"too many bots: {limits.BOTS} is the limit, and some are in use")
            if added := await self._add_bots(count - len(free)) if count > len(free) else []:
                self._bots |= {login: Bot() for login in added}
                self.changed.set()
            await probe((free + added)[-1])
            for login in free + added:
                self._bots[login].lent_until_s = time.monotonic() + _BOT_HOLD_S
            return free + added

    def return_bots(self, logins: list[str]) -> None:
        for login in logins:
            self._bots.get(login, Bot()).lent_until_s = -math.inf

    def revoke(self, login: str) -> None:
        """A bot's login is only rested."""
        if login in self._stored:
            self._journal.keep(RevokedLogin(login))
            del self._stored[login]
        self.ban(login, "kicked")

    def supersede(self, login: str) -> None:
        """Its account has a newer one. The broker forgets it at its next reload, which this is not worth."""
        self._journal.try_to_keep(RevokedLogin(login))
        del self._stored[login]
        self._superseded.append(login)

    def ban(self, login: str, reason: str) -> None:
        def lift() -> None:
            self._banned.pop(login, None)
            self.changed.set()

        self._banned[login] = reason
        self.changed.set()
        asyncio.get_running_loop().call_later(limits.FLOOD_BAN_S, lift)

    def granted(self) -> list[str]:
        unissued = [login for s in SPARE for login in self.keys.logins(s, self._issued[s], self._granted[s])]
        every = [self.keys.server, self.keys.observer, *self._stored, *unissued, *self._bots]
        return [login for login in every if login not in self._banned]

    def grants(self, logins: list[str]) -> Grants:
        return Grants(arena=self._arena, grants=self.keys.grants(logins))

    async def _add_spares(self, series: Series) -> None:
        self._granted[series] = self._issued[series] + self._spare[series] + self._lock.waiting
        self.changed.set()

    async def _add_bots(self, count: int) -> list[str]:
        await self._save(Series.BOT, IssuedLogins(Series.BOT, len(self._bots) + count))
        return self.keys.logins(Series.BOT, len(self._bots), len(self._bots) + count)

    def _lacks_ticket(self, row: StoredLogin) -> bool:
        return self.tickets_only and row.role == Series.PLAYER and not row.account

    async def _save(self, series: Series, *changes: Change) -> None:
        """A rezzer must get in whatever ails the database. Guests wait for it, or they could fill the journal."""
        try:
            if series is Series.REZZER:
                for change in changes:
                    self._journal.keep(change)
            else:
                await self._store.write(tables.apply_changes, changes)
        except StorageError as error:
            raise Refused(503, f"the login cannot be stored: {error}") from error
        self._apply(changes)

    def _apply(self, changes: Iterable[Change]) -> None:
        for change in changes:
            match change:
                case StoredLogin(login):
                    # The longest unused stay first.
                    self._stored.pop(login, None)
                    self._stored[login] = change
                case RevokedLogin(login):
                    self._stored.pop(login, None)
                case IssuedLogins(series, issued):
                    self._issued[Series(series)] = issued
