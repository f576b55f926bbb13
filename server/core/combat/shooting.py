"""Players' and scripts' shots, and what each meets first."""

import cmath
import math
from dataclasses import dataclass, replace

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import TOP_PACE
from rezhorde.protocol.space.neighbours import SLACK_M, pairs
from rezhorde.protocol.space.props import Trait
from rezhorde.protocol.wire.arrays import NO_KIND, Bools, Floats, Ints, Points, indexes_of
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.combat.projectiles import Projectiles
from rezhorde.server.core.combat.trigger import pull_trigger
from rezhorde.server.core.events import ShotFired, Source
from rezhorde.server.core.state.world import World

# The monsters in one shot's line: how far along it each stands, and its row.
Line = list[tuple[float, int]]


@dataclass(slots=True)
class Shot:
    weapon: str
    source: Source
    """It is `at` the muzzle."""
    aim: float
    strength: float = 1.0
    shooter: int = 0
    """The number of the player who pulled the trigger."""
    lag_s: float = 0.0


class Shooting:
    def __init__(self, world: World, damage: Damage, projectiles: Projectiles) -> None:
        self._world = world
        self._damage = damage
        self._projectiles = projectiles
        self._weapon_numbers = {name: number for number, name in enumerate(world.game.weapons)}

    def tick(self) -> None:
        world = self._world
        shots = []
        for player in world.runners.values():
            for _ in range(pull_trigger(world, player)):
                run, controls = player.run, player.controls
                source = Source("shot", player.at, run.number)
                shots.append(Shot(run.weapon, source, controls.aim, run.damage_factor, player.number, controls.lag_s))
        if shots:
            self.fire(shots)

    def fire(self, shots: list[Shot]) -> None:
        instant = []
        for shot in shots:
            pellets = self._fan(shot)
            if self._world.guns[shot.weapon].projectile is None:
                instant += pellets
                continue
            self._tell(shot, shot.source.at)
            for pellet in pellets:
                self._projectiles.fire(pellet.weapon, pellet.source, cmath.rect(1, pellet.aim), pellet.strength)
        if instant:
            self._trace(instant)

    def _fan(self, shot: Shot) -> list[Shot]:
        """One for each pellet."""
        gun = self._world.guns[shot.weapon]
        spread = math.radians(gun.spread_deg)
        if gun.pellets == 1 and not spread:
            return [shot]
        if gun.pellets == 1:
            shares = [self._world.stream("spread").random() - 0.5]
        elif gun.spread_deg == 360:
            # The two edges of such a fan are one way.
            shares = [number / gun.pellets for number in range(gun.pellets)]
        else:
            shares = [number / (gun.pellets - 1) - 0.5 for number in range(gun.pellets)]
        return [replace(shot, aim=shot.aim + spread * share) for share in shares]

    def _trace(self, pellets: list[Shot]) -> None:
        world = self._world
        muzzles = np.array([pellet.source.at for pellet in pellets])
        aims = np.exp(1j * np.array([pellet.aim for pellet in pellets]))
        lags_s = np.array([pellet.lag_s for pellet in pellets])
        ranges_m = np.array([world.guns[pellet.weapon].range_m for pellet in pellets])
        ends = muzzles + aims * ranges_m
        open_m = _open_shares(world, muzzles, ends, lags_s) * ranges_m
        lines = _lines(world, muzzles, aims, open_m, _in_range(world, muzzles, ranges_m, lags_s))
        props = world.props.crossed(muzzles, ends, Trait.PLAYERS_HURT) if world.game.props else []
        flights = zip(pellets, aims.tolist(), open_m.tolist(), lines, strict=True)
        flown_m = [self._land(*flight) for flight in flights]
        for number, prop, along_m in props:
            if along_m <= flown_m[number]:
                pellet = pellets[number]
                self._damage.hurt_prop(prop, world.guns[pellet.weapon].damage * pellet.strength, pellet.source)

    def _land(self, pellet: Shot, aim: complex, open_m: float, line: Line) -> float:
        """Gives how far it flew."""
        world, gun = self._world, self._world.guns[pellet.weapon]
        if dealer := pellet.source.monster:
            line = [entry for entry in line if world.monsters.id[entry[1]] != dealer]
        struck = line and sorted([entry for entry in line if world.monsters.alive[entry[1]]])[: gun.pierce + 1]
        flown_m = struck[-1][0] if len(struck) > gun.pierce else open_m
        end = pellet.source.at + aim * flown_m
        self._tell(pellet, end)
        # A weapon that only blasts deals no hit of its own.
        for _, row in struck if gun.damage or not gun.blast else ():
            if world.monsters.alive[row]:
                self._damage.hit(row, gun.damage * pellet.strength, pellet.source)
        if gun.blast:
            self._damage.end_shot(pellet.weapon, end, aim, pellet.source, pellet.strength)
        return flown_m

    def _tell(self, shot: Shot, end: complex) -> None:
        self._world.emit(ShotFired(shot.shooter, shot.source.at, end, self._weapon_numbers.get(shot.weapon, NO_KIND)))


def _open_shares(world: World, muzzles: Points, ends: Points, lags_s: Floats) -> Floats:
    """How much of each line lies before a wall. A door stops it only if it is shut, and was when the shooter looked."""
    walls = world.floor.walls
    shares = walls.reach(muzzles, ends)
    for number in indexes_of((shares < 1) & (lags_s > 0)).tolist() if world.game.props else ():
        seen = world.history.at_time(world.now_s - lags_s[number]).walls
        if seen is not walls:
            shares[number] = max(shares[number], seen.reach(muzzles[[number]], ends[[number]]).item())
    return shares


def _lines(world: World, muzzles: Points, aims: Points, open_m: Floats, near: tuple[Ints, Ints, Points]) -> list[Line]:
    shot, rows, at = near
    kind = world.monsters.kind[rows]
    ahead_m = ((at - muzzles[shot]) * aims[shot].conj()).real
    # What can strike from inside a wall can be shot there.
    crosses_walls = world.kinds.crosses_walls[kind]
    along_m = np.minimum(np.maximum(ahead_m, 0), open_m[shot] + crosses_walls * world.kinds.reach_m[kind])
    passing = muzzles[shot] + aims[shot] * along_m
    miss_m = np.abs(at - passing) - world.kinds.radius_m[kind]
    met = (miss_m <= limits.SHOT_GRACE_M + limits.SHOT_GRACE_PER_M * along_m) & (ahead_m >= -limits.SHOT_GRACE_M)
    if len(world.floor.walls) and len(grazed := indexes_of(met & (miss_m > 0) & ~crosses_walls)):
        met[grazed] = _grace_is_open(world, passing[grazed], at[grazed], miss_m[grazed])
    lines: list[Line] = [[] for _ in range(len(muzzles))]
    for number, metres, row in zip(shot[met].tolist(), along_m[met].tolist(), rows[met].tolist(), strict=True):
        lines[number].append((metres, row))
    return lines


def _in_range(world: World, muzzles: Points, ranges_m: Floats, lags_s: Floats) -> tuple[Ints, Ints, Points]:
    """Each pair of a shot and a monster's row in range of it, and where the shooter saw that monster."""
    monsters = world.monsters
    hostile = indexes_of(monsters.hostile())
    longest_lag_s = max(lags_s.tolist())
    strayed_m = world.kinds.fastest_mps * TOP_PACE * longest_lag_s
    shot, near, _ = pairs(muzzles, monsters.at[hostile], max(ranges_m.tolist()) + strayed_m)
    rows = hostile[near]
    at = monsters.at[rows]
    if longest_lag_s:
        at = world.history.rewound(monsters.id[rows], at, world.now_s, world.now_s - lags_s[shot])
    kept = np.abs(at - muzzles[shot]) <= ranges_m[shot] + SLACK_M
    return shot[kept], rows[kept], at[kept]


def _grace_is_open(world: World, passing: Points, centres: Points, miss_m: Floats) -> Bools:
    """A near miss counts only if no wall stands between the shot and the body."""
    inward = (centres - passing) / np.abs(centres - passing)
    return world.floor.in_sight(passing, passing + inward * miss_m)
