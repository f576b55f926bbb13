"""Finds the faults in a map that only walking it reveals."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from rezhorde.authoring.mistakes import some_of
from rezhorde.authoring.prop_check import idle_without_a_script, placement_faults, shared_names
from rezhorde.authoring.reach import Reach, lasting_props, monsters_reach, players_reach
from rezhorde.protocol.game.maps import Rect, Spot
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.cells import Cells
from rezhorde.protocol.space.neighbours import nearest
from rezhorde.protocol.space.props import Props, Trait
from rezhorde.protocol.space.walls import Floor, pad_rects
from rezhorde.protocol.wire.arrays import Points

_SAMPLES = np.array([complex(x, y) for x in (0.1, 0.3, 0.5, 0.7, 0.9) for y in (0.1, 0.3, 0.5, 0.7, 0.9)])
_FLOOR_SAMPLES = 200
_COMPASS = np.exp(2j * np.pi * np.arange(16) / 16)
_NEVER_OPENS = "; with no script to open it, a prop that blocks and cannot be broken counts as a wall"


@dataclass
class Findings:
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def entrance_faults(game: Game) -> list[str]:
    """The cheap part of the check: the faults with which no run could begin."""
    blocked = _entrances_off(game, Floor(game.map))
    return _fault("entrances", blocked, "{} is in a wall or off the map", "{} are in walls or off the map")


def _entrances_off(game: Game, floor: Floor) -> dict[int, Spot]:
    return {
        number: spot
        for number, spot in enumerate(game.map.entrances)
        if not floor.free(np.array([complex(spot.x, spot.y)]))[0]
    }


def _fault(key: str, spots: Mapping[int, Spot], of_one: str, of_several: str) -> list[str]:
    """One line at most, since one misplaced wall can spoil any number of pads or entrances."""
    places = some_of([_where(spot) for spot in spots.values()])
    if len(spots) > 1:
        return [f"map.{key}: {of_several.format(places)}"]
    return [f"map.{key}[{number}]: {of_one.format(places)}" for number in spots]


def check_map(game: Game, scripted: bool) -> Findings:
    found = Findings(entrance_faults(game), list(shared_names(game)))
    if not scripted:
        found.warnings += idle_without_a_script(game)
    props = Props(game)
    found.errors = found.errors or _barred_entrances(game, props.floor("players"))
    if found.errors:
        return found
    lasting = lasting_props(game, scripted)
    cells_of = functools.cache(Cells)
    floor, monsters_floor = lasting.floor("players"), lasting.floor("monsters")
    if not len(cells_of(floor)):
        key = "props" if len(cells_of(props.bare_floor)) else "walls"
        return Findings([f"map.{key}: they leave no room to stand"])
    if not game.map.entrances and cells_of(props.floor("players")).area.any():
        found.warnings.append("map.entrances: there are none, so a run may begin in a closed-off area")
    players = players_reach(floor, cells_of(floor), game.map.entrances)
    monsters = monsters_reach(monsters_floor, cells_of(monsters_floor), players, props)
    lasting_bars = len(lasting.having(Trait.BARS_PLAYERS | Trait.BARS_MONSTERS))
    found.errors += _pad_faults(game, monsters, _NEVER_OPENS if lasting_bars else "")
    errors, warnings = placement_faults(props, players, monsters)
    found.errors += errors
    found.warnings += warnings
    if not found.errors:
        found.warnings += _thin_cover(game, players, monsters)
    return found


def _barred_entrances(game: Game, floor: Floor) -> list[str]:
    barred = _entrances_off(game, floor)
    return _fault("entrances", barred, "{} is in a prop that blocks players", "{} are in props that block players")


def _pad_faults(game: Game, monsters: Reach, advice: str) -> list[str]:
    cut_off: dict[int, Rect] = {}
    buried: dict[int, Rect] = {}
    for number, pad in enumerate(game.map.pads):
        if not len(free := _free_spots(pad, monsters.floor)):
            buried[number] = pad
        elif not monsters.holds(free).any():
            cut_off[number] = pad
    unreached = "cannot be reached from where players enter"
    faults = _fault("pads", cut_off, "the pad at {} " + unreached, "the pads at {} " + unreached)
    faults += _fault(
        "pads", buried, "the pad at {} lies in a wall or off the map", "the pads at {} lie in walls or off the map"
    )
    return [fault + advice for fault in faults]


def _thin_cover(game: Game, players: Reach, monsters: Reach) -> Iterator[str]:
    plan = game.map
    across, down = np.linspace(0, plan.width_m, _FLOOR_SAMPLES), np.linspace(0, plan.height_m, _FLOOR_SAMPLES)
    grid = (across[:, None] + 1j * down).ravel()
    walkable = grid[players.holds(grid)]
    spots = np.concatenate([_free_spots(pad, monsters.floor) for pad in pad_rects(plan)])
    spots = spots[monsters.holds(spots)]
    yield from _shut_pads(walkable, spots, game.rules.rez_clearance_m)
    yield from _unserved(walkable, spots, game.rules.sense_range_m)


def _shut_pads(walkable: Points, spots: Points, clearance_m: float) -> Iterator[str]:
    if not len(spots) or not len(walkable):
        return
    # The farthest pad from any place is one of the outermost.
    outermost = spots[(spots[:, None] * _COMPASS).real.argmax(axis=0)]
    blocked = (np.abs(walkable[:, None] - outermost).max(axis=1) <= clearance_m).mean()
    if blocked > 0.5:
        yield (
            f"rules.rez_clearance_m: on {blocked:.0%} of the floor a player is within {clearance_m:g} m of every pad, "
            "so monsters are rezzed off the pads"
        )


def _unserved(walkable: Points, spots: Points, sense_m: float) -> Iterator[str]:
    # One spot in each few metres stands for the rest, which keeps a map full of pads quick to check.
    spots = spots[np.unique((spots * 8 / sense_m).round(), return_index=True)[1]]
    gap_m = np.concatenate([nearest(part, spots, sense_m)[1] for part in np.array_split(walkable, 64)])
    if (unserved := np.isinf(gap_m)).any():
        middle = walkable[unserved][np.count_nonzero(unserved) // 2]
        yield (
            f"map.pads: no pad serves {max(unserved.mean(), 0.01):.0%} of the floor, for instance round "
            f"({middle.real:.0f}, {middle.imag:.0f}): none is within sense range ({sense_m:g} m) of a player there"
        )


def _free_spots(pad: Rect, floor: Floor) -> Points:
    spots: Points = complex(pad.x, pad.y) + _SAMPLES.real * pad.w + 1j * _SAMPLES.imag * pad.h
    return spots[floor.free(spots)]


def _where(spot: Spot) -> str:
    return f"({spot.x:g}, {spot.y:g})"
