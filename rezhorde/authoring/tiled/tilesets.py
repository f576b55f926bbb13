"""Finds the tile that a number stands for."""

import posixpath
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from rezhorde.authoring.tiled.files import Node, TiledError, class_of, pair, parse, properties
from rezhorde.authoring.tiled.marks import marks_solid
from rezhorde.authoring.tiled.remarks import Remarks
from rezhorde.authoring.tiled.shapes import Shape, rectangle, shape_of
from rezhorde.authoring.tiled.tiles import BOTTOM_LEFT, TILE_ID, Tile, TileSource
from rezhorde.protocol.errors import RezhordeError

T = TypeVar("T")
_ANCHORS = {
    "unspecified": BOTTOM_LEFT,
    "topleft": 0j,
    "top": 0.5 + 0j,
    "topright": 1 + 0j,
    "left": 0.5j,
    "center": 0.5 + 0.5j,
    "right": 1 + 0.5j,
    "bottomleft": 1j,
    "bottom": 0.5 + 1j,
    "bottomright": 1 + 1j,
}


class Tilesets:
    """A tileset's own file is read when one of its tiles is first needed."""

    def __init__(
        self, entries: list[Node], read: Callable[[str], str], cell: complex, remarks: Remarks, rough: bool
    ) -> None:
        """With `rough`, each collision shape is taken as the rectangle round it."""
        self._entries = entries
        self._read = read
        self._cell = cell
        self._remarks = remarks
        self._rough = rough
        self._opened: dict[str | int, _Tileset | None] = {}
        self.unread: list[str] = []
        """Why each tileset that could not be read could not."""

    def tile(self, number: int, own_entry: Node | None = None) -> Tile:
        """A template has its own entry for its tileset. A tile that cannot be found is one bare cell."""
        tile_id = number & TILE_ID
        entries = [own_entry] if own_entry else self._entries
        earlier = [entry for entry in entries if entry["firstgid"] <= tile_id]
        entry = max(earlier, key=lambda entry: entry["firstgid"], default=None)
        if entry is None or (tileset := self._open(entry)) is None:
            return Tile(self._cell)
        folder = posixpath.dirname(entry.get("source", "").replace("\\", "/"))
        source = TileSource(tile_id - entry["firstgid"], tileset.node, tileset.tiles, folder)
        return replace(tileset.tile(source.id), flips=number & ~TILE_ID, source=source)

    def flags(self) -> set[str]:
        """The properties that are true of some tile."""
        marks = (properties(tile) for tileset in self._opened.values() if tileset for tile in tileset.tiles.values())
        return {name for given in marks for name, value in given.items() if value in (True, "true")}

    def _open(self, entry: Node) -> "_Tileset | None":
        key = entry.get("source") or entry["firstgid"]
        if key not in self._opened:
            node = self._fetch(entry["source"]) if "source" in entry else entry
            self._opened[key] = None if node is None else _Tileset(node, self._cell, self._remarks, self._rough)
        return self._opened[key]

    def _fetch(self, name: str) -> Node | None:
        try:
            return parse(self._read(name))
        except RezhordeError as error:
            cause = f"the tileset {name!r} cannot be read, so its tiles have no marks, shapes or sizes ({error})"
            self.unread.append(cause)
            self._remarks.warnings.add("", cause)
            return None


class _Tileset:
    def __init__(self, node: Node, cell: complex, remarks: Remarks, rough: bool) -> None:
        self.node = node
        self._remarks = remarks
        self._rough = rough
        self.tiles = _tiles_by_id(node)
        self._plain = Tile(
            size=pair(node, "tilewidth", "tileheight") or cell,
            offset=pair(node.get("tileoffset", {}), "x", "y"),
            anchor=self._choice("objectalignment", _ANCHORS),
            fills_cell=self._choice("tilerendersize", {"tile": False, "grid": True}),
            keeps_aspect=self._choice("fillmode", {"stretch": False, "preserve-aspect-fit": True}),
        )
        if marks_solid(properties(node)):
            self._warn("tiles do not inherit a tileset's properties, so mark the solid tiles themselves")

    def tile(self, tile_id: int) -> Tile:
        node = self.tiles.get(tile_id, {})
        frames = [self.tiles.get(frame["tileid"], {}) for frame in node.get("animation", [])]
        if not _is_marked(node) and any(map(_is_marked, frames)):
            self._warn(f"animations are not played, so tile {tile_id} is not solid as its frames are")
        size, shapes = self._size(node), self._shapes(node)
        return replace(self._plain, size=size, label=class_of(node), properties=properties(node), shapes=shapes)

    def _size(self, tile: Node) -> complex:
        """In a collection of images, a tile is its own image or a part of it."""
        width = tile.get("width") or tile.get("imagewidth")
        height = tile.get("height") or tile.get("imageheight")
        if width and height:
            return complex(width, height)
        if "image" in tile:
            self._warn("it does not give its images' sizes, so each is taken to be as large as the largest")
        if min(self._plain.size.real, self._plain.size.imag) <= 0:
            raise TiledError(f"the tiles of the tileset {self.node.get('name', '')!r} have no size")
        return self._plain.size

    def _shapes(self, tile: Node) -> tuple[Shape, ...]:
        drawn = [thing for thing in _drawn_on(tile) if marks_solid(properties(thing)) is not False]
        if drawn and self.node.get("grid", {}).get("orientation") == "isometric":
            self._warn("isometric collision shapes are not supported, and are read as orthogonal ones")
        if any("template" in thing for thing in drawn):
            self._warn("templates are not supported in collision shapes")
        shapes = [shape for shape in map(shape_of, drawn) if shape.box[1] and shape.form != "text"]
        return tuple(rectangle(*shape.box) if self._rough else shape for shape in shapes)

    def _choice(self, key: str, meanings: dict[str, T]) -> T:
        """The first meaning is Tiled's default."""
        default = next(iter(meanings))
        if (given := self.node.get(key, default)) not in meanings:
            self._warn(f"the {key} {given!r} is not supported, and is read as {default!r}")
        return meanings.get(given, meanings[default])

    def _warn(self, cause: str) -> None:
        self._remarks.warnings.add(f"tileset {self.node.get('name', '')!r}", cause)


def _drawn_on(tile: Node) -> list[Node]:
    return list(tile.get("objectgroup", {}).get("objects", []))


def _is_marked(tile: Node) -> bool:
    return bool(marks_solid(properties(tile)) or _drawn_on(tile))


def _tiles_by_id(tileset: Node) -> dict[int, Node]:
    tiles = tileset.get("tiles", [])
    if isinstance(tiles, list) and "tileproperties" not in tileset:
        return {tile["id"]: tile for tile in tiles}
    # Before 1.2, Tiled kept them in objects, by id.
    marks, tiles = tileset.get("tileproperties", {}), tiles or {}
    return {int(key): tiles.get(key, {}) | {"properties": marks.get(key)} for key in {*tiles, *marks}}
