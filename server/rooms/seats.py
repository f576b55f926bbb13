"""Seats that are held for matched players."""

from collections.abc import Collection
from typing import Protocol

from rezhorde.protocol import limits
from rezhorde.server.core.room_core import RoomCore


class Holds:
    """Each is for a holder: an account, or else an address. Any join of that holder's claims it."""

    def __init__(self) -> None:
        self._held: list[tuple[str, float]] = []
        """Each one's holder and end, oldest first."""

    def holders(self, now_s: float) -> list[str]:
        self._held = [(holder, until_s) for holder, until_s in self._held if until_s > now_s]
        return [holder for holder, _ in self._held]

    def add(self, holder: str, now_s: float) -> None:
        self._held.append((holder, now_s + limits.MATCH_HELD_S))

    def claim(self, names: Collection[str], now_s: float) -> None:
        """`names` are all that the player goes by, the most exact first."""
        holders = self.holders(now_s)
        if holder := next((name for name in names if name in holders), None):
            del self._held[holders.index(holder)]


class Seated(Protocol):
    core: RoomCore
    holds: Holds


def free_for_a_match(room: Seated, now_s: float) -> int:
    """A join may oust someone who has been silent for a moment, but a match does not count on that."""
    report = room.core.report
    unused = min(report.free_seats(), report.venue.seats - report.present())
    return max(0, unused - len(room.holds.holders(now_s)))
