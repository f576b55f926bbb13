"""The warden's guard: who shares a hit, decided at the hit."""

import numpy as np

from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.wire.arrays import Flag, Ints
from rezhorde.server.core.world import INSTANT_S, World


class Guard:
    def __init__(self, world: World) -> None:
        self._world = world
        self._listed_for: Ints | None = None
        self._wardens: Ints = np.zeros(0, np.int64)

    def warden_of(self, row: int) -> int | None:
        """The row of the warden that guards a monster which is being hit now."""
        world, monsters = self._world, self._world.monsters
        if monsters.warden[row] and world.now_s <= monsters.guarded_until_s[row] + INSTANT_S:
            kept = monsters.row_of(monsters.warden[row])
            if kept is not None and len(self._covering(np.array([kept]), row)):
                return kept
        world.counts["guard_searches"] += 1
        covering = self._covering(self._warden_rows(), row)
        if not len(covering):
            monsters.warden[row] = 0
            return None
        # Rows are in id order and argmin takes the first, which settles ties.
        warden = int(covering[np.abs(monsters.at[covering] - monsters.at[row]).argmin()])
        monsters.warden[row] = monsters.id[warden]
        monsters.guarded_until_s[row] = world.now_s + world.rules.guard_hold_s
        return warden

    def _covering(self, wardens: Ints, row: int) -> Ints:
        monsters = self._world.monsters
        radius_m = self._world.kinds.guard_radius_m[monsters.kind[wardens]]
        near: Ints = wardens[np.abs(monsters.at[wardens] - monsters.at[row]) <= radius_m + SLACK_M]
        if not len(near):
            return near
        # A thrall and a monster are no allies; a suspended warden matches neither side.
        allied = (monsters.flags[near] & (Flag.THRALL | Flag.SUSPENDED)) == (monsters.flags[row] & Flag.THRALL)
        covering: Ints = near[allied & monsters.alive[near] & (near != row)]
        return covering

    def _warden_rows(self) -> Ints:
        # The table replaces its columns whenever rows come or go.
        kind = self._world.monsters.kind
        if kind is not self._listed_for:
            self._listed_for = kind
            self._wardens = np.flatnonzero(self._world.kinds.guard_radius_m[kind])
        return self._wardens
