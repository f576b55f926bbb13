"""Pickups: where they drop, and what taking one does."""

import cmath
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Drop
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.wire.arrays import PICKUP, PickupType, Records
from rezhorde.server.core.combat.damage import Damage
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
                self._earned[what] = min(1.0, self._earned[what] + len(world.runners) * world.tick_s / drop.every_s)
                if self._earned[what] >= 1 and self._drop(what):
                    self._earned[what] = self._draw.uniform(-0.25, 0.25)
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
        for player in self._world.runners.values():
            if abs(player.at - pickup.at) <= _REACH_M and self._use(pickup.type, player):
                self._world.emit(PickupTaken(player.number, pickup.at, pickup.type))
                return True
        return False

    def _use(self, what: PickupType, player: Player) -> bool:
        """A pickup that would do nothing stays for a team-mate."""
        world = self._world
        run = player.run
        settings = self._world.game.pickups
        match what:
            case PickupType.MEDKIT if run.hp < world.game.player.health:
                self._damage.heal_player(player, settings.medkit.health)
            case PickupType.CHARM if not run.charmed:
                run.charmed = True
            case PickupType.STUN:
                near = np.abs(world.monsters.at - player.at) <= settings.stun.radius_m + SLACK_M
                self._damage.stun(np.flatnonzero(near & world.monsters.hostile()), settings.stun.seconds)
                world.emit(StunBurst(player.number, player.at, settings.stun.radius_m))
            case _:
                return False
        return True
