"""Reads tile layers into the plan."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from rezhorde.authoring.tiled.boxes import union
from rezhorde.authoring.tiled.files import Node, TiledError
from rezhorde.authoring.tiled.layer_data import cells_by_tile
from rezhorde.authoring.tiled.marks import CLAIM_WINS, Marks
from rezhorde.authoring.tiled.plan import Plan
from rezhorde.authoring.tiled.props import kind_named
from rezhorde.authoring.tiled.remarks import Remarks
from rezhorde.authoring.tiled.roles import SOLID_ROLES, role_named
from rezhorde.authoring.tiled.scope import Scope
from rezhorde.authoring.tiled.settings import tile_trap_settings, trap_settings
from rezhorde.authoring.tiled.shapes import stretched
from rezhorde.authoring.tiled.tiles import TILE_ID, Tile
from rezhorde.authoring.tiled.tilesets import Tilesets
from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import Points

# Tiles, each with the columns and rows of its cells.
_Placed = list[tuple[Tile, Points]]


def _count(placed: _Placed) -> int:
    return sum(len(cells) for _, cells in placed)


class TileLayers:
    def __init__(self, plan: Plan, tilesets: Tilesets, props: Collection[str], marks: Marks, remarks: Remarks) -> None:
        self._plan = plan
        self._tilesets = tilesets
        self._props = props
        self._marks = marks
        self._remarks = remarks
        self._box_count = 0
        self._marked: dict[complex, list[Points]] = defaultdict(list)
        """The boxes of the solid tiles on layers without a role, by those layers' offset."""

    def read(self, layer: Node, scope: Scope, has_own_role: bool) -> None:
        role = scope.role_name
        if role == "decor":
            return
        placed = [(self._tilesets.tile(number), cells) for number, cells in cells_by_tile(layer) if number & TILE_ID]
        for tile, _ in placed:
            self._warn_of_class(tile, scope)
        if placed and scope.prop:
            self._remarks.warnings.add(scope.where, f"its tiles are no {scope.prop!r} props, as only objects can be")
        if role is None:
            self._keep_marked(layer, placed, scope)
        elif role in SOLID_ROLES:
            self._add(role, self._without_doorways(placed, scope, has_own_role), scope)
        else:
            self._add(role, placed, scope)

    def marked_count(self) -> int:
        return sum(map(len, self._marked.values()))

    def add_marked_walls(self) -> None:
        """This waits for the last layer, so that walls which are spread over several are joined."""
        for offset, covered in self._marked.items():
            for corner, size in union(np.concatenate(covered)):
                self._plan.add("wall", (corner + offset, size), "a solid tile")

    def _warn_of_class(self, tile: Tile, scope: Scope) -> None:
        read_as = scope.role_name or ("wall" if self._marks.is_solid(tile, scope.mark) else "decor")
        if kind_named(tile.label, self._props) or role_named(tile.label) not in (None, read_as):
            cause = f"a tile's class, here {tile.label!r}, counts only where the tile is placed as an object"
            self._remarks.warnings.add(scope.where, cause)

    def _keep_marked(self, layer: Node, placed: _Placed, scope: Scope) -> None:
        solid = [(tile, cells) for tile, cells in placed if self._marks.is_solid(tile, scope.mark)]
        if scope.mark is False and any(tile.shapes and self._marks.on_tile(tile) is None for tile, _ in placed):
            cause = "it or its group is marked as not solid, so its tiles' collision shapes are no walls"
            self._remarks.warnings.add(scope.where, cause)
        for tile, cells in solid:
            self._marked[scope.offset].append(self._covered(tile, cells, by_shapes=not self._marks.on_tile(tile)))
        if placed and not solid:
            self._remarks.leave_out(layer, scope.where)

    def _without_doorways(self, placed: _Placed, scope: Scope, has_own_role: bool) -> _Placed:
        solid = [(tile, cells) for tile, cells in placed if self._marks.on_tile(tile) is not False]
        if scope.is_firm and len(solid) < len(placed):
            cause = f"a property marks {_count(placed) - _count(solid)} of its tiles as not solid, but {CLAIM_WINS}"
            self._remarks.warnings.add(scope.where, cause)
            return placed
        if placed and not solid and has_own_role:
            # A layer of walls is often painted with whichever tile was at hand.
            self._remarks.warnings.add(scope.where, "it is read as solid, though all its tiles say that they are not")
            return placed
        return solid

    def _add(self, role: str, placed: _Placed, scope: Scope) -> None:
        by_settings = defaultdict(list)
        for tile, cells in placed:
            settings = self._trap_settings(tile, scope) if role == "trap" else {}
            by_settings[tuple(settings.items())].append(self._covered(tile, cells, by_shapes=False))
        for items, covered in by_settings.items():
            for corner, size in union(np.concatenate(covered)):
                self._plan.add(role, (corner + scope.offset, size), scope.where, dict(items))

    def _trap_settings(self, tile: Tile, scope: Scope) -> Node:
        return trap_settings(scope.properties | tile_trap_settings(tile, scope.where, self._remarks))

    def _covered(self, tile: Tile, cells: Points, by_shapes: bool) -> Points:
        """A row of corner and size for each of the tile's boxes in each of the cells."""
        corners, sizes = np.array(tile.in_cell(self._plan.cell, by_shapes)).T
        self._box_count += len(cells) * len(sizes)
        if self._box_count > limits.TILED_RECTANGLES:
            raise TiledError(f"the map's tiles and their shapes come to over {limits.TILED_RECTANGLES} rectangles")
        in_layer = stretched(cells, self._plan.cell)[:, None] + corners
        return np.column_stack([in_layer.ravel(), np.tile(sizes, len(cells))])
