"""Players' shots, and what each meets first."""

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import TOP_PACE
from rezhorde.protocol.space.neighbours import SLACK_M, pairs
from rezhorde.protocol.wire.arrays import Bools, Floats, Ints, Points
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.combat.trigger import pull_trigger
from rezhorde.server.core.events import ShotFired, Source
from rezhorde.server.core.world import World

# The monsters in one shot's line: how far along it each stands, and its row.
Line = list[tuple[float, int]]


def shoot(world: World, damage: Damage) -> None:
    shooters = [player for player in world.runners.values() for _ in range(pull_trigger(world, player))]
    if not shooters:
        return
    gun = world.game.gun
    muzzles = np.array([player.at for player in shooters])
    aims = np.exp(1j * np.array([player.controls.aim for player in shooters]))
    lags_s = np.array([player.controls.lag_s for player in shooters])
    ranges_m = world.floor.walls.reach(muzzles, muzzles + aims * gun.range_m) * gun.range_m
    lines = _lines(world, muzzles, aims, ranges_m, lags_s)
    for player, muzzle, aim, range_m, line in zip(
        shooters, muzzles.tolist(), aims.tolist(), ranges_m.tolist(), lines, strict=True
    ):
        along_m, row = min((entry for entry in line if world.monsters.alive[entry[1]]), default=(range_m, None))
        world.emit(ShotFired(player.number, muzzle, muzzle + aim * along_m))
        if row is not None:
            damage.hit(row, gun.damage, Source("shot", muzzle, player.run.number))


def _lines(world: World, muzzles: Points, aims: Points, ranges_m: Floats, lags_s: Floats) -> list[Line]:
    shot, rows, at = _in_range(world, muzzles, lags_s)
    kind = world.monsters.kind[rows]
    ahead_m = ((at - muzzles[shot]) * aims[shot].conj()).real
    # What can strike from inside a wall can be shot there.
    crosses_walls = world.kinds.crosses_walls[kind]
    along_m = np.clip(ahead_m, 0, ranges_m[shot] + crosses_walls * world.kinds.reach_m[kind])
    passing = muzzles[shot] + aims[shot] * along_m
    miss_m = np.abs(at - passing) - world.kinds.radius_m[kind]
    met = (miss_m <= limits.SHOT_GRACE_M + limits.SHOT_GRACE_PER_M * along_m) & (ahead_m >= -limits.SHOT_GRACE_M)
    grazed = np.flatnonzero(met & (miss_m > 0) & ~crosses_walls)
    met[grazed] = _grace_is_open(world, passing[grazed], at[grazed], miss_m[grazed])
    lines: list[Line] = [[] for _ in muzzles]
    for number, metres, row in zip(shot[met].tolist(), along_m[met].tolist(), rows[met].tolist(), strict=True):
        lines[number].append((metres, row))
    return lines


def _in_range(world: World, muzzles: Points, lags_s: Floats) -> tuple[Ints, Ints, Points]:
    """Each pair of a shot and a monster's row in range of it, and where the shooter saw that monster."""
    monsters, range_m = world.monsters, world.game.gun.range_m
    hostile = np.flatnonzero(monsters.hostile())
    strayed_m = world.kinds.speed_mps.max() * TOP_PACE * lags_s.max()
    shot, near, _ = pairs(muzzles, monsters.at[hostile], range_m + strayed_m)
    rows = hostile[near]
    if not lags_s.any():
        return shot, rows, monsters.at[rows]
    at = world.history.rewound(monsters.id[rows], monsters.at[rows], world.now_s, world.now_s - lags_s[shot])
    kept = np.abs(at - muzzles[shot]) <= range_m + SLACK_M
    return shot[kept], rows[kept], at[kept]


def _grace_is_open(world: World, passing: Points, centres: Points, miss_m: Floats) -> Bools:
    """A near miss counts only if no wall stands between the shot and the body."""
    inward = (centres - passing) / np.abs(centres - passing)
    return world.floor.in_sight(passing, passing + inward * miss_m)
