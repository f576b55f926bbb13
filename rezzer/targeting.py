"""Whom each monster hunts."""

import numpy as np

from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.table import find
from rezhorde.protocol.space.neighbours import nearest
from rezhorde.protocol.wire.arrays import Bools, Flag, Ints, Points
from rezhorde.rezzer.horde import Horde, Sight


def choose_targets(horde: Horde, rows: Ints, sight: Sight, kinds: Kinds, sense_m: float) -> tuple[Points, Bools]:
    """Sets the rows' targets. Returns each one's goal (its target, or home) and whether it senses any avatar."""
    at, goals = horde.at[rows], horde.home[rows]
    target = np.zeros(len(rows), np.int64)
    senses = np.zeros(len(rows), np.bool_)
    thrall, able = horde.thrall[rows], ~(horde.waking[rows] | horde.suspended[rows])
    if len(sight.runs):
        avatar, gap = nearest(at, sight.avatars, sense_m)
        senses = hunts = np.isfinite(gap)
        if not sight.rolled.all():
            rolled = np.flatnonzero(sight.rolled)
            choice, gap = nearest(at, sight.avatars[rolled], sense_m)
            avatar, hunts = rolled[choice] if len(rolled) else avatar, np.isfinite(gap)
        kept, locked = find(sight.runs, horde.target[rows])
        locked &= kinds.locks[horde.kind[rows]] & ~thrall
        avatar = np.where(locked, kept, avatar)
        hunts = (hunts & able | locked) & ~thrall
        target, goals = sight.runs[avatar] * hunts, np.where(hunts, sight.avatars[avatar], goals)
    if thrall.any():
        foes = np.flatnonzero(sight.crowd["flags"] & Flag.THRALL == 0)
        fighters = np.flatnonzero(thrall & able)
        foe, gap = nearest(at[fighters], sight.crowd_at[foes], sense_m)
        fighters, foe = fighters[np.isfinite(gap)], foes[foe[np.isfinite(gap)]]
        target[fighters], goals[fighters] = sight.crowd_ids[foe], sight.crowd_at[foe]
    horde.target[rows] = target
    return goals, senses
