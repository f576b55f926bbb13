"""Which props monsters strike: those that they hunt, and those that bar their way."""

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.space.cells import NOWHERE
from rezhorde.protocol.space.props import Props, Trait
from rezhorde.protocol.space.terrain import Terrain
from rezhorde.protocol.wire.arrays import BLOW, PROP_TARGET, Bools, Floats, Ints, Points, indexes_of
from rezhorde.rezzer.horde import Horde, Prey


def with_hunted_props(players: Prey, props: Props, rolled_ids: frozenset[int]) -> Prey:
    rolled = [slot for slot in props.having(Trait.HUNTED).tolist() if props.slots[slot].id in rolled_ids]
    slots = np.array(rolled, np.int64)
    hunted = Prey(PROP_TARGET + slots, props.centres(slots), np.ones(len(slots), np.bool_))
    return Prey(*(np.concatenate(both) for both in zip(players, hunted, strict=True)))


def besiege(
    terrain: Terrain, kinds: Kinds, horde: Horde, rows: Ints, goals: Points, able: Bools, striking: Bools
) -> tuple[Bools, bytes]:
    """Who strikes a body after all, and the blows on props. A player in reach and in sight comes first."""
    struck = props_in_reach(terrain.props, kinds, horde, rows, kinds.prop_reach_m[horde.kind[rows]])
    striking = striking & ~_hunt_props(horde, rows)
    torn = indexes_of(striking & (struck != NOWHERE))
    striking[torn] = terrain.floor.in_sight(horde.at[rows[torn]], goals[torn])
    strikers = indexes_of(able & ~striking & (struck != NOWHERE))[: limits.BLOW_ROWS]
    blows = np.zeros(len(strikers), BLOW)
    blows["id"] = horde.id[rows[strikers]]
    blows["slot"] = struck[strikers]
    return striking, blows.tobytes()


def break_props(kinds: Kinds, horde: Horde, rows: Ints) -> Bools:
    """Which monsters would. A thrall is on the players' side, and one that is going home fights nothing."""
    breaks: Bools = kinds.hurts[horde.kind[rows]] & (horde.target[rows] != 0) & ~horde.thrall[rows]
    return breaks


def _hunt_props(horde: Horde, rows: Ints) -> Bools:
    hunts: Bools = (horde.target[rows] >= PROP_TARGET) & ~horde.thrall[rows]
    return hunts


def props_in_reach(props: Props, kinds: Kinds, horde: Horde, rows: Ints, reach_m: Floats) -> Ints:
    """The slot of the prop that each can strike from this near, or NOWHERE. Its target comes before a barrier."""
    struck = np.full(len(rows), NOWHERE)
    breaks = break_props(kinds, horde, rows)
    hunted = np.where(_hunt_props(horde, rows), horde.target[rows] - PROP_TARGET, NOWHERE)
    for slots in (horde.barrier[rows], hunted):
        near = indexes_of(breaks & (slots != NOWHERE) & ((props.traits[slots] & Trait.MONSTERS_HURT) != 0))
        if len(near):
            through_walls = kinds.crosses_walls[horde.kind[rows[near]]]
            near = near[props.in_reach(horde.at[rows[near]], slots[near], reach_m[near], through_walls)]
            struck[near] = slots[near]
    return struck
