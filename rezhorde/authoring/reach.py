"""Where players and monsters can ever get to, once every prop that can open has opened."""

import numpy as np

from rezhorde.protocol.game.maps import Spot
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.cells import NOWHERE, Cells, clamp
from rezhorde.protocol.space.props import Props, Trait
from rezhorde.protocol.space.walls import Floor
from rezhorde.protocol.wire.arrays import Bools, Ints, Points


def lasting_props(game: Game, scripted: bool) -> Props:
    """A script can open any prop. Without one, only those that break ever give way."""
    lasting = [prop for prop in game.map.props if not scripted and not game.props[prop.kind].health]
    return Props(game.model_copy(update={"map": game.map.model_copy(update={"props": lasting})}))


class Reach:
    """Some areas of one side's floor."""

    def __init__(self, floor: Floor, cells: Cells, areas: Ints) -> None:
        self.floor = floor
        self._cells = cells
        self._areas = areas[areas != NOWHERE]
        own = np.isin(cells.area, self._areas)
        self._low, self._high = cells.low[own], cells.high[own]

    def holds(self, at: Points) -> Bools:
        return np.isin(self._cells.area_at(at), self._areas)

    def middles(self) -> Points:
        return (self._low + self._high) / 2

    def gets_at(self, props: Props, slot: int, reach_m: float) -> bool:
        """Tries the place in each cell that is nearest to the prop."""
        slots = np.full(len(self._low), slot)
        at = clamp(props.centres(slots), self._low, self._high)
        near = props.gaps_m(at, slots) <= reach_m
        return bool(self.floor.in_sight(at[near], props.nearest_points(at[near], slots[near])).any())


def players_reach(floor: Floor, cells: Cells, entrances: list[Spot]) -> Reach:
    """The areas with an entrance or, on a map without any, the largest."""
    if entrances:
        return Reach(floor, cells, cells.area_at(np.array([complex(spot.x, spot.y) for spot in entrances])))
    size = cells.high - cells.low
    return Reach(floor, cells, np.array([np.bincount(cells.area, size.real * size.imag).argmax()]))


def monsters_reach(floor: Floor, cells: Cells, players: Reach, props: Props) -> Reach:
    """The areas where a monster can meet a player, and those that lead from a pad to a hunted prop.

    The two sides' cells differ, so the middles of both are tried.
    """
    if not len(cells):
        return Reach(floor, cells, cells.area)
    met = players.holds((cells.low + cells.high) / 2)
    pads = np.array([complex(pad.x + pad.w / 2, pad.y + pad.h / 2) for pad in props.game.map.pads], np.complex128)
    lanes = np.intersect1d(cells.area_at(pads), cells.area_at(props.centres(props.having(Trait.HUNTED))))
    return Reach(floor, cells, np.unique(np.concatenate([cells.area[met], cells.area_at(players.middles()), lanes])))
