"""Cuts the floor into rectangles that cover exactly where a body's centre can be.

A body can walk straight between any two points of a cell, and from cell to cell wherever two share a stretch of
edge, their gate. The cuts follow the walls, so a doorway that a player fits through is never lost to a grid.
"""

import math

import numpy as np
from numpy.typing import NDArray

from rezhorde.protocol.space.walls import TOUCH_M, Boxes, Floor
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points

NOWHERE = -1
# Open floor is cut into tiles too, or the ways across it would be crude.
_SMALLEST_TILE_M = 4.0
_MOST_TILES = 2000
_BLOCK_M = 16.0
_NUDGES = TOUCH_M * np.array([1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])


class Cells:
    def __init__(self, floor: Floor) -> None:
        tile_m = max(_SMALLEST_TILE_M, math.sqrt(floor.width_m * floor.height_m / _MOST_TILES))
        boxes = floor.shunned
        self._xs, tile_xs = _cuts(boxes.left, boxes.right, floor.width_m, tile_m)
        self._ys, tile_ys = _cuts(boxes.top, boxes.bottom, floor.height_m, tile_m)
        self._cell_of_patch = self._merge(_free_patches(boxes, self._xs, self._ys), tile_xs, tile_ys)
        self.exits = self._exits(*_neighbours(self._cell_of_patch, len(self)))
        """For each cell, its neighbours, each with the middle of the gate to it."""
        self.area = _areas(self.exits)
        """Cells have one number here if a body can walk from one to the other."""
        self.hub = self._hubs()
        """For each cell, the middle one of those that it is joined to inside its block of the map."""

    def __len__(self) -> int:
        return len(self.low)

    def at(self, places: Points) -> Ints:
        """The cell of each place, or NOWHERE. A body that leans on a wall counts as beside it."""
        cells = self._exactly_at(places)
        (lost,) = (cells == NOWHERE).nonzero()
        if len(lost):
            cells[lost] = self._exactly_at(places[lost, None] + _NUDGES).max(axis=1)
        return cells

    def area_at(self, places: Points) -> Ints:
        area: Ints = np.append(self.area, NOWHERE)[self.at(places)]
        return area

    def gates(self, one: Ints, other: Ints) -> tuple[Points, Points]:
        """The two ends of the edge that each pair of neighbours shares. Of a cell with itself, its corners."""
        low, high = self.low.take(one), self.high.take(one)
        return clamp(self.low.take(other), low, high), clamp(self.high.take(other), low, high)

    def _exits(self, one: Ints, other: Ints) -> list[list[tuple[int, complex]]]:
        exits: list[list[tuple[int, complex]]] = [[] for _ in range(len(self))]
        low, high = self.gates(one, other)
        for first, second, middle in zip(one.tolist(), other.tolist(), ((low + high) / 2).tolist(), strict=True):
            exits[first].append((second, middle))
            exits[second].append((first, middle))
        return exits

    def _hubs(self) -> Ints:
        middles = (self.low + self.high) / 2
        corners = (middles.real // _BLOCK_M + 1j * (middles.imag // _BLOCK_M)) * _BLOCK_M
        block = corners.tolist()
        inside = [[way for way in ways if block[way[0]] == block[cell]] for cell, ways in enumerate(self.exits)]
        group = _areas(inside)
        most_central_first = np.abs(middles - corners - _BLOCK_M * (0.5 + 0.5j)).argsort(kind="stable")
        _, firsts = np.unique(group[most_central_first], return_index=True)
        hubs: Ints = most_central_first[firsts][group]
        return hubs

    def _exactly_at(self, places: Points) -> Ints:
        column = self._xs[1:-1].searchsorted(places.real)
        row = self._ys[1:-1].searchsorted(places.imag)
        return self._cell_of_patch[column, row].astype(np.int64)

    def _merge(self, free: Bools, tile_xs: Bools, tile_ys: Bools) -> NDArray[np.int32]:
        """Join free patches into runs down each column, and equal runs across columns, never over a tile's edge."""
        joined_down = free[:, :-1] & free[:, 1:] & ~tile_ys[1:-1]
        starts = free & ~np.pad(joined_down, ((0, 0), (1, 0)))
        ends = free & ~np.pad(joined_down, ((0, 0), (0, 1)))
        column, top = np.nonzero(starts)
        bottom = np.nonzero(ends)[1] + 1
        order = np.lexsort((column, bottom, top))
        column, top, bottom = column[order], top[order], bottom[order]
        first = np.ones(len(order), np.bool_)
        first[1:] = (np.diff(top) != 0) | (np.diff(bottom) != 0) | (np.diff(column) != 1) | tile_xs[column[1:]]
        last = np.roll(first, -1)
        self.low: Points = self._xs[column[first]] + 1j * self._ys[top[first]]
        self.high: Points = self._xs[column[last] + 1] + 1j * self._ys[bottom[last]]
        cell_of_run = np.full(len(order) + 1, NOWHERE, np.int32)
        cell_of_run[order + 1] = first.cumsum() - 1
        run_of_patch = starts.cumsum(dtype=np.int32).reshape(free.shape) * free
        cell_of_patch: NDArray[np.int32] = cell_of_run[run_of_patch]
        return cell_of_patch


def clamp(places: Points, low: Points, high: Points) -> Points:
    """The three have one shape, and are contiguous."""
    held: Floats = np.minimum(np.maximum(places.view(np.float64), low.view(np.float64)), high.view(np.float64))
    return held.view(np.complex128)


def _areas(exits: list[list[tuple[int, complex]]]) -> Ints:
    area = [NOWHERE] * len(exits)
    count = 0
    for first in range(len(exits)):
        if area[first] != NOWHERE:
            continue
        unvisited = [first]
        while unvisited:
            if area[cell := unvisited.pop()] == NOWHERE:
                area[cell] = count
                unvisited += [beyond for beyond, _ in exits[cell]]
        count += 1
    return np.array(area, np.int64)


def _snapped(edges: Floats, size_m: float) -> Floats:
    """Edges that differ only by rounding become one."""
    return np.clip(edges, 0, size_m).round(6)


def _cuts(low: Floats, high: Floats, size_m: float, tile_m: float) -> tuple[Floats, Bools]:
    """Where the map is cut along one axis, and which of the cuts are tiles' edges."""
    tiles = _snapped(np.linspace(0, size_m, math.ceil(size_m / tile_m) + 1), size_m)
    cuts = np.unique(np.concatenate([tiles, _snapped(low, size_m), _snapped(high, size_m)]))
    return cuts, np.isin(cuts, tiles)


def _free_patches(boxes: Boxes, xs: Floats, ys: Floats) -> Bools:
    """Which of the patches between the cuts no box covers."""
    free = np.ones((len(xs) - 1, len(ys) - 1), np.bool_)
    columns = [xs.searchsorted(_snapped(edges, xs[-1])) for edges in (boxes.left, boxes.right)]
    rows = [ys.searchsorted(_snapped(edges, ys[-1])) for edges in (boxes.top, boxes.bottom)]
    for left, right, top, bottom in zip(*columns, *rows, strict=True):
        free[left:right, top:bottom] = False
    return free


def _neighbours(cell_of_patch: NDArray[np.int32], count: int) -> Ints:
    keys = []
    for grid in (cell_of_patch, cell_of_patch.T):
        one, other = grid[:-1], grid[1:]
        touching = (one != other) & (one != NOWHERE) & (other != NOWHERE)
        keys.append(one[touching].astype(np.int64) * count + other[touching])
    return np.array(np.divmod(np.unique(np.concatenate(keys)), max(count, 1)))
