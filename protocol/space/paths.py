"""Ways round walls: distance fields on a one-metre grid, each shared by all who head for one area."""

from collections import OrderedDict

import numpy as np
from numpy.typing import NDArray

from rezhorde.protocol.space.walls import BODY_RADIUS_M, Boxes, Floor
from rezhorde.protocol.wire.arrays import Floats, Ints, Points

_SHARE_FIELD_M = 4.0
_NODES_PER_STEP = 40_000
_NODES_KEPT = 2_000_000
_STEPS = (1, 1j, 1 + 1j, 1 - 1j)
_AROUND = np.array([complex(x, y) for x in (-1, 0, 1, 2) for y in (-1, 0, 1, 2)])
Field = NDArray[np.float32]


class Grid:
    """Nodes at the centres of one-metre cells, joined wherever a body can walk straight between them."""

    def __init__(self, floor: Floor) -> None:
        # scipy takes half a second to load, and only rezzers on a map with walls need it.
        from scipy.sparse import csgraph, csr_matrix

        self.floor = floor
        self._csgraph = csgraph
        self.columns = max(1, int(floor.width_m))
        self.rows = max(1, int(floor.height_m))
        plane = np.arange(self.columns)[:, None] + 0.5 + 1j * (np.arange(self.rows) + 0.5)
        self.nodes: Points = plane.ravel()
        free = np.ones(plane.shape, np.bool_)
        open_way = np.ones((len(_STEPS), *plane.shape), np.bool_)
        for solid in floor.solids:
            box = Boxes([solid], BODY_RADIUS_M)
            window = np.s_[
                max(0, int(solid.x) - 2) : max(0, int(solid.x + solid.w) + 3),
                max(0, int(solid.y) - 2) : max(0, int(solid.y + solid.h) + 3),
            ]
            near, shape = plane[window].ravel(), plane[window].shape
            free[window] &= ~box.contain(near).reshape(shape)
            for way, step in zip(open_way, _STEPS, strict=True):
                way[window] &= box.clear(near, near + step).reshape(shape)
        self.free = free.ravel()
        starts, ends = [], []
        for way, step in zip(open_way, _STEPS, strict=True):
            to = self.nodes + step
            joined = np.flatnonzero(way.ravel() & (to.real < self.columns) & (to.imag > 0) & (to.imag < self.rows))
            starts.append(joined)
            ends.append(self.index(to[joined]))
        a, b = np.concatenate(starts + ends), np.concatenate(ends + starts)
        self._graph = csr_matrix((np.abs(self.nodes[a] - self.nodes[b]), (a, b)), shape=(plane.size, plane.size))

    def index(self, at: Points) -> Ints:
        column = np.clip(at.real.astype(np.int64), 0, self.columns - 1)
        index: Ints = column * self.rows + np.clip(at.imag.astype(np.int64), 0, self.rows - 1)
        return index

    def around(self, at: Points) -> tuple[Ints, Floats]:
        """The sixteen nodes round each point and their distances: infinite where a wall is between."""
        nodes = self.index(at[:, None] - (0.5 + 0.5j) + _AROUND)
        to = self.nodes[nodes]
        seen = self.floor.barred.clear(np.repeat(at, len(_AROUND)), to.ravel()).reshape(nodes.shape)
        return nodes, np.where(seen & self.free[nodes], np.abs(to - at[:, None]), np.inf)

    def anchor(self, at: complex) -> int:
        """The node nearest a point that can be walked to from it."""
        nodes, gaps = self.around(np.array([at]))
        return int(nodes[0, gaps[0].argmin()])

    def in_largest_area(self) -> int:
        """A node in the largest stretch of floor that hangs together."""
        _, area = self._csgraph.connected_components(self._graph, directed=False)
        return int(np.argmax(area == np.bincount(area[self.free]).argmax()))

    def field(self, *sources: int) -> Field:
        """Every node's walking distance to the nearest source."""
        return np.asarray(self._csgraph.dijkstra(self._graph, indices=list(sources), min_only=True), np.float32)


class Paths:
    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self._grid = Grid(floor) if floor.solids else None
        self._fields: OrderedDict[int, Field] = OrderedDict()
        self.fields_made = 0

    def waypoints(self, at: Points, goals: Points) -> Points:
        """Where each body should head now: its goal if the way is clear, else down the goal's field."""
        if self._grid is None:
            return goals
        blocked = np.flatnonzero(~self._floor.barred.clear(at, goals))
        if not len(blocked):
            return goals
        wanted, group = np.unique(goals[blocked], return_inverse=True)
        nodes, gaps = self._grid.around(at[blocked])
        # The discount makes the next node along a shortest path beat the one underfoot.
        cost = gaps * 0.95
        for number, field in enumerate(self._fields_for(self._grid, wanted)):
            members = group == number
            cost[members] += np.inf if field is None else field[nodes[members]]
        routed = np.isfinite(cost.min(axis=1))
        best = nodes[np.arange(len(nodes)), cost.argmin(axis=1)]
        waypoints = goals.copy()
        waypoints[blocked[routed]] = self._grid.nodes[best[routed]]
        return waypoints

    def _fields_for(self, grid: Grid, goals: Points) -> list[Field | None]:
        """A kept field whose source is near and in sight of each goal, or a new one within the step's budget."""
        kept = np.fromiter(self._fields, np.int64, len(self._fields))
        gaps = np.abs(goals[:, None] - grid.nodes[kept])
        goal, source = np.nonzero(gaps <= _SHARE_FIELD_M)
        seen = self._floor.barred.clear(goals[goal], grid.nodes[kept[source]])
        chosen = dict(zip(goal[seen].tolist(), kept[source[seen]].tolist(), strict=True))
        budget = max(1, _NODES_PER_STEP // len(grid.nodes))
        fields: list[Field | None] = []
        for number, place in enumerate(goals.tolist()):
            if number not in chosen and budget:
                budget -= 1
                chosen[number] = node = grid.anchor(place)
                if node not in self._fields:
                    self._fields[node] = grid.field(node)
                    self.fields_made += 1
            if number in chosen:
                self._fields.move_to_end(chosen[number])
                fields.append(self._fields[chosen[number]])
            else:
                fields.append(None)
        while len(self._fields) > min(256, _NODES_KEPT // len(grid.nodes)):
            self._fields.popitem(last=False)
        return fields
