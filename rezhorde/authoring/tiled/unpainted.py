"""Tells a map whose walls are only shapes over its floor, which the tiles alone would leave invisible."""

import math

import numpy as np
from numpy.typing import NDArray

from rezhorde.authoring.tiled.files import Node
from rezhorde.authoring.tiled.shapes import ratio

_MIXER = np.uint64(0x9E3779B97F4A7C15)
PlacedGrid = tuple[complex, NDArray[np.uint16]]
"""A tile layer's corner in pixels, and its numbers."""


def has_unpainted_walls(table: Node, grids: list[PlacedGrid], cell: complex, pixels_per_m: float) -> bool:
    """Whether the middle of every wall looks just like some place where there is no wall."""

    def in_cells(x_m: float, y_m: float) -> complex:
        return ratio(complex(x_m, y_m) * pixels_per_m, cell)

    size = in_cells(table["width_m"], table["height_m"])
    looks = np.zeros((math.ceil(size.imag), math.ceil(size.real)), np.uint64)
    for corner, numbers in grids:
        looks *= _MIXER
        _add(looks, numbers, ratio(corner, cell))
    is_open = np.ones(looks.shape, bool)
    middles = []
    for wall in table["walls"]:
        first, last = in_cells(wall["x"], wall["y"]), in_cells(wall["x"] + wall["w"], wall["y"] + wall["h"])
        is_open[_span(first.imag, last.imag), _span(first.real, last.real)] = False
        middle = (first + last) / 2
        if 0 <= middle.real < size.real and 0 <= middle.imag < size.imag:
            middles.append(looks[int(middle.imag), int(middle.real)])
    return bool(middles) and bool(np.isin(middles, looks[is_open]).all())


def _add(looks: NDArray[np.uint64], numbers: NDArray[np.uint16], corner: complex) -> None:
    top, left = round(corner.imag), round(corner.real)
    within = numbers[max(0, -top) :, max(0, -left) :]
    covered = looks[max(0, top) :, max(0, left) :][: within.shape[0], : within.shape[1]]
    covered += within[: covered.shape[0], : covered.shape[1]]


def _span(first: float, last: float) -> slice:
    return slice(max(0, math.floor(first + 1e-3)), max(0, math.ceil(last - 1e-3)))
