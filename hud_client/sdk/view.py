"""A view as a program wants it: plain rows, unpacked only when asked for."""

from functools import cached_property
from typing import NamedTuple

from rezhorde.protocol.wire import arrays, messages
from rezhorde.protocol.wire.arrays import AvatarFlag, EventType, Flag, PickupType, Records, unpack


class Monster(NamedTuple):
    id: int
    kind: str
    x: float
    y: float
    health: float
    """From 0 to 1."""
    asleep: bool
    waking: bool
    stunned: bool
    thrall: bool
    locked_on_you: bool


class Avatar(NamedTuple):
    id: int
    x: float
    y: float
    aim: float
    health: float
    """From 0 to 1."""
    waiting: bool


class Pickup(NamedTuple):
    id: int
    type: str
    x: float
    y: float


class Event(NamedTuple):
    """docs/protocol.md says what each field means for each type."""

    id: int
    type: str
    x: float
    y: float
    x2: float
    y2: float
    amount: float
    amount2: float
    player: int
    monster: int
    kind: str | None


_PICKUPS = {member.value: member.name.lower() for member in PickupType}
_EVENTS = {member.value: member.name.lower() for member in EventType}
_MONSTER_FLAGS = (Flag.ASLEEP, Flag.WAKING, Flag.STUNNED, Flag.THRALL, Flag.LOCKED_ON_YOU)


class View:
    """What one player sees at one tick."""

    def __init__(self, message: messages.View, kinds: list[str], team: list[messages.Mate]) -> None:
        self._message = message
        self._kinds = dict(enumerate(kinds))
        self.me = message.me
        self.summary = message.summary
        self.team = team
        self.tick = message.tick
        self.time_s = message.time_s
        self.paused = message.paused
        self.roll_call_in_s = message.roll_call_in_s
        self.population = message.population

    @property
    def active(self) -> bool:
        return self.me.state is messages.RunState.ACTIVE

    @cached_property
    def monsters(self) -> list[Monster]:
        return [
            Monster(number, self._kinds.get(kind, "?"), x, y, health / 255, *(bool(flags & f) for f in _MONSTER_FLAGS))
            for number, x, y, kind, health, flags in unpack(self._message.monsters, arrays.MONSTER).tolist()
        ]

    @cached_property
    def avatars(self) -> list[Avatar]:
        return [
            Avatar(number, x, y, aim, health / 255, bool(flags & AvatarFlag.WAITING))
            for number, x, y, aim, health, flags in unpack(self._message.avatars, arrays.AVATAR).tolist()
        ]

    @cached_property
    def pickups(self) -> list[Pickup]:
        rows = unpack(self._message.pickups, arrays.PICKUP).tolist()
        return [Pickup(number, _PICKUPS.get(what, "?"), x, y) for number, x, y, what in rows]


def events_of(rows: Records, kinds: list[str]) -> list[Event]:
    names = dict(enumerate(kinds))
    return [
        Event._make(
            (number, _EVENTS.get(what, "?"), *rest, (_PICKUPS if what == EventType.PICKUP else names).get(kind))
        )
        for number, *rest, what, kind in sorted(rows.tolist())
    ]
