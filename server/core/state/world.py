"""What all of the server's rules share: the game, the clock, who is where, and the events to be told."""

import functools
import hashlib
import math
import random
from collections import Counter
from dataclasses import dataclass
from itertools import compress

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.space.walls import Floor
from rezhorde.protocol.wire.arrays import GUN_KIND, Points
from rezhorde.server.core.events import CoreEvent
from rezhorde.server.core.state.history import History, Moment
from rezhorde.server.core.state.hooks import Hooks
from rezhorde.server.core.state.monsters import Monsters
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.props import LiveProps
from rezhorde.server.core.state.recent_events import RecentEvents
from rezhorde.server.core.state.saving import Saved, Stream
from rezhorde.server.core.venue import Venue

# Game time is a quotient of floats; this keeps a deadline from slipping a tick on rounding.
INSTANT_S = 1e-9


@dataclass(frozen=True)
class GameOutline:
    """What a snapshot keeps of its game: enough to tell that the game has changed, and to fit the fight to it."""

    digest: str
    kinds: dict[str, float]
    """Each one's health."""
    player_health: float
    player_speed_mps: float
    pickups: tuple[str, ...] = ()
    props: tuple[str, ...] = ()


class World:
    tick: Saved[int]
    """Counts on through a pause, when game time stands still."""
    now_s: Saved[float]
    paused: Saved[bool]
    counts: Saved[Counter[str]]
    ids_skipped: Saved[int]
    _ids_issued: Saved[Counter[str]]
    _seed: Saved[int | None]
    _streams: Saved[dict[str, Stream]]
    _game_ticks: Saved[int]
    unheard_pushes: Saved[dict[int, list[tuple[int, complex]]]]
    """By monster, each push that its owner's frames do not show yet, with the revision that it made."""

    def __init__(self, game: Game, epoch: int, seed: int | None, venue: Venue) -> None:
        self.game = game
        self.venue = venue.for_game(game)
        self.rules = game.rules
        self.kinds = Kinds(game)
        self.guns = game.guns()
        self.gun_kinds = {name: kind for kind, name in enumerate(self.guns, GUN_KIND)}
        """What the wire calls each one's projectiles and blasts."""
        self.props = LiveProps(game)
        self.epoch = epoch
        self.tick_s = 1 / game.tick_hz
        self.step_ticks = game.step_ticks()
        self.tick = 0
        self.now_s = 0.0
        self.paused = False
        self.monsters = Monsters()
        self.unheard_pushes = {}
        self.players: dict[str, Player] = {}
        self.numbered: dict[int, Player] = {}
        self.runners: dict[int, Player] = {}
        """The active players by run number, ascending. The roster keeps all three lists."""
        repeat_ticks = math.ceil(limits.EVENT_REPEAT_S * game.tick_hz) + game.rules.view_every_ticks - 1
        self.recent_events = RecentEvents(repeat_ticks)
        self.history = History(math.ceil(limits.HISTORY_S * game.tick_hz), self.moment())
        self.untold: list[CoreEvent] = []
        self.counts = Counter()
        self.hooks = Hooks()
        self._game_ticks = 0
        self.ids_skipped = 0
        self._ids_issued = Counter()
        self._seed = seed
        self._streams = {}

    @property
    def floor(self) -> Floor:
        """As players meet it. What it hides, it hides from monsters too."""
        return self.props.floor("players")

    @property
    def monsters_floor(self) -> Floor:
        return self.props.floor("monsters")

    @property
    def uptime_s(self) -> float:
        return self.tick * self.tick_s

    @functools.cached_property
    def outline(self) -> GameOutline:
        game = self.game
        # A setting that a later version adds has its default, and is no change.
        digest = hashlib.sha256(game.model_dump_json(exclude_defaults=True).encode()).hexdigest()
        healths = {name: kind.health for name, kind in game.kinds.items()}
        player = game.player
        return GameOutline(digest, healths, player.health, player.speed_mps, tuple(game.pickups), self.props.keys())

    def stream(self, purpose: str) -> random.Random:
        """A random source for one purpose, so that a draw for one never shifts another's."""
        if purpose not in self._streams:
            self._streams[purpose] = random.Random(None if self._seed is None else f"{self._seed} {purpose}")
        return self._streams[purpose]

    def new_id(self, series: str) -> int:
        self._ids_issued[series] += 1
        return self.last_id(series)

    def last_id(self, series: str) -> int:
        return self.ids_skipped + self._ids_issued[series]

    def emit(self, event: CoreEvent) -> None:
        self.untold.append(event)
        self.recent_events.note(event)
        self.hooks.note(event)

    def close_tick(self) -> None:
        """Drop the dead, and remember what this tick's scan and views will show."""
        self.monsters.sweep()
        for monster in list(self.unheard_pushes):
            if self.monsters.row_of(monster) is None:
                del self.unheard_pushes[monster]
        self.recent_events.close_tick()
        self.history.add(self.moment())

    def moment(self) -> Moment:
        standing = self.standing()
        runs = np.array([player.run.number for player in standing], np.int64)
        avatars = np.array([player.at for player in standing], np.complex128)
        return Moment(self.tick, self.now_s, self.monsters.id, self.monsters.at.copy(), runs, avatars, self.floor.walls)

    def standing(self) -> list[Player]:
        """The active players who are not down: those whom monsters hunt."""
        return [player for player in self.runners.values() if not player.run.down]

    def set_clock(self) -> None:
        """Carry game time on at this game's tick rate, whatever the rate was that led here."""
        self._game_ticks = math.ceil(self.now_s * self.game.tick_hz - INSTANT_S)
        self.now_s = self._game_ticks / self.game.tick_hz

    def advance(self) -> None:
        self.tick += 1
        if self.step_ticks > 1 and len(self.monsters):
            self.monsters.glide(ticks_left=-self.tick % self.step_ticks + 1)
        if not self.paused:
            self._game_ticks += 1
            self.now_s = self._game_ticks / self.game.tick_hz

    def reached(self, time_s: float) -> bool:
        return self.now_s + INSTANT_S >= time_s

    def on_beat(self, due_s: float, now_s: float, ticks: int = 1) -> float:
        """When something done now counts as done. What is on time keeps its own beat, so any rate holds at any tick."""
        return due_s if now_s - due_s < ticks * self.tick_s - INSTANT_S else now_s

    def every(self, interval_s: float) -> bool:
        """Whether game time passed a multiple of the interval in this tick."""
        now_s = self.now_s + INSTANT_S
        return now_s // interval_s > (now_s - self.tick_s) // interval_s

    def avatar_places(self) -> Points:
        return np.array([player.at for player in self.runners.values()], np.complex128)

    def runners_in_sight(self, centre: complex, radius_m: float) -> list[Player]:
        near = [player for player in self.standing() if abs(player.at - centre) <= radius_m + SLACK_M]
        if not near:
            return near
        return list(compress(near, self.floor.in_sight(centre, np.array([player.at for player in near]))))

    def free_places(self, count: int, draw: random.Random, floor: Floor) -> list[complex]:
        """Up to `count` places drawn from the whole map, none in a wall."""
        width_m, height_m = floor.width_m, floor.height_m
        drawn = np.array([complex(draw.uniform(0, width_m), draw.uniform(0, height_m)) for _ in range(count * 2 + 64)])
        free: list[complex] = drawn[floor.free(drawn)][:count].tolist()
        return free
