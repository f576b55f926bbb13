"""Neighbour searches over points. Limits are inclusive. Small sets skip the KD-tree's set-up cost."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from protocol.arrays import Floats, Ints, Points

_BRUTE_FORCE_PAIRS = 8192
SLACK_M = 1e-9


def xy(points: Points) -> Floats:
    return np.ascontiguousarray(points).view(np.float64).reshape(-1, 2)


class Nearby:
    """Points to search among. The tree is built on first need, then shared by every search."""

    def __init__(self, points: Points) -> None:
        self.points = points

    @cached_property
    def _tree(self) -> Any:
        return cKDTree(xy(self.points), balanced_tree=False, compact_nodes=False)

    def nearest(self, at: Points, radius_m: float) -> tuple[Ints, Floats]:
        """For each of `at`, the nearest point and its distance: infinite where none is in range."""
        if not len(self.points) or not len(at):
            return np.zeros(len(at), np.int64), np.full(len(at), np.inf)
        if len(at) * len(self.points) <= _BRUTE_FORCE_PAIRS:
            gaps = np.abs(at[:, None] - self.points)
            gap = gaps.min(axis=1)
            return gaps.argmin(axis=1), np.where(gap <= radius_m + SLACK_M, gap, np.inf)
        gap, index = self._tree.query(xy(at), distance_upper_bound=radius_m + SLACK_M)
        return np.minimum(index, len(self.points) - 1), gap

    def pairs(self, other: "Nearby", radius_m: float) -> tuple[Ints, Ints]:
        """Every pair in range, as indexes into these points (ascending) and into the other's."""
        if len(self.points) * len(other.points) <= _BRUTE_FORCE_PAIRS:
            mine, theirs = np.nonzero(np.abs(self.points[:, None] - other.points) <= radius_m + SLACK_M)
            return mine, theirs
        found = self._tree.sparse_distance_matrix(other._tree, radius_m + SLACK_M, output_type="ndarray")
        # numpy sorts 16-bit keys by radix, several times faster than wider ones.
        key = found["i"].astype(np.uint16) if len(self.points) <= 1 << 16 else found["i"]
        order = np.argsort(key, kind="stable")
        return found["i"][order], found["j"][order]

    def close_pairs(self, radius_m: float) -> tuple[Ints, Ints]:
        """Every pair of these points in range of each other, once, the lower index first."""
        if len(self.points) ** 2 <= _BRUTE_FORCE_PAIRS:
            first, second = self.pairs(self, radius_m)
            return first[first < second], second[first < second]
        found = self._tree.query_pairs(radius_m + SLACK_M, output_type="ndarray")
        return found[:, 0], found[:, 1]
