"""The parts of one core. Each owns its own state, and is given only parts that stand before it here."""

from rezhorde.protocol.game.models import Game
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.combat.pickups import Pickups
from rezhorde.server.core.combat.projectiles import Projectiles
from rezhorde.server.core.combat.shooting import Shooting
from rezhorde.server.core.combat.strikes import Strikes
from rezhorde.server.core.keeping import Keeping
from rezhorde.server.core.messaging.briefing import Briefing
from rezhorde.server.core.messaging.frames import Frames
from rezhorde.server.core.messaging.inbox import Inbox
from rezhorde.server.core.messaging.postman import Postman
from rezhorde.server.core.messaging.streams import Streams
from rezhorde.server.core.messaging.views import Views
from rezhorde.server.core.monsters.calls import Calls
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.monsters.leases import Leases
from rezhorde.server.core.monsters.ramp import Ramp
from rezhorde.server.core.moving import Moving
from rezhorde.server.core.muster import Muster
from rezhorde.server.core.reset import Reset
from rezhorde.server.core.roster import Roster
from rezhorde.server.core.script_actions import ScriptActions
from rezhorde.server.core.scripting.dispatcher import Dispatcher, Watchdog
from rezhorde.server.core.scripting.handles import Handles
from rezhorde.server.core.scripting.script import Script
from rezhorde.server.core.state.board import Board
from rezhorde.server.core.state.memory import Memory
from rezhorde.server.core.state.post_office import PostOffice
from rezhorde.server.core.state.profiles import Profiles
from rezhorde.server.core.state.world import World
from rezhorde.server.core.venue import Venue


class Parts:
    def __init__(
        self, game: Game, epoch: int, seed: int | None, script: Script | None, watchdog: Watchdog, venue: Venue
    ) -> None:
        self.world = world = World(game, epoch, seed, venue)
        self.props = world.props
        self.board = Board(world)
        self.memory = Memory(scripted=script is not None)
        self.post = PostOffice(world)
        self.profiles = Profiles(world)
        self.keeping = Keeping(world, self.memory, self.board)
        self.roster = Roster(world, self.keeping, self.post)
        self.leases = Leases(world)
        self.ramp = Ramp(world)
        self.director = Director(world, self.leases, self.ramp)
        self.calls = Calls(world, self.director, self.leases)
        self.damage = Damage(world, self.roster, self.director)
        self.projectiles = Projectiles(world, self.damage)
        self.shooting = Shooting(world, self.damage, self.projectiles)
        self.pickups = Pickups(world, self.damage)
        self.moving = Moving(world, self.roster, self.director)
        self.reset = Reset(world, self.director, self.pickups, self.projectiles, self.moving, self.memory)
        self.muster = Muster(world, self.roster, self.reset, self.board)
        self.streams = Streams(world, self.post)
        postman = Postman(world, self.post, self.streams)
        self.inbox = Inbox(world, self.roster, self.calls, self.muster, self.board, self.streams, postman)
        self.frames = Frames(world, self.leases, self.director, Strikes(world, self.damage, self.projectiles))
        self.briefing = Briefing(world, self.leases, self.director)
        self.views = Views(world, self.director, self.pickups, self.projectiles, self.muster, self.board, postman)
        actions = ScriptActions(
            world, self.roster, self.director, self.damage, self.shooting, self.pickups, self.moving, self.reset
        )
        handles = Handles(world, actions, self.memory, self.post, self.profiles)
        self.dispatcher = Dispatcher(handles, self.keeping, self.board, script or Script(), watchdog)
        if script:
            world.hooks = self.dispatcher
