"""Moves monsters toward their goals, round walls and apart from one another."""

import numpy as np

from protocol.arrays import Bools, Floats, Ints, Points
from protocol.geometry import Floor
from protocol.kinds import Kinds
from protocol.nearby import Nearby
from protocol.paths import Paths
from protocol.table import find
from rezzer.horde import Horde, Sight

# Both are shares of a monster's own stride. The push is weaker than the stride, so no crowd holds one back for good.
_PUSH = 0.9
_TOP_STRIDE = 1.2
_TINY = 1e-9


class Movement:
    def __init__(self, floor: Floor, kinds: Kinds) -> None:
        self._floor, self._kinds = floor, kinds
        self.paths = Paths(floor)

    def walk(self, horde: Horde, rows: Ints, goals: Points, stop_m: Floats, sight: Sight, span_s: float) -> None:
        """Each monster halts `stop_m` short of a goal that it can see."""
        floor, at, kind = self._floor, horde.at[rows], horde.kind[rows]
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
        # Only hunters give way: one going home must be able to reach it, whoever stands there.
        hunting = horde.target[rows] != 0
        if hunting.any() and len(sight.crowd) > 1:
            step += self._crowding(horde.id[rows], hunting, sight) * stride_m
            step *= np.minimum(1, stride_m * _TOP_STRIDE / (np.abs(step) + _TINY))
        moved = floor.move(at, step)
        if floor.solids and not solid.all():
            moved[~solid] = floor.clamp(at[~solid] + step[~solid])
        horde.at[rows] = moved

    def _crowding(self, ids: Ints, hunting: Bools, sight: Sight) -> Points:
        """The push on each monster from the bodies that overlap it, whichever rezzer owns them."""
        at, radius_m = sight.crowd_at, self._kinds.radius_m[sight.crowd["kind"]]
        a, b = Nearby(at).close_pairs(2 * radius_m.max())
        # Two bodies on one spot part along a direction that their ids decide.
        apart = at[a] - at[b]
        stacked = np.flatnonzero(apart == 0)
        apart[stacked] = 0.01 * np.exp(1j * (sight.crowd_ids[a[stacked]] * 3 + sight.crowd_ids[b[stacked]]))
        gap_m = np.abs(apart)
        push = apart * (np.maximum(0, 1 - gap_m / (radius_m[a] + radius_m[b])) * 3 / gap_m)
        total = np.zeros(len(at), np.complex128)
        np.add.at(total, a, push)
        np.subtract.at(total, b, push)
        row, listed = find(sight.crowd_ids, ids)
        own = total[row] * (listed & hunting)
        capped: Points = own * np.minimum(1, _PUSH / (np.abs(own) + _TINY))
        return capped
