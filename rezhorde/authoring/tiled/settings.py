"""The custom properties that set a number: a map's scale, and a trap's damage and rhythm."""

import difflib
import math

from pydantic import ValidationError

from rezhorde.authoring.explanations import explain
from rezhorde.authoring.tiled.files import Node, TiledError
from rezhorde.authoring.tiled.remarks import Remarks
from rezhorde.authoring.tiled.tiles import Tile
from rezhorde.protocol.game.maps import Trap


def metres_per_tile(given: Node) -> float:
    name, value = next(iter(_known(given, "metres_per_tile", "meters_per_tile").items()), ("", 1))
    if (metres := _number(value)) is None or metres <= 0:
        raise TiledError(f"the property {name}: should be a number over 0, not {value!r:.60}")
    return metres


def trap_settings(given: Node) -> Node:
    settings = _known(given, "damage", "every_s")
    for name, value in settings.items():
        # A new property in Tiled is a string, whatever is typed into it.
        if isinstance(value, str) and (number := _number(value)) is not None:
            settings[name] = number
    try:
        Trap.model_validate({"x": 0, "y": 0, "w": 1, "h": 1} | settings, strict=True)
    except ValidationError as error:
        raise TiledError(f"the property {explain(error)[0]}") from error
    return settings


def tile_trap_settings(tile: Tile, where: str, remarks: Remarks) -> Node:
    """A tileset is often made for another game, so a value that is of no use here is no mistake."""
    settings: Node = {}
    for name, value in tile.properties.items():
        try:
            settings |= trap_settings({name: value})
        except TiledError as error:
            remarks.warnings.add(where, f"a tile's property is ignored ({error})")
    return settings


def _known(given: Node, *known: str) -> Node:
    """Other properties are the maker's own, except a number with nearly the name of one that is not given."""
    absent = [name for name in known if name not in given]
    for name, value in given.items():
        close = difflib.get_close_matches(name, known, n=1, cutoff=0.8)
        if close and close[0] in absent and _number(value) is not None:
            raise TiledError(f"the property {name!r} is unknown; did you mean {close[0]!r}?")
    return {name: given[name] for name in known if name in given}


def _number(value: object) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
