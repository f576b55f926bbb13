"""The recent events that views repeat, as the rows that the wire carries."""

from collections import deque
from typing import NamedTuple

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import EVENT, NO_KIND, EventType, Ints, Records
from rezhorde.server.core import events


class _Row(NamedTuple):
    type: EventType
    at: complex
    other: complex = 0j
    amount: float = 0.0
    amount2: float = 0.0
    player: int = 0
    monster: int = 0
    kind: int = NO_KIND


def _row(event: events.Event) -> _Row | None:
    match event:
        case events.ShotFired(player, start, end, weapon):
            return _Row(EventType.SHOT, start, end, player=player, kind=weapon)
        case events.MonsterHit(monster, kind, at, damage, player, source, warden, warden_at, warden_damage):
            what, other = (EventType.GUARD, warden_at) if warden else (EventType.HIT, source.at)
            return _Row(what, at, other, damage, warden_damage, player, monster, kind)
        case events.MonsterKilled(monster, kind, at, player):
            return _Row(EventType.KILL, at, player=player, monster=monster, kind=kind)
        case events.ThrallRaised(monster, kind, at, player):
            return _Row(EventType.RAISE, at, player=player, monster=monster, kind=kind)
        case events.PlayerHurt(player, at, damage, source):
            return _Row(
                EventType.STRIKE, at, source.at, damage, player=player, monster=source.monster, kind=source.kind
            )
        case events.PlayerDied(player, at, kind):
            return _Row(EventType.DEATH, at, player=player, kind=kind)
        case events.PlayerDowned(player, at):
            return _Row(EventType.DOWN, at, player=player)
        case events.PlayerRevived(player, at):
            return _Row(EventType.REVIVE, at, player=player)
        case events.Healed(at, amount, player, monster):
            return _Row(EventType.HEAL, at, amount=amount, player=player, monster=monster)
        case events.BlastWentOff(at, radius_m):
            return _Row(EventType.BLAST, at, amount=radius_m)
        case events.StunBurst(player, at, radius_m):
            return _Row(EventType.STUN, at, amount=radius_m, player=player)
        case events.PickupTaken(player, at, pickup):
            return _Row(EventType.PICKUP, at, player=player, kind=pickup)
    return None


def event_columns(event: events.Event) -> tuple[float, ...] | None:
    """The columns of its row after the id, if players can see it."""
    row = _row(event)
    if row is None:
        return None
    places = (row.at.real, row.at.imag, row.other.real, row.other.imag)
    return (*places, row.amount, row.amount2, row.player, row.monster, int(row.type), int(row.kind))


class Sightings:
    def __init__(self, repeat_ticks: int) -> None:
        self._last_id = 0
        self._this_tick: list[tuple[float, ...]] = []
        self._ticks: deque[bytes] = deque(maxlen=repeat_ticks)

    def note(self, event: events.Event) -> None:
        if len(self._this_tick) < limits.EVENTS_KEPT and (columns := event_columns(event)):
            self._last_id = (self._last_id + 1) & limits.LAST_ID
            self._this_tick.append((self._last_id, *columns))

    def close_tick(self) -> None:
        self._ticks.append(np.array(self._this_tick, EVENT).tobytes())
        self._this_tick.clear()

    def ages(self) -> Ints:
        """How many ticks ago each of the recent events happened."""
        counts = [len(rows) // EVENT.itemsize for rows in self._ticks]
        return np.repeat(np.arange(len(counts))[::-1], counts)

    def recent(self) -> Records:
        return np.frombuffer(b"".join(self._ticks), EVENT)
