"""The spawn director: keeps the ledger of orders and monsters against the cap, and frees slots."""

import math
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.items import Pickup
from rezhorde.protocol.wire.arrays import Bools, Flag, Ints, Points, indexes_of
from rezhorde.server.core.monsters.leases import Leases
from rezhorde.server.core.monsters.ramp import Ramp
from rezhorde.server.core.state.monsters import OWNERLESS, next_revision
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import INSTANT_S, World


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
    strength: float = 1.0
    lifetime_s: float = math.inf


class Director:
    pending: Saved[dict[int, Order]]

    def __init__(self, world: World, leases: Leases, ramp: Ramp) -> None:
        self._world = world
        self._leases = leases
        self.ramp = ramp
        self.pending = {}
        self._holders = leases.healthy

    @property
    def population(self) -> int:
        return int(np.count_nonzero(self._world.monsters.alive)) + len(self.pending)

    @property
    def free(self) -> int:
        return min(self._world.game.cap - self.population, limits.LAST_ID - self._world.last_id("monster"))

    def order(
        self,
        kind: int,
        at: complex | None = None,
        *,
        vigour: float | None = None,
        master: int = 0,
        charm: Pickup | None = None,
    ) -> int:
        """Take a slot, which the caller knows to be free. A thrall has a `master`, and the `charm` that raised it."""
        world = self._world
        monster_id = world.new_id("monster")
        self.pending[monster_id] = Order(
            kind=kind,
            owner=self._any_rezzer(),
            expires_s=world.now_s + world.rules.order_timeout_s,
            vigour=vigour or self.ramp.vigour,
            pace=self.ramp.pace,
            at=at,
            master=master,
            strength=charm.strength if charm else 1.0,
            lifetime_s=charm.seconds if charm else world.rules.monster_lifetime_s or math.inf,
        )
        world.counts["ordered"] += 1
        return monster_id

    def fill(self) -> None:
        places = self._world.free_places(self.free, self._world.stream("fill"), self._world.monsters_floor)
        for kind, at in zip(self.ramp.draw_kinds(len(places)), places, strict=True):
            self.order(kind, at)

    def place_again(self, monster_id: int) -> None:
        """Have an order's rezzer choose another spot."""
        order = self.pending[monster_id]
        order.revision = next_revision(order.revision)
        self._world.counts["obstructed"] += 1

    def stand(self, ids: list[int], at: Points, flags: Ints, tick: int) -> None:
        """Turn orders into monsters, as their rezzer reported them at `tick`."""
        world = self._world
        orders = [self.pending.pop(monster_id) for monster_id in ids]
        kind = np.array([order.kind for order in orders], np.int64)
        master = np.array([order.master for order in orders], np.int64)
        hp = world.kinds.health[kind] * [order.vigour for order in orders]
        world.monsters.add(
            id=ids,
            kind=kind,
            owner=[order.owner for order in orders],
            at=at,
            home=at,
            hp=hp,
            full_hp=hp,
            pace=[order.pace for order in orders],
            flags=flags | np.where(master, Flag.THRALL, 0),
            revision=[order.revision for order in orders],
            seen_tick=tick,
            targeted_s=world.now_s,
            ends_s=[world.now_s + order.lifetime_s for order in orders],
            master=master,
            strength=[order.strength for order in orders],
        )
        world.counts["rezzed"] += len(ids)

    def cancel(self, monster_id: int) -> None:
        if self.pending.pop(monster_id, None):
            self._world.counts["cancelled"] += 1

    def clear(self) -> None:
        self._world.counts["cancelled"] += len(self.pending)
        self.pending.clear()
        self.remove(self._world.monsters.alive)

    def tick(self) -> None:
        world, monsters = self._world, self._world.monsters
        self.ramp.tick()
        # Orders are kept oldest first and share one time-out.
        while self.pending and world.reached(self.pending[oldest := next(iter(self.pending))].expires_s):
            del self.pending[oldest]
            world.counts["expired"] += 1
        if not len(monsters):
            return
        idle = monsters.targeted_s <= world.now_s + INSTANT_S - world.rules.idle_removal_s
        if np.count_nonzero(idle) and self.free <= 0:
            # A hunter whose rezzer is late is not idle.
            self.remove(idle & ((monsters.target == 0) | monsters.stranded) & monsters.present())
        if np.count_nonzero(ended := monsters.ends_s <= world.now_s + INSTANT_S):
            self.remove(ended)

    def follow_leases(self) -> None:
        """Give what a rezzer no longer holds to the healthy ones, or leave it ownerless until there is one."""
        if self._holders is self._leases.healthy:
            return
        self._holders = self._leases.healthy
        monsters = self._world.monsters
        holders = [rezzer.number for rezzer in self._leases.healthy]
        lost = indexes_of(~np.isin(monsters.owner, holders))
        monsters.owner[lost] = [self._any_rezzer() for _ in lost]
        monsters.confirmed[lost] = False
        for order in self.pending.values():
            if order.owner not in holders:
                order.owner = self._any_rezzer()

    def _any_rezzer(self) -> int:
        healthy = self._leases.healthy
        return self._world.stream("rezzers").choice(healthy).number if healthy else OWNERLESS

    def remove(self, doomed: Bools) -> None:
        monsters = self._world.monsters
        self._world.counts["removed"] += int(np.count_nonzero(doomed & monsters.alive))
        monsters.alive = monsters.alive & ~doomed
