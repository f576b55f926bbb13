"""What the monsters, players, props and pickups that a script is given have in common. Each reads the live game."""

from typing import Any

from rezhorde.server.core.script_actions import ScriptActions
from rezhorde.server.core.state.memory import Memory
from rezhorde.server.core.state.post_office import PostOffice
from rezhorde.server.core.state.profiles import Profiles
from rezhorde.server.core.state.world import World


class Context:
    """What handles read and act through."""

    def __init__(
        self, world: World, actions: ScriptActions, memory: Memory, post: PostOffice, profiles: Profiles
    ) -> None:
        self.world = world
        self.actions = actions
        self.memory = memory
        self.post = post
        self.profiles = profiles

    def first_data(self, prop_id: int) -> dict[str, Any]:
        drawn = self.world.game.map.props
        return drawn[prop_id - 1].data if prop_id <= len(drawn) else {}


class Thing:
    """Anything that a script can hold, and that has a place."""

    __slots__ = ()

    @property
    def x(self) -> float | None:
        raise NotImplementedError

    @property
    def y(self) -> float | None:
        raise NotImplementedError

    def distance(self, other: "Thing") -> float:
        return abs(place_of(self) - place_of(other))


def place_of(thing: Thing) -> complex:
    if not isinstance(thing, Thing):
        raise ValueError(f"other should be a monster, a player, a prop or a pickup, not {thing!r}")
    x, y = thing.x, thing.y
    if x is None or y is None:
        raise ValueError(f"{thing!r} has no place until it stands")
    return complex(x, y)
