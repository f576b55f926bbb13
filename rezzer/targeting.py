"""Whom each monster hunts."""

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.table import find
from rezhorde.protocol.space.neighbours import nearest
from rezhorde.protocol.space.terrain import Terrain
from rezhorde.protocol.wire.arrays import PROP_TARGET, Bools, Flag, Ints, Points, indexes_of
from rezhorde.rezzer.horde import Horde, UnpackedScan

_NOBODY = -1
_ANYWHERE_M = 2 * limits.MAP_SIDE_M
# One way round is given up for another only for someone this much nearer.
_TURN_BACK_SHARE = 0.5


class Targeting:
    def __init__(self, terrain: Terrain, kinds: Kinds, sense_m: float) -> None:
        self._terrain = terrain
        self._kinds = kinds
        self._sense_m = sense_m

    def choose(self, horde: Horde, rows: Ints, scan: UnpackedScan) -> tuple[Points, Bools]:
        """Sets the rows' targets. Returns each one's goal (its target, or home) and whether it senses any prey."""
        at = horde.at[rows]
        thrall = horde.thrall[rows]
        ready = ~(horde.waking[rows] | horde.suspended[rows])
        goals = horde.home[rows]
        target = np.zeros(len(rows), np.int64)

        sensed = _nearest_index(at, scan.prey.at, self._sense_m)
        prey = self._prey(horde, rows, scan, sensed, ready)
        hunts = (prey != _NOBODY) & ~thrall
        target[hunts] = scan.prey.targets[prey[hunts]]
        goals[hunts] = scan.prey.at[prey[hunts]]

        if np.count_nonzero(thrall):
            fighters, foe = self._foes(at, thrall & ready, scan)
            target[fighters] = scan.crowd_ids[foe]
            goals[fighters] = scan.crowd_at[foe]

        if self._terrain.floor.obstructed:
            changed = target != horde.target[rows]
            closest_yet = changed | (np.abs(goals - at) <= np.abs(goals - horde.closest[rows]))
            horde.closest[rows[closest_yet]] = at[closest_yet]
        horde.target[rows] = target
        return goals, sensed != _NOBODY

    def _prey(self, horde: Horde, rows: Ints, scan: UnpackedScan, sensed: Ints, ready: Bools) -> Ints:
        """The prey that each would hunt: the nearest on the roll call, unless it keeps the one that it has."""
        if scan.prey.rolled.all():
            candidate = sensed
        else:
            candidate = _nearest_among(horde.at[rows], scan.prey.at, scan.prey.rolled, self._sense_m)
        previous, still_running = find(scan.prey.targets, horde.target[rows])
        if len(scan.prey.targets) > len(scan.avatars):
            candidate = self._to_taste(horde, rows, scan, candidate)
            # Whoever hunts props gives a player up as soon as there is one.
            still_running &= ~self._kinds.hunts_props_first[horde.kind[rows]] | (previous >= len(scan.avatars))
        keeps = still_running & self._kinds.locks[horde.kind[rows]]
        if self._terrain.floor.obstructed and len(scan.prey.targets):
            keeps |= self._on_the_way_round(horde, rows, scan, previous, candidate) & still_running & ready
        return np.where(keeps, previous, np.where(ready, candidate, _NOBODY))

    def _to_taste(self, horde: Horde, rows: Ints, scan: UnpackedScan, candidate: Ints) -> Ints:
        """The candidates, with those of the kinds that hunt only players, or props first, chosen again."""
        kinds, prey = self._kinds, scan.prey
        is_prop = prey.targets >= PROP_TARGET
        tastes = ((kinds.hunts_players_only, ~is_prop, self._sense_m), (kinds.hunts_props_first, is_prop, _ANYWHERE_M))
        chosen = candidate.copy()
        for has_taste, eligible, range_m in tastes:
            if len(choosy := indexes_of(has_taste[horde.kind[rows]])):
                chosen[choosy] = _nearest_among(horde.at[rows[choosy]], prey.at, eligible & prey.rolled, range_m)
        return chosen

    def _foes(self, at: Points, ready_thrall: Bools, scan: UnpackedScan) -> tuple[Ints, Ints]:
        """The thralls that sense a hostile monster, and the nearest one's row in the crowd."""
        thralls = indexes_of(ready_thrall)
        hostile = (scan.crowd["flags"] & Flag.THRALL) == 0
        foe = _nearest_among(at[thralls], scan.crowd_at, hostile, self._sense_m)
        fights = foe != _NOBODY
        return thralls[fights], foe[fights]

    def _on_the_way_round(self, horde: Horde, rows: Ints, scan: UnpackedScan, previous: Ints, candidate: Ints) -> Bools:
        """Which hunters keep their targets although a way round leads out of range, or past someone else.

        The distance to a target counts from the nearest that its hunter has come. Otherwise a long way round
        would end in a walk home, and two players behind walls could draw a monster to and fro for ever.
        """
        at = horde.at[rows]
        gap_m = np.abs(scan.prey.at[previous] - horde.closest[rows])
        keeps: Bools = (gap_m <= self._sense_m) & self._kinds.chases[horde.kind[rows]]
        tempted = indexes_of(keeps & (candidate != _NOBODY) & (candidate != previous))
        if len(tempted):
            here, other = at[tempted], scan.prey.at[candidate[tempted]]
            both = np.concatenate([scan.prey.at[previous[tempted]], other])
            clear = self._terrain.floor.shunned.clear(np.concatenate([here, here]), both)
            way_is_clear, other_is_clear = clear.reshape(2, -1)
            worth_turning = np.abs(other - here) < gap_m[tempted] * np.where(way_is_clear, 1, _TURN_BACK_SHARE)
            keeps[tempted] = ~(worth_turning | other_is_clear)
        return keeps


def _nearest_index(at: Points, bodies: Points, sense_m: float) -> Ints:
    index, gap_m = nearest(at, bodies, sense_m)
    return np.where(np.isfinite(gap_m), index, _NOBODY)


def _nearest_among(at: Points, bodies: Points, eligible: Bools, sense_m: float) -> Ints:
    # The extra entry is where an index of _NOBODY, the last, leads.
    indexes = np.append(indexes_of(eligible), _NOBODY)
    chosen: Ints = indexes[_nearest_index(at, bodies[eligible], sense_m)]
    return chosen
