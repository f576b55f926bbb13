"""Single-use tickets, by which the host's own back end vouches for a player. A restart voids them."""

import hashlib
import secrets
from typing import NamedTuple

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused


class Ticket(NamedTuple):
    account: str
    name: str
    room: str | None
    expires_s: float
    data: str | None = None
    """As JSON."""


class Tickets:
    def __init__(self) -> None:
        self._unused: dict[bytes, Ticket] = {}

    def issue(self, account: str, name: str, room: str | None, now_s: float, data: str | None = None) -> str:
        self._unused = {key: ticket for key, ticket in self._unused.items() if ticket.expires_s > now_s}
        if len(self._unused) >= limits.TICKETS:
            raise Refused(503, f"{limits.TICKETS} tickets are waiting to be used, which is the limit")
        token = secrets.token_urlsafe(24)
        self._unused[_key(token)] = Ticket(account, name, room, now_s + limits.TICKET_S, data)
        return token

    def check(self, token: str, now_s: float) -> Ticket:
        ticket = self._unused.get(_key(token))
        if ticket is None or ticket.expires_s <= now_s:
            raise Refused(403, "that ticket has been used, or has expired")
        return ticket

    def take(self, token: str, now_s: float) -> Ticket:
        self.check(token, now_s)
        return self._unused.pop(_key(token))

    def give_back(self, token: str, ticket: Ticket) -> None:
        """For a join that failed through no fault of the ticket's."""
        self._unused[_key(token)] = ticket


def _key(token: str) -> bytes:
    """Hashed, so that the time that a search takes tells nothing."""
    return hashlib.sha256(token.encode(errors="replace")).digest()
