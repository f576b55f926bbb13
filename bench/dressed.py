"""Art for bench.page: a walking sprite for each kind, and a Tiled map with moving water and a roof."""

import json
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

SIDE_TILES = 200
TILE_PX = 16
TILE_COLORS = ("#5d8a45", "#6b9650", "#3566b5", "#4a7fd0", "#8a4a3a")
GRASS, LIGHT_GRASS, WATER, RIPPLE, ROOF = range(1, 6)
FRAME_PX = 32
FRAMES = 8
# Kinds that creep stand `idle`, so that has several frames too.
ANIMATIONS = "{ idle = [0, 1, 2, 3], walk = [0, 1, 2, 3], strike = [4, 5], hurt = [6], die = [6, 7] }"


def write_art(folder: Path, kinds: set[str]) -> str:
    """Writes the files, and gives the lines of a game file that name them."""
    _write_tiles(folder / "tiles.png")
    (folder / "level.tmj").write_text(json.dumps(_level()))
    lines = ['map.tiled = "level.tmj"', "map.pad_grid_m = 8"]
    for number, owner in enumerate(["player", *(f"kinds.{kind}" for kind in sorted(kinds))]):
        _write_sprite(folder / f"{owner}.png", f"hsl({45 * number}, 70%, 60%)")
        look = f'image = "{owner}.png", frame = [{FRAME_PX}, {FRAME_PX}], animations = {ANIMATIONS}'
        lines.append(f"{owner}.look = {{ {look} }}")
    return "\n".join(lines) + "\n"


def _write_sprite(path: Path, color: str) -> None:
    picture = Image.new("RGBA", (FRAME_PX * FRAMES, FRAME_PX))
    pen = ImageDraw.Draw(picture)
    for frame in range(FRAMES):
        left, top = frame * FRAME_PX, 2 + frame % 4 * 2
        pen.ellipse((left + 3, top, left + 28, 30), color, "black")
        pen.rectangle((left + 20, top + 8, left + 23, top + 11), "black")
    picture.save(path)


def _write_tiles(path: Path) -> None:
    picture = Image.new("RGB", (TILE_PX * len(TILE_COLORS), TILE_PX))
    for number, color in enumerate(TILE_COLORS):
        picture.paste(color, (TILE_PX * number, 0, TILE_PX * (number + 1), TILE_PX))
    picture.save(path)


def _level() -> dict[str, Any]:
    cells = [(x, y) for y in range(SIDE_TILES) for x in range(SIDE_TILES)]
    layers = {
        "Ground": [LIGHT_GRASS if (x + y) % 2 else GRASS for x, y in cells],
        "Ponds": [WATER if x % 12 < 4 and y % 12 < 3 else 0 for x, y in cells],
        "Walls": [ROOF if x == 0 else 0 for x, _ in cells],
        "Above Player": [ROOF if x % 16 > 11 and y % 16 < 4 else 0 for x, y in cells],
    }
    size = {"width": SIDE_TILES, "height": SIDE_TILES}
    tile_size = {"tilewidth": TILE_PX, "tileheight": TILE_PX}
    ripples = [{"tileid": tile - 1, "duration": 250} for tile in (WATER, RIPPLE)]
    tileset = {
        "name": "tiles",
        "firstgid": 1,
        "image": "tiles.png",
        "imagewidth": TILE_PX * len(TILE_COLORS),
        "imageheight": TILE_PX,
        "columns": len(TILE_COLORS),
        "tilecount": len(TILE_COLORS),
        "tiles": [{"id": WATER - 1, "animation": ripples}],
    }
    return {
        "type": "map",
        "orientation": "orthogonal",
        **size,
        **tile_size,
        "tilesets": [tileset | tile_size],
        "layers": [{"type": "tilelayer", "name": name, "data": data, **size} for name, data in layers.items()],
    }
