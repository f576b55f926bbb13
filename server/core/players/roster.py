"""Who is here, and the life of a run: entering, moving, ending, and its record."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.messages import RunState, Summary
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.core.players.pacing import Allowance
from rezhorde.server.core.players.player import Identity, Player, Run
from rezhorde.server.core.world import World


@dataclass(frozen=True)
class RunRecord:
    """A run so far. A later record of the same epoch and run replaces an earlier one."""

    epoch: int
    run: int
    game: str
    who: Identity
    survived_s: float
    kills: int
    ranked: bool
    cause: str | None
    """What ended the run; None in a checkpoint."""


class Roster:
    def __init__(self, world: World, topics: Topics, identify: Callable[[str], Identity | None]) -> None:
        self._world, self._topics, self._identify = world, topics, identify
        self.players: dict[str, Player] = {}
        self.records: list[RunRecord] = []
        self.emptied_s: float | None = None
        """When the last run ended, while no other has begun."""
        self._last_number = self._last_run = 0

    def admit(self, identity: Identity) -> Player:
        world = self._world
        if player := self.players.get(identity.login):
            player.identity = identity
            return player
        if len(self.players) >= limits.PLAYERS:
            raise Refused(503, f"the arena is full: it holds {limits.PLAYERS} players")
        self._last_number += 1
        allowance = Allowance(limits.HUD_MESSAGES_PER_S, limits.HUD_MESSAGE_BURST, world.uptime_s)
        topic = self._topics.receive(identity.login)
        player = Player(identity, self._last_number, topic, self._seat(), world.now_s, allowance)
        self.players[identity.login] = player
        return player

    def recall(self, login: str) -> Player | None:
        """Re-admit a stored login, after a restart or a long silence."""
        identity = self._identify(login)
        return self.admit(identity) if identity and len(self.players) < limits.PLAYERS else None

    def dismiss(self, login: str, cause: str) -> None:
        if player := self.players.pop(login, None):
            self.end_run(player, cause)

    def enter(self, player: Player) -> None:
        if player.active:
            return
        world = self._world
        self._last_run += 1
        player.run = Run(
            number=self._last_run,
            started_s=world.now_s,
            hp=world.game.player.health,
            ammo=world.game.gun.rounds,
            protected_until_s=world.now_s + world.rules.protection_s,
        )
        player.state, player.at, player.summary, player.watching = RunState.ACTIVE, self._entrance(), None, None
        world.runners[player.run.number] = player
        world.counts["runs"] += 1
        self.emptied_s = None

    def end_run(self, player: Player, cause: str, state: RunState = RunState.WAITING) -> None:
        if not player.active:
            return
        record = self._record(player, cause)
        player.state = state
        player.summary = Summary(survived_s=record.survived_s, kills=record.kills, cause=cause, ranked=record.ranked)
        if state is RunState.WAITING:
            player.at = self._seat()
        del self._world.runners[player.run.number]
        if not self._world.runners:
            self.emptied_s = self._world.now_s

    def announce_rank(self, record: RunRecord, rank: int, rank_today: int) -> None:
        player = self.players.get(record.who.login)
        if player and player.summary and (record.epoch, record.run) == (self._world.epoch, player.run.number):
            player.summary.rank, player.summary.rank_today = rank, rank_today

    def tick(self) -> None:
        world = self._world
        self._move()
        for player in list(self.players.values()):
            if world.reached(player.heard_s + world.rules.silence_s):
                self.end_run(player, "silence")
                player.listening = False
                # The call window must outlive the player, or returning would reset it.
                if world.reached(player.heard_s + limits.FORGET_PLAYER_S + world.rules.call_interval_s):
                    del self.players[player.identity.login]
        if world.every(limits.CHECKPOINT_S):
            for player in world.runners.values():
                self._record(player, None)

    def _move(self) -> None:
        world = self._world
        movers, steps = [], []
        for player in self.players.values():
            travel = player.controls.close_tick(world.tick_s)
            if travel and player.active:
                movers.append(player)
                steps.append(travel * player.run.speed_share(world.now_s))
        if movers:
            at = world.floor.move(np.array([p.at for p in movers]), np.array(steps) * world.game.player.speed_mps)
            for player, place in zip(movers, at.tolist(), strict=True):
                player.at = place

    def _record(self, player: Player, cause: str | None) -> RunRecord:
        world, run = self._world, player.run
        survived_s = round(world.now_s - run.started_s, 3)
        # Jitter may delay the last call, which must not cost a short run its rank.
        calls_due = max(0.0, survived_s / world.rules.call_interval_s - world.rules.call_jitter) // 1
        # No table is kept for a load test's game.
        rankable = not player.identity.bot and world.trial.observer is None
        ranked = rankable and run.calls >= calls_due * world.rules.ranked_call_share
        record = RunRecord(
            world.epoch, run.number, world.game.name, player.identity, survived_s, run.kills, ranked, cause
        )
        self.records.append(record)
        return record

    def _entrance(self) -> complex:
        world = self._world
        if world.game.map.entrances:
            spot = world.random.choice(world.game.map.entrances)
            return complex(spot.x, spot.y)
        return next(iter(world.free_places(1)), 0j)

    def _seat(self) -> complex:
        office, draw = self._world.game.map.office, self._world.random.uniform
        if office is None:
            return complex(self._world.floor.width_m, self._world.floor.height_m) / 2
        return complex(office.x + office.w * draw(0.15, 0.85), office.y + office.h * draw(0.4, 0.8))
