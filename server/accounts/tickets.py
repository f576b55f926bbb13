"""Single-use tickets, by which the host's own back end vouches for a player. A restart voids them."""

import hashlib
import secrets
from typing import NamedTuple

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused


class Voucher(NamedTuple):
    account: str
    name: str
    room: str | None
    expires_s: float


class Tickets:
    def __init__(self) -> None:
        self._unused: dict[bytes, Voucher] = {}

    def issue(self, account: str, name: str, room: str | None, now_s: float) -> str:
        self._unused = {key: voucher for key, voucher in self._unused.items() if voucher.expires_s > now_s}
        if len(self._unused) >= limits.TICKETS:
            raise Refused(503, f"{limits.TICKETS} tickets are waiting to be used, which is the limit")
        ticket = secrets.token_urlsafe(24)
        self._unused[_key(ticket)] = Voucher(account, name, room, now_s + limits.TICKET_S)
        return ticket

    def take(self, ticket: str, now_s: float) -> Voucher:
        voucher = self._unused.pop(_key(ticket), None)
        if voucher is None or voucher.expires_s <= now_s:
            raise Refused(403, "that ticket has been used, or has expired")
        return voucher

    def give_back(self, ticket: str, voucher: Voucher) -> None:
        """For a join that failed through no fault of the ticket's."""
        self._unused[_key(ticket)] = voucher


def _key(ticket: str) -> bytes:
    """Hashed, so that the time that a search takes tells nothing."""
    return hashlib.sha256(ticket.encode(errors="replace")).digest()
