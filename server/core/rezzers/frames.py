"""Reads rezzers' frames into the table, believing only what is theirs to say and could be true."""

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.wire.arrays import FRAME, Bools, Flag, Ints, Points, Records, places, unpack
from rezhorde.protocol.wire.codec import Decoder
from rezhorde.protocol.wire.messages import Frame
from rezhorde.server.core.combat.strikes import Strikes
from rezhorde.server.core.events import MonstersRezzed
from rezhorde.server.core.monsters.director import Director, Order
from rezhorde.server.core.monsters.table import LEEWAY_M
from rezhorde.server.core.rezzers.leases import Leases, LeaseState, Rezzer
from rezhorde.server.core.world import World

# Crowding may push a monster a little faster than it walks.
_SPEED_MARGIN = 1.6
_ROUNDING_M = 5e-4
_REPORTED = Flag.ASLEEP | Flag.WAKING
_decode = Decoder[Frame](Frame)


class Frames:
    def __init__(self, world: World, leases: Leases, director: Director, strikes: Strikes) -> None:
        self._world = world
        self._leases = leases
        self._director = director
        self._strikes = strikes

    def read(self, login: str, payload: bytes) -> None:
        rezzer = self._leases.rezzers.get(login)
        if rezzer is None:
            self._world.counts["dropped.stranger"] += 1
            return
        try:
            self._read_frame(rezzer, _decode(payload))
        except Malformed:
            self._world.counts["dropped.malformed"] += 1
        self._director.follow_leases()

    def _read_frame(self, rezzer: Rezzer, frame: Frame) -> None:
        # A draining rezzer's last frame still counts, so that its monsters pass on without a step back.
        was_healthy = rezzer.state is LeaseState.HEALTHY
        if not self._leases.renew(rezzer, frame):
            self._world.counts["dropped.stale_frame"] += 1
        elif was_healthy or rezzer.state is LeaseState.HEALTHY:
            self._read_rows(rezzer, unpack(frame.monsters, FRAME), frame.tick)

    def _read_rows(self, rezzer: Rezzer, told: Records, tick: int) -> None:
        monsters = self._world.monsters
        ids = told["id"].astype(np.int64)
        if (ids[1:] <= ids[:-1]).any():
            raise Malformed("frame rows out of id order")
        rows, own = monsters.find(ids)
        if own.any():
            own &= monsters.alive[rows] & (monsters.owner[rows] == rezzer.number)
            self._update(rows[own], told.compress(own), tick)
        rezzer.remove = []
        if not own.all():
            self._read_newcomers(rezzer, told.compress(~own), tick)

    def _read_newcomers(self, rezzer: Rezzer, told: Records, tick: int) -> None:
        """Each row that is not the rezzer's own standing monster fills one of its orders, or must go."""
        offered: dict[int, Order] = {}
        for index, (monster_id, revision) in enumerate(
            zip(told["id"].tolist(), told["revision"].tolist(), strict=True)
        ):
            order = self._director.pending.get(monster_id)
            if order is None or order.owner != rezzer.number:
                rezzer.remove.append(monster_id)
            elif order.revision == revision:
                offered[index] = order
        del rezzer.remove[limits.REMOVAL_ROWS :]
        if offered and (rezzed := self._rez(told.take(list(offered)), list(offered.values()), tick)):
            self._world.emit(MonstersRezzed(rezzer.login, rezzed))

    def _update(self, rows: Ints, told: Records, tick: int) -> None:
        world, monsters = self._world, self._world.monsters
        at = places(told)
        was = monsters.at[rows]
        kind = monsters.kind[rows]
        span_s = np.maximum(tick - monsters.seen_tick[rows], 0) * world.tick_s
        stride_m = world.kinds.speed_mps[kind] * monsters.pace[rows] * span_s * _SPEED_MARGIN
        leeway_m = monsters.leeway_m[rows] + stride_m - np.abs(at - was)
        possible = self._may_stand(at, kind) & (leeway_m >= 0)
        if not possible.all():
            world.counts["dropped.impossible_row"] += int(np.count_nonzero(~possible))
            rows, told, at, was = rows[possible], told[possible], at[possible], was[possible]
        # The place that it stands on may differ from its frame's by rounding, which must not add up.
        monsters.leeway_m[rows] = np.minimum(leeway_m[possible] + _ROUNDING_M, LEEWAY_M)
        # A monster that has not moved keeps its exact place, which frames round to 32 bits.
        monsters.at[rows] = np.where(at == was.astype(np.complex64), was, at)
        flags, target = told["flags"].astype(np.int64), told["target"]
        current = told["revision"] == monsters.revision[rows]
        monsters.confirmed[rows] = current
        believed = np.where(current, _REPORTED, Flag.WAKING)
        monsters.flags[rows] = (monsters.flags[rows] & ~_REPORTED) | (flags & believed)
        had_target = (target != 0) | (monsters.target[rows] != 0)
        monsters.stranded[rows] = (flags & Flag.STRANDED) != 0
        monsters.targeted_s[rows[had_target & ~monsters.stranded[rows]]] = world.now_s
        monsters.target[rows] = target
        monsters.seen_tick[rows] = np.maximum(monsters.seen_tick[rows], tick)
        if len(striking := rows[(flags & Flag.STRIKING) != 0]):
            self._strikes.resolve(striking, tick)

    def _rez(self, told: Records, orders: list[Order], tick: int) -> list[int]:
        world = self._world
        kind = np.array([order.kind for order in orders])
        chosen = np.array([order.at is None for order in orders])
        at = places(told)
        at[~chosen] = [order.at for order in orders if order.at is not None]
        good = ~chosen | world.floor.free(at)
        checked = np.flatnonzero(chosen & good)
        off_pad = (told["flags"][checked] & Flag.OFF_PAD) != 0
        good[checked] = self._unobstructed(at[checked], kind[checked], off_pad)
        for monster_id in told["id"][~good].tolist():
            self._director.place_again(monster_id)
        ids: list[int] = told["id"][good].tolist()
        self._director.stand(ids, at[good], told["flags"][good].astype(np.int64) & _REPORTED, tick)
        return ids

    def _may_stand(self, at: Points, kind: Ints) -> Bools:
        floor = self._world.floor
        return floor.covers(at) & (self._world.kinds.crosses_walls[kind] | ~floor.barred.contain(at))

    def _unobstructed(self, at: Points, kind: Ints, off_pad: Bools) -> Bools:
        """A rezzer cannot see what the others place in the same tick, so the server checks again."""
        world, monsters = self._world, self._world.monsters
        clear = np.ones(len(at), np.bool_)
        clear[pairs(at, world.avatar_places(), world.rules.rez_clearance_m)[0]] = False
        clear |= off_pad
        new, old, gap_m = pairs(at, monsters.at, 2 * world.kinds.widest_m)
        if len(new):
            overlap = gap_m < world.kinds.radius_m[kind[new]] + world.kinds.radius_m[monsters.kind[old]]
            clear[new[overlap & monsters.present()[old]]] = False
        return clear
