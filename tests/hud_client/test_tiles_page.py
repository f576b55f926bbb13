"""Holds the page's drawing of a Tiled map against Tiled's own, and against the pictures that it is made of."""

import numpy as np
import pytest
from PIL import Image

from tests.support.art import write_picture
from tests.support.browser import browsing
from tests.support.painter import VOID, Painter
from tests.support.tiled import ACROSS, DIAGONAL, DOWN, run_tiled
from tests.support.tilesets import (
    ANIMATED,
    CELL,
    COLLECTED,
    HOLED,
    SHEET,
    SIDE,
    TALL,
    layer,
    objects,
    write_map,
    write_tilesets,
)

PIXELS = CELL * SIDE
FLIPS = [across | down | diagonal for across in (0, ACROSS) for down in (0, DOWN) for diagonal in (0, DIAGONAL)]
FLOOR = layer("Floor", SHEET)
# They overlap each other, and the edge between two chunks.
GROVE = {(x, y): TALL + (x + y) % 2 for x in range(14, 18) for y in range(14, 19)}
FLIPPED = {
    (1 + 2 * place, 4 + 4 * row): tile | flip
    for place, flip in enumerate(FLIPS)
    for row, tile in enumerate((HOLED, TALL, COLLECTED, SHEET + 11))
}
THINGS = (
    f'gid="{TALL}" x="60" y="70" width="48" height="80"',
    f'gid="{TALL + 1 | ACROSS}" x="70" y="50" width="24" height="40"',
    f'gid="{HOLED | DOWN}" x="240" y="230" width="48" height="32" rotation="90"',
    f'gid="{COLLECTED}" x="150" y="150"',
    f'gid="{SHEET + 2}" x="150" y="200" width="16" height="16" visible="0"',
)
# Each has the map's layers, and its attributes.
CASES = {
    "flips, margins, offsets and collections": (FLOOR + layer("More", FLIPPED), ""),
    "tiles that overlap": (FLOOR + layer("Trees", GROVE), ""),
    "another render order": (FLOOR + layer("Trees", GROVE), 'renderorder="left-up"'),
    "objects from the top down": (FLOOR + objects(*THINGS), ""),
    "objects by their index": (FLOOR + objects(*THINGS, attributes='draworder="index"'), ""),
    "groups": (
        f'{FLOOR}<group name="Outer" offsetx="7" offsety="3" opacity="0.8" tintcolor="#ffc080">'
        + layer("Inner", FLIPPED, 'offsetx="2" opacity="0.7" tintcolor="#80ffff"')
        + f'<group name="Hidden" visible="0">{layer("Trees", GROVE)}</group></group>',
        "",
    ),
    "image layers": (
        '<imagelayer name="Sky" offsetx="7" offsety="20" repeatx="1"><image source="parts/art/sky.png"/></imagelayer>'
        '<imagelayer name="Sign" offsetx="230" offsety="240"><image source="parts/art/sheet.png" trans="ff00ff"/>'
        "</imagelayer>",
        "",
    ),
}


@pytest.fixture(scope="module")
def painter():
    with browsing() as browser:
        yield Painter(browser)


@pytest.fixture
def folder(tmp_path):
    write_tilesets(tmp_path)
    return tmp_path


def by_tiled(folder, *options):
    run_tiled(folder, "tmxrasterizer", "--no-smoothing", *options, "map.tmx", "map.png")
    drawn = Image.open(folder / "map.png").convert("RGBA")
    on_void = Image.alpha_composite(Image.new("RGBA", drawn.size, VOID), drawn)
    return np.array(on_void.convert("RGB")).astype(int)[:PIXELS, :PIXELS]


def differing(ours, theirs):
    """Blending may round otherwise."""
    return np.count_nonzero(abs(ours - theirs).max(axis=2) > 3)


@pytest.mark.parametrize("case", CASES)
def test_the_page_draws_what_tiled_draws(painter, folder, case):
    painter.show(write_map(folder, *CASES[case]))
    assert differing(painter.paint(PIXELS, PIXELS, CELL), by_tiled(folder)) == 0


@pytest.mark.parametrize("water", [{(15, 15): ANIMATED, (16, 16): ANIMATED | DOWN}, ANIMATED], ids=["pond", "sea"])
def test_animated_tiles_move_under_what_lies_over_them(painter, folder, water):
    painter.show(write_map(folder, FLOOR + layer("Water", water) + layer("Trees", GROVE, 'opacity="0.5"')))
    first, second = (by_tiled(folder, "--advance-animations", str(ms)) for ms in (50, 250))
    assert differing(first, second)
    for time_s, expected in ((0.05, first), (0.25, second), (0.45, first), (0.65, second)):
        assert differing(painter.paint(PIXELS, PIXELS, CELL, time_s=time_s), expected) == 0


@pytest.mark.parametrize("scale", [9.3, 25.66, 41.4])
def test_no_seam_shows_between_tiles(painter, folder, scale):
    sheet = Image.new("RGB", (73, 56), "red")
    sheet.paste("lime", (21, 3, 37, 19))
    sheet.save(folder / "parts/art/sheet.png")
    (folder / "parts/sheet.tsx").write_text((folder / "parts/sheet.tsx").read_text().replace("trans=", "unread="))
    painter.show(write_map(folder, layer("Floor", SHEET + 1, 'offsetx="0.3"')))
    side = int(scale * (SIDE - 1))
    assert (painter.paint(side, side, scale, left=5, top=5) == (0, 255, 0)).all()


def test_enlarged_pixels_are_not_blended(painter, folder):
    painter.show(write_map(folder, FLOOR))
    own, enlarged = (painter.paint(300, 300, scale).reshape(-1, 3) for scale in (CELL, 25.66))
    assert np.array_equal(np.unique(own, axis=0), np.unique(enlarged, axis=0))


def test_a_roof_is_drawn_apart_from_the_ground_and_its_background(painter, folder):
    painter.show(write_map(folder, layer("Roof", {(0, 0): SHEET}), 'backgroundcolor="#204060"'))
    ground = painter.paint(PIXELS + 1, PIXELS, CELL, sides=["draw"])
    assert (ground[:, :PIXELS] == (0x20, 0x40, 0x60)).all() and (ground[:, PIXELS] == VOID).all()
    assert np.count_nonzero(painter.paint(PIXELS, PIXELS, CELL, sides=["drawAbove"]).any(axis=2)) == CELL * CELL


def test_the_page_adds_only_what_the_tiles_do_not_show(painter, folder):
    more = "walls = [{ x = 5, y = 1, w = 2, h = 2 }]\ntraps = [{ x = 9, y = 1, w = 2, h = 2 }]\n"
    more += "office = { x = 12, y = 0, w = 6, h = 4 }"
    painter.show(write_map(folder, FLOOR + layer("Walls", {(2, 2): SHEET + 1}), more=more))
    bare = by_tiled(folder)
    for lean, shown in ((False, [6, 14]), (True, [6, 10, 14])):
        changed = (painter.paint(PIXELS, PIXELS, CELL, lean=lean) != bare).any(axis=2)
        assert [x for x in (2, 6, 10, 14) if changed[2 * CELL, x * CELL]] == shown


def test_the_scenery_stands_in_until_every_picture_has_come(painter, folder):
    write_picture(folder / "parts/art/post.png", 10, 30)
    game_file = write_map(folder, FLOOR + layer("Posts", {(3, 3): COLLECTED}))
    game = painter.show(game_file)
    tiled = painter.paint(99, 99, CELL)

    del painter.art[game.art["parts/art/post.png"]]
    painter.page.evaluate("show(game)")
    painter.page.wait_for_function("!ground.showsTiles(game) && gallery.progress === 1", polling=5)
    waiting = painter.paint(99, 99, CELL)
    painter.page.evaluate("show({ ...game, map: { ...game.map, drawing: null } })")
    assert differing(waiting, tiled) and not differing(waiting, painter.paint(99, 99, CELL))
