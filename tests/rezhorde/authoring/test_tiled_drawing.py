"""What of a Tiled map goes into its drawing, and that no trouble with it stops a game."""

import base64
import zlib

import numpy as np
import pytest

from rezhorde.authoring.game_file import GameFileError, Sources, load_game
from rezhorde.protocol import limits
from rezhorde.server.web.rooms import without_drawing
from tests.support.art import write_picture
from tests.support.tiled import marked, run_tiled
from tests.support.tilesets import ANIMATED, CELL, COLLECTED, SHEET, TALL, layer, objects, write_map, write_tilesets

FLOOR = layer("Floor", SHEET)
WALLS = layer("Walls", {(2, 3): SHEET + 1})


@pytest.fixture
def folder(tmp_path):
    write_tilesets(tmp_path)
    return tmp_path


def load(game_file):
    """The game, and its warnings as one text."""
    sources = Sources()
    return load_game(game_file, sources), "\n".join(sources.warnings)


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_only_the_pictures_of_shown_tiles_are_needed(folder):
    (folder / "parts/art/tall.png").unlink()
    hidden = layer("Sketch", TALL, 'visible="0"')
    game, warnings = load(write_map(folder, FLOOR + WALLS + hidden + objects('template="parts/post.tx" x="9" y="80"')))
    assert game.map.drawing.images == list(game.art) == ["parts/art/sheet.png", "parts/art/post.png"]
    assert [one.name for one in game.map.drawing.layers] == ["Floor", "Walls", "Things"]
    assert game.map.drawing.stamps[-1].matrix == [20, 0, 0, 60, 0, -60]
    assert "mean nothing to the game: layer 'Sketch'." in warnings


def test_a_map_without_walls_is_still_told_so(folder):
    _, warnings = load(write_map(folder, FLOOR))
    assert "nothing marks a wall" in warnings and "mean nothing" not in warnings


def test_a_tileset_that_names_no_picture_is_no_trouble(folder):
    replace_in(folder / "parts/sheet.tsx", '<image source="art/sheet.png" trans="ff00ff"/>', "")
    game, warnings = load(write_map(folder, WALLS))
    assert (game.map.drawing, warnings) == (None, "")


def test_json_is_drawn_as_tmx_is(folder):
    sign = '<imagelayer name="Sign" repeaty="1"><image source="parts/art/sky.png" trans="102030"/></imagelayer>'
    faded = layer("Water", ANIMATED, 'opacity="0.5" tintcolor="#80ff8000"') + layer("Off", TALL, 'visible="0"')
    game_file = write_map(folder, faded + sign + objects(f'gid="{TALL}" x="9" y="9"'), 'backgroundcolor="#80102030"')
    drawing = load_game(game_file).map.drawing
    assert (drawing.background, drawing.layers[0].tint) == ("#10203080", "#ff8000")
    assert drawing.layers[0].opacity == pytest.approx(0.25, abs=0.01)
    run_tiled(folder, "tiled", "--export-map", "json", "map.tmx", "map.tmj")
    replace_in(game_file, "map.tmx", "map.tmj")
    assert load_game(game_file).map.drawing == drawing


def test_a_collected_tile_may_be_a_part_of_its_picture(folder):
    (stamp,) = load_game(write_map(folder, layer("Floor", COLLECTED + 1))).map.drawing.stamps
    assert [(frame.x, frame.y, frame.w, frame.h) for frame in stamp.frames] == [(5, 6, 7, 8)]
    assert stamp.matrix == [7, 0, 0, 8, 0, CELL - 8]


def test_an_infinite_maps_tiles_move_with_its_walls(folder):
    chunks = '<chunk x="-8" y="-4" width="2" height="1">0,2</chunk><chunk x="3" y="6" width="1" height="1">3</chunk>'
    layers = f'<layer name="Walls" offsetx="8"><data encoding="csv">{chunks}</data></layer>'
    plan = load_game(write_map(folder, layers + objects('type="entrance" x="-300" y="-200"'), 'infinite="1"')).map
    (drawn,) = plan.drawing.layers
    numbers = np.frombuffer(zlib.decompress(base64.b64decode(drawn.grid.cells)), "<u2")
    rows, columns = np.nonzero(numbers.reshape(drawn.grid.rows, drawn.grid.columns))
    places = [(drawn.x / CELL + column, drawn.y / CELL + row) for column, row in zip(columns, rows, strict=True)]
    assert places == [(wall.x, wall.y) for wall in plan.walls] == [(13.5, 10), (23.5, 20)]


def test_an_object_that_became_a_prop_is_not_drawn(folder):
    things = objects(f'gid="{SHEET}" type="crate" x="32" y="32"', f'gid="{SHEET}" x="64" y="32"')
    game, _ = load(write_map(folder, things, more="[props.crate]"))
    assert len(game.map.props) == 1 and [one.x for one in game.map.drawing.layers[0].placed] == [64]


@pytest.mark.parametrize(
    ("layers", "above"),
    [
        (layer("Above Player", SHEET), True),
        (layer("roofs_2", SHEET), True),
        (layer("Trees", SHEET, 'class="Foreground"'), True),
        (layer("Trees", SHEET, inner=marked(above=True)), True),
        (layer("Roof", SHEET, inner=marked(above=False)), False),
        (layer("Overgrown", SHEET), False),
        (f'<group name="Overhead">{FLOOR}</group>', True),
        (f'<group name="Overhead">{layer("Floor", SHEET, inner=marked(above=False))}</group>', False),
    ],
    ids=range(8),
)
def test_which_layers_are_above_the_players(folder, layers, above):
    assert load_game(write_map(folder, layers)).map.drawing.layers[0].above is above


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("parts/sheet.tsx", "sheet.png", "gone.png", "parts/art/gone.png is missing"),
        ("parts/sheet.tsx", "sheet.png", "Sheet.png", "differs in letter case"),
        ("parts/sheet.tsx", "art/sheet.png", "post.tx", "not a picture of a supported format"),
        ("parts/sheet.tsx", 'source="art/sheet.png"', 'format="png"', "embedded"),
        ("parts/sheet.tsx", "sheet.png", "post.png", "lies beyond parts/art/post.png, which is 10 x 30"),
        ("parts/sheet.tsx", 'margin="3"', 'margin="wide"', "margin should be a number"),
        ("parts/sheet.tsx", 'duration="100"', 'duration="-1"', "duration should be a number"),
        pytest.param("parts/sheet.tsx", '"100"', f'"{"9" * 400}"', "duration should be a number", id="endless"),
        ("parts/sheet.tsx", "ff00ff", "pink", "transparentcolor should be a colour"),
        ("map.tmx", "parts/sheet.tsx", "gone.tsx", "tileset is missing"),
        ("map.tmx", 'name="Water"', 'name="Water" opacity="nan"', "layer 'Water': opacity should be a number"),
        ("map.tmx", "<map ", '<map backgroundcolor="#12" ', "backgroundcolor should be a colour"),
        ("map.tmx", "<map ", '<map renderorder="spiral" ', "'spiral' is not supported"),
    ],
)
def test_trouble_with_the_drawing_is_a_warning(folder, file, old, new, cause):
    game_file = write_map(folder, layer("Water", ANIMATED) + WALLS)
    walls = load_game(game_file).map.walls
    replace_in(folder / file, old, new)
    game, warnings = load(game_file)
    assert (game.map.drawing, game.art, game.map.walls) == (None, {}, walls)
    assert "its tiles are not drawn" in warnings and cause in warnings


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_number_that_overflows_is_a_mistake_in_the_map(folder):
    with pytest.raises(GameFileError, match="overflow"):
        load_game(write_map(folder, objects('type="entrance" x="4" y="1e308"')))


@pytest.mark.parametrize("limit", ["DRAWING_BYTES", "DRAWING_CELLS", "DRAWING_STAMPS", "PICTURE_SIDE_PX"])
def test_a_drawing_past_a_limit_is_left_out(folder, monkeypatch, limit):
    game_file = write_map(folder, FLOOR + WALLS)
    load_game(game_file)
    monkeypatch.setattr(limits, limit, 1)
    game, warnings = load(game_file)
    assert game.map.drawing is None and "its tiles are not drawn" in warnings


def test_draw_tiles_turns_the_drawing_and_its_warnings_off(folder):
    write_picture(folder / "parts/art/sheet.png", 1, 1)
    game, warnings = load(write_map(folder, WALLS, more="draw_tiles = false"))
    assert (game.map.drawing, warnings) == (None, "")
    with pytest.raises(GameFileError, match="draw_tiles: should be true or false"):
        load_game(write_map(folder, WALLS, more='draw_tiles = "no"'))


@pytest.mark.parametrize(
    ("own", "later", "drawn"),
    [
        ("", "scenery = 'yard'", True),
        ("", "walls = []", False),
        ("", "draw_tiles = false", False),
        ("draw_tiles = false", "scenery = 'yard'", False),
        ("draw_tiles = false", "draw_tiles = true", True),
        ("", "tiled = '../map.tmx'\nwalls = []", True),
    ],
)
def test_what_a_game_inherits_of_a_drawing(folder, own, later, drawn):
    write_map(folder, FLOOR + WALLS, more=own)
    (folder / "child").mkdir()
    (folder / "child/game.toml").write_text(f'extends = "../game.toml"\n[map]\n{later}')
    game = load_game(folder / "child")
    assert (game.map.drawing is not None, list(game.art)) == (drawn, ["../parts/art/sheet.png"] * drawn)


def test_rezzers_are_sent_all_of_the_map_but_its_drawing(folder):
    game = load_game(write_map(folder, FLOOR + WALLS))
    assert without_drawing(game).map.model_dump() == game.map.model_dump() | {"drawing": None}


@pytest.mark.parametrize(("painted", "shown"), [({}, 0), ({(5, 4): SHEET + 1}, 1), ({(15, 15): SHEET + 1}, 0)])
def test_walls_that_are_only_shapes_on_the_floor_are_left_for_the_page_to_draw(folder, painted, shown):
    wall = objects('class="wall" x="64" y="64" width="48" height="16"')
    game, _ = load(write_map(folder, FLOOR + layer("Paint", painted) + wall))
    assert (len(game.map.walls), game.map.drawing.walls_shown) == (1, shown)
