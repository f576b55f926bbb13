"""A prop, as a script holds one."""

import copy
from operator import attrgetter
from typing import Any

from rezhorde.protocol.space.props import is_broken
from rezhorde.protocol.wire.messages import PropState
from rezhorde.server.core.scripting.arguments import notes, shown_text
from rezhorde.server.core.scripting.thing import Context, Thing


def _prop_field(name: str, changed_by: str | None = None) -> Any:
    def refuse(prop: object, value: object) -> None:
        raise AttributeError(f"prop.{name} cannot be set" + (f"; use {changed_by}" if changed_by else ""))

    return property(attrgetter(f"_state.{name}"), refuse)


class PropHandle(Thing):
    """One that is gone keeps its last state."""

    __slots__ = ("_handles", "_last")

    id: int = _prop_field("id")
    kind: str = _prop_field("kind")
    name: str | None = _prop_field("name")
    x: float = _prop_field("x", "game.move")
    y: float = _prop_field("y", "game.move")
    w: float = _prop_field("w")
    h: float = _prop_field("h")
    hp: float = _prop_field("hp", "game.hurt or game.heal")
    max_hp: float = _prop_field("max_hp")

    def __init__(self, handles: Context, prop: PropState) -> None:
        self._handles = handles
        self._last = prop

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PropHandle) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name or self.id!r} at ({self.x:.1f}, {self.y:.1f})>"

    @property
    def alive(self) -> bool:
        """Whether it is on the map, broken or not."""
        return self._handles.world.props.present(self._last) is not None

    @property
    def broken(self) -> bool:
        return is_broken(self._state)

    @property
    def solid(self) -> bool:
        """A broken one never is. What was set holds again once it is healed."""
        return self._state.solid

    @solid.setter
    def solid(self, solid: bool) -> None:
        if solid not in (True, False):
            raise ValueError(f"solid should be True or False, not {solid!r}")
        if solid and self._state.blocks == "none":
            raise ValueError(f"solid cannot be True: give [props.{self.kind}] a `blocks`, to say whose way it bars")
        self._handles.actions.set_solid(self._state, bool(solid))

    @property
    def use(self) -> str | None:
        return self._state.use

    @use.setter
    def use(self, prompt: str | None) -> None:
        if not isinstance(prompt, str | None):
            raise ValueError(f"use should be a prompt or None, not {prompt!r}")
        self._handles.actions.set_use(self._state, shown_text(prompt) if prompt else None)

    @property
    def data(self) -> dict[Any, Any]:
        kept = self._handles.memory.props
        if self.id not in kept:
            kept[self.id] = copy.deepcopy(self._handles.first_data(self.id))
        return kept[self.id]

    @data.setter
    def data(self, data: dict[Any, Any]) -> None:
        self._handles.memory.props[self.id] = notes("data", data)

    @property
    def _state(self) -> PropState:
        self._last = self._handles.world.props.present(self._last) or self._last
        return self._last
