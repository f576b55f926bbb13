"""Finds each tile's part of its picture, and lists every way in which a tile is drawn, once."""

import posixpath
from collections.abc import Callable
from dataclasses import replace

from rezhorde.authoring.art.files import ArtError, ArtFile
from rezhorde.authoring.tiled.appearance import amount, color, color_code
from rezhorde.authoring.tiled.files import Node, TiledError
from rezhorde.authoring.tiled.shapes import Shape, rectangle
from rezhorde.authoring.tiled.tiles import Tile, TileSource
from rezhorde.protocol import limits
from rezhorde.protocol.game.drawing import TileFrame, TileStamp

PictureFinder = Callable[[str], ArtFile]
"""Takes a picture's name from the map's folder."""


class Stamps:
    def __init__(self, find: PictureFinder) -> None:
        self._find = find
        self._files: dict[str, ArtFile] = {}
        self._indexes: dict[tuple[tuple[TileFrame, ...], tuple[float, ...]], int] = {}
        self.images: list[str] = []

    def listed(self) -> list[TileStamp]:
        return [TileStamp(frames=list(frames), matrix=list(matrix)) for frames, matrix in self._indexes]

    def of_cell(self, tile: Tile, cell: complex) -> int:
        """From the top left of its cell."""
        source = _source(tile)
        own = self._cut(source, source.id)
        # A picture may have changed its size since the tileset was saved.
        tile = replace(tile, size=complex(own.w, own.h))
        return self._index(self._frames(source), tile.on_layer(tile.picture, cell))

    def of_object(self, tile: Tile, outline: Shape) -> int:
        return self._index(self._frames(_source(tile)), outline)

    def of_image_layer(self, layer: Node) -> int:
        frame = self._whole(layer, "")
        return self._index([frame], rectangle(0j, complex(frame.w, frame.h)))

    def _index(self, frames: list[TileFrame], outline: Shape) -> int:
        top_left, top_right, _, bottom_left = outline.corners.tolist()
        vectors = (top_right - top_left, bottom_left - top_left, top_left)
        matrix = tuple(round(part, 4) + 0.0 for vector in vectors for part in (vector.real, vector.imag))
        index = self._indexes.setdefault((tuple(frames), matrix), len(self._indexes))
        if index >= limits.DRAWING_STAMPS:
            raise TiledError(f"the map has over {limits.DRAWING_STAMPS} different tiles, counting each flip and size")
        return index

    def _frames(self, source: TileSource) -> list[TileFrame]:
        frames = []
        for step in source.tiles.get(source.id, {}).get("animation", []):
            frame, seconds = self._cut(source, step["tileid"]), amount(step, "duration") / 1000
            if not seconds:
                # Tiled's animation stops for good at such a frame.
                return [frame]
            frames.append(frame.model_copy(update={"seconds": seconds}))
        return frames or [self._cut(source, source.id)]

    def _cut(self, source: TileSource, tile_id: int) -> TileFrame:
        tileset, own = source.tileset, source.tiles.get(tile_id, {})
        if "image" in tileset:
            whole = self._whole(tileset, source.folder)
            x, y, w, h = _in_sheet(tileset, tile_id, whole.w)
        elif "image" in own:
            whole = self._whole(own, source.folder)
            x, y = int(amount(own, "x")), int(amount(own, "y"))
            w, h = int(amount(own, "width")) or whole.w, int(amount(own, "height")) or whole.h
        else:
            raise TiledError(f"the tileset {tileset.get('name', '')!r} has no picture for tile {tile_id}")
        if x + w > whole.w or y + h > whole.h:
            raise TiledError(f"tile {tile_id} lies beyond {self.images[whole.image]}, which is {whole.w} x {whole.h}")
        return whole.model_copy(update={"x": x, "y": y, "w": w, "h": h})

    def _whole(self, holder: Node, folder: str) -> TileFrame:
        if not holder["image"]:
            raise TiledError("a picture that is embedded in a tileset is not read; save it as a file")
        name = posixpath.join(folder, holder["image"].replace("\\", "/"))
        if name not in self._files:
            try:
                self._files[name] = self._find(name)
            except ArtError as error:
                raise TiledError(f"the picture of {holder.get('name') or 'a tile'!r}: {error}") from error
        file = self._files[name]
        if file.name not in self.images:
            self.images.append(file.name)
        clear = color(holder, "transparentcolor")
        code = color_code(*clear[0]) if clear else None
        return TileFrame(image=self.images.index(file.name), x=0, y=0, w=file.width, h=file.height, clear=code)


def _source(tile: Tile) -> TileSource:
    if tile.source is None:
        raise TiledError("a tile's tileset is missing, or cannot be read")
    return tile.source


def _in_sheet(tileset: Node, tile_id: int, picture_width: int) -> tuple[int, int, int, int]:
    """Tiled counts the columns in the picture as it is now, and asks for no margin on the far side."""
    w, h, margin, spacing = (int(amount(tileset, key)) for key in ("tilewidth", "tileheight", "margin", "spacing"))
    if not (w and h):
        raise TiledError(f"the tiles of the tileset {tileset.get('name', '')!r} have no size")
    columns = max(1, (picture_width - margin + spacing) // (w + spacing))
    row, column = divmod(tile_id, columns)
    return margin + column * (w + spacing), margin + row * (h + spacing), w, h
