"""Floor traps, which go off on a beat and hurt whatever stands on them."""

from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.space.walls import Boxes
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.world import World


def spring_traps(world: World, damage: Damage) -> None:
    for trap in world.game.map.traps:
        if world.every(trap.every_s):
            area, centre = Boxes([trap], SLACK_M), complex(trap.x + trap.w / 2, trap.y + trap.h / 2)
            damage.hit_each(world.monsters.present() & area.contain(world.monsters.at), trap.damage)
            caught = area.contain(world.avatar_places()).tolist()
            for player, inside in zip(list(world.runners.values()), caught, strict=True):
                if inside:
                    damage.hurt_player(player, trap.damage, "a trap", centre)
