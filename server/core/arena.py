"""The server's core. Messages and ticks go in, messages come out; it does no I/O and reads no clock."""

from collections.abc import Callable, Iterator

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.arrays import IDS
from rezhorde.protocol.wire.codec import Decoder, Outgoing, encode, is_json, json_fields
from rezhorde.protocol.wire.messages import Call, Enter, Frame, FromHud, Input, Leave, Rezzed, RollCall, ShutOut, Watch
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.combat.pickups import Pickups
from rezhorde.server.core.combat.shooting import shoot
from rezhorde.server.core.combat.traps import spring_traps
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.players.player import Identity
from rezhorde.server.core.players.roster import Roster
from rezhorde.server.core.players.views import views
from rezhorde.server.core.rezzers.briefing import brief_rezzers
from rezhorde.server.core.rezzers.frames import Frames
from rezhorde.server.core.rezzers.leases import Leases, LeaseState
from rezhorde.server.core.world import INSTANT_S, Trial, World

_decode_hud = Decoder[FromHud](FromHud)
_decode_frame = Decoder[Frame](Frame)


class Arena:
    def __init__(
        self,
        game: Game,
        topics: Topics,
        identify: Callable[[str], Identity | None],
        *,
        epoch: int,
        seed: int | None = None,
        trial: Trial | None = None,
    ) -> None:
        self.topics = topics
        self.world = world = World(game, epoch, seed, trial or Trial())
        self.roster = Roster(world, topics, identify)
        self.leases = Leases(world)
        self.director = Director(world, self.leases)
        self.damage = Damage(world, self.roster, self.director)
        self.pickups = Pickups(world, self.damage)
        self._frames = Frames(world, self.director, self.damage)
        self.roll_call: RollCall | None = None
        self.flooders: set[str] = set()
        """Logins that the shell should cut off."""
        self._identify, self._turned_away = identify, set[str]()
        self._game_ticks = 0
        self._holders = self.leases.healthy

    def receive(self, topic: str, payload: bytes, into_tick_s: float = 0.0) -> list[Outgoing]:
        """Handle one message, which came `into_tick_s` after the last tick. The topic alone names its sender."""
        channel, login = self.topics.split(topic)
        try:
            if channel == "send":
                return self._from_hud(login, payload, min(into_tick_s, self.world.tick_s))
            return self._from_rezzer(login, payload) if channel == "frame" else self._drop("stranger")
        except Malformed:
            return self._drop("malformed")

    def tick(self) -> list[Outgoing]:
        """Advance one tick. Views are asked for apart, so that they can be shed."""
        world = self.world
        world.tick += 1
        if world.tick % world.game.tick_hz == 0:
            self._turned_away.clear()
        self.leases.tick()
        self._follow_leases()
        out: list[Outgoing] = []
        if not world.paused:
            self._game_ticks += 1
            world.now_s = self._game_ticks / world.game.tick_hz
            self.roster.tick()
            shoot(world, self.damage)
            spring_traps(world, self.damage)
            self.pickups.tick()
            self.director.tick()
            self._reset_if_empty()
            if world.every(world.rules.roll_call_s):
                out += self._call_the_roll()
        world.monsters.sweep()
        world.events.close_tick()
        return out + brief_rezzers(world, self.topics, self.leases, self.director)

    def views(self, due_at: float = 0.0) -> Iterator[Outgoing]:
        world = self.world
        wait_s = world.rules.roll_call_s - (world.now_s + INSTANT_S) % world.rules.roll_call_s
        players = [player for player in self.roster.players.values() if world.trial.views or not player.identity.bot]
        return views(world, players, self.pickups.rows(), due_at, wait_s, self.director.population)

    def end_runs(self, cause: str) -> None:
        for player in list(self.world.runners.values()):
            self.roster.end_run(player, cause)

    def _from_hud(self, login: str, payload: bytes, into_tick_s: float) -> list[Outgoing]:
        world = self.world
        player = self.roster.players.get(login) or self.roster.recall(login)
        if player is None:
            return self._drop("stranger") + self._turn_away(login, is_json(payload))
        # An oversized payload is charged by its size, or a few huge ones could fill the link and never be a flood.
        allowed = player.allowance.take(world.uptime_s, 1 + len(payload) // limits.HUD_PAYLOAD_BYTES)
        if player.allowance.refused >= limits.FLOOD_MESSAGES:
            self.flooders.add(login)
        if len(payload) > limits.HUD_PAYLOAD_BYTES:
            return self._drop("oversized")
        if not allowed:
            return self._drop("throttled")
        message = _decode_hud(payload)
        player.heard_s, player.listening = world.now_s, True
        match message:
            case Input():
                player.view_throttle.acknowledge(message.ack)
                if not world.paused:
                    player.controls.apply(message, world.now_s, into_tick_s)
            case Call():
                return [(player.topic, self.director.answer(player, message.seq))]
            case Enter():
                self.roster.enter(player)
            case Leave():
                self.roster.end_run(player, "leaving")
            case Watch():
                player.watching = message.player
        return []

    def _turn_away(self, login: str, as_json: bool) -> list[Outgoing]:
        """Once a second, for as long as it speaks: a broker that we cannot reload keeps a revoked login connected."""
        if login in self._turned_away or self._identify(login):
            return []
        self._turned_away.add(login)
        return [(self.topics.receive(login), json_fields(ShutOut().model_dump()) if as_json else encode(ShutOut()))]

    def _from_rezzer(self, login: str, payload: bytes) -> list[Outgoing]:
        rezzer = self.leases.rezzers.get(login)
        if rezzer is None:
            return self._drop("stranger")
        frame = _decode_frame(payload)
        if not self.leases.renew(rezzer, frame):
            return self._drop("stale_frame")
        # A draining rezzer's last frame still counts, so that its monsters pass on without a step back.
        readable = rezzer.state is LeaseState.HEALTHY or rezzer in self._holders
        try:
            rezzed = self._frames.read(rezzer, frame) if readable else []
        finally:
            self._follow_leases()
        if rezzed and (observer := self.world.trial.observer):
            notice = Rezzed(rezzer=login, ids=np.array(rezzed, IDS).tobytes())
            return [(self.topics.receive(observer), encode(notice))]
        return []

    def _follow_leases(self) -> None:
        if self._holders is not self.leases.healthy:
            self._holders = self.leases.healthy
            self.director.reassign()

    def _call_the_roll(self) -> list[Outgoing]:
        world = self.world
        world.monsters.rolled[:] = True
        logins = [player.identity.login for player in world.runners.values()]
        self.roll_call = RollCall(players=logins, epoch=world.epoch, tick=world.tick)
        return [
            (self.topics.roll_call, encode(self.roll_call)),
            (self.topics.roll_call_json, json_fields(self.roll_call.model_dump())),
        ]

    def _reset_if_empty(self) -> None:
        emptied_s, reset_s = self.roster.emptied_s, self.world.rules.reset_s
        if reset_s and emptied_s is not None and self.world.reached(emptied_s + reset_s):
            self.roster.emptied_s = None
            self.director.clear()
            self.pickups.lying.clear()

    def _drop(self, why: str) -> list[Outgoing]:
        self.world.counts[f"dropped.{why}"] += 1
        return []
