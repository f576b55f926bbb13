"""Ways round walls. One search from a goal's cell serves every body that heads for that cell."""

from typing import NamedTuple

import numpy as np

from rezhorde.protocol.space.cells import NOWHERE, Cells, clamp
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points

# A way is straightened over this many gates.
_GATES_AHEAD = 6
_NARROW_GATE_M = 1.0
# A first search goes only this far: so many times the straight distance, and this much more.
_SEARCH_FACTOR = 2.0
_SEARCH_MARGIN_M = 40.0
# The work of one step, in gates reached. Bodies whose search must wait head straight for their goals meanwhile.
_GATES_PER_STEP = 30_000
_ENTRIES_KEPT = 12_000_000
_TINY = 1e-12


class Progress(NamedTuple):
    rows: Ints
    """The bodies that have a way."""
    end: Points
    """Where each of those stands after its stride."""
    squeezing: Bools
    """Whether its next gate is narrow."""


class Paths:
    def __init__(self, cells: Cells) -> None:
        from scipy.sparse import csgraph, csr_matrix

        self._cells = cells
        self._dijkstra = csgraph.dijkstra
        # The graph's nodes are the middles of the gates, joined wherever two belong to one cell.
        gate_count = cells.sides.shape[1]
        entries = (cells.sides.ravel(), np.tile(np.arange(gate_count), 2))
        gates_of = csr_matrix((np.ones(2 * gate_count), entries), shape=(len(cells), gate_count))
        self._first_gate: Ints = gates_of.indptr
        self._gates: Ints = gates_of.indices
        self._owners = np.repeat(np.arange(len(cells)), np.diff(self._first_gate))
        self._beyond = cells.sides.sum(axis=0)[self._gates] - self._owners
        middles = np.mean(cells.gates(*cells.sides), axis=0)
        joined = (gates_of.T @ gates_of).tocoo()
        lengths_m = np.abs(middles[joined.row] - middles[joined.col])
        self._graph = csr_matrix((lengths_m, (joined.row, joined.col)), shape=joined.shape)
        self._graph.eliminate_zeros()

        slots = max(1, min(len(cells), _ENTRIES_KEPT // max(1, len(cells))))
        self._next_cell = np.empty((slots, len(cells)), np.int16 if len(cells) < 1 << 15 else np.int32)
        """For each goal that is kept, the cell to step into from each other."""
        self._slot_of_goal = np.full(len(cells), NOWHERE)
        self._used_step = np.full(slots, -1)
        self._step = 0
        self.searches = 0

    def advance(self, at: Points, goals: Points, stride_m: Floats) -> Progress:
        self._step += 1
        cells = self._cells
        here, there = cells.at(at), cells.at(goals)
        rows = np.flatnonzero((here != NOWHERE) & (there != NOWHERE))
        rows = rows[cells.area[here[rows]] == cells.area[there[rows]]]
        self._search_for(here[rows], there[rows], np.abs(goals[rows] - at[rows]))
        rows = rows[self._known(here[rows], there[rows])]
        slots = self._slot_of_goal[there[rows]]
        chain = [here[rows]]
        for _ in range(_GATES_AHEAD):
            chain.append(self._next_cell[slots, chain[-1]])
        low, high = cells.gates(np.array(chain[:-1]), np.array(chain[1:]))
        last = chain[-1]
        end = np.where(last == there[rows], goals[rows], (cells.low[last] + cells.high[last]) / 2)
        way = _pull_taut(at[rows], low, high, clamp(end, cells.low[last], cells.high[last]))
        return Progress(rows, _walk(way, stride_m[rows]), np.abs(high[0] - low[0]) < _NARROW_GATE_M)

    def _known(self, here: Ints, there: Ints) -> Bools:
        slots = self._slot_of_goal[there]
        known: Bools = (slots != NOWHERE) & (self._next_cell[slots, here] != NOWHERE)
        return known

    def _search_for(self, here: Ints, there: Ints, straight_m: Floats) -> None:
        known = self._known(here, there)
        self._used_step[self._slot_of_goal[there[known]]] = self._step
        if known.all():
            return
        budget = _GATES_PER_STEP
        # The queue starts somewhere else on each step, so that no goal waits for ever.
        for goal in np.roll(np.unique(there[~known]), self._step * 7919).tolist():
            limit_m = np.inf
            if self._slot_of_goal[goal] == NOWHERE:
                limit_m = straight_m[there == goal].max() * _SEARCH_FACTOR + _SEARCH_MARGIN_M
                self._take_slot(goal)
            budget -= self._search(goal, limit_m)
            if budget <= 0:
                return

    def _take_slot(self, goal: int) -> None:
        slot = int(self._used_step.argmin())
        self._slot_of_goal[self._slot_of_goal == slot] = NOWHERE
        self._slot_of_goal[goal] = slot
        self._used_step[slot] = self._step

    def _search(self, goal: int, limit_m: float) -> int:
        """Each cell is left by its gate that is nearest to the goal. Returns the work done."""
        self.searches += 1
        next_cell = self._next_cell[self._slot_of_goal[goal]]
        next_cell[:] = NOWHERE
        work = len(self._cells) // 4 + 100
        sources = self._gates[self._first_gate[goal] : self._first_gate[goal + 1]]
        if len(sources):
            way_m = self._dijkstra(self._graph, indices=sources, min_only=True, limit=limit_m)[self._gates]
            reached = np.flatnonzero(np.isfinite(way_m))
            least_m = np.full(len(self._cells), np.inf)
            np.minimum.at(least_m, self._owners[reached], way_m[reached])
            exits = reached[way_m[reached] == least_m[self._owners[reached]]]
            next_cell[self._owners[exits]] = self._beyond[exits]
            work += len(reached) // 2
        next_cell[goal] = goal
        return work


def _pull_taut(start: Points, low: Points, high: Points, end: Points) -> Points:
    """A line through each gate in turn. From the far end back, each is crossed as near to straight as it allows."""
    way = [end]
    for gate_low, gate_high in zip(low[::-1], high[::-1], strict=True):
        ahead, to_gate = way[-1] - start, gate_low - start
        upright, level = gate_low.real == gate_high.real, gate_low.imag == gate_high.imag
        across = np.where(upright, ahead.real, ahead.imag)
        share = np.where(upright, to_gate.real, to_gate.imag) / np.where(across == 0, _TINY, across)
        share = np.where(upright | level, np.minimum(np.maximum(share, 0), 1), 1)
        way.append(clamp(start + ahead * share, gate_low, gate_high))
    return np.array([start, *way[::-1]])


def _walk(way: Points, stride_m: Floats) -> Points:
    """The point one stride along each line, whose corners are the rows of `way`."""
    legs = np.diff(way, axis=0)
    lengths_m = np.abs(legs)
    walked_m = np.minimum(np.maximum(stride_m - (lengths_m.cumsum(axis=0) - lengths_m), 0), lengths_m)
    end: Points = way[0] + (legs * (walked_m / (lengths_m + _TINY))).sum(axis=0)
    return end
