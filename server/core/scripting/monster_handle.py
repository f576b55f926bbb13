"""A monster, as a script holds one."""

from typing import Any

from rezhorde.protocol.game.kinds import TOP_PACE
from rezhorde.protocol.wire.arrays import Flag
from rezhorde.server.core.scripting.arguments import number
from rezhorde.server.core.scripting.thing import Context, Thing


class MonsterHandle(Thing):
    """One that was ordered onto a pad has no place until it stands. One that is gone keeps its last place."""

    __slots__ = ("__weakref__", "_at", "_handles", "_max_hp", "id", "kind")

    def __init__(self, handles: Context, monster_id: int, kind: str, max_hp: float) -> None:
        self._handles = handles
        self._at: complex | None = None
        self._max_hp = max_hp
        self.id = monster_id
        self.kind = kind

    def __repr__(self) -> str:
        place = "on its way" if self._place() is None else f"at ({self.x:.1f}, {self.y:.1f})"
        return f"<{self.kind} {self.id} {place} with {self.hp:g} hp>"

    @property
    def alive(self) -> bool:
        return self._row() is not None or self._handles.actions.is_ordered(self.id)

    @property
    def hp(self) -> float:
        row = self._row()
        if row is None:
            return self._max_hp if self.alive else 0.0
        return float(self._handles.world.monsters.hp[row])

    @property
    def max_hp(self) -> float:
        return self._max_hp

    @property
    def thrall(self) -> bool:
        row = self._row()
        return row is not None and bool(self._handles.world.monsters.flags[row] & Flag.THRALL)

    @property
    def speed_mps(self) -> float:
        return self._handles.actions.pace_of(self.id) * self._handles.world.game.kinds[self.kind].speed_mps

    @speed_mps.setter
    def speed_mps(self, speed_mps: float) -> None:
        usual_mps = self._handles.world.game.kinds[self.kind].speed_mps
        wanted_mps = number("speed_mps", speed_mps, 0, TOP_PACE * usual_mps)
        self._handles.actions.set_pace(self.id, wanted_mps / usual_mps if usual_mps else 1.0)

    @property
    def data(self) -> dict[Any, Any]:
        """The script's own notes, until the end of the tick in which it goes."""
        return self._handles.memory.monsters.setdefault(self.id, {})

    @property
    def x(self) -> float | None:
        at = self._place()
        return None if at is None else at.real

    @property
    def y(self) -> float | None:
        at = self._place()
        return None if at is None else at.imag

    def _row(self) -> int | None:
        return self._handles.world.monsters.row_of(self.id)

    def _master(self) -> int:
        """The run that gets a thrall's kills."""
        row = self._row()
        return 0 if row is None else int(self._handles.world.monsters.master[row])

    def _place(self) -> complex | None:
        if (row := self._row()) is not None:
            self._at = complex(self._handles.world.monsters.at[row])
        return self._at
