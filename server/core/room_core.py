"""The one way into the core."""

from collections.abc import Callable, Iterator

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.internal import Frame
from rezhorde.server.core import handling, snapshot
from rezhorde.server.core.combat.traps import spring_traps
from rezhorde.server.core.commands import Command, P, R
from rezhorde.server.core.events import CoreEvent
from rezhorde.server.core.mail import Announcement, ForPlayer
from rezhorde.server.core.parts import Parts
from rezhorde.server.core.report import Report
from rezhorde.server.core.scripting.dispatcher import Watchdog
from rezhorde.server.core.scripting.script import Script
from rezhorde.server.core.venue import Venue


class RoomCore:
    def __init__(
        self,
        game: Game,
        *,
        epoch: int,
        seed: int | None = None,
        script: Script | None = None,
        watchdog: Watchdog = lambda _handler, call: call(),
        venue: Venue | None = None,
    ) -> None:
        self._parts = Parts(game, epoch, seed, script, watchdog, venue or Venue())
        self.report = Report(self._parts)

    def from_hud(self, login: str, payload: bytes, into_tick_s: float = 0.0) -> list[ForPlayer]:
        """Handle a player's message, which came `into_tick_s` after the last tick."""
        parts = self._parts
        if parts.world.hooks.scripted:
            replies = self._run(parts.inbox.read, login, payload, into_tick_s)
        else:
            replies = parts.inbox.read(login, payload, into_tick_s)
        while parts.streams.arrived:
            self._run(parts.streams.hand_over_next)
        return replies

    def from_rezzer(self, login: str, frame: Frame | None) -> bool:
        """Take a frame, or None for one that could not be decoded. Gives whether it came under a current lease."""
        return self._run(self._parts.frames.read, login, frame)

    def apply(self, command: Command[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Carry out a command now, or raise `Denied`."""
        return self._run(command, self._parts, *args, **kwargs)

    def tick(self) -> list[Announcement]:
        """Advance one tick. Views are asked for apart, so that they can be shed."""
        parts, world = self._parts, self._parts.world
        self.apply_frames()
        self._run(self._advance)
        if not world.paused:
            if world.game.props or world.game.actions:
                self.apply_presses()
            for timer in parts.memory.take_due(world.reached):
                self._run(parts.dispatcher.run_timer, timer)
            if world.game.props:
                self._run(handling.note_touches, world)
            parts.reset.tick()
        if parts.memory.awaited:
            self.apply_replies()
        parts.dispatcher.check_state()
        world.close_tick()
        return parts.briefing.mail()

    def views(self, due_at: float = 0.0) -> Iterator[ForPlayer]:
        return self._parts.views.build(due_at)

    def snapshot(self) -> bytes:
        """The whole game as plain data. `commands.restore` takes it back."""
        self.apply_frames()
        self._parts.dispatcher.check_state()
        return snapshot.take(self._parts)

    def remembers(self) -> bool:
        """Whether it holds anything that outlasts a game: profiles, the post, the room's state or a job's reply."""
        parts = self._parts
        self.review_lent()
        in_use = parts.post.in_use or parts.profiles.in_use or parts.memory.room or parts.memory.awaited
        return bool(in_use) and parts.world.hooks.scripted

    def take_events(self) -> list[CoreEvent]:
        """What has happened since this was last asked. Whoever drives the core must ask on every tick."""
        world = self._parts.world
        events = world.untold
        world.untold = []
        return events

    def apply_frames(self) -> None:
        """Wait no longer for the rest of a step's frames."""
        self._run(self._parts.frames.apply)

    def apply_presses(self) -> None:
        """One at a time, so that each finds what the script made of the one before."""
        world = self._parts.world
        for player, button in handling.take_presses(world):
            self._run(handling.press, world, player, button)

    def apply_replies(self) -> None:
        for reply in self._parts.memory.take_replies():
            self._run(self._parts.dispatcher.run_reply, reply)

    def review_lent(self) -> None:
        """Wait no longer to check what the script has done to shown state and profiles."""
        self._parts.dispatcher.review_lent()

    def _run(self, rule: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run one rule to its end. Only then does the script hear what happened, and have its say."""
        result = rule(*args, **kwargs)
        self._parts.dispatcher.settle()
        return result

    def _advance(self) -> None:
        parts, world = self._parts, self._parts.world
        world.advance()
        parts.inbox.cut_off_flooders()
        parts.leases.tick()
        parts.director.follow_leases()
        if not world.paused:
            parts.roster.tick()
            parts.muster.tick()
            parts.shooting.tick()
            parts.projectiles.tick()
            spring_traps(world, parts.damage)
            parts.pickups.tick()
            parts.director.tick()
