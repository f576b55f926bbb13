"""The JSON Schema of a game file, and the words for what does not fit it."""

from typing import Any

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.text import suggest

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
}


def file_schema() -> Node:
    """The JSON Schema of a game file. Tables require no key, since `extends` may supply any."""
    schema = Game.model_json_schema()
    for name, table in [("Game", schema), *schema["$defs"].items()]:
        table["additionalProperties"] = False
        if name not in ("Spot", "Rect", "Wall", "Trap"):
            table.pop("required", None)
    schema["properties"] |= _FILE_KEYS
    schema["$defs"]["Map"]["properties"] |= _TILED_KEYS
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    schema = node = file_schema()
    for step in location:
        node = node["items"] if isinstance(step, int) else node.get("properties", {}).get(step) or _any_value(node)
        node = node.get("anyOf", [node])[0]
        node = schema["$defs"][node["$ref"].rsplit("/", 1)[1]] if "$ref" in node else node
    return list(node["properties"])


def _home_of(location: tuple[int | str, ...]) -> str:
    """In TOML a key written below a [table] line falls into that table, which is easily missed."""
    if location[-1] in (*Game.model_fields, *_FILE_KEYS):
        return "; it belongs at the top of the file, above the first [table]"
    tables = [name for name in ("rules", "player", "gun", "ramp", "map") if location[-1] in _keys_at((name,))]
    return f"; it belongs under [{tables[0]}]" if len(tables) == 1 and len(location) <= 2 else ""


def _any_value(table: Node) -> Node:
    value: Node = table["additionalProperties"]
    return value


def explain(detail: Any) -> str:
    location = detail["loc"]
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    key = key if key.isprintable() else repr(key)
    if detail["type"] == "extra_forbidden":
        cause = f"unknown key{_home_of(location) or suggest(location[-1], _keys_at(location[:-1]))}"
    elif detail["type"] == "string_pattern_mismatch" and location[-1] == "color":
        cause = f"should look like '#ff8800', not {detail['input']!r:.60}"
    elif detail["type"] == "missing":
        cause = "is missing"
    elif detail["type"] in ("model_type", "dict_type"):
        cause = "should be a table"
    else:
        cause = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if isinstance(detail["input"], str | int | float):
            cause += f", not {detail['input']!r:.60}"
    return f"{key}: {cause}" if key else cause
