"""Writes the docs' tables and samples from the models and the real cores: python -m tests.docs.reference"""

import json
import re

import msgpack

from rezhorde.authoring.schema import file_schema
from rezhorde.protocol import limits
from rezhorde.protocol.game.art import Sprite
from rezhorde.protocol.wire import messages, post
from rezhorde.protocol.wire.arrays import VIEW_LAYOUTS
from rezhorde.protocol.wire.codec import json_fields
from tests.support.live import ROOT
from tests.support.rig import Rig

MARKED = re.compile(r"(<!-- generated: (\w+) ?(.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
SENT = {
    "enter": {"t": "enter"},
    "leave": {"t": "leave"},
    "call": {"t": "call", "seq": 1},
    "input": {"t": "input", "seq": 2, "move": [0, 0], "aim": 0, "fire": True},
    "watch": {"t": "watch", "player": 2},
}


def table(head, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def type_of(field):
    if "anyOf" in field:
        return " or ".join(map(type_of, field["anyOf"]))
    if "$ref" in field:
        return field["$ref"].rsplit("/", 1)[1].replace("RunState", "string")
    if "enum" in field:
        return ", ".join(f"`{choice}`" for choice in field["enum"])
    if "type" not in field:
        return "any"
    if field.get("type") == "array":
        return f"list of {type_of(field['items'])}"
    return "bytes" if field.get("format") in ("binary", "base64url") else field["type"].replace("object", "table")


def fields(name):
    model = getattr(messages, name, None) or getattr(post, name)
    schema = model.model_json_schema()
    optional = set(schema["properties"]) - set(schema.get("required", ()))
    rows = [
        (
            f"`{key}`",
            type_of(field) + ", optional" * (key in optional),
            model.model_fields[key].description,
        )
        for key, field in schema["properties"].items()
        if key != "t"
    ]
    return schema["description"] + "\n" + ("\n" + table(("field", "type", "meaning"), rows) if rows else "")


def layouts(_):
    def columns(layout):
        return ", ".join(
            f"`{name}` {kind.kind}{kind.itemsize * 8} at {at}" for name, (kind, at) in layout.fields.items()
        )

    rows = [(f"`{name}`", str(layout.itemsize), columns(layout)) for name, layout in VIEW_LAYOUTS.items()]
    return table(("array", "bytes a row", "columns, each with its type and offset"), rows)


def _scene():
    rig = Rig()
    rig.enter("0badcafep0", 100, 100)
    rig.rez("mummy", 110, 100)
    rig.roll_call()
    rig.talking.clear()
    rig.send("0badcafep0", **SENT["input"])
    view = rig.view("0badcafep0")
    view["team"][0]["name"] = "Player 1"
    (answer,) = rig.send("0badcafep0", **SENT["call"])
    for name in ("watch", "leave", "enter"):
        rig.send("0badcafep0", **SENT[name])
    assert not any(name.startswith("dropped") for name in rig.world.counts), "a documented message was dropped"
    return SENT | {"view": view, "answer": answer, "roll_call": rig.report.roll_call.model_dump()}


def sample(name):
    message = _scene()[name]
    plain = json.loads(json_fields(message), parse_float=lambda text: round(float(text), 2))
    if name != "view":
        return f"```text\nJSON     {json.dumps(plain)}\nmsgpack  {msgpack.packb(message).hex()}\n```\n"
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in plain.items())
    return f"```json\n{{\n{lines}\n}}\n```\n\nIn msgpack, that view's `monsters` is `{message['monsters'].hex()}`.\n"


def keys(names):
    """Each word is Model or Model:prefix."""
    schema, rows = file_schema(), []
    for name, _, prefix in (word.partition(":") for word in names.split()):
        for key, field in (schema if name == "Game" else schema["$defs"][name])["properties"].items():
            kind = type_of(field).removesuffix(" or null")
            inherited = name != "Sprite" and name.endswith("Look") and key in Sprite.model_fields
            if inherited or ("$ref" in field and "description" not in field):
                continue
            low, high = field.get("minimum", field.get("exclusiveMinimum")), field.get("maximum")
            span = (
                ""
                if high is None
                else f", {'over ' * ('exclusiveMinimum' in field)}{low:g} to {high:,.0f}".replace(
                    "to 0", f"to {high:g}"
                )
            )
            default = f"`{json.dumps(field['default'])}`" if field.get("default") not in (None, []) else ""
            rows.append((f"`{prefix}{key}`", kind + span, default, field.get("description", "")))
    return table(("key", "type", "default", "meaning"), rows)


def rewritten(text):
    makers = {"fields": fields, "layouts": layouts, "sample": sample, "keys": keys}
    text = MARKED.sub(lambda found: found[1] + makers[found[2]](found[3]) + found[4], text)
    # A limit is written as **1,024**<!-- NAME -->, with the name that it has in protocol/limits.py.
    return re.sub(
        r"\*\*[^*]*\*\*(<!-- ([A-Z0-9_]+) -->)", lambda found: f"**{getattr(limits, found[2]):,.10g}**{found[1]}", text
    )


if __name__ == "__main__":
    for page in (ROOT / "docs").glob("*.md"):
        page.write_text(rewritten(page.read_text(encoding="utf-8")), encoding="utf-8")
