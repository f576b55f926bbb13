"""Reads rezzers' frames into the table, believing only what is theirs to say and could be true."""

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.wire.arrays import FRAME, Bools, Flag, Ints, Points, Records, places, unpack
from rezhorde.protocol.wire.messages import Frame
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.combat.strikes import strike
from rezhorde.server.core.monsters.director import Director, Order
from rezhorde.server.core.rezzers.leases import Rezzer
from rezhorde.server.core.world import World

# Crowding may push a monster a little faster than it walks.
_SPEED_MARGIN = 1.6
_STEP_MARGIN_M = 0.25
_REPORTED = Flag.ASLEEP | Flag.WAKING


class Frames:
    def __init__(self, world: World, director: Director, damage: Damage) -> None:
        self._world, self._director, self._damage = world, director, damage

    def read(self, rezzer: Rezzer, frame: Frame) -> list[int]:
        """Returns the ids of the monsters that this frame rezzed."""
        monsters = self._world.monsters
        told = unpack(frame.monsters, FRAME)
        ids = told["id"].astype(np.int64)
        if (ids[1:] <= ids[:-1]).any():
            raise Malformed("frame rows out of id order")
        rows, own = monsters.find(ids)
        if own.any():
            own &= monsters.alive[rows] & (monsters.owner[rows] == rezzer.number)
            self._update(rows[own], told.take(np.flatnonzero(own)), frame.tick)
        rezzer.remove = []
        if own.all():
            return []
        others = told.take(np.flatnonzero(~own))
        offered: dict[int, Order] = {}
        for index, (monster_id, revision) in enumerate(
            zip(ids[~own].tolist(), others["revision"].tolist(), strict=True)
        ):
            order = self._director.pending.get(monster_id)
            if order is None or order.owner != rezzer.number:
                rezzer.remove.append(monster_id)
            elif order.revision == revision:
                offered[index] = order
        del rezzer.remove[limits.REMOVAL_ROWS :]
        return self._rez(others.take(list(offered)), list(offered.values()), frame.tick) if offered else []

    def _update(self, rows: Ints, told: Records, tick: int) -> None:
        world, monsters = self._world, self._world.monsters
        at, was, kind = places(told), monsters.at[rows], monsters.kind[rows]
        span_s = (tick - monsters.seen_tick[rows]) * world.tick_s
        stride_m = world.kinds.speed_mps[kind] * monsters.pace[rows] * span_s * _SPEED_MARGIN + _STEP_MARGIN_M
        possible = self._may_stand(at, kind) & (np.abs(at - was) <= stride_m)
        if not possible.all():
            world.counts["dropped.impossible_row"] += int(np.count_nonzero(~possible))
            rows, told, at, was = rows[possible], told[possible], at[possible], was[possible]
        # A monster that has not moved keeps its exact place, which frames round to 32 bits.
        monsters.at[rows] = np.where(at == was.astype(np.complex64), was, at)
        flags, target = told["flags"].astype(np.int64), told["target"]
        current = told["revision"] == monsters.revision[rows]
        monsters.confirmed[rows] = current
        believed = np.where(current, _REPORTED, Flag.WAKING)
        monsters.flags[rows] = monsters.flags[rows] & ~_REPORTED | flags & believed
        monsters.targeted_s[rows[(target != 0) | (monsters.target[rows] != 0)]] = world.now_s
        monsters.target[rows], monsters.seen_tick[rows] = target, tick
        if len(striking := rows[flags & Flag.STRIKING != 0]):
            strike(world, self._damage, striking)

    def _rez(self, told: Records, orders: list[Order], tick: int) -> list[int]:
        world = self._world
        kind = np.array([order.kind for order in orders])
        chosen = np.array([order.at is None for order in orders])
        at = places(told)
        at[~chosen] = [order.at for order in orders if order.at is not None]
        good = ~chosen | world.floor.free(at)
        checked = np.flatnonzero(chosen & good)
        good[checked] = self._unobstructed(at[checked], kind[checked])
        for index in np.flatnonzero(~good).tolist():
            orders[index].revision = (orders[index].revision + 1) & 0xFFFF
            world.counts["obstructed"] += 1
        ids: list[int] = told["id"][good].tolist()
        orders = [self._director.pending.pop(monster_id) for monster_id in ids]
        hp = world.kinds.health[kind[good]] * [order.vigour for order in orders]
        master = np.array([order.master for order in orders], np.int64)
        world.monsters.add(
            id=ids,
            kind=kind[good],
            owner=[order.owner for order in orders],
            at=at[good],
            home=at[good],
            hp=hp,
            full_hp=hp,
            pace=[order.pace for order in orders],
            flags=told["flags"][good] & _REPORTED | (master != 0) * Flag.THRALL,
            revision=told["revision"][good],
            seen_tick=tick,
            targeted_s=world.now_s,
            ends_s=[world.now_s + order.lifetime_s for order in orders],
            master=master,
        )
        world.counts["rezzed"] += len(ids)
        return ids

    def _may_stand(self, at: Points, kind: Ints) -> Bools:
        floor = self._world.floor
        return floor.covers(at) & (self._world.kinds.crosses_walls[kind] | ~floor.barred.contain(at))

    def _unobstructed(self, at: Points, kind: Ints) -> Bools:
        """A rezzer cannot see what the others place in the same tick, so the server checks again."""
        world, monsters = self._world, self._world.monsters
        clear = np.ones(len(at), np.bool_)
        clear[pairs(at, world.avatar_places(), world.rules.rez_clearance_m)[0]] = False
        new, old, gap_m = pairs(at, monsters.at, 2 * world.kinds.widest_m)
        if len(new):
            overlap = gap_m < world.kinds.radius_m[kind[new]] + world.kinds.radius_m[monsters.kind[old]]
            clear[new[overlap & monsters.present()[old]]] = False
        return clear
