"""A game's files. Each is loaded, or refused with a message for its maker. What loads can be sent to clients.

What the loader imports only when it needs it is imported here, so that the fuzzer sees its branches.
"""

import contextlib
import io
import json
import math
from pathlib import Path

import tinytag  # noqa: F401
from PIL import Image

from rezhorde.authoring.art import formats
from rezhorde.authoring.game_file import GameFileError, Sources, built_in_path
from rezhorde.authoring.packages import load_without_script
from rezhorde.authoring.tiled import reader  # noqa: F401
from rezhorde.protocol import limits
from rezhorde.protocol.game.art import PICTURE_TYPES, SOUND_TYPES
from rezhorde.protocol.game.models import Game
from tests.fuzz.scratch import scratch
from tests.support.art import write_export, write_picture, write_sound
from tests.support.live import ROOT
from tests.support.tilesets import TILESETS, write_tilesets

_HOME = scratch("game")
write_tilesets(_HOME)
write_picture(_HOME / "grid.png", 64, 32)
(_HOME / "holdout_art").symlink_to(built_in_path("holdout").with_name("holdout_art"))
_WAV = write_sound(_HOME / "beep.wav", 0.01).read_bytes()

_BARE = """
kinds.rat = { health = 1, speed_mps = 1, damage = 1, cooldown_s = 1 }
props.door = { size_m = [1, 2], blocks = "all", use = "Open" }
"""
_SQUARE = "map = { width_m = 20, height_m = 20, pad_grid_m = 5 }\n"
_ON_A_MAP = _BARE + 'map.tiled = "map.tmx"\n'
_DRESSED = """
options.pace = { title = "Pace", choices = ["slow", 2, 2.5, true], default = 2 }
actions.dash = { key = "shift", cooldown_s = 3 }
gun.sound = "beep.wav"
player.look = { image = "grid.png", frame = [16, 16], fps = 4, animations = { walk = [0, 1], die = [7] } }
"""


def _load(game, files):
    """A tileset or a template that cannot be read may only be warned of."""
    sources = Sources()
    for name, content in {"game.toml": game, **files}.items():
        (_HOME / name).write_bytes(content.encode() if isinstance(content, str) else content)
    try:
        loaded = load_without_script(_HOME / "game.toml", None, sources).game
    except GameFileError:
        return False
    Game.model_validate_json(loaded.model_dump_json())
    return not any("parts/own." in warning for warning in sources.warnings)


def game_files(data):
    return _load(data, {"map.tmx": _MAP})


def sprite_sheets(data):
    return _load(_BARE + _SQUARE + 'player.look.image = "hero.json"', {"hero.json": data})


def tiled_maps(data):
    return _load(_ON_A_MAP, {"map.tmx": data})


def tiled_tilesets(data):
    tileset = '<tileset firstgid="1" source="parts/own.tsx"/>'
    return _load(_ON_A_MAP, {"map.tmx": _map(tileset, 'gid="2" width="16" height="16"'), "parts/own.tsx": data})


def tiled_templates(data):
    return _load(_ON_A_MAP, {"map.tmx": _map(TILESETS, 'template="parts/own.tx"'), "parts/own.tx": data})


def pictures(data):
    with contextlib.suppress(formats.Unusable):
        facts = formats.of_picture(data)
        assert facts.ending in PICTURE_TYPES
        assert all(1 <= side <= limits.PICTURE_SIDE_PX for side in (facts.width, facts.height))
        return True


def sounds(data):
    """A length below zero would make room for other sounds under the game's limit."""
    with contextlib.suppress(formats.Unusable):
        facts = formats.of_sound(data)
        assert facts.ending in SOUND_TYPES and 0 < facts.seconds < math.inf
        return True


def _map(tilesets, thing, more=""):
    return f"""<map orientation="orthogonal" width="4" height="3" tilewidth="16" tileheight="16">
<properties><property name="metres_per_tile" type="float" value="4"/></properties>{tilesets}
<layer name="Floor" width="4" height="3"><data encoding="csv">0,0,0,0,0,0,0,0,1,2,6,2147483649</data></layer>
<objectgroup name="Things"><object id="1" x="40" y="16" {thing}/>
<object id="2" type="entrance" x="4" y="4"><point/></object>
<object id="3" type="pad" x="0" y="16" width="16" height="8"/></objectgroup>{more}</map>""".encode()


_MAP = _map(
    TILESETS,
    'template="parts/post.tx"',
    """<group name="More" offsetx="1" opacity="0.5" tintcolor="#ff8080" parallaxx="1" visible="1">
<imagelayer name="Sky" repeatx="1"><image source="parts/art/sky.png"/></imagelayer>
<objectgroup name="Walls" draworder="index">
<object id="4" x="50" y="30" rotation="30"><polygon points="0,0 8,0 4,6"/></object>
<object id="5" x="30" y="40"><polyline points="0,0 8,0"/></object>
<object id="6" x="20" y="30" width="4" height="4"><ellipse/></object></objectgroup>
<objectgroup name="Props"><object id="7" type="door" name="gate" x="56" y="2" width="4" height="8"><properties>
<property name="use" value="Push"/><property name="cost" type="int" value="5"/>
<property name="to" type="object" value="2"/></properties></object></objectgroup></group>""",
)
_ENDLESS_MAP = b"""<map orientation="orthogonal" infinite="1" width="2" height="2" tilewidth="16" tileheight="16">
<tileset firstgid="1" source="parts/sheet.tsx"/><layer name="Floor" width="8" height="8"><data encoding="csv">
<chunk x="-4" y="0" width="2" height="2">1,2,3,4</chunk><chunk x="6" y="6" width="2" height="2">1,0,6,4</chunk>
</data></layer></map>"""
_SOLID = [{"name": "collides", "type": "bool", "value": True}]
_JSON_TILESET = {
    "name": "own",
    "image": "art/sheet.png",
    "imagewidth": 73,
    "imageheight": 56,
    "tilewidth": 16,
    "tileheight": 16,
    "margin": 3,
    "spacing": 2,
    "columns": 3,
    "tilecount": 9,
    "transparentcolor": "#ff00ff",
    "objectalignment": "center",
    "tileoffset": {"x": 1, "y": 2},
    "tiles": [
        {"id": 0, "properties": _SOLID},
        {"id": 1, "objectgroup": {"objects": [{"id": 1, "x": 1, "y": 1, "width": 8, "height": 8, "rotation": 0}]}},
        {"id": 5, "type": "door", "animation": [{"tileid": 1, "duration": 100}, {"tileid": 2, "duration": 50}]},
    ],
}
_JSON_THING = {"id": 1, "name": "gate", "type": "door", "gid": 2, "width": 16, "height": 16, "rotation": 0}
_JSON_THING |= {"visible": True, "properties": [{"name": "cost", "type": "int", "value": 5}]}
_JSON_TEMPLATE = {"type": "template", "tileset": {"firstgid": 1, "source": "sheet.tsx"}, "object": _JSON_THING}
_JSON_LAYERS = [
    {"type": "tilelayer", "name": "Floor", "width": 8, "height": 6, "data": [0] * 44 + [1, 2, 6, 3], "opacity": 1},
    {"type": "imagelayer", "name": "Sky", "image": "parts/art/sky.png", "offsetx": 1, "tintcolor": "#ff8080"},
    {"type": "objectgroup", "name": "Things", "objects": [_JSON_THING | {"x": 100, "y": 30}]},
    {
        "type": "objectgroup",
        "name": "Walls",
        "objects": [{"x": 9, "y": 9, "polyline": [{"x": 0, "y": 0}, {"x": 9, "y": 0}]}],
    },
]
_JSON_MAP = {"orientation": "orthogonal", "width": 8, "height": 6, "tilewidth": 16, "tileheight": 16}
_JSON_MAP["tilesets"] = [_JSON_TILESET | {"firstgid": 1, "image": "parts/art/sheet.png"}]
_JSON_MAP["layers"] = [{"type": "group", "name": "All", "visible": True, "layers": _JSON_LAYERS}]
_TAGS = [("walk", 0, 1, "forward"), ("die", 1, 2, "pingpong_reverse")]


def _picture(format, **options):
    file = io.BytesIO()
    Image.new("RGB", (6, 4), "red").save(file, format, **options)
    return file.getvalue()


def _pictures():
    on_its_side = Image.Exif()
    on_its_side[0x0112] = 6
    second = {"save_all": True, "append_images": [Image.new("RGB", (6, 4), "blue")]}
    return [
        *(_picture(format) for format in ("PNG", "JPEG", "GIF", "WEBP", "BMP")),
        *(_picture(format, exif=on_its_side) for format in ("PNG", "JPEG")),
        *(_picture(format, **second) for format in ("PNG", "GIF", "WEBP", "MPO")),
    ]


def _read(folder, pattern):
    return [path.read_bytes() for path in sorted(folder.glob(pattern))]


SEEDS = {
    game_files: [
        (_BARE + _SQUARE + _DRESSED).encode(),
        (_ON_A_MAP + 'map.layers = { Walls = "wall" }\nmap.draw_tiles = true').encode(),
        *(built_in_path(name).read_bytes() for name in ("field", "nightshift", "holdout")),
    ],
    sprite_sheets: [write_export(_HOME / "hero.json", 3, _TAGS, layout).read_bytes() for layout in ("hash", "array")],
    tiled_maps: [
        _MAP,
        _ENDLESS_MAP,
        json.dumps(_JSON_MAP).encode(),
        *_read(ROOT, "tests/rezhorde/authoring/tiled/*.tmj"),
    ],
    tiled_tilesets: [
        *_read(_HOME, "parts/sheet.tsx"),
        *_read(_HOME, "parts/collected.tsx"),
        json.dumps(_JSON_TILESET).encode(),
    ],
    tiled_templates: [
        *_read(_HOME, "parts/post.tx"),
        b'<template><object type="wall" rotation="10"><polygon points="0,0 8,0 4,6"/></object></template>',
        json.dumps(_JSON_TEMPLATE).encode(),
    ],
    pictures: _pictures(),
    sounds: [_WAV, *_read(Path(__file__).parent, "sounds/*")],
}
