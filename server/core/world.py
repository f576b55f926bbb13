"""The state that the server's rules share: the game, the clock, the random source and who is where."""

import math
import random
from collections import Counter
from dataclasses import dataclass

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.walls import Floor
from rezhorde.protocol.wire.arrays import Points
from rezhorde.server.core.events import Events
from rezhorde.server.core.monsters.table import Monsters
from rezhorde.server.core.players.player import Player

# Game time is a quotient of floats; this keeps a deadline from slipping a tick on rounding.
INSTANT_S = 1e-9


@dataclass(frozen=True)
class Trial:
    """What a load test bends. The defaults are the ordinary game."""

    invulnerable: bool = False
    views: bool = True
    """Whether bots get views. People always do."""
    lifetime_s: float = math.inf
    observer: str | None = None


class World:
    def __init__(self, game: Game, epoch: int, seed: int | None, trial: Trial) -> None:
        self.game, self.rules, self.epoch, self.trial = game, game.rules, epoch, trial
        self.kinds, self.floor = Kinds(game), Floor(game.map)
        self.random = random.Random(seed)
        self.tick_s = 1 / game.tick_hz
        self.tick = 0
        """Counts on through a pause, when game time stands still."""
        self.now_s = 0.0
        self.paused = False
        self.monsters = Monsters()
        self.runners: dict[int, Player] = {}
        """The active players by run number, ascending."""
        self.events = Events(math.ceil(limits.EVENT_REPEAT_S * game.tick_hz) + self.rules.view_every_ticks - 1)
        self.counts: Counter[str] = Counter()

    @property
    def uptime_s(self) -> float:
        return self.tick * self.tick_s

    def reached(self, time_s: float) -> bool:
        return self.now_s + INSTANT_S >= time_s

    def every(self, interval_s: float) -> bool:
        """Whether game time passed a multiple of the interval in this tick."""
        now_s = self.now_s + INSTANT_S
        return now_s // interval_s > (now_s - self.tick_s) // interval_s

    def avatar_places(self) -> Points:
        return np.array([player.at for player in self.runners.values()], np.complex128)

    def random_place(self) -> complex:
        return complex(self.random.uniform(0, self.floor.width_m), self.random.uniform(0, self.floor.height_m))

    def free_places(self, count: int) -> list[complex]:
        """Up to `count` places drawn from the whole map, none in a wall."""
        drawn = np.array([self.random_place() for _ in range(count * 2 + 64)])
        free: list[complex] = drawn[self.floor.free(drawn)][:count].tolist()
        return free
