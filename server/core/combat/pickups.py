"""Pickups: where they drop, and what taking one does."""

import cmath
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Drop
from rezhorde.protocol.wire.arrays import PICKUP, PickupType, Records
from rezhorde.server.core.combat.damage import DUST, Damage
from rezhorde.server.core.events import PickupTaken, StunBurst
from rezhorde.server.core.players.player import Player
from rezhorde.server.core.world import World

_REACH_M = 1.3
_DROP_RANGE_M = (7.0, 20.0)


@dataclass(frozen=True)
class Pickup:
    id: int
    type: PickupType
    at: complex
    ends_s: float


class Pickups:
    def __init__(self, world: World, damage: Damage) -> None:
        self._world = world
        self._damage = damage
        self._draw = world.stream("pickups")
        self.lying: list[Pickup] = []
        settings = world.game.pickups
        self._drops: dict[PickupType, Drop] = {
            PickupType.MEDKIT: settings.medkit,
            PickupType.STUN: settings.stun,
            PickupType.CHARM: settings.charm,
        }
        self._earned = dict.fromkeys(self._drops, 0.0)
        self._last_id = 0

    def rows(self) -> Records:
        return np.array([(p.id, p.at.real, p.at.imag, p.type.value) for p in self.lying], PICKUP)

    def place(self, what: PickupType, at: complex) -> None:
        self._last_id += 1
        self.lying.append(Pickup(self._last_id, what, at, self._world.now_s + self._drops[what].lies_s))

    def clear(self) -> None:
        self.lying.clear()

    def tick(self) -> None:
        world = self._world
        for what, drop in self._drops.items():
            if drop.every_s and world.runners:
                gain = len(world.runners) * world.tick_s / drop.every_s
                self._earned[what] = min(1.0, self._earned[what]) + gain
                while self._earned[what] >= 1 and self._drop(what):
                    self._earned[what] -= self._draw.uniform(0.75, 1.25)
        self.lying = [p for p in self.lying if not world.reached(p.ends_s) and not self._taken(p)]

    def _drop(self, what: PickupType) -> bool:
        """Try one place in plain sight of a player, which is therefore one they can walk to."""
        world = self._world
        if sum(pickup.type is what for pickup in self.lying) >= limits.PICKUPS_PER_TYPE:
            return False
        start = self._draw.choice(list(world.runners.values())).at
        at = np.array([start + cmath.rect(self._draw.uniform(*_DROP_RANGE_M), self._draw.uniform(0, cmath.tau))])
        if not world.floor.covers(at)[0] or not world.floor.barred.clear(np.array([start]), at)[0]:
            return False
        self.place(what, complex(at[0]))
        return True

    def _taken(self, pickup: Pickup) -> bool:
        for player in self._world.runners_in_sight(pickup.at, _REACH_M):
            if self._use(pickup.type, player):
                self._world.emit(PickupTaken(player.number, pickup.at, pickup.type))
                return True
        return False

    def _use(self, what: PickupType, player: Player) -> bool:
        """A pickup that would do nothing stays for a team-mate."""
        match what:
            case PickupType.MEDKIT:
                return self._heal(player)
            case PickupType.STUN:
                return self._stun_round(player)
            case PickupType.CHARM:
                was_charmed, player.run.charmed = player.run.charmed, True
                return not was_charmed

    def _heal(self, player: Player) -> bool:
        game = self._world.game
        if min(game.pickups.medkit.health, game.player.health - player.run.hp) <= DUST * game.player.health:
            return False
        self._damage.heal_player(player, game.pickups.medkit.health)
        return True

    def _stun_round(self, player: Player) -> bool:
        world, burst = self._world, self._world.game.pickups.stun
        rows = self._damage.exposed(np.flatnonzero(world.monsters.hostile()), player.at, burst.radius_m)
        if not burst.seconds or (world.monsters.stunned_until_s[rows] >= world.now_s + burst.seconds).all():
            return False
        self._damage.stun(rows, burst.seconds)
        world.emit(StunBurst(player.number, player.at, burst.radius_m))
        return True
