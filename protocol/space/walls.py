"""Walls: what they contain, what they hide, and how a crowd of bodies moves along them."""

from collections.abc import Sequence

import numpy as np

from rezhorde.protocol.game.maps import Map, Rect
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points, indexes_of

BODY_RADIUS_M = 0.45
# A body that touches a wall is not in it, even after its place has travelled as 32-bit floats.
TOUCH_M = 1e-3
SHUNNED_M = BODY_RADIUS_M - TOUCH_M / 2
# Walls are grown by this much, so that no line passes along the seam between two that touch.
_SEAM_M = 1e-6


Edges = Floats
"""Rectangles, each as a row of its left, top, right and bottom."""


def edges_of(rects: Sequence[Rect]) -> Edges:
    return np.array([(r.x, r.y, r.x + r.w, r.y + r.h) for r in rects], np.float64).reshape(-1, 4)


_NO_EDGES = edges_of([])


class Boxes:
    """Axis-aligned rectangles, each grown by a margin."""

    def __init__(self, rects: Sequence[Rect] | Edges, margin_m: float = 0.0) -> None:
        edges = rects if isinstance(rects, np.ndarray) else edges_of(rects)
        self.left = edges[:, 0] - margin_m
        self.top = edges[:, 1] - margin_m
        self.right = edges[:, 2] + margin_m
        self.bottom = edges[:, 3] + margin_m

    def __len__(self) -> int:
        return len(self.left)

    def contain(self, at: Points) -> Bools:
        if not len(self):
            return np.zeros(len(at), np.bool_)
        return np.asarray(self.each_contains(at).any(axis=1))

    def each_contains(self, at: Points) -> Bools:
        """A row for each place, and a column for each box."""
        x, y = at.real[:, None], at.imag[:, None]
        return (x > self.left) & (x < self.right) & (y > self.top) & (y < self.bottom)

    def reach(self, start: Points, end: Points) -> Floats:
        """The share of each segment, from 0 to 1, that lies before the first box it enters."""
        share = np.ones(len(start))
        if len(self) and len(start):
            line, _, enter = self.crossings(start, end)
            np.minimum.at(share, line, np.maximum(enter, 0))
        return share

    def crossings(self, start: Points, end: Points) -> tuple[Ints, Ints, Floats]:
        """Each pair of a segment and a box that it meets, and the share of it before the box: below 0 from inside.

        This is the slab test: a segment is inside a box while it is between both pairs of the box's sides.
        """
        line, box = self._near(start, end)
        if not len(line):
            return line, box, np.zeros(0)
        x, y = start.real[line], start.imag[line]
        with np.errstate(divide="ignore", over="ignore"):
            per_x, per_y = 1 / (end.real[line] - x), 1 / (end.imag[line] - y)
            at_left, at_right = (self.left[box] - x) * per_x, (self.right[box] - x) * per_x
            at_top, at_bottom = (self.top[box] - y) * per_y, (self.bottom[box] - y) * per_y
        enter = np.maximum(np.minimum(at_left, at_right), np.minimum(at_top, at_bottom))
        leave = np.minimum(np.maximum(at_left, at_right), np.maximum(at_top, at_bottom))
        crossed = enter < leave
        return line[crossed], box[crossed], enter[crossed]

    def clear(self, start: Points, end: Points) -> Bools:
        return self.reach(start, end) >= 1

    def clear_from_within(self, start: Points, end: Points) -> Bools:
        """As `clear`, but a box that a segment starts in is not in its way."""
        line, _, enter = self.crossings(start, end)
        return ~np.isin(np.arange(len(start)), line[enter >= 0])

    def _near(self, start: Points, end: Points) -> tuple[Ints, Ints]:
        """Each pair of a segment and a box that the segment's bounding rectangle overlaps."""
        x0, y0 = start.real, start.imag
        x1, y1 = end.real, end.imag
        near = (np.maximum(x0, x1)[:, None] > self.left) & (np.minimum(x0, x1)[:, None] < self.right)
        near &= (np.maximum(y0, y1)[:, None] > self.top) & (np.minimum(y0, y1)[:, None] < self.bottom)
        return np.divmod(indexes_of(near), len(self))


class Floor:
    """A map's walkable space, less the props that are `blocking`. Those that are `opaque` hide as walls do."""

    def __init__(self, plan: Map, blocking: Edges = _NO_EDGES, opaque: Edges = _NO_EDGES) -> None:
        self.width_m = plan.width_m
        self.height_m = plan.height_m
        self.solids: list[Rect] = [*plan.walls, *([plan.office] if plan.office else [])]
        """The map's own."""
        fixed = edges_of(self.solids)
        obstacles = np.concatenate([fixed, blocking])
        self.obstructed = len(obstacles) > 0
        self.walls = Boxes(np.concatenate([fixed, opaque]), _SEAM_M)
        self.barred = Boxes(obstacles, BODY_RADIUS_M - TOUCH_M)
        """Where no body's centre can be."""
        self.shunned = Boxes(obstacles, SHUNNED_M)
        """What monsters' ways keep out of: a little more, so that rounding never puts one in a wall."""
        self._size_m = np.array([self.width_m, self.height_m])
        self.stops = stops = Boxes(obstacles, BODY_RADIUS_M)
        self._along_x = _Faces(stops.left, stops.right, stops.top, stops.bottom)
        self._along_y = _Faces(stops.top, stops.bottom, stops.left, stops.right)

    def covers(self, at: Points) -> Bools:
        return (at.real >= 0) & (at.real <= self.width_m) & (at.imag >= 0) & (at.imag <= self.height_m)

    def free(self, at: Points) -> Bools:
        return self.covers(at) & ~self.barred.contain(at)

    def in_sight(self, start: Points | complex, end: Points) -> Bools:
        """The one test of whether a wall stops a shot, a strike, a blast or a hand."""
        return self.walls.clear(start if isinstance(start, np.ndarray) else np.full(len(end), start), end)

    def clamp(self, at: Points) -> Points:
        held: Floats = np.minimum(np.maximum(at.view(np.float64).reshape(-1, 2), 0), self._size_m)
        return held.view(np.complex128).ravel()

    def move(self, at: Points, step: Points) -> Points:
        """Move along x, then along y, each as far as the first wall, so bodies slide and never tunnel."""
        end = self.clamp(at + step)
        if self.obstructed:
            end.real = self._along_x.slide(at.real, end.real, lane=at.imag)
            end.imag = self._along_y.slide(at.imag, end.imag, lane=end.real)
        return end


class _Faces:
    """Where walls stop a body that moves along one axis. Each spans `near` to `far` on the other."""

    def __init__(self, low: Floats, high: Floats, near: Floats, far: Floats) -> None:
        self._low, self._high = low, high
        self._near, self._far = near + TOUCH_M, far - TOUCH_M

    def slide(self, start: Floats, end: Floats, lane: Floats) -> Floats:
        """Of the walls across a body's lane, it ends no farther than the nearest one on either side of its start."""
        across = lane[:, None]
        body, box = np.divmod(indexes_of((across > self._near) & (across < self._far)), len(self._low))
        low, high, begin = self._low[box], self._high[box], start[body]
        stop = end.copy()
        np.minimum.at(stop, body, np.where(begin <= low + TOUCH_M, low, np.inf))
        np.maximum.at(stop, body, np.where(begin >= high - TOUCH_M, high, -np.inf))
        return stop


def pad_rects(plan: Map) -> list[Rect]:
    """The listed pads, and the grid of pads that `pad_grid_m` lays over the whole map."""
    pads, side = list(plan.pads), plan.pad_grid_m
    if side:
        for x in np.arange(0, plan.width_m, side).tolist():
            for y in np.arange(0, plan.height_m, side).tolist():
                w, h = min(side, plan.width_m - x), min(side, plan.height_m - y)
                pads.append(Rect.model_construct(x=x, y=y, w=w, h=h))
    return pads
