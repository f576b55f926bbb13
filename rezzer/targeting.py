"""Whom each monster hunts."""

import numpy as np

from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.table import find
from rezhorde.protocol.space.neighbours import nearest
from rezhorde.protocol.wire.arrays import Bools, Flag, Ints, Points
from rezhorde.rezzer.horde import Horde, Sight

_NOBODY = -1


def choose_targets(horde: Horde, rows: Ints, sight: Sight, kinds: Kinds, sense_m: float) -> tuple[Points, Bools]:
    """Sets the rows' targets. Returns each one's goal (its target, or home) and whether it senses any avatar."""
    at = horde.at[rows]
    thrall = horde.thrall[rows]
    ready = ~(horde.waking[rows] | horde.suspended[rows])
    goals = horde.home[rows]
    target = np.zeros(len(rows), np.int64)

    sensed = _nearest_index(at, sight.avatars, sense_m)
    candidate = sensed if sight.rolled.all() else _nearest_among(at, sight.avatars, sight.rolled, sense_m)
    previous, still_running = find(sight.runs, horde.target[rows])
    locked = still_running & kinds.locks[horde.kind[rows]]
    avatar = np.where(locked, previous, np.where(ready, candidate, _NOBODY))
    hunts = (avatar != _NOBODY) & ~thrall
    target[hunts] = sight.runs[avatar[hunts]]
    goals[hunts] = sight.avatars[avatar[hunts]]

    if thrall.any():
        fighters = np.flatnonzero(thrall & ready)
        hostile = (sight.crowd["flags"] & Flag.THRALL) == 0
        foe = _nearest_among(at[fighters], sight.crowd_at, hostile, sense_m)
        fights = foe != _NOBODY
        target[fighters[fights]] = sight.crowd_ids[foe[fights]]
        goals[fighters[fights]] = sight.crowd_at[foe[fights]]

    horde.target[rows] = target
    return goals, sensed != _NOBODY


def _nearest_index(at: Points, bodies: Points, sense_m: float) -> Ints:
    index, gap_m = nearest(at, bodies, sense_m)
    return np.where(np.isfinite(gap_m), index, _NOBODY)


def _nearest_among(at: Points, bodies: Points, eligible: Bools, sense_m: float) -> Ints:
    # The extra entry is where an index of _NOBODY, the last, leads.
    indexes = np.append(np.flatnonzero(eligible), _NOBODY)
    chosen: Ints = indexes[_nearest_index(at, bodies[eligible], sense_m)]
    return chosen
