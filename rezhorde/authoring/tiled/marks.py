"""The custom properties that say whether a tile, an object or a layer is solid."""

from rezhorde.authoring.tiled.files import Node
from rezhorde.authoring.tiled.remarks import Remarks
from rezhorde.authoring.tiled.tiles import Tile

SOLID_WORDS = (
    *("collides", "collide", "collision", "collidable", "collider", "solid", "blocked", "blocks", "blocking"),
    *("obstacle", "impassable", "wall"),
)
_OPEN_WORDS = ("walkable", "passable")
CLAIM_WINS = 'the claim in `layers` wins, unless solid = "NAME" under [map] names that property'


class Marks:
    def __init__(self, solid: str | None, remarks: Remarks) -> None:
        self._solid = solid
        self._remarks = remarks
        self.solid_was_met = False
        """Whether anything in use has the property that the game file names."""

    def on_tile(self, tile: Tile) -> bool | None:
        self._note(tile.properties)
        return marks_solid(tile.properties, self._solid)

    def on_thing(self, given: Node) -> bool | None:
        """For a layer or an object, the usual properties count beside the game file's."""
        self._note(given)
        mark = marks_solid(given, self._solid)
        return marks_solid(given) if mark is None else mark

    def is_solid(self, tile: Tile, layer_mark: bool | None) -> bool:
        """A collision shape counts only where no property says otherwise."""
        if (mark := self.on_tile(tile)) is not None:
            return mark
        return bool(tile.shapes) and layer_mark is not False

    def _note(self, given: Node) -> None:
        self.solid_was_met |= self._solid in given
        for name, value in given.items():
            if isinstance(value, dict) and marks_solid(value, self._solid) is not None:
                self._remarks.warnings.add(f"property {name!r}", "the members of a class property are not read")


def marks_solid(marks: Node, solid: str | None = None) -> bool | None:
    """What properties say, if anything. `solid` is the one that the game file names in place of the usual ones."""
    for name, value in marks.items():
        word = name.replace("_", "").replace(" ", "").removeprefix("is").removeprefix("has")
        if name == solid or (solid is None and word in SOLID_WORDS):
            return is_true(value)
        if solid is None and word in _OPEN_WORDS:
            return not is_true(value)
    return None


def is_true(value: object) -> bool:
    return str(value).strip().lower() not in ("false", "0", "0.0", "no", "none")
