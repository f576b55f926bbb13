"""The `event` that every handler is given."""

from dataclasses import dataclass, field
from operator import attrgetter, is_
from typing import Any

from rezhorde.server.core.scripting.monster_handle import MonsterHandle
from rezhorde.server.core.scripting.player_handle import PlayerHandle
from rezhorde.server.core.scripting.prop_handle import PropHandle


@dataclass(slots=True)
class ScriptEvent:
    """docs/scripts.md says which fields each event fills."""

    player: PlayerHandle | None = None
    monster: MonsterHandle | None = None
    damage: float = 0.0
    cause: str | None = None
    kinds: list[str] = field(default_factory=list)
    pickup: str | None = None
    prompt: str | None = None
    option: str | None = None
    index: int | None = None
    returning: bool = False
    won: bool = False
    data: Any = field(default_factory=dict)
    prop: PropHandle | None = None
    action: str | None = None
    target: MonsterHandle | PlayerHandle | PropHandle | None = None
    type: str | None = None
    refusal: str | None = None
    result: Any = None
    error: str | None = None

    def facts(self) -> tuple[object, ...]:
        """The fields that a handler cannot change the game by."""
        facts: tuple[object, ...] = _read_facts(self)
        return facts

    def changed_since(self, facts: tuple[object, ...]) -> list[str]:
        if all(map(is_, facts, _read_facts(self))):
            return []
        changed = [name for name, old, new in zip(_FACTS, facts, self.facts(), strict=True) if old is not new]
        # Only damage that has yet to land has a target.
        return [name for name in changed if name != "damage"] if self.target else changed


_FACTS = (
    "player",
    "monster",
    "damage",
    "cause",
    "pickup",
    "option",
    "index",
    "returning",
    "won",
    "prop",
    "action",
    "target",
)
_read_facts = attrgetter(*_FACTS)
