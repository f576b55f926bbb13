"""Reads a map saved by Tiled as JSON into the `[map]` table of a game.

What a layer or object stands for comes from its class, or else from its layer's or group's class or name.
"""

import base64
import difflib
import json
import zlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import zstandard

from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.wire.arrays import Bools

_ROLES = ("wall", "pillar", "car", "pad", "trap", "entrance", "office", "decor")
_MOST_TILES = 4_000_000
# The top four bits of a tile's id say how it is flipped or turned.
_TILE_ID = 0x0FFFFFFF
Node = dict[str, Any]


class TiledError(RezhordeError):
    """Part of a Tiled map that cannot be read, or not without guessing."""


@dataclass(frozen=True)
class _Scope:
    """What a layer takes over from the groups round it. The offset is in pixels."""

    path: str = ""
    role: str | None = None
    offset: complex = 0j
    properties: tuple[tuple[str, Any], ...] = ()


def read_tiled(text: str) -> Node:
    if text.lstrip().startswith("<"):
        raise TiledError("this is Tiled's XML format; save the map as JSON (.tmj or .json)")
    try:
        return _Reader(json.loads(text)).plan
    except json.JSONDecodeError as error:
        raise TiledError(f"line {error.lineno}: not JSON ({error.msg})") from error
    except KeyError as error:
        raise TiledError(f"not a whole Tiled map: the key {error} is missing") from error
    except (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        raise TiledError(f"not a map as Tiled saves it: {error}") from error


def _role(label: str | None) -> str | None:
    word = (label or "").strip().lower().removesuffix("s")
    return word if word in _ROLES else None


def _class(label: str | None, where: str) -> str | None:
    if label and not _role(label):
        raise TiledError(f"{where}: the class {label!r} is none of {', '.join(_ROLES)}")
    return _role(label)


def _properties(node: Node) -> Node:
    return {entry["name"].strip().lower(): entry["value"] for entry in node.get("properties", [])}


def _settings(properties: Node, *known: str) -> Node:
    """Other properties may be the author's own, but one that is nearly ours is a slip."""
    for name in properties.keys() - known:
        if close := difflib.get_close_matches(name, known, n=1, cutoff=0.8):
            raise TiledError(f"the property {name!r} is unknown; did you mean {close[0]!r}?")
    return {name: properties[name] for name in known if name in properties}


class _Reader:
    def __init__(self, tiled: Node) -> None:
        if tiled["orientation"] != "orthogonal":
            raise TiledError(f"{tiled['orientation']} maps are not supported, only orthogonal ones")
        if tiled.get("infinite"):
            raise TiledError("infinite maps are not supported; untick Infinite in the map's properties")
        self._tile = complex(tiled["tilewidth"], tiled["tileheight"])
        scale = _settings(_properties(tiled), "metres_per_tile", "meters_per_tile")
        self._scale = float(next(iter(scale.values()), 1)) / self._tile.real
        self.plan: Node = {
            "width_m": self._metres(tiled["width"] * self._tile.real),
            "height_m": self._metres(tiled["height"] * self._tile.imag),
            **{key: [] for key in ("walls", "pads", "traps", "entrances")},
        }
        for layer in tiled["layers"]:
            self._layer(layer, _Scope())

    def _metres(self, pixels: float) -> float:
        return round(pixels * self._scale, 6)

    def _layer(self, layer: Node, outer: _Scope) -> None:
        path = f"{outer.path}/{layer['name']}".lstrip("/")
        scope = _Scope(
            path,
            _class(layer.get("class"), f"layer {path!r}") or _role(layer["name"]) or outer.role,
            outer.offset + complex(layer.get("offsetx", 0), layer.get("offsety", 0)),
            (*outer.properties, *_properties(layer).items()),
        )
        if layer["type"] == "imagelayer" or (layer["type"], scope.role) == ("tilelayer", "decor"):
            return
        if layer["type"] == "group":
            for inner in layer["layers"]:
                self._layer(inner, scope)
        elif layer["type"] == "objectgroup":
            for thing in layer["objects"]:
                self._object(thing, scope)
        elif layer["type"] == "tilelayer":
            for x, y, w, h in _merge(_filled(layer, scope.path)):
                tile_w, tile_h = self._tile.real, self._tile.imag
                self._add(scope, complex(x * tile_w, y * tile_h), complex(w * tile_w, h * tile_h))
        else:
            raise TiledError(f"layer {scope.path!r}: layers of type {layer['type']!r} are not supported")

    def _object(self, thing: Node, outer: _Scope) -> None:
        where = f"layer {outer.path!r}, object {thing.get('id')}"
        # Tiled 1.9 wrote an object's class as `class`; versions before and since write `type`.
        label = thing.get("type") or thing.get("class")
        role = _role(label) if outer.role == "decor" else _class(label, where)
        properties = (*outer.properties, *_properties(thing).items())
        scope = replace(outer, role=role or outer.role, properties=properties)
        if scope.role == "decor" or "text" in thing:
            return
        for key in ("template", "polygon", "polyline", "ellipse", "capsule", "gid"):
            if thing.get(key):
                name = "tile" if key == "gid" else key
                raise TiledError(f"{where}: {name} objects are not supported; use rectangles and points")
        turns, askew = divmod(thing.get("rotation", 0), 90)
        if askew:
            raise TiledError(f"{where}: a rotation of {thing['rotation']} degrees is not supported, only quarter turns")
        size = complex(thing.get("width", 0), thing.get("height", 0)) * (1, 1j, -1, -1j)[int(turns) % 4]
        if scope.role and scope.role != "entrance" and not (size.real and size.imag):
            raise TiledError(f"{where}: a {scope.role} must be a rectangle with a width and a height")
        corner = complex(thing["x"] + min(0, size.real), thing["y"] + min(0, size.imag))
        self._add(scope, corner, complex(abs(size.real), abs(size.imag)))

    def _add(self, scope: _Scope, corner: complex, size: complex) -> None:
        corner += scope.offset
        rect = dict(zip("xywh", map(self._metres, (corner.real, corner.imag, size.real, size.imag)), strict=True))
        match scope.role:
            case None:
                raise TiledError(
                    f"layer {scope.path!r}: cannot tell what it holds; "
                    f"give it one of these as its name or class: {', '.join(_ROLES)}"
                )
            case "entrance":
                centre = corner + size / 2
                self.plan["entrances"].append({"x": self._metres(centre.real), "y": self._metres(centre.imag)})
            case "office":
                if "office" in self.plan:
                    raise TiledError(f"layer {scope.path!r}: a map has one office, and it is one rectangle")
                self.plan["office"] = rect
            case "pad":
                self.plan["pads"].append(rect)
            case "trap":
                self.plan["traps"].append(rect | _settings(dict(scope.properties), "damage", "every_s"))
            case look:
                self.plan["walls"].append(rect | {"look": look})


def _filled(layer: Node, path: str) -> Bools:
    count = layer["width"] * layer["height"]
    if count > _MOST_TILES:
        raise TiledError(f"layer {path!r}: has {count} tiles, and the limit is {_MOST_TILES}")
    if layer.get("encoding", "csv") == "csv":
        tiles = np.array(layer["data"], np.int64)
    elif layer["encoding"] == "base64":
        raw = _inflate(base64.b64decode(layer["data"]), layer.get("compression", ""), count * 4, path)
        tiles = np.frombuffer(raw, "<u4").astype(np.int64)
    else:
        raise TiledError(f"layer {path!r}: the encoding {layer['encoding']!r} is not supported")
    if tiles.shape != (count,):
        raise TiledError(f"layer {path!r}: holds {tiles.size} tiles where its size needs {count}")
    filled: Bools = (tiles & _TILE_ID != 0).reshape(layer["height"], layer["width"])
    return filled


def _inflate(data: bytes, compression: str, size: int, path: str) -> bytes:
    """Inflates no more than one tile past the size due, so that a wrong size shows and a bomb does not go off."""
    try:
        if compression in ("zlib", "gzip"):
            return zlib.decompressobj(wbits=zlib.MAX_WBITS | 32).decompress(data, size + 4)
        if compression == "zstd":
            return zstandard.ZstdDecompressor().stream_reader(data).read(size + 4)
    except (zlib.error, zstandard.ZstdError) as error:
        raise TiledError(f"layer {path!r}: its {compression} data is damaged") from error
    if compression:
        raise TiledError(f"layer {path!r}: the compression {compression!r} is not supported")
    return data


def _merge(filled: Bools) -> list[tuple[int, int, int, int]]:
    """Covers the filled tiles with rectangles: runs along each row, joined downward where they line up."""
    rects = []
    growing: dict[tuple[int, int], int] = {}
    for y, row in enumerate([*filled, np.zeros(filled.shape[1], np.bool_)]):
        edges = np.flatnonzero(np.diff(row, prepend=False, append=False)).tolist()
        runs = {run: growing.pop(run, y) for run in zip(edges[::2], edges[1::2], strict=True)}
        rects += [(left, top, right - left, y - top) for (left, right), top in growing.items()]
        growing = runs
    return rects
