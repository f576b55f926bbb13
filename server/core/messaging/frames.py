"""Reads rezzers' frames into the table, believing only what is theirs to say and could be true."""

from typing import NamedTuple

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.wire.arrays import BLOW, FRAME, Bools, Flag, Ints, Points, Records, indexes_of, places, unpack
from rezhorde.protocol.wire.internal import Frame
from rezhorde.server.core.combat.strikes import Strikes
from rezhorde.server.core.events import MonstersRezzed
from rezhorde.server.core.monsters.director import Director, Order
from rezhorde.server.core.monsters.leases import Leases, LeaseState, Rezzer
from rezhorde.server.core.state.monsters import LEEWAY_M, is_older
from rezhorde.server.core.state.world import World

# Crowding may push a monster a little faster than it walks.
_SPEED_MARGIN = 1.6
_ROUNDING_M = 5e-4
_REPORTED = Flag.ASLEEP | Flag.WAKING


class _Told(NamedTuple):
    rezzer: Rezzer
    tick: int
    rows: Records
    blows: Records


class Frames:
    def __init__(self, world: World, leases: Leases, director: Director, strikes: Strikes) -> None:
        self._world = world
        self._leases = leases
        self._director = director
        self._strikes = strikes
        self._waiting: list[_Told] = []

    def read(self, login: str, frame: Frame | None) -> bool:
        rezzer = self._leases.rezzers.get(login)
        if rezzer is None or frame is None:
            self._world.counts["dropped.malformed" if rezzer else "dropped.stranger"] += 1
            return False
        # A draining rezzer's last frame still counts, so that its monsters pass on without a step back.
        healthy, was_healthy = self._leases.healthy, rezzer.state is LeaseState.HEALTHY
        current = self._leases.renew(rezzer, frame)
        if not current:
            self._world.counts["dropped.stale_frame"] += 1
        elif was_healthy or rezzer.state is LeaseState.HEALTHY:
            try:
                self._hold(rezzer, frame)
            except Malformed:
                self._world.counts["dropped.malformed"] += 1
        if len(self._waiting) >= len(healthy) or healthy is not self._leases.healthy:
            self.apply()
        self._director.follow_leases()
        return current

    def apply(self) -> None:
        """A step's frames wait for one another, or for the next tick: together they cost little more than one."""
        frames, self._waiting = self._waiting, []
        if not frames:
            return
        monsters, tick = self._world.monsters, frames[0].tick
        told = np.frombuffer(b"".join([frame.rows.tobytes() for frame in frames]), FRAME)
        teller = np.array([frame.rezzer.number for frame in frames]).repeat([len(frame.rows) for frame in frames])
        rows, own = monsters.find(told["id"].astype(np.int64))
        if len(monsters):
            own &= monsters.alive[rows] & (monsters.owner[rows] == teller)
        rezzers = {frame.rezzer.number: frame.rezzer for frame in frames}
        for rezzer in rezzers.values():
            rezzer.remove = []
        known = np.count_nonzero(own)
        if known:
            self._update(*self._abreast_of_moves(rows[own], told.compress(own), tick), tick)
        if known and self._world.game.props:
            self._read_blows(frames)
        if known < len(own):
            self._read_newcomers([rezzers[number] for number in teller[~own].tolist()], told.compress(~own), tick)

    def _hold(self, rezzer: Rezzer, frame: Frame) -> None:
        told = unpack(frame.monsters, FRAME)
        blows = unpack(frame.blows, BLOW)[: limits.BLOW_ROWS]
        ids = told["id"]
        if np.count_nonzero(ids[1:] <= ids[:-1]):
            raise Malformed("frame rows out of id order")
        if self._waiting and self._waiting[0].tick != frame.tick:
            self.apply()
        self._waiting.append(_Told(rezzer, frame.tick, told, blows))

    def _abreast_of_moves(self, rows: Ints, told: Records, tick: int) -> tuple[Ints, Records]:
        """Leave out the rows that a rezzer wrote before it heard that the server had moved their monsters."""
        monsters = self._world.monsters
        if not np.count_nonzero(monsters.moved):
            return rows, told
        behind = monsters.moved[rows] & is_older(told["revision"].astype(np.int64), monsters.moved_revision[rows])
        monsters.moved[rows] = behind
        monsters.seen_tick[rows[behind]] = tick
        return rows[~behind], told[~behind]

    def _unheard_pushes(self, told: Records) -> Points:
        """How far the server has pushed each monster since the revision that its row shows."""
        unheard = self._world.unheard_pushes
        ways = np.zeros(len(told), np.complex128)
        for index in indexes_of(np.isin(told["id"], list(unheard))).tolist():
            monster, shown = told["id"].item(index), told["revision"].item(index)
            unheard[monster] = [(revision, way) for revision, way in unheard[monster] if is_older(shown, revision)]
            ways[index] = sum(way for _, way in unheard[monster])
            if not unheard[monster]:
                del unheard[monster]
        return ways

    def _read_blows(self, frames: list[_Told]) -> None:
        monsters = self._world.monsters
        for frame in filter(lambda frame: len(frame.blows), frames):
            rows, own = monsters.find(frame.blows["id"].astype(np.int64))
            slots = frame.blows["slot"].astype(np.int64)
            own &= (monsters.owner[rows] == frame.rezzer.number) & (slots < limits.PROPS)
            self._strikes.resolve_on_props(rows[own], slots[own], frame.tick)

    def _read_newcomers(self, tellers: list[Rezzer], told: Records, tick: int) -> None:
        """Each row that is not its rezzer's own standing monster fills one of its orders, or must go."""
        offers = []
        rows = zip(tellers, told["id"].tolist(), told["revision"].tolist(), strict=True)
        for index, (rezzer, monster_id, revision) in enumerate(rows):
            order = self._director.pending.get(monster_id)
            if order is None or order.owner != rezzer.number:
                if len(rezzer.remove) < limits.REMOVAL_ROWS:
                    rezzer.remove.append(monster_id)
            elif order.revision == revision:
                offers.append((monster_id, index))
        if not offers:
            return
        # In id order, they can join the table without its being sorted again.
        index_of = dict(sorted(offers))
        orders = [self._director.pending[monster_id] for monster_id in index_of]
        rezzed_by: dict[str, list[int]] = {}
        for monster_id in self._rez(told.take(list(index_of.values())), orders, tick):
            rezzed_by.setdefault(tellers[index_of[monster_id]].login, []).append(monster_id)
        for login, ids in rezzed_by.items():
            self._world.emit(MonstersRezzed(login, ids))

    def _update(self, rows: Ints, told: Records, tick: int) -> None:
        world, monsters = self._world, self._world.monsters
        at = _places(told) + self._unheard_pushes(told) if world.unheard_pushes else _places(told)
        was = monsters.at[rows] + monsters.ahead[rows]
        kind = monsters.kind[rows]
        seen_tick = monsters.seen_tick[rows]
        ticks = np.maximum(tick - seen_tick, 0)
        pace = np.maximum(monsters.pace, monsters.former_pace)[rows]
        stride_m = world.kinds.speed_mps[kind] * pace * ticks * (world.tick_s * _SPEED_MARGIN)
        leeway_m = monsters.leeway_m[rows] + stride_m - np.abs(at - was)
        possible = self._may_stand(at, kind) & (leeway_m >= 0)
        if impossible := len(rows) - int(np.count_nonzero(possible)):
            world.counts["dropped.impossible_row"] += impossible
            if world.game.props:
                # It may have walked into a door before its rezzer heard that the door had shut.
                monsters.move(rows[~possible], was[~possible])
            self._update(rows[possible], told[possible], tick)
            return
        # The place that it stands on may differ from its frame's by rounding, which must not add up.
        monsters.leeway_m[rows] = np.minimum(leeway_m + _ROUNDING_M, LEEWAY_M)
        # A monster that has not moved keeps its exact place, which frames round to 32 bits.
        at = np.where(at == was.astype(np.complex64), was, at)
        if world.step_ticks == 1:
            monsters.at[rows] = at
        else:
            monsters.ahead[rows] = at - monsters.at[rows]
        flags, target = told["flags"].astype(np.int64), told["target"].astype(np.int64)
        current = told["revision"] == monsters.revision[rows]
        monsters.confirmed[rows] = current
        believed = np.where(current, _REPORTED, Flag.WAKING)
        monsters.flags[rows] = (monsters.flags[rows] & ~_REPORTED) | (flags & believed)
        had_target = (target | monsters.target[rows]) != 0
        stranded = monsters.stranded[rows] = (flags & Flag.STRANDED) != 0
        monsters.targeted_s[rows[had_target & ~stranded]] = world.now_s
        monsters.target[rows] = target
        monsters.seen_tick[rows] = seen_tick + ticks
        if len(striking := rows[(flags & Flag.STRIKING) != 0]):
            self._strikes.resolve(striking, tick)

    def _rez(self, told: Records, orders: list[Order], tick: int) -> list[int]:
        world = self._world
        kind = np.array([order.kind for order in orders])
        chosen = np.array([order.at is None for order in orders])
        at = _places(told)
        at[~chosen] = [order.at for order in orders if order.at is not None]
        good = ~chosen | world.monsters_floor.free(at)
        (checked,) = (chosen & good).nonzero()
        if len(checked):
            off_pad = (told["flags"][checked] & Flag.OFF_PAD) != 0
            good[checked] = self._unobstructed(at[checked], kind[checked], off_pad, at[~chosen], kind[~chosen])
        for monster_id in told["id"][~good].tolist():
            self._director.place_again(monster_id)
        ids: list[int] = told["id"][good].tolist()
        self._director.stand(ids, at[good], told["flags"][good].astype(np.int64) & _REPORTED, tick)
        return ids

    def _may_stand(self, at: Points, kind: Ints) -> Bools:
        floor = self._world.monsters_floor
        if not floor.obstructed:
            return floor.covers(at)
        return floor.covers(at) & (self._world.kinds.crosses_walls[kind] | ~floor.barred.contain(at))

    def _unobstructed(self, at: Points, kind: Ints, off_pad: Bools, fixed_at: Points, fixed_kind: Ints) -> Bools:
        """A rezzer cannot see what the others place in the same step, so the server checks again.

        Of two newcomers on one spot the earlier stays, and those at fixed places are earlier than all.
        """
        world, monsters = self._world, self._world.monsters
        clear = np.ones(len(at), np.bool_)
        clear[pairs(at, world.avatar_places(), world.rules.rez_clearance_m)[0]] = False
        clear |= off_pad
        present = monsters.present()
        bodies = np.concatenate([(monsters.at + monsters.ahead)[present], fixed_at, at])
        new, body, gap_m = pairs(at, bodies, 2 * world.kinds.widest_m)
        body_kind = np.concatenate([monsters.kind[present], fixed_kind, kind])[body]
        earlier = body < len(bodies) - len(at) + new
        clear[new[earlier & (gap_m < world.kinds.radius_m[kind[new]] + world.kinds.radius_m[body_kind])]] = False
        return clear


def _places(told: Records) -> Points:
    # Widening a signalling NaN warns. No place that is NaN passes the checks.
    with np.errstate(invalid="ignore"):
        return places(told)
