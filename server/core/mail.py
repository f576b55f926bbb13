"""What the core sends, and to whom. It knows no topics: rooms/routing.py chooses those."""

from typing import NamedTuple

from rezhorde.protocol.wire.internal import Orders, Scan, Sleepers
from rezhorde.protocol.wire.messages import RollCall

ForPlayer = tuple[str, bytes]
"""A login, and a payload in the encoding that its HUD asked for. It is a bare tuple because every view is one."""


class ForRezzer(NamedTuple):
    login: str
    message: Orders


class ForRezzers(NamedTuple):
    """All that serve the room."""

    message: Scan | Sleepers


class ForEveryone(NamedTuple):
    """The room's players and its rezzers."""

    message: RollCall


Announcement = ForRezzer | ForRezzers | ForEveryone
