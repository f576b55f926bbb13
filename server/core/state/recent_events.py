"""The recent events that views repeat, as the rows that the wire carries."""

from collections import deque
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import EVENT, NO_KIND, EventType, Records
from rezhorde.server.core import events


def _row(
    what: EventType,
    at: complex,
    other: complex = 0j,
    amount: float = 0.0,
    amount2: float = 0.0,
    player: int = 0,
    monster: int = 0,
    kind: int = NO_KIND,
) -> tuple[float, ...]:
    return (at.real, at.imag, other.real, other.imag, amount, amount2, player, monster, int(what), kind)


def _hit(hit: events.MonsterHit) -> tuple[float, ...]:
    what, other = (EventType.GUARD, hit.warden_at) if hit.warden else (EventType.HIT, hit.source.at)
    return _row(what, hit.at, other, hit.damage, hit.warden_damage, hit.player, hit.monster, hit.kind)


def _hurt(hurt: events.PlayerHurt) -> tuple[float, ...]:
    by = hurt.source
    return _row(EventType.STRIKE, hurt.at, by.at, hurt.damage, player=hurt.player, monster=by.monster, kind=by.kind)


def _prop_hit(hit: events.PropHit) -> tuple[float, ...]:
    by = hit.source
    return _row(EventType.PROP_HIT, hit.at, by.at, hit.damage, player=hit.player, monster=by.monster, kind=hit.kind)


def _prop_broken(broken: events.PropBroken) -> tuple[float, ...]:
    at = complex(broken.prop.x, broken.prop.y)
    return _row(EventType.PROP_BREAK, at, player=broken.player, monster=broken.source.monster, kind=broken.kind)


_ROWS: dict[type, Callable[[Any], tuple[float, ...]]] = {
    events.ShotFired: lambda e: _row(EventType.SHOT, e.start, e.end, player=e.player, kind=e.weapon),
    events.MonsterHit: _hit,
    events.MonsterKilled: lambda e: _row(EventType.KILL, e.at, player=e.player, monster=e.monster, kind=e.kind),
    events.ThrallRaised: lambda e: _row(EventType.RAISE, e.at, player=e.player, monster=e.monster, kind=e.kind),
    events.PlayerHurt: _hurt,
    events.PlayerDied: lambda e: _row(EventType.DEATH, e.at, player=e.player, kind=e.kind),
    events.PlayerDowned: lambda e: _row(EventType.DOWN, e.at, player=e.player),
    events.PlayerRevived: lambda e: _row(EventType.REVIVE, e.at, player=e.player),
    events.Healed: lambda e: _row(EventType.HEAL, e.at, amount=e.amount, player=e.player, monster=e.monster),
    events.BlastWentOff: lambda e: _row(EventType.BLAST, e.at, amount=e.radius_m, kind=e.weapon),
    events.EffectPlayed: lambda e: _row(EventType.EFFECT, e.at, amount=e.radius_m, kind=e.effect),
    events.StunBurst: lambda e: _row(EventType.STUN, e.at, amount=e.radius_m, player=e.player),
    events.PickupTaken: lambda e: _row(EventType.PICKUP, e.at, player=e.player, kind=e.type),
    events.PropHit: _prop_hit,
    events.PropBroken: _prop_broken,
}


def event_columns(event: events.CoreEvent) -> tuple[float, ...] | None:
    """The columns of its row after the id, if players can see it."""
    row = _ROWS.get(type(event))
    return row(event) if row else None


class RecentEvents:
    def __init__(self, repeat_ticks: int) -> None:
        self._last_id = 0
        self._this_tick: list[tuple[float, ...]] = []
        self._ticks: deque[bytes] = deque(maxlen=repeat_ticks)

    def note(self, event: events.CoreEvent) -> None:
        if len(self._this_tick) < limits.EVENTS_KEPT and (columns := event_columns(event)):
            self._last_id = (self._last_id + 1) & limits.LAST_ID
            self._this_tick.append((self._last_id, *columns))

    def close_tick(self) -> None:
        self._ticks.append(np.array(self._this_tick, EVENT).tobytes() if self._this_tick else b"")
        self._this_tick.clear()

    def firsts_after(self, ticks: list[int], now: int) -> list[int]:
        """For each tick, the first of the recent rows that happened later."""
        starts = list(accumulate((len(rows) // EVENT.itemsize for rows in self._ticks), initial=0))
        oldest = now - len(self._ticks)
        return [starts[tick - oldest] if tick > oldest else 0 for tick in ticks]

    def rows(self) -> Records:
        return np.frombuffer(b"".join(self._ticks), EVENT)
