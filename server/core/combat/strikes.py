"""Monsters' strikes: a rezzer proposes them, and these rules decide which land."""

import numpy as np

from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.wire.arrays import Flag, Ints
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.world import INSTANT_S, World


def strike(world: World, damage: Damage, rows: Ints) -> None:
    """Resolve the strikes of monsters whose own rezzer has just reported them."""
    monsters, kinds = world.monsters, world.kinds
    ready_s = np.maximum(monsters.next_strike_s[rows], monsters.stunned_until_s[rows])
    rows = rows[(ready_s <= world.now_s + INSTANT_S) & ((monsters.flags[rows] & Flag.SUSPENDED) == 0)]
    if world.paused or not len(rows):
        return
    aimed = [(row, place) for row in rows.tolist() if (place := _victim_place(world, row)) is not None]
    rows = np.array([row for row, _ in aimed], np.int64)
    victims = np.array([place for _, place in aimed], np.complex128)
    at = monsters.at[rows]
    kind = monsters.kind[rows]
    in_reach = np.abs(victims - at) <= kinds.reach_m[kind] + SLACK_M
    for row in rows[in_reach & (kinds.crosses_walls[kind] | world.floor.walls.clear(at, victims))].tolist():
        if monsters.alive[row]:
            _land(world, damage, row)


def _victim_place(world: World, row: int) -> complex | None:
    monsters = world.monsters
    if not monsters.master[row]:
        player = world.runners.get(int(monsters.target[row]))
        return player.at if player else None
    foe = monsters.row_of(monsters.target[row])
    if foe is None or monsters.flags[foe] & (Flag.THRALL | Flag.SUSPENDED):
        return None
    return complex(monsters.at[foe])


def _land(world: World, damage: Damage, row: int) -> None:
    monsters = world.monsters
    number, target = int(monsters.kind[row]), int(monsters.target[row])
    kind = world.kinds.rows[number]
    monsters.next_strike_s[row] = world.now_s + kind.cooldown_s
    if monsters.master[row]:
        foe = monsters.row_of(target)
        if foe is None:
            return
        damage.hit(foe, kind.damage * world.game.pickups.charm.strength, world.runners.get(int(monsters.master[row])))
    else:
        player, at = world.runners.get(target), complex(monsters.at[row])
        title = world.kinds.titles[number]
        if not player or not damage.hurt_player(player, kind.damage, title, at, int(monsters.id[row]), number):
            return
        if kind.slow:
            damage.slow_player(player, kind.slow)
    if kind.heal_share and monsters.alive[row]:
        damage.heal_monster(row, kind.damage * kind.heal_share)
