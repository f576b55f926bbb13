"""The rezzer's core. It takes one step for each scan, so it needs no clock and stops when the server does."""

import random

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.table import find
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.space.terrain import Terrain
from rezhorde.protocol.wire.arrays import (
    BODY,
    FRAME,
    IDS,
    ORDER,
    SCANNED,
    SHIFT,
    Bools,
    Flag,
    Ints,
    Records,
    indexes_of,
    pack,
    places,
    unpack,
)
from rezhorde.protocol.wire.internal import Frame, Orders, Scan, Sleepers, ToRezzer
from rezhorde.protocol.wire.messages import RollCall
from rezhorde.rezzer.behaviours import Behaviour, Steering
from rezhorde.rezzer.horde import Horde, Prey, UnpackedScan
from rezhorde.rezzer.movement import Movement
from rezhorde.rezzer.placement import Placement
from rezhorde.rezzer.siege import besiege, with_hunted_props
from rezhorde.rezzer.targeting import Targeting

_AT_HOME_M = 1e-3
_STOP_AT_REACH = 0.7


class RezzerCore:
    def __init__(
        self,
        game: Game,
        login: str,
        epoch: int,
        roll_call: RollCall | None = None,
        *,
        seed: int | None = None,
        behaviours: dict[str, Behaviour] | None = None,
    ) -> None:
        self.login = login
        self.epoch = epoch
        self._kinds = Kinds(game)
        self._props = Props(game)
        self._terrain = terrain = Terrain(self._props, "monsters")
        self._targeting = Targeting(terrain, self._kinds, game.rules.sense_range_m)
        self._placement = Placement(game, terrain, self._kinds, random.Random(seed))
        self.steering = Steering(game, behaviours or {})
        self.movement = Movement(terrain, self._kinds, game.rules.separate_crowds)
        self._nap_ticks = max(1, round(game.rules.nap_s * game.tick_hz))
        self.horde = Horde()
        self.lease: int | None = None
        self.draining = False
        self.unknown = False
        """Set by a scan from a server that does not know this rezzer: the shell must join again."""
        self._tick = self._orders_tick = self._sleepers_tick = -1
        self._now_s = 0.0
        self._roll_tick = roll_call.tick if roll_call else -1
        self._rolled = frozenset(roll_call.players if roll_call else ())
        self._rolled_props = frozenset(roll_call.props if roll_call else ())
        self._scan: Scan | None = None
        self._orders: Orders | None = None
        self._sleepers: Records = np.zeros(0, BODY)

    def take(self, message: ToRezzer) -> None:
        """Keep the newest message of each type. Each is whole, so older ones have nothing to add."""
        if isinstance(message, Scan) and (message.epoch != self.epoch or message.tick > self._tick):
            self.unknown = self.unknown or message.epoch != self.epoch or self.login not in message.leases
        if message.epoch != self.epoch:
            return
        match message:
            case Scan() if message.tick > (self._scan.tick if self._scan else self._tick):
                self._scan = message
            case Orders() if message.tick > self._orders_tick:
                self._orders = message
                self._orders_tick = message.tick
                self._props.take(message.prop_news)
            case Sleepers() if message.tick > self._sleepers_tick:
                self._sleepers = unpack(message.sleepers, BODY)
                self._sleepers_tick = message.tick
            case RollCall() if message.tick > self._roll_tick:
                self._rolled = frozenset(message.players)
                self._rolled_props = frozenset(message.props)
                self._roll_tick = message.tick
                self.horde.waking[:] = False

    def step(self, cpu_s: float = 0.0, memory_bytes: int = 0) -> Frame | None:
        """Act on the newest scan, if one has come, and return the frame."""
        message = self._scan
        self._scan = None
        if message is None or self.login not in message.leases:
            return None
        if message.leases[self.login] != self.lease:
            self.lease = message.leases[self.login]
            self.horde = Horde()
        self._terrain.follow()
        scan = self._unpack(message)
        ordered = self._obey(scan)
        rows = self._thinkers(message.tick, ordered)
        flags, blows = self._think(rows, scan, min(message.time_s - self._now_s, limits.LONGEST_STEP_S))
        self._tick = message.tick
        self._now_s = message.time_s
        horde = self.horde
        told = pack(
            FRAME,
            horde.at[rows],
            id=horde.id[rows],
            target=horde.target[rows],
            revision=horde.revision[rows],
            flags=flags,
        )
        return Frame(
            epoch=self.epoch,
            tick=message.tick,
            lease=self.lease,
            draining=self.draining,
            cpu_s=cpu_s,
            memory_bytes=memory_bytes,
            monsters=told.tobytes(),
            props_seen=self._props.revision,
            blows=blows,
        )

    def _unpack(self, message: Scan) -> UnpackedScan:
        avatars = unpack(message.avatars, SCANNED)
        rolled = np.fromiter(map(self._rolled.__contains__, message.players), np.bool_, len(message.players))
        players = Prey(avatars["id"].astype(np.int64), places(avatars), rolled)
        return UnpackedScan(
            now_s=message.time_s,
            prey=with_hunted_props(players, self._props, self._rolled_props) if self._rolled_props else players,
            avatars=players.at,
            rolled=rolled,
            crowd=unpack(message.crowd, BODY),
            health=message.health,
        )

    def _thinkers(self, tick: int, ordered: Ints) -> Ints:
        """The rows that think on this step: the awake, those under orders, and sleepers whose nap step has come."""
        horde = self.horde
        # A sleeper's id sets its nap step, which spreads the sleepers evenly over the ticks.
        ticks_since_nap_step = (tick - horde.id) % self._nap_ticks
        thinks = ~horde.asleep | (ticks_since_nap_step < tick - self._tick)
        if len(ordered):
            rows, known = horde.find(ordered)
            thinks[rows[known]] = True
        return indexes_of(thinks)[: limits.CAP]

    def _think(self, rows: Ints, scan: UnpackedScan, span_s: float) -> tuple[Ints, bytes]:
        """Choose, move and doze off. Returns the flags and the blows that the frame reports."""
        horde = self.horde
        if not len(rows):
            return np.zeros(0, np.int64), b""
        goals, senses = self._targeting.choose(horde, rows, scan)
        kind = horde.kind[rows]
        reach_m = self._kinds.reach_m[kind]
        hunting = horde.target[rows] != 0
        able = ~horde.suspended[rows] & (horde.stunned_until_s[rows] <= scan.now_s)
        away = np.abs(goals - horde.at[rows]) > _AT_HOME_M

        moving = indexes_of(able & (hunting | away))
        if len(moving) and span_s > 0:
            heading = goals[moving]
            steered = self.steering.steer(horde, rows[moving], heading, scan)
            # Only a target is stopped short of. Home, or a behaviour's goal, is walked right up to.
            stop_m = reach_m[moving] * _STOP_AT_REACH * (hunting[moving] & ~steered)
            self.movement.walk(horde, rows[moving], heading, stop_m, scan, span_s)

        idle = ~(hunting | away | senses)
        horde.asleep[rows] = idle & (horde.awake_until_s[rows] <= scan.now_s)
        in_reach = np.abs(goals - horde.at[rows]) <= reach_m
        striking = able & hunting & self._kinds.strikes[kind] & in_reach
        blows = b""
        if self._props.slots:
            striking, blows = besiege(self._terrain, self._kinds, horde, rows, goals, able, striking)
        stranded = hunting & self.movement.stranded(horde, rows, goals)
        flags: Ints = (
            horde.asleep[rows] * Flag.ASLEEP
            | horde.waking[rows] * Flag.WAKING
            | striking * Flag.STRIKING
            | stranded * Flag.STRANDED
            | horde.off_pad[rows] * Flag.OFF_PAD
        )
        return flags, blows

    def _obey(self, scan: UnpackedScan) -> Ints:
        """Carry out the newest orders. Returns the ids they name, whose state the frame must show."""
        message = self._orders
        self._orders = None
        if message is None or message.lease != self.lease:
            return np.zeros(0, np.int64)
        horde = self.horde
        orders = unpack(message.monsters, ORDER)
        shifts = unpack(message.shifts, SHIFT)
        ids = orders["id"].astype(np.int64)
        rows, known = horde.find(ids)
        unplaced = (orders["flags"] & Flag.UNPLACED) != 0
        doomed = unpack(message.remove, IDS).astype(np.int64)
        if np.count_nonzero(known):
            # The server turned these monsters' spots down, so they are dropped and placed afresh.
            obstructed = known & unplaced & (horde.revision[rows] != orders["revision"])
            doomed = np.concatenate([doomed, ids[obstructed]])
            known = known & ~obstructed
            horde.take_status(rows[known], orders.compress(known))
            if len(shifts):
                horde.follow_shifts(rows[known], orders.compress(known), shifts.compress(known), self._terrain.floor)
        if len(doomed):
            _, is_doomed = find(np.sort(doomed), horde.id)
            horde.keep(indexes_of(~is_doomed))
        if not known.all():
            self._rez(orders.compress(~known), unplaced[~known], scan)
        if len(shifts):
            horde.note_shifts(ids, shifts)
        return ids

    def _rez(self, orders: Records, unplaced: Bools, scan: UnpackedScan) -> None:
        """Add monsters to the horde. An unplaced one needs a spot first, and is left out if none is found."""
        horde = self.horde
        at = places(orders)
        home = places(orders, "home_x", "home_y")
        off_pad = np.zeros(len(orders), np.bool_)
        if unplaced.any():
            bodies = np.concatenate([scan.crowd_at, places(self._sleepers), horde.at[horde.waking], at[~unplaced]])
            spots = self._placement.place(int(unplaced.sum()), scan, bodies)
            at[unplaced] = home[unplaced] = spots.at
            off_pad[unplaced] = spots.off_pad
            found = ~unplaced
            found[unplaced] = spots.found
            orders = orders.compress(found)
            at, home, off_pad = at[found], home[found], off_pad[found]
        flags = orders["flags"]
        horde.add(
            **{name: orders[name] for name in ("id", "kind", "target")},
            at=at,
            home=home,
            closest=home,
            off_pad=off_pad,
            waking=(flags & Flag.WAKING) != 0,
            thrall=(flags & Flag.THRALL) != 0,
        )
        rows, _ = horde.find(orders["id"])
        horde.take_status(rows, orders)
