"""Holds the walls that are read from a map against what Tiled itself draws.

Each tile's picture is red exactly where the tile is solid. Each map is written as TMX, and Tiled converts it to JSON.
"""

from dataclasses import dataclass

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

from rezhorde.authoring.tiled.reader import Hints, read_tiled
from tests.support.tiled import ACROSS, DIAGONAL, DOWN, SOLID, marked, run_tiled, shaped

CELL, SIDE = 16, 24
FLIPS = [across | down | diagonal for across in (0, ACROSS) for down in (0, DOWN) for diagonal in (0, DIAGONAL)]
ALIGNMENTS = ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"]
# It is unlike each of its mirror images.
HOOK = [(0, 0, 12, 4), (0, 4, 4, 4)]
LARGE_HOOK = [(0, 0, 48, 16), (0, 16, 8, 20)]
TRIANGLE = [(0, 0), (32, 32), (0, 32)]
# The first number of each tileset. The mark is an entrance, by which the drawing and the walls are laid on each other.
MARK, SMALL, DOOR, HOOKED, LARGE, LARGE_HOOKED, MOVED, MOVED_HOOKED, WEDGE, TINY, COLLECTED = range(10, 120, 10)
ALIGNED = range(200, 290, 10)


def picture(folder, name, size, rects=None, polygon=None, color="red"):
    image = Image.new("RGBA", size)
    pen = ImageDraw.Draw(image)
    if polygon:
        pen.polygon(polygon, color)
    else:
        for x, y, w, h in [(0, 0, *size)] if rects is None else rects:
            pen.rectangle((x, y, x + w - 1, y + h - 1), color)
    image.save(folder / f"{name}.png")
    return f'<image source="{name}.png" width="{size[0]}" height="{size[1]}"/>'


def write_tilesets(folder):
    """Returns the map's list of them."""
    entries = []

    def tileset(first, size, body, attributes=""):
        sizes = f'tilewidth="{size[0]}" tileheight="{size[1]}"'
        (folder / f"{first}.tsx").write_text(f'<tileset name="t{first}" {sizes} {attributes}>{body}</tileset>')
        entries.append(f'<tileset firstgid="{first}" source="{folder.name}/{first}.tsx"/>')

    def one_tile(first, size, tile, offset="", attributes="", **drawing):
        body = f'{offset}{picture(folder, first, size, **drawing)}<tile id="0">{tile}</tile>'
        tileset(first, size, body, attributes)

    offset = '<tileoffset x="5" y="-7"/>'
    one_tile(MARK, (16, 16), "", color="blue")
    one_tile(SMALL, (16, 16), SOLID)
    one_tile(DOOR, (16, 16), marked(collides=False), rects=[])
    one_tile(HOOKED, (16, 16), shaped(*HOOK), rects=HOOK)
    one_tile(LARGE, (64, 48), SOLID)
    one_tile(LARGE_HOOKED, (64, 48), shaped(*LARGE_HOOK), rects=LARGE_HOOK)
    one_tile(MOVED, (16, 16), SOLID, offset)
    one_tile(MOVED_HOOKED, (64, 48), shaped(*LARGE_HOOK), offset, rects=LARGE_HOOK)
    one_tile(WEDGE, (32, 32), shaped('<object><polygon points="0,0 32,32 0,32"/></object>'), polygon=TRIANGLE)
    one_tile(TINY, (8, 4), SOLID)
    collection = (
        f'<tile id="0">{picture(folder, "post", (8, 40))}{SOLID}</tile>'
        f'<tile id="3">{picture(folder, "hook", (16, 16), HOOK)}{shaped(*HOOK)}</tile>'
    )
    tileset(COLLECTED, (16, 40), collection, 'columns="0"')
    for first, alignment in zip(ALIGNED, ALIGNMENTS, strict=True):
        one_tile(first, (16, 16), shaped(*HOOK), attributes=f'objectalignment="{alignment}"', rects=HOOK)
    (folder / "hook.tx").write_text(
        f'<template><tileset firstgid="1" source="{HOOKED}.tsx"/><object gid="1" width="32" height="32"/></template>'
    )
    (folder / "turned.tx").write_text('<template><object type="wall" width="48" height="16" rotation="90"/></template>')
    return "".join(entries)


def tiles(name, placed, attributes=""):
    numbers = ",".join(str(placed.get((x, y), 0)) for y in range(SIDE) for x in range(SIDE))
    data = f'<data encoding="csv">{numbers}</data>'
    return f'<layer name="{name}" width="{SIDE}" height="{SIDE}" {attributes}>{data}</layer>'


def chunks(name, placed):
    data = "".join(f'<chunk x="{x}" y="{y}" width="1" height="1">{number}</chunk>' for (x, y), number in placed.items())
    return f'<layer name="{name}" width="{SIDE}" height="{SIDE}"><data encoding="csv">{data}</data></layer>'


def spaced(*numbers):
    """In cells that are far enough apart for the largest tile."""
    return {(2 + 5 * (place % 4), 5 + 5 * (place // 4)): number for place, number in enumerate(numbers)}


def objects(name, *things, attributes=""):
    """Each is an object's attributes, and perhaps its shape after a `>`. They are spaced out."""
    elements = []
    for place, thing in enumerate(things):
        given, _, shape = thing.partition(">")
        x, y = 70 + 80 * (place % 4), 70 + 90 * (place // 4)
        elements.append(f'<object id="{place + 1}" x="{x}" y="{y}" {given}>{shape}</object>')
    return f'<objectgroup name="{name}" color="#ff0000" {attributes}>{"".join(elements)}</objectgroup>'


@dataclass
class Case:
    layers: str
    slack_px: int = 0
    """Tiled draws a line round a shape, and walls follow a slope in steps of a quarter or half of a tile."""
    infinite: bool = False


CASES = {
    "tile sizes and offsets": Case(tiles("World", spaced(SMALL, LARGE, TINY, MOVED, LARGE | DIAGONAL, COLLECTED))),
    "a layer of walls": Case(tiles("Walls", spaced(SMALL, DOOR, LARGE, MOVED, TINY | DIAGONAL, COLLECTED))),
    "flipped shapes": Case(tiles("World", spaced(*(HOOKED | flip for flip in FLIPS), COLLECTED + 3))),
    "large flipped shapes": Case(
        tiles("World", spaced(*(tile | flip for tile in (LARGE_HOOKED, MOVED_HOOKED) for flip in FLIPS)))
    ),
    "triangles": Case(tiles("World", spaced(*(WEDGE | flip for flip in FLIPS))), slack_px=3),
    "groups, offsets and hidden layers": Case(
        '<group name="Outer" offsetx="7" offsety="-3"><group name="Inner" offsetx="-20" offsety="9" visible="0">'
        + tiles("World", spaced(SMALL, HOOKED), 'offsetx="2" offsety="30"')
        + objects("Things", f'gid="{HOOKED}"', attributes='offsetx="100" offsety="120"')
        + "</group></group>"
    ),
    "an infinite map": Case(chunks("World", {(-9, -5): LARGE_HOOKED, (-1, 3): MOVED, (20, 7): SMALL}), infinite=True),
    "tile objects": Case(
        objects(
            "Things",
            f'gid="{LARGE}"',
            f'gid="{SMALL}" width="40" height="8"',
            f'gid="{MOVED}" width="32" height="48"',
            f'gid="{COLLECTED}"',
            *(f'gid="{HOOKED | flip}" width="48" height="32"' for flip in FLIPS),
            *(f'gid="{HOOKED | ACROSS}" width="48" height="32" rotation="{turn}"' for turn in (90, 180, -90)),
        )
    ),
    "alignments": Case(
        objects(
            "Things",
            *(f'gid="{tile}" width="48" height="32"' for tile in ALIGNED),
            *(f'gid="{tile | DOWN}" width="48" height="32" rotation="90"' for tile in ALIGNED[::2]),
        )
    ),
    "sloping tile objects": Case(
        objects("Things", f'gid="{WEDGE}" width="64" height="48"', f'gid="{LARGE_HOOKED}" rotation="30"'), slack_px=4
    ),
    "templates": Case(
        objects(
            "Things",
            'template="parts/hook.tx"',
            'template="parts/hook.tx" width="48" height="64" rotation="90"',
            f'template="parts/hook.tx" gid="{HOOKED | DOWN}"',
            'template="parts/turned.tx"',
            'template="parts/turned.tx" rotation="0"',
        ),
        slack_px=2,
    ),
    "drawn shapes": Case(
        objects(
            "Walls",
            'width="50" height="30"',
            'width="50" height="30" rotation="-90"',
            'width="50" height="30" rotation="30"',
            'width="64" height="40"><ellipse/>',
            'width="64" height="30" rotation="60"><ellipse/>',
            '><polygon points="0,0 60,10 30,30 50,60 -10,50"/>',
            'rotation="45"><polygon points="0,0 60,0 0,50"/>',
            '><polyline points="0,0 60,0 20,60"/>',
            '><polygon points="0,0 60,0 60,1 0,1"/>',
        ),
        slack_px=9,
    ),
}


@pytest.fixture(scope="module")
def tilesets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps") / "parts"
    folder.mkdir()
    return folder.parent, write_tilesets(folder)


@pytest.fixture(scope="module", params=CASES)
def drawn(request, tilesets):
    """A case, once Tiled has drawn it as map.png and converted it to map.tmj."""
    folder, entries = tilesets
    case = CASES[request.param]
    mark = (chunks if case.infinite else tiles)("Entrances", {(0, 0): MARK})
    sizes = f'width="{SIDE}" height="{SIDE}" tilewidth="{CELL}" tileheight="{CELL}" infinite="{int(case.infinite)}"'
    (folder / "map.tmx").write_text(f'<map orientation="orthogonal" {sizes}>{entries}{mark}{case.layers}</map>')
    run_tiled(folder, "tiled", "--export-map", "json", "map.tmx", "map.tmj")
    to_draw = "map.tmx"
    if "template=" in case.layers:
        # Tiled 1.8's rasterizer reads no templates, so the editor fills them in first.
        to_draw = "detached.tmx"
        run_tiled(folder, "tiled", "--detach-templates", "--export-map", "tmx", "map.tmx", to_draw)
    run_tiled(folder, "tmxrasterizer", "--no-smoothing", "--ignore-visibility", to_draw, "map.png")
    return folder, case


def widened(pixels, by_px):
    image = Image.fromarray(pixels).convert("L")
    for _ in range(by_px):
        image = image.filter(ImageFilter.MaxFilter(3))
    return np.array(image) > 0


@pytest.mark.parametrize("name", ["map.tmx", "map.tmj"])
def test_walls_are_where_tiled_draws_them(drawn, name):
    folder, case = drawn
    plan, _ = read_tiled((folder / name).read_text(), Hints(read=lambda other: (folder / other).read_text()))
    red, _, blue, alpha = np.array(Image.open(folder / "map.png").convert("RGBA")).transpose(2, 0, 1)
    shown = (red > blue) & (alpha > 0)

    entrance, (mark_rows, mark_columns) = plan["entrances"][0], np.nonzero(blue > red)
    rows, columns = np.indices(shown.shape)
    x = (columns - mark_columns.mean()) / CELL + entrance["x"]
    y = (rows - mark_rows.mean()) / CELL + entrance["y"]
    walled = np.zeros_like(shown)
    for wall in plan["walls"]:
        walled |= (wall["x"] <= x) & (x < wall["x"] + wall["w"]) & (wall["y"] <= y) & (y < wall["y"] + wall["h"])

    missed = np.count_nonzero(shown & ~widened(walled, case.slack_px))
    invented = np.count_nonzero(walled & ~widened(shown, case.slack_px))
    assert shown.any() and (missed, invented) == (0, 0)
