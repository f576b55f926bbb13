"""Pickups: where they drop, and what taking one does."""

import cmath
from dataclasses import replace

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.items import Pickup
from rezhorde.protocol.game.sections import kind_key
from rezhorde.protocol.wire.arrays import PICKUP, Records, indexes_of
from rezhorde.server.core.combat.damage import DUST, Damage
from rezhorde.server.core.combat.trigger import equip
from rezhorde.server.core.events import PickupTaken, StunBurst
from rezhorde.server.core.state.lying import Lying
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World

_REACH_M = 1.3
_DROP_RANGE_M = (7.0, 20.0)


class Pickups:
    lying: Saved[list[Lying]]
    _earned: Saved[dict[str, float]]
    """How much of its next drop each type has earned."""

    def __init__(self, world: World, damage: Damage) -> None:
        self._world = world
        self._damage = damage
        self._types = list(world.game.pickups.items())
        self.lying = []
        self._earned = {}

    @property
    def full(self) -> bool:
        return len(self.lying) >= limits.PICKUPS

    def rows(self) -> Records:
        return np.array([(one.id, one.at.real, one.at.imag, one.type) for one in self.lying], PICKUP)

    def place(self, what: int, at: complex) -> Lying:
        world = self._world
        self.lying.append(Lying(world.new_id("pickup"), int(what), at, world.now_s + self._types[what][1].lies_s))
        return self.lying[-1]

    def find(self, pickup_id: int) -> Lying | None:
        return next((one for one in self.lying if one.id == pickup_id), None)

    def move(self, pickup_id: int, at: complex) -> None:
        self.lying = [replace(one, at=at) if one.id == pickup_id else one for one in self.lying]

    def remove(self, pickup_id: int) -> None:
        self.lying = [one for one in self.lying if one.id != pickup_id]

    def clear(self) -> None:
        self.lying.clear()

    def refit(self, old_names: tuple[str, ...]) -> None:
        """After a change of game file, keep those whose type still exists and whose place is still free."""
        world, names = self._world, list(self._world.game.pickups)
        new_type = {old: names.index(name) for old, name in enumerate(old_names) if name in names}
        self.lying = [
            replace(one, type=new_type[one.type])
            for one in self.lying
            if one.type in new_type and world.floor.free(np.array([one.at]))[0]
        ]

    def tick(self) -> None:
        world = self._world
        for what, (name, pickup) in enumerate(self._types):
            if pickup.every_s and world.runners:
                earned = min(1.0, self._earned.get(name, 0.0)) + len(world.runners) * world.tick_s / pickup.every_s
                while earned >= 1 and self._drop(what):
                    earned -= world.stream("pickups").uniform(0.75, 1.25)
                self._earned[name] = earned
        self.lying = [one for one in self.lying if not world.reached(one.ends_s) and not self._taken(one)]

    def _drop(self, what: int) -> bool:
        """Try one place in plain sight of a player, which is therefore one they can walk to."""
        world, draw = self._world, self._world.stream("pickups")
        if self.full or sum(one.type == what for one in self.lying) >= limits.PICKUPS_PER_TYPE:
            return False
        start = draw.choice(list(world.runners.values())).at
        at = np.array([start + cmath.rect(draw.uniform(*_DROP_RANGE_M), draw.uniform(0, cmath.tau))])
        if not world.floor.covers(at)[0] or not world.floor.barred.clear(np.array([start]), at)[0]:
            return False
        self.place(what, complex(at[0]))
        return True

    def _taken(self, lying: Lying) -> bool:
        for player in self._world.runners_in_sight(lying.at, _REACH_M):
            if self._use(*self._types[lying.type], player):
                self._world.emit(PickupTaken(player.number, lying.at, lying.type))
                return True
        return False

    def _use(self, name: str, pickup: Pickup, player: Player) -> bool:
        """A pickup that would do nothing stays for a team-mate."""
        run = player.run
        match pickup.effect:
            case "heal" if min(pickup.health, run.max_hp - run.hp) > DUST * run.max_hp:
                self._damage.heal_player(player, pickup.health)
            case "charm" if not run.charm:
                run.charm = name
            case "weapon" if run.weapon != (weapon := kind_key(pickup.weapon or "")):
                equip(self._world, player, weapon)
            case "stun":
                return self._stun_round(player, pickup)
            case effect:
                return effect == "none"
        return True

    def _stun_round(self, player: Player, burst: Pickup) -> bool:
        world = self._world
        rows = self._damage.exposed(indexes_of(world.monsters.hostile()), player.at, burst.radius_m)
        if not burst.seconds or (world.monsters.stunned_until_s[rows] >= world.now_s + burst.seconds).all():
            return False
        self._damage.stun(rows, burst.seconds)
        world.emit(StunBurst(player.number, player.at, burst.radius_m))
        return True
