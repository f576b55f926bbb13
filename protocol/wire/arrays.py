"""The packed little-endian arrays that carry bulk data inside messages."""

from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Records = NDArray[Any]
# A place or a step is one complex number, x + yj: vector sums and lengths need no second axis.
Points = NDArray[np.complex128]


class Flag:
    """The bits of a monster's `flags`. Plain ints, which numpy fits to any column's width."""

    ASLEEP = 1
    WAKING = 2
    STUNNED = 4
    THRALL = 8
    SUSPENDED = 16
    STRIKING = 32
    LOCKED_ON_YOU = 64
    UNPLACED = 128
    # Frames have no use for the last two, and give their bits other meanings.
    STRANDED = 64
    """It has no way to its target."""
    OFF_PAD = 128
    """Players covered the pads, so it took the best place left."""


class AvatarFlag:
    PROTECTED = 1
    SLOWED = 2
    CHARMED = 4
    WAITING = 8
    DOWN = 16


class EventType(IntEnum):
    SHOT = 1
    HIT = 2
    GUARD = 3
    KILL = 4
    STRIKE = 5
    DEATH = 6
    BLAST = 7
    PICKUP = 8
    STUN = 9
    RAISE = 10
    DOWN = 11
    REVIVE = 12
    HEAL = 13
    PROP_HIT = 14
    PROP_BREAK = 15
    EFFECT = 16


class PickupType(IntEnum):
    """The stock ones. A game's own follow."""

    MEDKIT = 0
    STUN = 1
    CHARM = 2


NO_KIND = 255
# A weapon's projectile has this `kind` for the starting gun, and those after it for the game's `weapons`.
GUN_KIND = 128
# A monster that hunts a prop has this `target`, plus the prop's slot.
PROP_TARGET = limits.LAST_ID + 1 - limits.PROPS

_PLACED = [("id", "<u4"), ("x", "<f4"), ("y", "<f4")]

MONSTER = np.dtype([*_PLACED, ("kind", "u1"), ("health", "u1"), ("flags", "<u2")])
AVATAR = np.dtype([*_PLACED, ("aim", "<f4"), ("health", "u1"), ("flags", "u1")])
PICKUP = np.dtype([*_PLACED, ("type", "u1")])
EVENT = np.dtype(
    [
        *_PLACED,
        ("x2", "<f4"),
        ("y2", "<f4"),
        ("amount", "<f4"),
        ("amount2", "<f4"),
        ("player", "<u4"),
        ("monster", "<u4"),
        ("type", "u1"),
        ("kind", "u1"),
    ]
)
PROJECTILE = np.dtype([*_PLACED, ("vx", "<f4"), ("vy", "<f4"), ("kind", "u1")])
VIEW_LAYOUTS = {"monsters": MONSTER, "avatars": AVATAR, "pickups": PICKUP, "events": EVENT, "projectiles": PROJECTILE}

SCANNED = np.dtype(_PLACED)
BODY = np.dtype([*_PLACED, ("kind", "u1"), ("flags", "u1")])
FRAME = np.dtype([*_PLACED, ("target", "<u4"), ("revision", "<u2"), ("flags", "u1")])
ORDER = np.dtype(
    [
        *_PLACED,
        ("home_x", "<f4"),
        ("home_y", "<f4"),
        ("target", "<u4"),
        ("pace", "<f4"),
        ("awake_until_s", "<f8"),
        ("stunned_until_s", "<f8"),
        ("revision", "<u2"),
        ("kind", "u1"),
        ("flags", "u1"),
    ]
)
IDS = np.dtype("<u4")
# The sum of all pushes on a monster, and the revision at which the server last put it somewhere outright.
SHIFT = np.dtype([("x", "<f8"), ("y", "<f8"), ("moved_revision", "<u2")])
BLOW = np.dtype([("id", "<u4"), ("slot", "<u4")])

# The fullest arena fits every bulk message into one packet, so none needs paging.
_PAYLOAD_BYTES = limits.PACKET_BYTES - (16 << 10)
assert limits.CAP * BODY.itemsize + limits.PLAYERS * (SCANNED.itemsize + 64) < _PAYLOAD_BYTES
assert limits.CAP * FRAME.itemsize + limits.BLOW_ROWS * BLOW.itemsize < _PAYLOAD_BYTES
_NEWS_BYTES = limits.PROP_NEWS_ROWS * 800
assert limits.ORDER_ROWS * ORDER.itemsize + limits.REMOVAL_ROWS * IDS.itemsize + _NEWS_BYTES < _PAYLOAD_BYTES
assert limits.KINDS <= GUN_KIND < GUN_KIND + limits.WEAPONS < NO_KIND
assert limits.EFFECTS < NO_KIND


def unpack(data: bytes, layout: np.dtype[Any]) -> Records:
    if len(data) % layout.itemsize:
        raise Malformed(f"{len(data)} bytes are not whole rows of {layout.itemsize}")
    return np.frombuffer(data, layout)


def pack(layout: np.dtype[Any], at: Points, **columns: Any) -> Records:
    rows = np.zeros(len(at), layout)
    rows["x"] = at.real
    rows["y"] = at.imag
    for name, values in columns.items():
        rows[name] = values
    return rows


def places(rows: Records, x: str = "x", y: str = "y") -> Points:
    at = np.empty(len(rows), np.complex128)
    at.real = rows[x]
    at.imag = rows[y]
    return at


def as_dicts(rows: Records) -> list[dict[str, Any]]:
    names = rows.dtype.names or ()
    return [dict(zip(names, row, strict=True)) for row in rows.tolist()]


def indexes_of(chosen: NDArray[Any]) -> Ints:
    """As `np.flatnonzero`, without its three layers of Python."""
    return chosen.ravel().nonzero()[0]
