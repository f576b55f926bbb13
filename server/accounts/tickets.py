"""Single-use tickets, by which the host's own back end vouches for a player.

A cluster keeps them in its database. A single server keeps them in memory, so a restart voids them.
"""

import hashlib
import secrets
from typing import NamedTuple

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.storage.store import Connection, Store


class Ticket(NamedTuple):
    account: str
    name: str
    room: str | None
    expires_at: float
    data: str | None = None
    """As JSON."""


class Tickets:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def issue(self, account: str, name: str, room: str | None, now: float, data: str | None = None) -> str:
        token = secrets.token_urlsafe(24)
        await self._store.write(_issue, _key(token), Ticket(account, name, room, now + limits.TICKET_S, data), now)
        return token

    async def check(self, token: str, now: float) -> Ticket:
        return await self._store.read(_find, _key(token), now)

    async def take(self, token: str, now: float) -> Ticket:
        return await self._store.write(_take, _key(token), now)

    async def give_back(self, token: str, ticket: Ticket) -> None:
        """For a join that failed through no fault of the ticket's."""
        await self._store.write(_add, _key(token), ticket)


def _issue(db: Connection, key: str, ticket: Ticket, now: float) -> None:
    db.execute("DELETE FROM tickets WHERE expires_at <= ?", (now,))
    if db.execute("SELECT count(*) FROM tickets").fetchone()[0] >= limits.TICKETS:
        raise Refused(503, f"{limits.TICKETS} tickets are waiting to be used, which is the limit")
    _add(db, key, ticket)


def _add(db: Connection, key: str, ticket: Ticket) -> None:
    db.execute("INSERT INTO tickets VALUES (?,?,?,?,?,?)", (key, *ticket))


def _find(db: Connection, key: str, now: float) -> Ticket:
    row = db.execute("SELECT * FROM tickets WHERE key = ? AND expires_at > ?", (key, now)).fetchone()
    if row is None:
        raise _spent()
    return Ticket(*row[1:])


def _take(db: Connection, key: str, now: float) -> Ticket:
    """Of two nodes that both find it, only one deletes it."""
    ticket = _find(db, key, now)
    if not db.execute("DELETE FROM tickets WHERE key = ?", (key,)).rowcount:
        raise _spent()
    return ticket


def _spent() -> Refused:
    return Refused(403, "that ticket has been used, or has expired")


def _key(token: str) -> str:
    """Hashed, so that neither the table nor the time that a search takes gives a ticket away."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
