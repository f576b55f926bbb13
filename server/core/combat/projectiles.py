"""Strikes and shots in flight. Each goes straight on, and ends on the first body or wall that it meets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game import items
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.space.props import Trait
from rezhorde.protocol.space.walls import BODY_RADIUS_M
from rezhorde.protocol.wire.arrays import PROJECTILE, Floats, Points, Records, indexes_of
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.events import Source
from rezhorde.server.core.state.hooks import Victim
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World

# One flies this many times its kind's reach, so that it still catches someone who only backs away.
_FLIGHT_REACHES = 1.5


@dataclass(slots=True)
class Projectile:
    id: int
    at: complex
    velocity: complex
    radius_m: float
    left_m: float
    source: Source
    strength: float
    weapon: str | None = None
    """None for a monster's strike."""


class Projectiles:
    flying: Saved[list[Projectile]]

    def __init__(self, world: World, damage: Damage) -> None:
        self._world = world
        self._damage = damage
        self.flying = []

    def rows(self) -> Records:
        rows = [(p.id, p.at.real, p.at.imag, p.velocity.real, p.velocity.imag, self._kind_of(p)) for p in self.flying]
        return np.array(rows, PROJECTILE)

    def throw(self, source: Source, toward: complex, strength: float) -> None:
        kind = self._world.kinds.rows[source.kind]
        way = (toward - source.at) or 1
        self._launch(kind.projectile, source, way / abs(way), kind.reach_m * _FLIGHT_REACHES, strength)

    def fire(self, weapon: str, source: Source, heading: complex, strength: float) -> None:
        gun = self._world.guns[weapon]
        self._launch(gun.projectile, source, heading, gun.range_m, strength, weapon)

    def clear(self) -> None:
        self.flying.clear()

    def tick(self) -> None:
        if not self.flying:
            return
        world, monsters = self._world, self._world.monsters
        players = world.standing()
        at_players = [shot for shot in self.flying if not (shot.source.run or shot.weapon)]
        at_monsters = [shot for shot in self.flying if shot.source.run or shot.weapon]
        at = np.array([player.at for player in players], np.complex128)
        self._fly(at_players, players, at, np.full(len(players), BODY_RADIUS_M), Trait.MONSTERS_HURT)
        if at_monsters:
            rows = indexes_of(monsters.hostile())
            radius_m = world.kinds.radius_m[monsters.kind[rows]]
            self._fly(at_monsters, rows.tolist(), monsters.at[rows], radius_m, Trait.PLAYERS_HURT)
        self.flying = [shot for shot in self.flying if shot.left_m > 0]

    def _kind_of(self, shot: Projectile) -> int:
        return self._world.gun_kinds[shot.weapon] if shot.weapon else shot.source.kind

    def _launch(
        self,
        sort: items.Projectile | None,
        source: Source,
        heading: complex,
        flight_m: float,
        strength: float,
        weapon: str | None = None,
    ) -> None:
        if sort and len(self.flying) < limits.PROJECTILES:
            number = self._world.new_id("projectile") & limits.LAST_ID
            velocity = heading * sort.speed_mps
            self.flying.append(
                Projectile(number, source.at, velocity, sort.radius_m, flight_m, source, strength, weapon)
            )

    def _fly(
        self, shots: list[Projectile], bodies: Sequence[Player | int], at: Points, radius_m: Floats, prop_trait: int
    ) -> None:
        """Take each a tick further. It hurts the first of the bodies that it meets, and the props before that."""
        if not shots:
            return
        world = self._world
        start = np.array([shot.at for shot in shots])
        velocity = np.array([shot.velocity for shot in shots])
        way = velocity / np.abs(velocity)
        step_m = np.minimum(np.abs(velocity) * world.tick_s, [shot.left_m for shot in shots])
        open_m = world.floor.walls.reach(start, start + way * step_m) * step_m
        size_m = np.array([shot.radius_m for shot in shots])
        number, body, _ = pairs(start, at, step_m.max() + size_m.max() + radius_m.max(initial=0))
        along_m = np.clip(((at[body] - start[number]) * way[number].conj()).real, 0, open_m[number])
        passing = start[number] + way[number] * along_m
        met = (np.abs(at[body] - passing) <= size_m[number] + radius_m[body]) & world.floor.in_sight(passing, at[body])
        props = world.props.crossed(start, start + way * step_m, prop_trait)
        flown_m = open_m.tolist()
        spent = set()
        for metres, index, first in sorted(
            zip(along_m[met].tolist(), number[met].tolist(), body[met].tolist(), strict=True)
        ):
            victim = bodies[first]
            if index not in spent and self._can_hit(shots[index], victim):
                spent.add(index)
                flown_m[index] = metres
                self._hit(shots[index], victim)
        for index, prop, metres in props:
            if metres <= flown_m[index]:
                self._hit(shots[index], prop)
        for index, shot in enumerate(shots):
            stopped = index in spent or open_m[index] < step_m[index]
            shot.at = complex(start[index] + way[index] * flown_m[index])
            shot.left_m = 0.0 if stopped else shot.left_m - float(step_m[index])
            if shot.weapon and shot.left_m <= 0:
                self._damage.end_shot(shot.weapon, shot.at, complex(way[index]), shot.source, shot.strength)

    def _can_hit(self, shot: Projectile, body: Player | int) -> bool:
        if isinstance(body, Player):
            return body.active
        monsters = self._world.monsters
        return bool(monsters.alive[body] and monsters.id[body] != shot.source.monster)

    def _hit(self, shot: Projectile, victim: Victim) -> None:
        if shot.weapon is None:
            self._damage.strike(shot.source, victim, shot.strength)
        elif damage := self._world.guns[shot.weapon].damage * shot.strength:
            self._damage.hurt(victim, damage, shot.source)
