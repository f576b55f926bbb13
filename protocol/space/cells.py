"""Cuts the floor into rectangles that cover exactly where a body's centre can be.

A body can walk straight between any two points of a cell, and from cell to cell wherever two share a stretch of
edge, their gate. The cuts follow the walls, so a doorway that a player fits through is never lost to a grid.

The map is first cut right across at every wall's edge, into patches. The free patches are then merged into cells.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rezhorde.protocol.space.walls import TOUCH_M, Boxes, Floor
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points

NOWHERE = -1
# Open floor is cut into tiles too, or the ways across it would be crude.
_SMALLEST_TILE_M = 4.0
_MOST_TILES = 2000
_BLOCK_M = 16.0
# A neighbour, the middle of the gate to it, and how many metres' detour it is worth to keep out of it.
Exit = tuple[int, complex, float]
_NUDGES = TOUCH_M * np.array([1, -1, 1j, -1j, 1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])


class _Spans(NamedTuple):
    """Unbroken stretches of free patches, each down one column, from the row `top` to the row before `bottom`."""

    column: Ints
    top: Ints
    bottom: Ints
    of_patch: NDArray[np.int32]
    """Each patch's span, counted from 1. A covered patch has 0."""


class Cells:
    def __init__(self, floor: Floor) -> None:
        tile_m = max(_SMALLEST_TILE_M, math.sqrt(floor.width_m * floor.height_m / _MOST_TILES))
        boxes = floor.shunned
        self._xs, tile_xs = _cuts(boxes.left, boxes.right, floor.width_m, tile_m)
        self._ys, tile_ys = _cuts(boxes.top, boxes.bottom, floor.height_m, tile_m)
        spans = _spans(_free_patches(boxes, self._xs, self._ys), tile_ys)
        cell_of_span, leftmost, rightmost = _merge(spans, tile_xs)
        self.low: Points = self._xs[spans.column[leftmost]] + 1j * self._ys[spans.top[leftmost]]
        """Each cell's top left corner. `high` is its bottom right one."""
        self.high: Points = self._xs[spans.column[rightmost] + 1] + 1j * self._ys[spans.bottom[rightmost]]
        self._cell_of_patch = np.insert(cell_of_span, 0, NOWHERE)[spans.of_patch]
        self._pairs = _neighbours(self._cell_of_patch, len(self))
        self.exits = self._exits(*self._pairs)
        self.barrier: Ints = np.full(len(self), NOWHERE)
        """The slot of the prop that must be broken before a body can enter each cell."""
        self.has_barriers = False

    @cached_property
    def area(self) -> Ints:
        """Cells have one number here if a body can get from one to the other. Cell 0 has 0."""
        return _areas(len(self), self._pairs)

    @cached_property
    def hub(self) -> Ints:
        """For each cell, the most central of those that it is freely joined to inside its block of the map."""
        middles = (self.low + self.high) / 2
        block = (np.floor(middles.real / _BLOCK_M) + 1j * np.floor(middles.imag / _BLOCK_M)) * _BLOCK_M
        one, other = self._pairs
        joined = (block[one] == block[other]) & (self.barrier[one] == self.barrier[other])
        group = _areas(len(self), self._pairs.compress(joined, axis=1))
        off_centre_m = np.abs(middles - block - _BLOCK_M * (0.5 + 0.5j))
        least_m = np.full(len(self), np.inf)
        np.minimum.at(least_m, group, off_centre_m)
        (central,) = (off_centre_m == least_m[group]).nonzero()
        hub_of_group = np.full(len(self), len(self))
        np.minimum.at(hub_of_group, group[central], central)
        return hub_of_group[group]

    def __len__(self) -> int:
        return len(self.low)

    def at(self, places: Points) -> Ints:
        """The cell of each place, or NOWHERE. A body that leans on a wall counts as beside it."""
        cells = self._exactly_at(places)
        (lost,) = (cells == NOWHERE).nonzero()
        if len(lost):
            cells[lost] = self._exactly_at(places[lost, None] + _NUDGES).max(axis=1)
        return cells

    def of_goals(self, goals: Points) -> Ints:
        """The cell that a body heads for, to get to each."""
        return self.at(goals)

    def area_of_goals(self, goals: Points) -> Ints:
        return self._area_of(self.of_goals(goals))

    def area_at(self, places: Points) -> Ints:
        return self._area_of(self.at(places))

    def gates(self, one: Ints, other: Ints) -> tuple[Points, Points]:
        """The two ends of the edge that each pair of neighbours shares. Of a cell with itself, its corners."""
        low, high = self.low.take(one), self.high.take(one)
        return clamp(self.low.take(other), low, high), clamp(self.high.take(other), low, high)

    def _area_of(self, cells: Ints) -> Ints:
        area: Ints = np.append(self.area, NOWHERE)[cells]
        return area

    def _exits(self, one: Ints, other: Ints) -> list[list[Exit]]:
        exits: list[list[Exit]] = [[] for _ in range(len(self))]
        low, high = self.gates(one, other)
        for first, second, middle in zip(one.tolist(), other.tolist(), ((low + high) / 2).tolist(), strict=True):
            exits[first].append((second, middle, 0.0))
            exits[second].append((first, middle, 0.0))
        return exits

    def _exactly_at(self, places: Points) -> Ints:
        column = self._xs[1:-1].searchsorted(places.real)
        row = self._ys[1:-1].searchsorted(places.imag)
        return self._cell_of_patch[column, row].astype(np.int64)


def clamp(places: Points, low: Points, high: Points) -> Points:
    """The three have one shape, and are contiguous."""
    held: Floats = np.minimum(np.maximum(places.view(np.float64), low.view(np.float64)), high.view(np.float64))
    return held.view(np.complex128)


def _areas(count: int, pairs: Ints) -> Ints:
    """For each cell, the lowest of all that the pairs join it to.

    Every cell points to a lower one of its group. Each round joins the groups that touch, and shortens the chains.
    """
    lowest = np.arange(count)
    while pairs.size:
        np.minimum.at(lowest, pairs.max(axis=0), pairs.min(axis=0))
        while not np.array_equal(further := lowest[lowest], lowest):
            lowest = further
        pairs = lowest[pairs]
        pairs = pairs.compress(pairs[0] != pairs[1], axis=1)
    return lowest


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


def _spans(free: Bools, tile_ys: Bools) -> _Spans:
    """Join each free patch to the free one below it, unless a tile's edge lies between them."""
    joined = free[:, :-1] & free[:, 1:] & ~tile_ys[1:-1]
    joined_above = np.pad(joined, ((0, 0), (1, 0)))
    joined_below = np.pad(joined, ((0, 0), (0, 1)))
    starts = free & ~joined_above
    column, top = np.nonzero(starts)
    _, last_row = np.nonzero(free & ~joined_below)
    spans_started = starts.cumsum(dtype=np.int32).reshape(free.shape)
    return _Spans(column, top, last_row + 1, spans_started * free)


def _merge(spans: _Spans, tile_xs: Bools) -> tuple[NDArray[np.int32], Ints, Ints]:
    """Join spans that cover the same rows of neighbouring columns, unless a tile's edge lies between them.

    Sorted by their rows and then by column, the spans of a cell follow one another, so each need only be compared
    with the one before. Returns each span's cell, and each cell's leftmost and rightmost span.
    """
    order = np.lexsort((spans.column, spans.bottom, spans.top))
    column = spans.column[order]
    same_rows = (np.diff(spans.top[order]) == 0) & (np.diff(spans.bottom[order]) == 0)
    side_by_side = (np.diff(column) == 1) & ~tile_xs[column[1:]]
    begins_cell = np.ones(len(order), np.bool_)
    begins_cell[1:] = ~(same_rows & side_by_side)
    ends_cell = np.roll(begins_cell, -1)
    cell_of_span = np.empty(len(order), np.int32)
    cell_of_span[order] = begins_cell.cumsum() - 1
    return cell_of_span, order[begins_cell], order[ends_cell]


def _neighbours(cell_of_patch: NDArray[np.int32], count: int) -> Ints:
    """The pairs of cells that touch, as two rows. Each pair is made one number, so that repeats are quick to drop."""
    keys = []
    for grid in (cell_of_patch, cell_of_patch.T):
        one, other = grid[:-1], grid[1:]
        touching = (one != other) & (one != NOWHERE) & (other != NOWHERE)
        keys.append(one[touching].astype(np.int64) * count + other[touching])
    return np.array(np.divmod(np.unique(np.concatenate(keys)), max(count, 1)))
