"""Which guest's room gives way when the host is full and someone asks for another."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from rezhorde.protocol import limits


@dataclass
class Use:
    opener: str | None = None
    """The address of the guest who opened the room. None for the operator's."""
    opened_s: float = 0.0
    heard_s: float = -math.inf
    """When a HUD last spoke in it."""


class Held(NamedTuple):
    code: str
    use: Use
    players: int
    awaits_someone: bool = False
    """Whether a seat in it is held for a match."""


def giving_way(rooms: list[Held], asker: str | None, now_s: float) -> str | None:
    """First a room that nobody ever came to. Then one that is deserted, or of an address with most rooms."""
    settled = [room for room in rooms if room.use.opener and now_s - room.use.opened_s >= limits.ROOM_HELD_S]
    held = Counter(room.use.opener for room in rooms)
    hoarders = {opener for opener, count in held.items() if count > max(1, len(rooms) / 2)}
    settled = [room for room in settled if not room.awaits_someone or room.use.opener in hoarders - {asker}]
    if unvisited := [room for room in settled if room.use.heard_s == -math.inf]:
        return min(unvisited, key=lambda room: room.use.opened_s).code
    hoarded = [room for room in settled if room.use.opener in hoarders]
    deserted = [room for room in hoarded if now_s - room.use.heard_s >= limits.ROOM_HELD_S]
    if deserted := deserted or [room for room in settled if now_s - room.use.heard_s >= limits.ROOM_BREAK_S]:
        return min(deserted, key=lambda room: room.use.heard_s).code
    # A game in progress ends only for another address, and only while that leaves the two no less equal.
    if in_play := [room for room in hoarded if held[room.use.opener] > held[asker] + 1]:
        return min(in_play, key=lambda room: room.players).code
    return None
