"""The maps in tiled/ are one drawing, saved by Tiled 1.8.2 in each of its layer formats."""

import json
from pathlib import Path

import pytest

from rezhorde.authoring.tiled import TiledError, read_tiled

MAPS = Path(__file__).with_name("tiled")
PLAN = {
    "width_m": 24,
    "height_m": 20,
    "walls": [{"x": 6, "y": 4, "w": 2, "h": 4, "look": "wall"}, {"x": 14, "y": 3, "w": 2, "h": 4, "look": "car"}],
    "pads": [{"x": 1, "y": 15, "w": 4, "h": 3}],
    "traps": [{"x": 12, "y": 12, "w": 2, "h": 2, "damage": 25}],
    "entrances": [{"x": 20, "y": 16}],
}


@pytest.mark.parametrize("layer_format", ["csv", "base64", "zlib", "gzip", "zstd"])
def test_groups_offsets_turns_and_flipped_tiles_read_alike_in_every_format(layer_format):
    assert read_tiled((MAPS / f"{layer_format}.tmj").read_text()) == PLAN


@pytest.mark.parametrize("name", ["metres_per_tile", "Meters_per_tile"])
def test_the_scale_is_read_in_either_spelling(name):
    tiled = json.loads((MAPS / "csv.tmj").read_text()) | {"properties": [{"name": name, "value": 3}]}
    assert read_tiled(json.dumps(tiled))["width_m"] == 3 * tiled["width"]


def test_what_names_its_own_role_counts_even_inside_decor():
    tiled = json.loads((MAPS / "csv.tmj").read_text())
    tiled["layers"] = [{"name": "Decor", "type": "group", "layers": tiled["layers"]}]
    assert read_tiled(json.dumps(tiled)) == PLAN


def test_the_class_key_of_tiled_1_9_reads_like_type():
    text = (MAPS / "csv.tmj").read_text()
    assert '"type":"car"' in text and read_tiled(text.replace('"type":"car"', '"class":"car"')) == PLAN


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("map", {"orientation": "isometric"}, "isometric maps"),
        ("map", {"infinite": True}, "infinite maps"),
        ("map", {"properties": [{"name": "metre per tile", "value": 2}]}, "did you mean 'metres_per_tile'"),
        ("map", {"layers": None}, "not a map as Tiled saves it"),
        ("tiles", {"compression": "lzma"}, "'Walls/Inner/Stone': the compression 'lzma'"),
        ("tiles", {"data": "AAAA"}, "damaged"),
        ("tiles", {"height": 9}, "its size needs 108"),
        ("pads", {"name": "Layer 2"}, "'Layer 2': cannot tell what it holds"),
        ("pad", {"rotation": 30}, "object 2: a rotation of 30"),
        ("pad", {"ellipse": True}, "ellipse objects"),
        ("pad", {"polygon": [{"x": 0, "y": 0}]}, "polygon objects"),
        ("pad", {"gid": 1}, "tile objects"),
        ("pad", {"template": "pad.tx"}, "template objects"),
        ("pad", {"type": "wal"}, "the class 'wal'"),
        ("pads", {"class": "padd"}, "the class 'padd'"),
        ("pad", {"type": "trap", "properties": [{"name": "damge", "value": 1}]}, "did you mean 'damage'"),
        ("pad", {"width": 0}, "must be a rectangle"),
    ],
)
def test_what_is_unsupported_is_named(part, change, cause):
    tiled = json.loads((MAPS / "zlib.tmj").read_text())
    walls, pads = tiled["layers"][:2]
    {"map": tiled, "tiles": walls["layers"][0]["layers"][0], "pads": pads, "pad": pads["objects"][0]}[part].update(
        change
    )
    with pytest.raises(TiledError, match=cause):
        read_tiled(json.dumps(tiled))
