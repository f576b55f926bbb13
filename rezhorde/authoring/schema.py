"""The JSON Schema of a game file."""

import functools
import json
from typing import Any

from rezhorde.protocol.game.models import Game

Node = dict[str, Any]
_FILE_KEYS = {
    "extends": {"type": "string", "description": "The built-in game, or your own game file, to start from."},
    "script": {"type": "string", "description": "A Python file of handlers, relative to this file; empty for none."},
}
_TILED_KEYS = {
    "tiled": {"type": "string", "description": "A map saved by Tiled, relative to this file."},
    "solid": {"type": "string", "description": "The tile property that marks a wall, if it is not a usual one."},
    "layers": {
        "type": "object",
        "additionalProperties": {"type": "string"},
        "description": 'What layers of the Tiled map hold, as in `{ World = "wall" }`.',
    },
    "draw_tiles": {
        "type": "boolean",
        "default": True,
        "description": "Whether browsers draw the Tiled map's own tiles in place of the `scenery`.",
    },
}


def file_schema() -> Node:
    """The JSON Schema of a game file. Tables require no key, since `extends` may supply any."""
    schema = Game.model_json_schema()
    for name, table in [("Game", schema), *schema["$defs"].items()]:
        if "properties" in table:
            table["properties"] = {key: field for key, field in table["properties"].items() if "readOnly" not in field}
            table["additionalProperties"] = False
        if name not in ("Spot", "Rect", "Wall", "Trap", "Flooring", "MapProp"):
            table.pop("required", None)
    # What only derived keys led to.
    while unused := [name for name in schema["$defs"] if f'"#/$defs/{name}"' not in json.dumps(schema)]:
        del schema["$defs"][unused[0]]
    schema["properties"] |= _FILE_KEYS
    schema["$defs"]["Map"]["properties"] |= _TILED_KEYS
    schema["$defs"]["MapProp"]["dependentRequired"] = {"w": ["h"], "h": ["w"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def keys_at(location: tuple[int | str, ...]) -> list[str]:
    """The keys that the table at this place in a game file may have."""
    schema = node = _schema()
    for step in location:
        if isinstance(step, int):
            node = node["items"]
        else:
            node = node.get("properties", {}).get(step) or node["additionalProperties"]
        node = node.get("anyOf", [node])[0]
        node = schema["$defs"][node["$ref"].rsplit("/", 1)[1]] if "$ref" in node else node
    return list(node.get("properties", ()))


_schema = functools.cache(file_schema)
