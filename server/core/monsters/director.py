"""The spawn director: answers calls, keeps the ledger against the cap, and frees slots."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import TOP_PACE
from rezhorde.protocol.wire.arrays import Bools, Flag
from rezhorde.protocol.wire.codec import json_fields, pack_fields
from rezhorde.protocol.wire.messages import Reason
from rezhorde.server.core.monsters.table import OWNERLESS
from rezhorde.server.core.players.player import Player
from rezhorde.server.core.rezzers.leases import Leases
from rezhorde.server.core.world import INSTANT_S, World


class OrderState(Enum):
    PENDING = auto()
    STANDING = auto()
    GONE = auto()


@dataclass(slots=True)
class Order:
    """A monster that holds a slot but does not yet stand. It never names a caller."""

    kind: int
    owner: int
    expires_s: float
    vigour: float
    pace: float
    at: complex | None = None
    """An exact place, or None for the rezzer to choose one."""
    revision: int = 0
    """Raised to have the rezzer choose again."""
    master: int = 0
    lifetime_s: float = math.inf


class Director:
    def __init__(self, world: World, leases: Leases) -> None:
        self._world, self._leases = world, leases
        self.pending: dict[int, Order] = {}
        self._last_id = 0
        self._ramp()

    @property
    def population(self) -> int:
        return int(np.count_nonzero(self._world.monsters.alive)) + len(self.pending)

    @property
    def free(self) -> int:
        return min(self._world.game.cap - self.population, limits.LAST_ID - self._last_id)

    def state_of(self, monster_id: int) -> OrderState:
        if monster_id in self.pending:
            return OrderState.PENDING
        return OrderState.GONE if self._world.monsters.row_of(monster_id) is None else OrderState.STANDING

    def answer(self, player: Player, seq: int) -> bytes:
        world = self._world
        window_s = world.rules.call_interval_s * world.rules.call_window
        answers = player.answers
        while answers and world.reached(answers[oldest := next(iter(answers))][0] + window_s):
            del answers[oldest]
        if seq in answers:
            return answers[seq][1]
        if player.active and world.reached(player.run.counted_call_s + window_s):
            player.run.calls += 1
            player.run.counted_call_s = world.now_s
        free, cap = self.free, world.game.cap
        monsters: list[int] = []
        reason = self._refusal(player, window_s, free)
        if reason is None:
            player.granted_s = world.now_s
            count = min(free, 3 if 3 * free > 2 * cap else 2 if 3 * free > cap else 1)
            monsters = [self.order(kind) for kind in self._draw_kinds(count)]
        world.counts[f"calls.{reason or 'granted'}"] += 1
        fields = {"t": "answer", "seq": seq, "monsters": monsters, "reason": reason and reason.value}
        payload = json_fields(fields) if player.identity.json else pack_fields(fields)
        if not world.paused and (reason is None or len(answers) < limits.ANSWERS_KEPT):
            answers[seq] = (world.now_s, payload)
        return payload

    def order(self, kind: int, at: complex | None = None, *, master: int = 0, lifetime_s: float | None = None) -> int:
        """Take a slot, which the caller knows to be free."""
        world = self._world
        self._last_id += 1
        expires_s = world.now_s + world.rules.order_timeout_s
        order = Order(kind, self._any_rezzer(), expires_s, self._vigour, self._pace, at, 0, master)
        order.lifetime_s = lifetime_s or world.trial.lifetime_s
        self.pending[self._last_id] = order
        world.counts["ordered"] += 1
        return self._last_id

    def fill(self) -> None:
        places = self._world.free_places(self.free)
        for kind, at in zip(self._draw_kinds(len(places)), places, strict=True):
            self.order(kind, at)

    def cancel(self, monster_id: int) -> None:
        if self.pending.pop(monster_id, None):
            self._world.counts["cancelled"] += 1

    def clear(self) -> None:
        self._world.counts["cancelled"] += len(self.pending)
        self.pending.clear()
        self._remove(self._world.monsters.alive)

    def tick(self) -> None:
        world, monsters = self._world, self._world.monsters
        self._ramp()
        # Orders are kept oldest first and share one time-out.
        while self.pending and world.reached(self.pending[oldest := next(iter(self.pending))].expires_s):
            del self.pending[oldest]
            world.counts["expired"] += 1
        if self.free <= 0:
            idle = monsters.targeted_s + world.rules.idle_removal_s <= world.now_s + INSTANT_S
            self._remove(idle & (monsters.target == 0) & (monsters.flags & Flag.SUSPENDED == 0))
        self._remove(monsters.ends_s <= world.now_s + INSTANT_S)

    def reassign(self) -> None:
        """Give what a rezzer no longer holds to the healthy ones, or leave it ownerless until there is one."""
        monsters = self._world.monsters
        holders = [rezzer.number for rezzer in self._leases.healthy]
        lost = np.flatnonzero(~np.isin(monsters.owner, holders))
        monsters.owner[lost] = [self._any_rezzer() for _ in lost]
        monsters.confirmed[lost] = False
        for order in self.pending.values():
            if order.owner not in holders:
                order.owner = self._any_rezzer()

    def _refusal(self, player: Player, window_s: float, free: int) -> Reason | None:
        if not player.active:
            return Reason.NOT_ACTIVE
        if self._world.paused:
            return Reason.PAUSED
        if not self._world.reached(player.granted_s + window_s):
            return Reason.TOO_SOON
        if not self._leases.healthy:
            return Reason.NO_REZZER
        return Reason.FULL if free <= 0 else None

    def _any_rezzer(self) -> int:
        healthy = self._leases.healthy
        return self._world.random.choice(healthy).number if healthy else OWNERLESS

    def _draw_kinds(self, count: int) -> list[int]:
        return self._world.random.choices(range(len(self._weights)), cum_weights=self._weights, k=count)

    def _remove(self, doomed: Bools) -> None:
        monsters = self._world.monsters
        self._world.counts["removed"] += int(np.count_nonzero(doomed & monsters.alive))
        monsters.alive = monsters.alive & ~doomed

    def _ramp(self) -> None:
        world = self._world
        starts = [player.run.started_s for player in world.runners.values()]
        age_s = max(0.0, world.now_s - sum(starts) / len(starts)) if starts else 0.0
        self._vigour = 1 + world.game.ramp.health_per_min * age_s / 60
        self._pace = min(TOP_PACE, 1 + world.game.ramp.speed_per_min * age_s / 60)
        self._weights = list(accumulate(k.weight * (k.from_s <= age_s + INSTANT_S) for k in world.kinds.rows))
