"""The parts of one arena, and how they depend on one another. Each owns its own state."""

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.combat.pickups import Pickups
from rezhorde.server.core.monsters.calls import Calls
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.players.inbox import Inbox
from rezhorde.server.core.players.roster import Roster
from rezhorde.server.core.reset import Reset
from rezhorde.server.core.rezzers.briefing import Briefing
from rezhorde.server.core.rezzers.frames import Frames
from rezhorde.server.core.rezzers.leases import Leases
from rezhorde.server.core.world import World


class Parts:
    def __init__(self, game: Game, topics: Topics, epoch: int, seed: int | None) -> None:
        self.world = world = World(game, epoch, seed)
        self.roster = Roster(world, topics)
        self.leases = Leases(world)
        self.director = Director(world, self.leases)
        self.calls = Calls(world, self.director, self.leases)
        self.damage = Damage(world, self.roster, self.director)
        self.pickups = Pickups(world, self.damage)
        self.reset = Reset(world, self.director, self.pickups)
        self.inbox = Inbox(world, self.roster, self.calls, self.reset)
        self.frames = Frames(world, self.leases, self.director, self.damage)
        self.briefing = Briefing(world, topics, self.leases, self.director)
