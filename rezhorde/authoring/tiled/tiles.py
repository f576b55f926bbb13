"""One tile, and where Tiled draws it."""

from dataclasses import dataclass, field

from rezhorde.authoring.tiled.boxes import PARTS, snap
from rezhorde.authoring.tiled.files import Node
from rezhorde.authoring.tiled.shapes import Box, Shape, ratio, rectangle, stretched

# The top four bits of a tile's number say how it is flipped. The last of them is only for hexagonal maps.
TILE_ID = 0x0FFFFFFF
_FLIPPED_ACROSS, _FLIPPED_DOWN, _FLIPPED_DIAGONALLY = 1 << 31, 1 << 30, 1 << 29
BOTTOM_LEFT = 1j


@dataclass(frozen=True)
class TileSource:
    """Where a tile's picture and animation are written."""

    id: int
    tileset: Node
    tiles: dict[int, Node]
    folder: str
    """The tileset's, from the map's."""


@dataclass(frozen=True)
class Tile:
    size: complex
    """Its picture's, in pixels."""
    label: str = ""
    """Its class."""
    properties: Node = field(default_factory=dict)
    shapes: tuple[Shape, ...] = ()
    """Its collision shapes, in the picture's pixels."""
    offset: complex = 0j
    anchor: complex = BOTTOM_LEFT
    """The point that a tile object's place names, in shares of its size."""
    fills_cell: bool = False
    keeps_aspect: bool = False
    flips: int = 0
    source: TileSource | None = None
    """None if its tileset cannot be found."""

    @property
    def is_blank(self) -> bool:
        """Whether its tileset names no picture at all, as in a map that a program wrote."""
        if self.source is None:
            return False
        return not any("image" in node for node in (self.source.tileset, *self.source.tiles.values()))

    @property
    def picture(self) -> Shape:
        return rectangle(0j, self.size)

    def in_frame(self, shape: Shape, frame: complex) -> Shape:
        """A shape on the picture, when the tile is drawn in a frame of this size whose top left is the origin."""
        scale = self._scale(frame)
        centre = frame / 2 + stretched(self.offset, scale)
        corners = stretched(shape.corners - self.size / 2, scale)
        if self.flips & _FLIPPED_DIAGONALLY:
            corners = corners.imag + 1j * corners.real
            # Width and height change places, and the bottom left corner stays.
            centre += (frame.imag - frame.real) / 2 * (1 + 1j)
        mirror = complex(-1 if self.flips & _FLIPPED_ACROSS else 1, -1 if self.flips & _FLIPPED_DOWN else 1)
        return Shape(centre + stretched(corners, mirror), shape.form)

    def on_layer(self, shape: Shape, cell: complex) -> Shape:
        """A shape on the picture, from the top left of the tile's cell. A frame stands on the cell's bottom left."""
        frame = cell if self.fills_cell else self.size
        return Shape(self.in_frame(shape, frame).corners + 1j * (cell.imag - frame.imag), shape.form)

    def in_cell(self, cell: complex, by_shapes: bool) -> list[Box]:
        """What its picture, or its shapes, cover on a tile layer, from the top left of its cell."""
        frame = cell if self.fills_cell else self.size
        covered = [self.picture]
        if by_shapes:
            cells = ratio(stretched(self.size, self._scale(frame)), cell)
            parts = complex(max(1, round(cells.real * PARTS)), max(1, round(cells.imag * PARTS)))
            covered = [rectangle(*box) for shape in self.shapes for box in snap(shape, self.size, parts)]
        return [self.on_layer(one, cell).box for one in covered]

    def _scale(self, frame: complex) -> complex:
        scale = ratio(frame, self.size)
        return min(scale.real, scale.imag) * (1 + 1j) if self.keeps_aspect else scale
