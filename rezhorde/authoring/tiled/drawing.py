"""Turns the layers that Tiled shows into the map's drawing. It changes no rule, so no trouble here is an error."""

import base64
import zlib
from collections.abc import Callable, Collection

import numpy as np

from rezhorde.authoring.tiled.appearance import Appearance, color, color_code, is_visible
from rezhorde.authoring.tiled.files import Node, TiledError, number, pair
from rezhorde.authoring.tiled.layer_data import cells_by_tile
from rezhorde.authoring.tiled.marks import is_true
from rezhorde.authoring.tiled.objects import Objects
from rezhorde.authoring.tiled.plan import Plan
from rezhorde.authoring.tiled.remarks import NO_PARALLAX, Remarks
from rezhorde.authoring.tiled.scope import has_parallax, layer_path
from rezhorde.authoring.tiled.shapes import Shape, bounds, ratio, stretched
from rezhorde.authoring.tiled.stamps import PictureFinder, Stamps
from rezhorde.authoring.tiled.tiles import TILE_ID
from rezhorde.authoring.tiled.tilesets import Tilesets
from rezhorde.authoring.tiled.unpainted import PlacedGrid, has_unpainted_walls
from rezhorde.protocol import limits
from rezhorde.protocol.game.drawing import Drawing, DrawnLayer, PlacedStamp, TileGrid

_RENDER_ORDERS = ("right-down", "right-up", "left-down", "left-up")


class DrawingReader:
    def __init__(
        self, tiled: Node, plan: Plan, read: Callable[[str], str], find: PictureFinder, props: Collection[int]
    ) -> None:
        """`props` has the `id` of each object's node that became a prop."""
        self._tiled = tiled
        self._plan = plan
        self._props = props
        self._own = Remarks()
        # What tilesets have to say of walls is not the drawing's concern.
        self._tilesets = Tilesets(tiled.get("tilesets", []), read, plan.cell, Remarks(), rough=True)
        self._objects = Objects(read, self._tilesets)
        self._stamps = Stamps(find)
        self._layers: list[DrawnLayer] = []
        self._grids: list[PlacedGrid] = []
        self._drawn: set[int] = set()
        self._unsupported: list[tuple[str, str]] = []

    def read(self, table: Node, remarks: Remarks) -> Drawing | None:
        """None if there is nothing to draw, or if any of it cannot be drawn."""
        drawing = None
        with self._own.at(""):
            drawing = self._drawing(table)
        for line in self._own.problems.lines():
            remarks.warnings.add("", f"its tiles are not drawn, so browsers show the plain scenery: {line}")
        if drawing is None or self._own.problems:
            return None
        for where, cause in self._unsupported:
            remarks.warnings.add(where, cause)
        remarks.drawn |= self._drawn
        return drawing

    def _drawing(self, table: Node) -> Drawing | None:
        for layer in self._tiled["layers"]:
            self._layer(layer, "", Appearance(offset=-self._plan.area()[0]))
        if not self._layers:
            return None
        background = color(self._tiled, "backgroundcolor")
        drawing = Drawing(
            pixels_per_m=self._plan.pixels_per_m,
            images=self._stamps.images,
            background=color_code(*background[0], background[1]) if background else None,
            stamps=self._stamps.listed(),
            layers=self._layers,
            walls_shown=0 if self._hides_walls(table) else len(table["walls"]),
            office_shown="office" in table,
        )
        if (size := len(drawing.model_dump_json())) > limits.DRAWING_BYTES:
            raise TiledError(f"they take {size} bytes, and the limit is {limits.DRAWING_BYTES}")
        return drawing

    def _hides_walls(self, table: Node) -> bool:
        """Any picture that is placed freely may be a wall's."""
        plan = self._plan
        cells = ratio(plan.area()[1], plan.cell)
        if any(layer.placed for layer in self._layers) or cells.real * cells.imag > limits.TILED_TILES:
            return False
        return has_unpainted_walls(table, self._grids, plan.cell, plan.pixels_per_m)

    def _layer(self, layer: Node, outer_path: str, outer: Appearance) -> None:
        if not is_visible(layer):
            return
        path, count_before = layer_path(outer_path, layer), len(self._layers)
        where = f"layer {path!r}"
        with self._own.at(where):
            look = outer.of_inner(layer)
            match layer["type"]:
                case "group":
                    for inner in layer["layers"]:
                        self._layer(inner, path, look)
                case "tilelayer":
                    self._add_tiles(layer, look)
                case "objectgroup":
                    self._add_objects(layer, look)
                case "imagelayer" if layer.get("image"):
                    self._add_image(layer, look)
        if len(self._layers) > count_before:
            self._note_unsupported(layer, where)

    def _note_unsupported(self, layer: Node, where: str) -> None:
        if has_parallax(layer):
            self._unsupported.append((where, NO_PARALLAX))
        if layer.get("mode", "normal") != "normal":
            self._unsupported.append((where, "blend modes are not supported, and are drawn as normal"))

    def _add_tiles(self, layer: Node, look: Appearance) -> None:
        found = ((self._tilesets.tile(gid), cells) for gid, cells in cells_by_tile(layer) if gid & TILE_ID)
        held = [(tile, cells) for tile, cells in found if not tile.is_blank]
        if not held:
            return
        cell = self._plan.cell
        first, span = bounds(np.concatenate([cells for _, cells in held]))
        columns, rows = int(span.real) + 1, int(span.imag) + 1
        if columns * rows + sum(numbers.size for _, numbers in self._grids) > limits.DRAWING_CELLS:
            raise TiledError(f"the map's tile layers span over {limits.DRAWING_CELLS} cells in all")
        numbers = np.zeros((rows, columns), "<u2")
        for tile, cells in held:
            within = cells - first
            numbers[within.imag.astype(int), within.real.astype(int)] = 1 + self._stamps.of_cell(tile, cell)
        if (order := self._tiled.get("renderorder", _RENDER_ORDERS[0])) not in _RENDER_ORDERS:
            raise TiledError(f"the renderorder {order!r:.60} is not supported")
        grid = TileGrid(
            columns=columns,
            rows=rows,
            cell_w=cell.real,
            cell_h=cell.imag,
            cells=base64.b64encode(zlib.compress(numbers.tobytes())).decode(),
            leftward=order.startswith("left"),
            upward=order.endswith("up"),
        )
        self._add(layer, look, stretched(first, cell), grid=grid, placed=[])
        self._grids.append((stretched(first, cell) + look.offset, numbers))
        self._drawn.add(id(layer))

    def _add_objects(self, layer: Node, look: Appearance) -> None:
        placed = []
        for node in layer["objects"]:
            if id(node) in self._props or not (node.get("gid") or node.get("template")):
                continue
            thing = self._objects.resolve(node)
            if thing.tile and thing.visible and not thing.tile.is_blank:
                stamp = self._stamps.of_object(thing.tile, Shape(thing.outline.corners - pair(node, "x", "y")))
                placed.append(PlacedStamp(stamp=stamp, x=number(node, "x"), y=number(node, "y")))
                self._drawn.add(id(node))
        if layer.get("draworder") != "index":
            placed.sort(key=lambda one: one.y)
        if placed:
            self._add(layer, look, 0j, placed=placed)

    def _add_image(self, layer: Node, look: Appearance) -> None:
        # Before 0.15, Tiled wrote an image layer's offset as its place.
        corner = 0j if "offsetx" in layer else pair(layer, "x", "y")
        placed = [PlacedStamp(stamp=self._stamps.of_image_layer(layer), x=0, y=0)]
        repeat_x, repeat_y = (is_true(layer.get(key, False)) for key in ("repeatx", "repeaty"))
        self._add(layer, look, corner, placed=placed, repeat_x=repeat_x, repeat_y=repeat_y)

    def _add(self, layer: Node, look: Appearance, corner: complex, **content: object) -> None:
        corner += look.offset
        place = {"name": layer["name"], "x": corner.real, "y": corner.imag, "above": look.above}
        paint = {"opacity": look.opacity, "tint": look.tint_code}
        self._layers.append(DrawnLayer.model_validate(place | paint | content))
