"""A small Tiled map's pictures and tilesets, in which no two pixels of a tile are alike."""

import numpy as np
from PIL import Image

from tests.support.live import write_game

CELL, SIDE = 16, 20
# The first number of each tileset. The sheet's tile 5 is animated, and its tile 7 is partly of the `trans` colour.
SHEET, TALL, COLLECTED = 1, 20, 30
ANIMATED, HOLED = SHEET + 5, SHEET + 7
TILESETS = (
    f'<tileset firstgid="{SHEET}" source="parts/sheet.tsx"/>'
    f'<tileset firstgid="{TALL}" name="tall" tilewidth="24" tileheight="40" objectalignment="center">'
    '<tileoffset x="3" y="-5"/><image source="parts/art/tall.png"/></tileset>'
    f'<tileset firstgid="{COLLECTED}" source="parts/collected.tsx"/>'
)


def write_tilesets(folder):
    (folder / "parts/art").mkdir(parents=True)
    random = np.random.default_rng(1)
    for name, (width, height) in {"sheet": (73, 56), "tall": (48, 40), "post": (10, 30), "sky": (50, 30)}.items():
        pixels = random.integers(40, 250, (height, width, 3), np.uint8)
        if name == "sheet":
            pixels[22:30, 59:67] = (255, 0, 255)
        Image.fromarray(pixels).save(folder / f"parts/art/{name}.png")
    (folder / "parts/sheet.tsx").write_text(
        '<tileset name="sheet" tilewidth="16" tileheight="16" margin="3" spacing="2">'
        '<image source="art/sheet.png" trans="ff00ff"/><tile id="5"><animation>'
        '<frame tileid="1" duration="100"/><frame tileid="7" duration="300"/></animation></tile></tileset>'
    )
    (folder / "parts/collected.tsx").write_text(
        '<tileset name="collected" tilewidth="50" tileheight="30" columns="0">'
        '<tile id="0"><image source="art/post.png" width="10" height="30"/></tile>'
        '<tile id="1" x="5" y="6" width="7" height="8"><image source="art/sky.png" width="50" height="30"/></tile>'
        "</tileset>"
    )
    (folder / "parts/post.tx").write_text(
        '<template><tileset firstgid="1" source="collected.tsx"/><object gid="1" width="20" height="60"/></template>'
    )


def layer(name, placed, attributes="", inner=""):
    """`placed` has the tiles by column and row, or is one tile for every cell."""
    cells = [(x, y) for y in range(SIDE) for x in range(SIDE)]
    numbers = ",".join(str(placed.get(cell, 0) if isinstance(placed, dict) else placed) for cell in cells)
    data = f'<data encoding="csv">{numbers}</data>'
    return f'<layer name="{name}" width="{SIDE}" height="{SIDE}" {attributes}>{inner}{data}</layer>'


def objects(*things, attributes=""):
    """Each is an object's attributes."""
    listed = "".join(f'<object id="{place + 1}" {thing}/>' for place, thing in enumerate(things))
    return f'<objectgroup name="Things" {attributes}>{listed}</objectgroup>'


def write_map(folder, layers, attributes="", more=""):
    """Returns the file of a game on that map. `more` goes under its `[map]`."""
    sizes = f'width="{SIDE}" height="{SIDE}" tilewidth="{CELL}" tileheight="{CELL}"'
    (folder / "map.tmx").write_text(f'<map orientation="orthogonal" {sizes} {attributes}>{TILESETS}{layers}</map>')
    return write_game(folder, f'extends = "field"\n[map]\ntiled = "map.tmx"\npad_grid_m = 5\n{more}')
