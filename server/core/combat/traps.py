"""Floor traps, which go off on a beat and hurt whatever stands on them."""

from itertools import compress

from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.space.walls import Boxes
from rezhorde.protocol.wire.arrays import indexes_of
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.events import Source
from rezhorde.server.core.state.world import World


def spring_traps(world: World, damage: Damage) -> None:
    monsters = world.monsters
    if not (len(monsters) or world.runners):
        return
    for trap in world.game.map.traps:
        if not world.every(trap.every_s):
            continue
        area = Boxes([trap], SLACK_M)
        source = Source("trap", complex(trap.x + trap.w / 2, trap.y + trap.h / 2))
        for row in indexes_of(monsters.present() & area.contain(monsters.at)).tolist():
            if monsters.alive[row]:
                damage.hit(row, trap.damage, source)
        for player in list(compress(world.runners.values(), area.contain(world.avatar_places()))):
            damage.hurt_player(player, trap.damage, source)
