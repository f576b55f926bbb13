"""A game's props as they stand. The server, each rezzer and each HUD hold a copy, which news keeps in step."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.maps import MapProp
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.cells import clamp
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.space.walls import Edges, Floor
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points, indexes_of
from rezhorde.protocol.wire.messages import PropNews, PropState

Side = Literal["players", "monsters"]
# A hand or a blow meets a prop this far outside it, or an opaque prop would hide itself.
SKIN_M = 0.01


class Trait:
    """The bits that say what a prop does at present."""

    THERE = 1
    BARS_PLAYERS = 2
    BARS_MONSTERS = 4
    OPAQUE = 8
    PLAYERS_HURT = 16
    MONSTERS_HURT = 32
    HUNTED = 64
    USABLE = 128


BARS = {"players": Trait.BARS_PLAYERS, "monsters": Trait.BARS_MONSTERS}
_BLOCKING = Trait.BARS_PLAYERS | Trait.BARS_MONSTERS | Trait.OPAQUE
_TRAITS_OF_SOLID = BARS | {"all": _BLOCKING, "none": 0}


def new_prop(game: Game, slot: int, prop_id: int, drawn: MapProp) -> PropState:
    kind = game.props[drawn.kind]
    (w, h), x, y = kind.size(), drawn.x, drawn.y
    if drawn.w and drawn.h:
        w, h = drawn.w, drawn.h
        x, y = x + w / 2, y + h / 2
    return PropState(
        slot=slot,
        id=prop_id,
        kind=drawn.kind,
        name=drawn.name,
        x=x,
        y=y,
        w=w,
        h=h,
        hp=kind.health,
        max_hp=kind.health,
        blocks=kind.blocks,
        solid=kind.blocks != "none",
        use=drawn.use or kind.use,
    )


def edges_of_prop(prop: PropState) -> tuple[float, float, float, float]:
    """Left, top, right and bottom. A prop's `x` and `y` are its centre."""
    return prop.x - prop.w / 2, prop.y - prop.h / 2, prop.x + prop.w / 2, prop.y + prop.h / 2


def is_broken(prop: PropState) -> bool:
    return prop.max_hp > 0 and prop.hp <= 0


class Props:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.drawn = [new_prop(game, slot, slot + 1, prop) for slot, prop in enumerate(game.map.props)]
        """The map's, as each game begins with them."""
        self.revision = 0
        self.slots: dict[int, PropState] = {}
        """A prop that changes is replaced, so a state that has been handed out stays true to its moment."""
        capacity = limits.PROPS if game.props else 0
        self.edges: Edges = np.zeros((capacity, 4))
        self.traits: Ints = np.zeros(capacity, np.int64)
        self.bare_floor = Floor(game.map)
        self._floors = dict.fromkeys(BARS, self.bare_floor)
        for prop in self.drawn:
            self._put(prop.slot, prop)

    def __iter__(self) -> Iterator[PropState]:
        return iter(sorted(self.slots.values(), key=lambda prop: prop.id))

    def take(self, news: PropNews | None) -> None:
        if news is None or not self.game.props or not news.since <= self.revision < news.revision:
            return
        self.revision = news.revision
        for slot in news.emptied:
            self._put(slot, None)
        for prop in news.changed:
            self._put(prop.slot, prop)

    def floor(self, side: Side) -> Floor:
        """The same object until a prop changes it."""
        if side not in self._floors:
            blocking, opaque = self.edges[self.having(BARS[side])], self.edges[self.having(Trait.OPAQUE)]
            self._floors[side] = Floor(self.game.map, blocking, opaque)
        return self._floors[side]

    def having(self, trait: int) -> Ints:
        """Their slots."""
        return indexes_of((self.traits & trait) != 0)

    def centres(self, slots: Ints) -> Points:
        low, high = self._corners(slots)
        return (low + high) / 2

    def nearest_points(self, at: Points, slots: Ints) -> Points:
        """For each pair of a place and a prop, where a hand from there meets the prop."""
        low, high = self._corners(slots)
        return clamp(np.ascontiguousarray(at), low - SKIN_M * (1 + 1j), high + SKIN_M * (1 + 1j))

    def gaps_m(self, at: Points, slots: Ints) -> Floats:
        """For each pair of a place and a prop, the distance to the prop's edge; 0 inside it."""
        return np.abs(clamp(np.ascontiguousarray(at), *self._corners(slots)) - at)

    def in_reach(self, at: Points, slots: Ints, reach_m: Floats | float, through_walls: Bools | None = None) -> Bools:
        """For each pair of a place and a prop, whether the prop's edge is that near, with no wall between."""
        near: Bools = self.gaps_m(at, slots) <= reach_m + SLACK_M
        rows = indexes_of(near if through_walls is None else near & ~through_walls)
        near[rows] = self.floor("players").in_sight(at[rows], self.nearest_points(at[rows], slots[rows]))
        return near

    def within(self, centre: complex, radius_m: float, trait: int) -> list[PropState]:
        """Those with the trait that are in reach of a place, nearest first. Ties go to the lower id."""
        slots = self.having(trait)
        if not len(slots):
            return []
        at = np.full(len(slots), centre)
        slots = slots[self.in_reach(at, slots, radius_m)]
        gaps_m = dict(zip(slots.tolist(), self.gaps_m(at[: len(slots)], slots).tolist(), strict=True))
        return sorted((self.slots[slot] for slot in gaps_m), key=lambda prop: (gaps_m[prop.slot], prop.id))

    def usable_from(self, at: complex) -> PropState | None:
        return next(iter(self.within(at, limits.USE_REACH_M, Trait.USABLE)), None)

    def _corners(self, slots: Ints) -> tuple[Points, Points]:
        corners = self.edges.view(np.complex128)
        return corners[slots, 0], corners[slots, 1]

    def _put(self, slot: int, prop: PropState | None) -> None:
        before = self._obstacle(slot)
        if prop is None:
            self.slots.pop(slot, None)
            self.traits[slot] = 0
        else:
            self.slots[slot] = prop
            self.edges[slot] = edges_of_prop(prop)
            self.traits[slot] = self._traits_of(prop)
        if self._obstacle(slot) != before:
            self._floors.clear()

    def _obstacle(self, slot: int) -> tuple[int, list[float]] | None:
        blocking = self.traits.item(slot) & _BLOCKING
        return (self.traits.item(slot) & ~Trait.USABLE, self.edges[slot].tolist()) if blocking else None

    def _traits_of(self, prop: PropState) -> int:
        traits = Trait.THERE | (_TRAITS_OF_SOLID[prop.blocks] if prop.solid else 0)
        if prop.use is not None:
            traits |= Trait.USABLE
        # A HUD may hear of a new game's kind before it has fetched that game.
        kind = self.game.props.get(prop.kind)
        if kind and not is_broken(prop):
            traits |= Trait.PLAYERS_HURT * kind.can_be_hurt_by("players")
            traits |= Trait.MONSTERS_HURT * kind.can_be_hurt_by("monsters")
            traits |= Trait.HUNTED * kind.hunted
        return traits
