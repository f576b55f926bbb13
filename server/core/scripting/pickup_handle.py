"""A pickup, as a script holds one."""

from rezhorde.server.core.scripting.thing import Context, Thing
from rezhorde.server.core.state.lying import Lying


class PickupHandle(Thing):
    """One that is gone keeps its last place."""

    __slots__ = ("_handles", "_last", "id", "kind")

    def __init__(self, handles: Context, lying: Lying) -> None:
        self._handles = handles
        self._last = lying
        self.id = lying.id
        self.kind = list(handles.world.game.pickups)[lying.type]

    def __repr__(self) -> str:
        return f"<{self.kind} {self.id} at ({self.x:.1f}, {self.y:.1f})>"

    @property
    def alive(self) -> bool:
        """Whether it still lies there."""
        return self._handles.actions.lying(self.id) is not None

    @property
    def x(self) -> float:
        return self._state.at.real

    @property
    def y(self) -> float:
        return self._state.at.imag

    @property
    def _state(self) -> Lying:
        self._last = self._handles.actions.lying(self.id) or self._last
        return self._last
