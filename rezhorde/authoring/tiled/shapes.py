"""Turns drawn shapes and grids of tiles into upright rectangles."""

import cmath
import math

import numpy as np

from rezhorde.authoring.tiled.files import Node
from rezhorde.protocol.wire.arrays import Bools, Points

# A rectangle's top left corner, and its size.
Box = tuple[complex, complex]
_MOST_SQUARES_ACROSS = 400
_CIRCLE = (1 + 1j + np.exp(2j * np.pi * np.arange(24) / 24)) / 2
_SQUARE = np.array([0, 1, 1 + 1j, 1j])


def outline(thing: Node) -> Points:
    """An object's corners, in pixels."""
    width, height = thing.get("width", 0), thing.get("height", 0)
    if drawn := thing.get("polygon") or thing.get("polyline"):
        corners = np.array([complex(point["x"], point["y"]) for point in drawn])
    else:
        unit = _CIRCLE if thing.get("ellipse") else _SQUARE
        # A tile object hangs from its bottom left corner.
        corners = unit.real * width + 1j * (unit.imag - bool(thing.get("gid"))) * height
    turn = cmath.rect(1, math.radians(thing.get("rotation", 0)))
    placed: Points = complex(thing.get("x", 0), thing.get("y", 0)) + corners * turn
    return placed


def bounds(corners: Points) -> Box:
    corner = complex(corners.real.min(), corners.imag.min())
    return corner, complex(corners.real.max(), corners.imag.max()) - corner


def cover(corners: Points, side: float, closed: bool) -> list[Box]:
    """Rectangles on a grid of this side that cover a line or, if it is closed, all that it encloses."""
    corner, size = bounds(corners)
    side = max(side, size.real / _MOST_SQUARES_ACROSS, size.imag / _MOST_SQUARES_ACROSS)
    columns, rows = max(1, math.ceil(size.real / side)), max(1, math.ceil(size.imag / side))
    centres = np.arange(columns) + 0.5 + 1j * (np.arange(rows)[:, None] + 0.5)
    points = (corners - corner) / side
    inside = np.zeros(centres.shape, np.bool_)
    touched = np.zeros(centres.shape, np.bool_)
    for start, end in zip(points, np.roll(points, -1) if closed else points[1:], strict=False):
        along = np.clip(((centres - start) * (end - start).conjugate()).real / (abs(end - start) ** 2 or 1), 0, 1)
        touched |= np.abs(centres - start - along * (end - start)) <= (0.25 if closed else 0.71)
        if closed and start.imag != end.imag:
            crossing = start.real + (centres.imag - start.imag) * (end - start).real / (end - start).imag
            inside ^= ((start.imag > centres.imag) != (end.imag > centres.imag)) & (centres.real < crossing)
    return [(corner + complex(x, y) * side, complex(w, h) * side) for x, y, w, h in merge(inside | touched)]


def merge(filled: Bools) -> list[tuple[int, int, int, int]]:
    """Covers the filled tiles with rectangles: runs along each row, joined downward where they line up."""
    rects = []
    growing: dict[tuple[int, int], int] = {}
    for y, row in enumerate([*filled, np.zeros(filled.shape[1], np.bool_)]):
        edges = np.flatnonzero(np.diff(row, prepend=False, append=False)).tolist()
        runs = {run: growing.pop(run, y) for run in zip(edges[::2], edges[1::2], strict=True)}
        rects += [(left, top, right - left, y - top) for (left, right), top in growing.items()]
        growing = runs
    return rects
