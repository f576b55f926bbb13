"""Puts what was found in a map into the `[map]` table of a game, in metres."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from rezhorde.authoring.tiled.files import Node, TiledError, pair, properties
from rezhorde.authoring.tiled.remarks import Remarks
from rezhorde.authoring.tiled.settings import metres_per_tile
from rezhorde.authoring.tiled.shapes import Box, bounds, ratio, stretched

_SPAWN_PAD_TILES = 2
_ROOM_ROUND_A_POINT_M = 1.0


@dataclass(frozen=True)
class _Piece:
    """One wall, pad, trap, prop, entrance or office, in the map's pixels. An entrance has no size, nor has a point."""

    role: str
    corner: complex
    size: complex
    where: str
    settings: Node = field(default_factory=dict)


class Plan:
    def __init__(self, tiled: Node, remarks: Remarks) -> None:
        self.cell = pair(tiled, "tilewidth", "tileheight")
        if min(self.cell.real, self.cell.imag) <= 0:
            raise TiledError("its tiles need a width and a height over 0")
        self._remarks = remarks
        self._scale = metres_per_tile(properties(tiled)) / self.cell.real
        chunks = list(_chunks(tiled["layers"]))
        self._infinite = bool(chunks or tiled.get("infinite"))
        areas = chunks or [{"width": tiled["width"], "height": tiled["height"]}]
        corners = [pair(area, "x", "y") + far * pair(area, "width", "height") for area in areas for far in (0, 1)]
        self._tiled_area = bounds(stretched(np.array(corners), self.cell))
        self._pieces: list[_Piece] = []

    def add(self, role: str, box: Box, where: str, settings: Node | None = None) -> None:
        corner, size = box
        if role == "entrance":
            corner, size = corner + size / 2, 0j
        elif not (size.real and size.imag) and (size or role not in ("pad", "prop")):
            raise TiledError(f"a {role} must be a rectangle with a width and a height")
        self._pieces.append(_Piece(role, corner, size, where, settings or {}))

    def __len__(self) -> int:
        return len(self._pieces)

    @property
    def pixels_per_m(self) -> float:
        return 1 / self._scale

    def area(self) -> Box:
        """The whole map, in Tiled's pixels, once every piece is added."""
        return self._grown_area() if self._infinite else self._tiled_area

    def table(self) -> Node:
        origin, size = self.area()
        self._warn_of_shift(self._tiled_area[0] - origin)
        table: Node = {"width_m": self._metres(size.real), "height_m": self._metres(size.imag)}
        table |= {key: [] for key in ("walls", "pads", "traps", "entrances")}
        for piece in self._pieces:
            rect = self._rect(piece, origin)
            if piece.role not in ("entrance", "pad", "prop") and not _overlaps(self._box(piece), (origin, size)):
                self._remarks.warnings.add(piece.where, "lies outside the map, where it has no effect")
            match piece.role:
                case "entrance":
                    table["entrances"].append({"x": rect["x"], "y": rect["y"]})
                case "prop":
                    place = rect if piece.size else {"x": rect["x"], "y": rect["y"]}
                    table.setdefault("props", []).append(piece.settings | place)
                case "office" if "office" in table:
                    self._remarks.problems.add(piece.where, "a map has one office, and it is one rectangle")
                case "office":
                    table["office"] = rect
                case "pad" | "trap":
                    table[f"{piece.role}s"].append(rect | piece.settings)
                case look:
                    table["walls"].append(rect | {"look": look})
        return table

    def _box(self, piece: _Piece) -> Box:
        if piece.role == "pad" and not piece.size:
            size = self.cell * _SPAWN_PAD_TILES
            return piece.corner - size / 2, size
        return piece.corner, piece.size

    def _rect(self, piece: _Piece, origin: complex) -> Node:
        corner, size = self._box(piece)
        corner -= origin
        return dict(zip("xywh", map(self._metres, (corner.real, corner.imag, size.real, size.imag)), strict=True))

    def _grown_area(self) -> Box:
        """An infinite map is as large as its chunks and the pieces that lie wholly outside them, in whole tiles."""
        origin, size = self._tiled_area
        corners = [origin, origin + size]
        for corner, extent in map(self._box, self._pieces):
            if not _overlaps((corner, extent), self._tiled_area):
                room = 0j if extent else _ROOM_ROUND_A_POINT_M / self._scale * (1 + 1j)
                corners += [corner - room, corner + extent + room]
        cells = np.array([ratio(corner, self.cell) for corner in corners]).round(6)
        low = complex(math.floor(cells.real.min()), math.floor(cells.imag.min()))
        high = complex(math.ceil(cells.real.max()), math.ceil(cells.imag.max()))
        return stretched(low, self.cell), stretched(high - low, self.cell)

    def _warn_of_shift(self, shift: complex) -> None:
        right_m, down_m = self._metres(shift.real), self._metres(shift.imag)
        if right_m or down_m:
            self._remarks.warnings.add(
                "",
                f"the map grows round what lies outside its chunks, so everything moves {right_m:g} m right and "
                f"{down_m:g} m down. Places in the game file and the script count from the new top left corner",
            )

    def _metres(self, pixels: float) -> float:
        return round(pixels * self._scale, 6)


def _chunks(layers: list[Node]) -> Iterator[Node]:
    for layer in layers:
        yield from layer.get("chunks", [])
        yield from _chunks(layer.get("layers", []))


def _overlaps(box: Box, area: Box) -> bool:
    """A point on the area's edge is within it, but a rectangle that only touches it is not."""
    (corner, extent), (origin, size) = box, area
    before, after = origin + size - corner, corner + extent - origin
    depth = min(before.real, before.imag, after.real, after.imag)
    return depth > 0 if extent else depth >= 0
