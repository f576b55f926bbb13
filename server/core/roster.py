"""Who is here, and the life of a run: entering, moving, ending, and its record."""

import cmath
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.space.neighbours import nearest
from rezhorde.protocol.wire.messages import RunState, Summary
from rezhorde.server.core.denials import NotFound, Unavailable
from rezhorde.server.core.events import Joined, Parted, RunRecord, RunStarted
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.keeping import Keeping
from rezhorde.server.core.state.beside import beside
from rezhorde.server.core.state.outcome import outcome_of
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.post_office import PostOffice
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import INSTANT_S, World

_SHORTEST_OFFLINE_S = 9.0
_OFFLINE_CALLS = 1.4
_ELBOW_ROOM_M = 1.2
_ROUND_ABOUT = np.array([cmath.rect(ring * 1.25, step * cmath.tau / 6) for ring in (1, 2, 3) for step in range(6)])


class _Unseen(NamedTuple):
    forgotten_s: float
    run: int
    state: RunState
    summary: Summary


class Roster:
    _unseen: Saved[dict[str, _Unseen]]
    """The last runs of forgotten players who never saw them end, oldest first."""

    def __init__(self, world: World, keeping: Keeping, post: PostOffice) -> None:
        self._most_players = world.venue.seats
        self._post = post
        self._world = world
        self._keeping = keeping
        self._unseen = {}
        # A HUD may send nothing but its calls, so only a silence that swallows one is time offline.
        self._offline_after_s = max(
            _SHORTEST_OFFLINE_S, world.rules.call_interval_s * (_OFFLINE_CALLS + world.rules.call_jitter)
        )

    def index(self) -> None:
        """Find and connect the players that a snapshot has brought back."""
        world = self._world
        world.numbered = {player.number: player for player in world.players.values()}
        active = sorted((player for player in world.players.values() if player.active), key=lambda p: p.run.number)
        world.runners = {player.run.number: player for player in active}
        for player in world.players.values():
            player.connect(world.tick, world.game.tick_hz, returning=True)

    def find(self, login: str) -> Player:
        if login not in self._world.players:
            raise NotFound(f"there is no player {login!r}")
        return self._world.players[login]

    def free_seats(self) -> int:
        return self._most_players - len(self._world.players) + len(self._absent())

    def require_seat(self) -> None:
        if len(self._world.players) >= self._most_players and not self._absent():
            place = "room" if self._world.venue.code else "arena"
            raise Unavailable(f"the {place} is full: it holds {self._most_players} players")

    def _absent(self) -> list[Player]:
        """Those whose seats others may take. Their call window has passed, or returning would reset it."""
        world = self._world
        return [
            player
            for player in world.players.values()
            if not player.active
            and (not player.present or world.reached(player.heard_s + limits.SEAT_HELD_S))
            and world.reached(player.granted_s + world.rules.call_interval_s)
        ]

    def vacate(self, seats: int) -> None:
        if (wanting := len(self._world.players) + seats - self._most_players) > 0:
            for player in sorted(self._absent(), key=lambda player: (player.present, player.heard_s))[:wanting]:
                self._forget(player)

    def admit(self, identity: Identity, returning: bool) -> None:
        world = self._world
        if player := world.players.get(identity.login):
            player.identity = identity
            if not (player.present or returning):
                player.heard_s = world.now_s
                self._join(player)
            return
        self.require_seat()
        self.vacate(1)
        player = Player(identity, world.new_id("player"), self.waiting_place(), world.now_s)
        player.run.speed_mps = world.game.player.speed_mps
        player.connect(world.tick, world.game.tick_hz, returning)
        if unseen := self._unseen.pop(identity.login, None):
            player.run.number = unseen.run
            player.state = unseen.state
            player.summary = unseen.summary
        world.players[identity.login] = world.numbered[player.number] = player
        self._post.open_box(player)
        self._join(player)

    def hear(self, player: Player) -> None:
        now_s = self._world.now_s
        if now_s - player.heard_s > self._offline_after_s and player.active:
            player.run.offline_s += now_s - player.heard_s
        player.heard_s = now_s
        player.listening = True
        if not player.present:
            self._join(player)

    def part(self, player: Player) -> None:
        """They are remembered for a while, in case they come back."""
        player.listening = False
        if player.present:
            player.present = False
            self._world.emit(Parted(player.number))

    def dismiss(self, player: Player, cause: str = "the operator") -> None:
        self.end_run(player, cause)
        self._remove(player)

    def enter(self, player: Player) -> None:
        world = self._world
        returning = self._keeping.may_return(player)
        run = self._keeping.next_run(player)
        player.run = replace(run, number=world.new_id("run"), epoch=world.epoch, started_s=world.now_s)
        player.state = RunState.ACTIVE
        player.at = self.entrance()
        player.summary = None
        player.watching = None
        player.controls.forget_tap()
        world.runners[player.run.number] = player
        world.counts["runs"] += 1
        world.emit(RunStarted(player.number, returning))

    def recall_run(self, checkpoint: RunRecord) -> bool:
        """Put a player back in a run that is known only by a checkpoint. Gives False if there is no place for it."""
        world, login = self._world, checkpoint.who.login
        if login not in world.players and len(world.players) < self._most_players:
            self.admit(checkpoint.who, returning=True)
        player = world.players.get(login)
        if player is None or player.active or checkpoint.run in world.runners:
            return False
        player.run = replace(self._keeping.fresh_run(), number=checkpoint.run, epoch=checkpoint.epoch)
        player.run.kills = checkpoint.kills
        player.run.points = checkpoint.points
        player.state = RunState.ACTIVE
        world.runners[checkpoint.run] = player
        return True

    def end_run(self, player: Player, cause: str, state: RunState = RunState.WAITING, won: bool | None = None) -> None:
        if not player.active:
            return
        self.close_run(player, self._record(player, cause, won), state)

    def close_run(self, player: Player, record: RunRecord, state: RunState) -> None:
        player.state = state
        player.ended_s = self._world.now_s
        player.summary = Summary(
            survived_s=record.survived_s,
            kills=record.kills,
            cause=record.cause or "",
            ranked=record.ranked,
            points=record.points,
            won=record.won,
        )
        if state is RunState.WAITING:
            player.run.left_s = self._world.now_s
            player.at = self.waiting_place()
        del self._world.runners[player.run.number]
        if not self._world.runners:
            self._keeping.after_last_run()

    def end_runs(self, cause: str, won: bool | None = None) -> None:
        for player in list(self._world.runners.values()):
            self.end_run(player, cause, won=won)

    def end_game(self, won: bool, text: str | None) -> None:
        """Those who have stepped out are part of the team too."""
        team = [player for player in self._world.players.values() if player.active or self._keeping.may_return(player)]
        self.end_runs("the game", won)
        outcome = outcome_of(team, text)
        for player in team:
            if player.summary:
                player.summary.outcome = outcome

    def tick(self) -> None:
        world = self._world
        self._move()
        # The call window must outlive the player, or returning would reset it.
        remembered_s = limits.FORGET_PLAYER_S + world.rules.call_interval_s
        quiet_since_s = world.now_s + INSTANT_S - min(world.rules.silence_s, remembered_s)
        long_silent = []
        for player in [player for player in world.players.values() if player.heard_s <= quiet_since_s]:
            if world.reached(player.heard_s + world.rules.silence_s):
                self.end_run(player, "silence")
                self.part(player)
            if not player.active and world.reached(player.heard_s + remembered_s):
                long_silent.append(player)
        for player in self._keeping.to_forget(long_silent):
            self._forget(player)
        while self._unseen and self._oldest_unseen_is_due():
            del self._unseen[next(iter(self._unseen))]
        if world.every(limits.CHECKPOINT_S):
            self.checkpoint()

    def checkpoint(self) -> None:
        for player in self._world.runners.values():
            self._record(player, None)

    def _join(self, player: Player) -> None:
        player.present = True
        player.postbox.closed = False
        self._world.emit(Joined(player.number))

    def _remove(self, player: Player) -> None:
        self.part(player)
        self._post.close_box(player)
        del self._world.players[player.identity.login], self._world.numbered[player.number]

    def _forget(self, player: Player) -> None:
        self._remove(player)
        if player.summary and player.heard_s < player.ended_s:
            self._unseen[player.identity.login] = _Unseen(
                self._world.now_s, player.run.number, player.state, player.summary
            )

    def _oldest_unseen_is_due(self) -> bool:
        oldest = next(iter(self._unseen.values()))
        return len(self._unseen) > limits.PLAYERS or self._world.reached(oldest.forgotten_s + limits.UNSEEN_SUMMARY_S)

    def _move(self) -> None:
        world, stride = self._world, self._world.props.stride("players")
        for player in world.players.values():
            travel = player.controls.close_tick(world.tick_s)
            if travel and player.active:
                player.at = stride.move(player.at, travel * player.run.present_speed_mps(world.now_s))

    def _record(self, player: Player, cause: str | None, won: bool | None = None) -> RunRecord:
        world, run = self._world, player.run
        silent_s = world.now_s - player.heard_s
        offline_s = run.offline_s + (silent_s if cause == "silence" or silent_s > self._offline_after_s else 0.0)
        survived_s = round(max(0.0, world.now_s - run.started_s - offline_s), 3)
        scored_s = run.earlier_s + survived_s
        # Jitter may delay the last call, which must not cost a short run its rank.
        calls_due = max(0.0, scored_s / world.rules.call_interval_s - world.rules.call_jitter) // 1
        rankable = world.rules.ranked and not player.identity.bot and survived_s >= limits.SHORTEST_RUN_S
        ranked = rankable and run.calls >= calls_due * world.rules.ranked_call_share
        record = RunRecord(
            epoch=run.epoch,
            run=run.number,
            game=world.game.name,
            who=player.identity,
            survived_s=survived_s,
            kills=run.kills,
            ranked=ranked,
            cause=cause,
            points=run.points,
            won=won,
            player=player.number,
            rank_by=world.rules.rank_by,
            supersedes=run.supersedes,
        )
        world.emit(record)
        return record

    def entrance(self) -> complex:
        world = self._world
        floor, draw = world.floor, world.stream("entrances")
        entrances = [complex(spot.x, spot.y) for spot in world.game.map.entrances]
        draw.shuffle(entrances)
        spots = np.array(entrances, np.complex128)
        if world.game.props:
            spots, found = beside(floor, spots)
            spots = spots[found]
        if not len(spots):
            return next(iter(world.free_places(1, draw, floor)), 0j)
        about = spots[0] + _ROUND_ABOUT
        about = about[floor.covers(about) & floor.barred.clear(np.full(len(about), spots[0]), about)]
        spots = np.concatenate([spots, about])
        vacant = np.isinf(nearest(spots, world.avatar_places(), _ELBOW_ROOM_M)[1])
        return complex(spots[vacant.argmax()])

    def waiting_place(self) -> complex:
        office, draw = self._world.game.map.office, self._world.stream("seats").uniform
        if office is None:
            return complex(self._world.floor.width_m, self._world.floor.height_m) / 2
        return complex(office.x + office.w * draw(0.15, 0.85), office.y + office.h * draw(0.4, 0.8))
