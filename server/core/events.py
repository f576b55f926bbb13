"""The recent events that views repeat."""

from collections import deque

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import EVENT, NO_KIND, EventType, Records


class Events:
    def __init__(self, repeat_ticks: int) -> None:
        self._last_id = 0
        self._open: list[tuple[float, ...]] = []
        self._ticks: deque[Records] = deque(maxlen=repeat_ticks)

    def add(
        self,
        what: EventType,
        at: complex,
        other: complex = 0j,
        *,
        amount: float = 0.0,
        amount2: float = 0.0,
        player: int = 0,
        monster: int = 0,
        kind: int = NO_KIND,
    ) -> None:
        if len(self._open) < limits.EVENTS_KEPT:
            self._last_id = (self._last_id + 1) & limits.LAST_ID
            place = (at.real, at.imag, other.real, other.imag)
            self._open.append((self._last_id, *place, amount, amount2, player, monster, int(what), kind))

    def close_tick(self) -> None:
        self._ticks.append(np.array(self._open, EVENT))
        self._open.clear()

    def recent(self) -> Records:
        return np.frombuffer(b"".join(rows.tobytes() for rows in self._ticks), EVENT)
