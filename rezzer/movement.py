"""Moves monsters toward their goals, round walls and apart from one another."""

import numpy as np

from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.table import find
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.space.paths import Paths
from rezhorde.protocol.space.walls import Floor
from rezhorde.protocol.wire.arrays import Floats, Ints, Points
from rezhorde.rezzer.horde import Horde, Sight

# Both are shares of a monster's own stride. The push is weaker than the stride, so no crowd holds one back for good.
_PUSH = 0.9
_TOP_STRIDE = 1.2
# Bodies that overlap by a third push with a whole stride.
_STIFFNESS = 3
_STACKED_GAP_M = 0.01
_TINY = 1e-9


class Movement:
    def __init__(self, floor: Floor, kinds: Kinds, separate_crowds: bool) -> None:
        self._floor = floor
        self._kinds = kinds
        self._separate_crowds = separate_crowds
        self.paths = Paths(floor)

    def walk(self, horde: Horde, rows: Ints, goals: Points, stop_m: Floats, sight: Sight, span_s: float) -> None:
        """Each monster halts `stop_m` short of a goal that it can see."""
        floor = self._floor
        at = horde.at[rows]
        kind = horde.kind[rows]
        stride_m = self._kinds.speed_mps[kind] * horde.pace[rows] * span_s
        solid = ~self._kinds.crosses_walls[kind]
        heading = goals
        if floor.solids:
            heading = goals.copy()
            heading[solid] = self.paths.waypoints(at[solid], goals[solid])
        way = heading - at
        distance_m = np.abs(way)
        left_m = np.maximum(distance_m - np.where(heading == goals, stop_m, 0), 0)
        step = way * (np.minimum(stride_m, left_m) / (distance_m + _TINY))
        if self._separate_crowds and len(sight.crowd) > 1:
            # Only hunters give way: one going home must be able to reach it, whoever stands there.
            hunting = horde.target[rows] != 0
            step += self._crowding(horde.id[rows], sight) * (stride_m * hunting)
            step *= np.minimum(1, stride_m * _TOP_STRIDE / (np.abs(step) + _TINY))
        moved = floor.move(at, step)
        if floor.solids and not solid.all():
            moved[~solid] = floor.clamp(at[~solid] + step[~solid])
        horde.at[rows] = moved

    def _crowding(self, ids: Ints, sight: Sight) -> Points:
        """The push on each monster from the bodies that overlap it, whichever rezzer owns them."""
        at, radius_m = sight.crowd_at, self._kinds.radius_m.take(sight.crowd["kind"])
        row, listed = find(sight.crowd_ids, ids)
        pushed, other, gap_m = pairs(at[row], at, 2 * self._kinds.widest_m)
        own = row[pushed]
        apart = at[own] - at[other]
        (stacked,) = ((gap_m == 0) & (own != other)).nonzero()
        if len(stacked):
            # Two bodies on one spot part in opposite ways, along a line that their ids decide.
            a, b = sight.crowd_ids[own[stacked]], sight.crowd_ids[other[stacked]]
            apart[stacked] = _STACKED_GAP_M * np.sign(a - b) * np.exp(1j * (a + b))
            gap_m[stacked] = _STACKED_GAP_M
        push = apart * (np.maximum(0, 1 - gap_m / (radius_m[own] + radius_m[other])) * _STIFFNESS / (gap_m + _TINY))
        total = np.zeros(len(ids), np.complex128)
        np.add.at(total, pushed, push)
        capped: Points = total * (listed * np.minimum(1, _PUSH / (np.abs(total) + _TINY)))
        return capped
