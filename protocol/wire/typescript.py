"""Writes the wire's layouts, flags, constants and types as TypeScript, so that each is declared only here.

`make generate` puts the result in hud_client/web/src/lib/generated.ts.
"""

import json
from typing import Any

import numpy as np
from pydantic.json_schema import models_json_schema

from rezhorde.protocol import limits
from rezhorde.protocol.game import props as prop_kinds
from rezhorde.protocol.space import props, walls
from rezhorde.protocol.wire import api, arrays, compact, compact_input, messages, post

_CONSTANTS = {
    limits: (
        "CALL_REPEAT_S",
        "CALL_TRIES",
        "SHOT_GRACE_M",
        "SHOT_GRACE_PER_M",
        "TAP_HOLD_S",
        "WISH_REPEAT_S",
        "USE_REACH_M",
        "DATA_DEPTH",
        "MESSAGE_TYPE_CHARS",
        "SENT_BYTES",
        "SENT_WAITING",
        "SEND_REPEAT_S",
        "GOT_EVERY_S",
    ),
    prop_kinds: ("USE_KEY",),
    walls: ("TOUCH_M",),
    props: ("SKIN_M",),
    arrays: ("NO_KIND", "GUN_KIND"),
}
_NAMED_NUMBERS = (arrays.Flag, arrays.AvatarFlag, arrays.EventType, arrays.PickupType)
_ROW_TYPES = {
    "monsters": "Monster",
    "avatars": "Avatar",
    "pickups": "Lying",
    "events": "GameEvent",
    "projectiles": "Flying",
}
_RECEIVED = (
    messages.View,
    messages.Answer,
    messages.ShutOut,
    messages.Dropped,
    messages.Slowed,
    api.GameInfo,
    api.RoomList,
    api.FoundRoom,
    api.PlayerCredentials,
)
_SENT = (
    messages.Enter,
    messages.Leave,
    messages.Call,
    messages.Input,
    messages.Watch,
    messages.Choose,
    post.Send,
    post.Got,
    post.Bye,
)
# The server leaves out those of their fields that have the default.
_SPARSE = ("View", "Post", "Told")
# The names under which the library has been released, where those differ.
_PUBLIC_NAMES = {"PlayerCredentials": "Ticket"}
_PLAIN_TYPES = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean", "null": "null"}
Schema = dict[str, Any]


def module() -> str:
    parts = ["// Generated from protocol/ by `make generate`. Change it there."]
    for home, names in _CONSTANTS.items():
        parts.append("\n".join(f"export const {name} = {json.dumps(getattr(home, name))};" for name in names))
    parts += [_named_numbers(owner) for owner in _NAMED_NUMBERS]
    layouts = {name: _columns(layout) for name, layout in arrays.VIEW_LAYOUTS.items()}
    rows = "".join(f"  {name}: {json.dumps(columns)},\n" for name, columns in layouts.items())
    parts.append(f"export const LAYOUTS = {{\n{rows}}} as const;")
    encoding = {"head": compact.HEAD, "me": compact.ME, "states": compact.STATES, "scales": compact.SCALES}
    encoding["input"] = compact_input.FIELDS
    rows = "".join(f"  {name}: {json.dumps(value)},\n" for name, value in encoding.items())
    parts.append(f"export const COMPACT = {{\n{rows}}} as const;")
    for name, row_type in _ROW_TYPES.items():
        parts.append(f"export type {row_type} = Record<keyof typeof LAYOUTS.{name}, number>;")
    makers = "".join(
        f"  {name}: (values: Float64Array) => ({_literal(columns)}),\n" for name, columns in layouts.items()
    )
    why = "/** A row from its values. A literal is many times quicker than a loop over names. */"
    parts.append(f"{why}\nexport const MAKE_ROW = {{\n{makers}}};")
    _, schema = models_json_schema([(model, "serialization") for model in (*_RECEIVED, *_SENT)])
    del schema["$defs"]["JsonValue"]
    parts += [_declaration(_PUBLIC_NAMES.get(name, name), definition) for name, definition in schema["$defs"].items()]
    parts.append(f"export type FromHud = {' | '.join(model.__name__ for model in _SENT)};")
    return "\n\n".join(parts) + "\n"


def _named_numbers(owner: type) -> str:
    members = {name: int(value) for name, value in vars(owner).items() if name.isupper()}
    lines = "".join(f"  {_camel_case(name)}: {value},\n" for name, value in members.items())
    return f"export const {owner.__name__} = {{\n{lines}}} as const;"


def _camel_case(name: str) -> str:
    first, *rest = name.lower().split("_")
    return first + "".join(word.title() for word in rest)


def _columns(layout: np.dtype[Any]) -> dict[str, str]:
    return {name: layout[name].str[1:] for name in layout.names or ()}


def _literal(columns: dict[str, str]) -> str:
    return "{ " + ", ".join(f"{name}: values[{number}]" for number, name in enumerate(columns)) + " }"


def _declaration(name: str, definition: Schema) -> str:
    if "properties" not in definition:
        return f"export type {name} = {_type(definition)};"
    lines = []
    for key, field in definition["properties"].items():
        # A HUD may leave out what has a default.
        has_default = key != "t" and key not in definition.get("required", ())
        optional = has_default and key not in _ROW_TYPES and name in (*_SPARSE, *(model.__name__ for model in _SENT))
        written = f"{_ROW_TYPES[key]}[]" if name == "View" and key in _ROW_TYPES else _type(field)
        if "description" in field:
            lines.append(f"  /** {' '.join(field['description'].split())} */\n")
        lines.append(f"  {key}{'?' if optional else ''}: {written};\n")
    return f"export interface {name} {{\n{''.join(lines)}}}"


def _type(field: Schema | bool) -> str:
    if isinstance(field, bool) or _is_any(field):
        return "unknown"
    if "$ref" in field:
        return str(field["$ref"]).rsplit("/", 1)[1]
    if "anyOf" in field:
        return " | ".join(dict.fromkeys(map(_type, field["anyOf"])))
    if "const" in field or "enum" in field:
        return " | ".join(map(json.dumps, field.get("enum") or [field["const"]]))
    if field["type"] == "array":
        item = _type(field["items"])
        return f"({item})[]" if "|" in item else f"{item}[]"
    if field["type"] == "object":
        return f"Record<string, {_type(field['additionalProperties'])}>"
    return _PLAIN_TYPES[field["type"]]


def _is_any(field: Schema) -> bool:
    return field.get("$ref", "").endswith("/JsonValue") or not field.keys() & {"$ref", "anyOf", "type"}


if __name__ == "__main__":
    print(module(), end="")
