"""Tiled's maps, tilesets and templates, in either of its formats, as the nodes that its JSON format has."""

import json
import math
from typing import Any
from xml.etree import ElementTree

from rezhorde.protocol.errors import RezhordeError

Node = dict[str, Any]
_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_WHOLE = ("id", "gid", "firstgid", "tilewidth", "tileheight", "infinite")
_REAL = ("x", "y", "width", "height", "rotation", "offsetx", "offsety", "parallaxx", "parallaxy")


class TiledError(RezhordeError):
    """Parts of a Tiled map that cannot be read, or not without guessing."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = problems


def parse(text: str) -> Node:
    try:
        node: Node = _node(ElementTree.fromstring(text.lstrip())) if text.lstrip()[:1] == "<" else json.loads(text)
    except json.JSONDecodeError as error:
        raise TiledError(f"line {error.lineno}: not JSON ({error.msg})") from error
    except ElementTree.ParseError as error:
        raise TiledError(f"not XML ({error})") from error
    except RecursionError as error:
        raise TiledError("nested too deeply") from error
    except LookupError as error:
        raise TiledError(f"not as Tiled saves it: a part is missing ({error})") from error
    except ValueError as error:
        # After the semicolon comes Python's advice to programmers.
        raise TiledError(f"a number cannot be read ({str(error).partition(';')[0]})") from error
    if not isinstance(node, dict):
        raise TiledError("not a file that Tiled saved")
    return node


def properties(node: Node) -> Node:
    """By their names in lower case. Before 1.2, Tiled wrote them as one object."""
    given = node.get("properties") or []
    pairs = given.items() if isinstance(given, dict) else ((entry["name"], entry.get("value")) for entry in given)
    return {name.strip().lower(): value for name, value in pairs}


def class_of(node: Node) -> str:
    """Tiled 1.9 wrote an object's or a tile's class as `class`; versions before and since write `type`."""
    return str(node.get("type") or node.get("class") or "")


def number(node: Node, key: str) -> float:
    value = node.get(key, 0)
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise TiledError(f"{key} should be a number, not {value!r:.60}")
    return value


def pair(node: Node, x: str, y: str) -> complex:
    return complex(number(node, x), number(node, y))


def _node(element: ElementTree.Element) -> Node:
    node: Node = {name: _attribute(name, text) for name, text in element.attrib.items()}
    if element.tag in _LAYER_TYPES:
        node = {"name": "", "objects": []} | node | {"type": _LAYER_TYPES[element.tag]}
    node["layers"] = [_node(child) for child in element if child.tag in _LAYER_TYPES]
    for child in element:
        match child.tag:
            case "properties":
                node["properties"] = [_property(entry) for entry in child]
            case "tileset" | "tile" | "object":
                node.setdefault(f"{child.tag}s", []).append(_node(child))
            case "tileoffset" | "grid":
                node[child.tag] = _node(child)
            case "image":
                node["image"] = child.get("source", "")
                node["transparentcolor"] = child.get("trans")
                node |= {f"image{side}": int(child.attrib[side]) for side in ("width", "height") if child.get(side)}
            case "animation":
                node["animation"] = [frame.attrib | {"tileid": int(frame.attrib["tileid"])} for frame in child]
            case "data":
                node |= _data(child)
            case "polygon" | "polyline":
                corners = (corner.split(",") for corner in child.attrib["points"].split())
                node[child.tag] = [{"x": float(x), "y": float(y)} for x, y in corners]
            case "ellipse" | "capsule" | "point" | "text":
                node[child.tag] = True
    if element.tag == "tile" and node["layers"]:
        node["objectgroup"] = node["layers"][0]
    if element.tag == "template":
        node["object"] = node["objects"][0]
        node["tileset"] = node.get("tilesets", [None])[0]
    return node


def _attribute(name: str, text: str) -> object:
    if name in _WHOLE:
        return int(text)
    if name in _REAL:
        return int(real) if (real := float(text)).is_integer() else real
    return text


def _property(entry: ElementTree.Element) -> Node:
    text = entry.get("value", entry.text or "")
    value: object = text
    if entry.get("type") in ("int", "float", "object"):
        value = _attribute("x", text)
    elif entry.get("type") == "bool":
        value = text == "true"
    elif entry.get("type") == "class":
        value = {member["name"]: member["value"] for member in map(_property, entry.iterfind("properties/property"))}
    elif entry.get("type") == "list":
        value = [item.attrib for item in entry]
    return {"name": entry.attrib["name"], "value": value}


def _data(data: ElementTree.Element) -> Node:
    encoding = data.get("encoding", "xml")

    def tiles(holder: ElementTree.Element) -> object:
        if encoding == "xml":
            return [int(tile.get("gid", 0)) for tile in holder]
        text = (holder.text or "").strip()
        return [int(tile) for tile in text.split(",") if tile] if encoding == "csv" else text

    node: Node = {"encoding": "csv" if encoding == "xml" else encoding, "compression": data.get("compression", "")}
    if chunks := data.findall("chunk"):
        node["chunks"] = [
            {name: int(text) for name, text in one.attrib.items()} | {"data": tiles(one)} for one in chunks
        ]
    else:
        node["data"] = tiles(data)
    return node
