"""Players' guns: the trigger, the magazine, and what each shot meets first."""

import math

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.events import ShotFired
from rezhorde.server.core.players.player import Player
from rezhorde.server.core.world import World


def shoot(world: World, damage: Damage) -> None:
    shooters = [player for player in world.runners.values() if _pulls_trigger(world, player)]
    if not shooters:
        return
    gun, monsters = world.game.gun, world.monsters
    muzzles = np.array([player.at for player in shooters])
    aims = np.exp(1j * np.array([player.controls.aim for player in shooters]))
    ranges_m = world.floor.walls.reach(muzzles, muzzles + aims * gun.range_m) * gun.range_m
    hostile = np.flatnonzero(monsters.hostile())
    shot, near, _ = pairs(muzzles, monsters.at[hostile], gun.range_m)
    rows = hostile[near]
    # Turned so that the shot runs along the real axis.
    offset = (monsters.at[rows] - muzzles[shot]) * aims[shot].conj()
    kind = monsters.kind[rows]
    width_m = world.kinds.radius_m[kind] + limits.SHOT_GRACE_M
    # What can strike from inside a wall can be shot there.
    depth_m = ranges_m[shot] + world.kinds.crosses_walls[kind] * world.kinds.reach_m[kind]
    met = (np.abs(offset.imag) <= width_m + limits.SHOT_GRACE_PER_M * offset.real) & (offset.real <= depth_m)
    met &= offset.real >= -limits.SHOT_GRACE_M
    in_line: list[list[tuple[float, int]]] = [[] for _ in shooters]
    for number, along_m, row in zip(shot[met].tolist(), offset.real[met].tolist(), rows[met].tolist(), strict=True):
        in_line[number].append((along_m, row))
    for player, muzzle, aim, range_m, line in zip(
        shooters, muzzles.tolist(), aims.tolist(), ranges_m.tolist(), in_line, strict=True
    ):
        along_m, row = min((entry for entry in line if monsters.alive[entry[1]]), default=(range_m, -1))
        world.emit(ShotFired(player.number, muzzle, muzzle + aim * along_m))
        if row >= 0:
            damage.hit(row, gun.damage, player)


def _pulls_trigger(world: World, player: Player) -> bool:
    run = player.run
    controls = player.controls
    gun = world.game.gun
    if controls.reload:
        controls.reload = False
        if 0 < run.ammo < gun.rounds:
            run.ammo = 0
            run.loaded_s = world.now_s + gun.reload_s
    if not run.ammo:
        if not world.reached(run.loaded_s):
            return False
        run.ammo = gun.rounds
    wanted = controls.fire or world.now_s - controls.tapped_s <= limits.TAP_HOLD_S
    if not wanted or not world.reached(run.next_shot_s):
        return False
    controls.tapped_s = -math.inf
    # Steady fire keeps its own beat, so that a rate which is no multiple of the tick still holds.
    steady = world.now_s - run.next_shot_s < world.tick_s * 0.999
    run.next_shot_s = (run.next_shot_s if steady else world.now_s) + 1 / gun.shots_per_s
    run.ammo -= 1
    if not run.ammo:
        run.loaded_s = world.now_s + gun.reload_s
    return True
