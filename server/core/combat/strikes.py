"""Monsters' strikes: a rezzer proposes them, and these rules decide which land."""

import numpy as np

from rezhorde.protocol.game.table import find
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.wire.arrays import Flag, Ints, Points
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.combat.history import Moment
from rezhorde.server.core.events import Source
from rezhorde.server.core.world import INSTANT_S, World


def strike(world: World, damage: Damage, rows: Ints, tick: int) -> None:
    """Resolve the strikes that these monsters' own rezzer has reported, as things stood on the tick that it saw."""
    monsters, kinds = world.monsters, world.kinds
    seen = world.history.at_tick(tick)
    ready = monsters.next_strike_s[rows] <= seen.time_s + INSTANT_S
    ready &= monsters.stunned_until_s[rows] <= world.now_s + INSTANT_S
    rows = rows[ready & ((monsters.flags[rows] & Flag.SUSPENDED) == 0)]
    if world.paused or not len(rows):
        return
    rows, victims = _victims(world, rows, seen)
    at, kind = monsters.at[rows], monsters.kind[rows]
    in_reach = np.abs(victims - at) <= kinds.reach_m[kind] + SLACK_M
    for row in rows[in_reach & (kinds.crosses_walls[kind] | world.floor.in_sight(at, victims))].tolist():
        cooldown_s = kinds.cooldown_s[monsters.kind[row]]
        due_s = world.on_beat(monsters.next_strike_s[row], seen.time_s)
        while due_s <= seen.time_s + INSTANT_S and monsters.alive[row] and _land(world, damage, row):
            due_s += cooldown_s
            monsters.next_strike_s[row] = due_s
            monsters.targeted_s[row] = world.now_s


def _victims(world: World, rows: Ints, seen: Moment) -> tuple[Ints, Points]:
    """The rows whose targets were there to be seen, and where those stood."""
    target, thrall = world.monsters.target[rows], world.monsters.master[rows] != 0
    places = np.zeros(len(rows), np.complex128)
    there = np.zeros(len(rows), np.bool_)
    for chosen, ids, at in ((~thrall, seen.runs, seen.avatars), (thrall, seen.monster_ids, seen.monsters)):
        if chosen.any() and len(ids):
            index, there[chosen] = find(ids, target[chosen])
            places[chosen] = at[index]
    return rows[there], places[there]


def _land(world: World, damage: Damage, row: int) -> bool:
    """Whether the victim is still there to be struck."""
    monsters = world.monsters
    number, target = int(monsters.kind[row]), int(monsters.target[row])
    kind = world.kinds.rows[number]
    source = Source("strike", complex(monsters.at[row]), int(monsters.master[row]), int(monsters.id[row]), number)
    if source.run:
        foe = monsters.row_of(target)
        if foe is None or monsters.flags[foe] & (Flag.THRALL | Flag.SUSPENDED):
            return False
        damage.hit(foe, kind.damage * world.game.pickups.charm.strength, source)
    else:
        player = world.runners.get(target)
        if player is None:
            return False
        if not damage.hurt_player(player, kind.damage, source):
            return True
        if kind.slow:
            damage.slow_player(player, kind.slow)
    if kind.heal_share and monsters.alive[row]:
        damage.heal_monster(row, kind.damage * kind.heal_share)
    return True
