"""How a layer looks, with what it takes over from the groups round it. TMX gives as text what JSON gives typed."""

import math
import re
from dataclasses import dataclass

from rezhorde.authoring.tiled.files import Node, TiledError, pair, properties
from rezhorde.authoring.tiled.marks import is_true

_ABOVE = r"(above|over|overhead|foreground|roof|rooftop|canopy|treetop)s?(players?|characters?)?(layer)?\d*"
Rgb = tuple[float, ...]
"""Red, green and blue, each from 0 to 1."""
_WHITE = (1.0, 1.0, 1.0)


@dataclass(frozen=True)
class Appearance:
    offset: complex = 0j
    opacity: float = 1.0
    tint: Rgb = _WHITE
    above: bool = False

    def of_inner(self, layer: Node) -> "Appearance":
        tint, alpha = color(layer, "tintcolor") or (_WHITE, 1.0)
        above = _says_above(layer)
        return Appearance(
            offset=self.offset + pair(layer, "offsetx", "offsety"),
            opacity=self.opacity * min(1.0, amount(layer, "opacity", 1.0)) * alpha,
            tint=tuple(outer * own for outer, own in zip(self.tint, tint, strict=True)),
            above=self.above if above is None else above,
        )

    @property
    def tint_code(self) -> str | None:
        return None if self.tint == _WHITE else color_code(*self.tint)


def _says_above(layer: Node) -> bool | None:
    if "above" in (given := properties(layer)):
        return is_true(given["above"])
    words = (re.sub(r"[\W_]", "", label or "").lower() for label in (layer.get("class"), layer["name"]))
    return any(re.fullmatch(_ABOVE, word) for word in words) or None


def is_visible(node: Node) -> bool:
    return is_true(node.get("visible", True))


def amount(node: Node, key: str, default: float = 0.0) -> float:
    given = node.get(key, default)
    if not re.fullmatch(r"\d*\.?\d+(e-\d+)?", str(given)) or math.isinf(float(str(given))):
        raise TiledError(f"{key} should be a number from 0 up, not {given!r:.60}")
    return float(given)


def color(node: Node, key: str) -> tuple[Rgb, float] | None:
    """With its alpha, which Tiled writes first if at all."""
    if not (given := node.get(key)):
        return None
    if not re.fullmatch(r"#?([0-9a-fA-F]{2}){3,4}", str(given)):
        raise TiledError(f"{key} should be a colour such as #ff00ff, not {given!r:.60}")
    alpha, *rgb = (byte / 255 for byte in bytes.fromhex(given.lstrip("#").rjust(8, "f")))
    return tuple(rgb), alpha


def color_code(*channels: float) -> str:
    return "#" + bytes(round(channel * 255) for channel in channels).hex()
