"""The one door into the core."""

from collections.abc import Iterator
from typing import cast

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.codec import Outgoing
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.core.combat.shooting import shoot
from rezhorde.server.core.combat.traps import spring_traps
from rezhorde.server.core.commands import Command, R
from rezhorde.server.core.events import Event
from rezhorde.server.core.execution import execute
from rezhorde.server.core.parts import Parts
from rezhorde.server.core.players.views import views
from rezhorde.server.core.report import Report


class Arena:
    def __init__(self, game: Game, topics: Topics, *, epoch: int, seed: int | None = None) -> None:
        self._parts = Parts(game, topics, epoch, seed)
        self.report = Report(self._parts)

    def from_hud(self, login: str, payload: bytes, into_tick_s: float = 0.0) -> list[Outgoing]:
        """Handle a player's message, which came `into_tick_s` after the last tick."""
        return self._parts.inbox.read(login, payload, into_tick_s)

    def from_rezzer(self, login: str, payload: bytes) -> None:
        self._parts.frames.read(login, payload)

    def apply(self, command: Command[R]) -> R:
        """Carry out a command now, or raise `Denied`."""
        return cast(R, execute(self._parts, command))

    def tick(self) -> list[Outgoing]:
        """Advance one tick. Views are asked for apart, so that they can be shed."""
        parts, world = self._parts, self._parts.world
        world.advance()
        parts.inbox.cut_off_flooders()
        parts.leases.tick()
        parts.director.follow_leases()
        if not world.paused:
            parts.roster.tick()
            shoot(world, parts.damage)
            spring_traps(world, parts.damage)
            parts.pickups.tick()
            parts.director.tick()
            parts.reset.tick()
        world.close_tick()
        return parts.briefing.messages()

    def views(self, due_at: float = 0.0) -> Iterator[Outgoing]:
        parts = self._parts
        players = list(parts.roster.players.values())
        return views(parts.world, players, parts.pickups.rows(), due_at, parts.director.population)

    def take_events(self) -> list[Event]:
        """What has happened since this was last asked. Whoever drives the arena must ask on every tick."""
        world = self._parts.world
        events = world.untold
        world.untold = []
        return events
