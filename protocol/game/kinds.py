"""A game's kinds as columns, so that a rule can be applied to many monsters at once."""

import numpy as np

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.monsters import CHASE

TOP_PACE = 3.0
# A body that a prop's corner stops stands this far from it, and must be able to strike it.
_CORNER_M = 0.65


class Kinds:
    def __init__(self, game: Game) -> None:
        self.names = list(game.kinds)
        self.titles = game.titles()
        self.rows = rows = list(game.kinds.values())
        self.health = np.array([kind.health for kind in rows], np.float64)
        self.speed_mps = np.array([kind.speed_mps for kind in rows], np.float64)
        self.radius_m = np.array([kind.radius_m for kind in rows], np.float64)
        self.reach_m = np.array([kind.reach_m for kind in rows], np.float64)
        self.prop_reach_m = np.maximum(self.reach_m, _CORNER_M)
        self.hurts = np.array([kind.damage > 0 for kind in rows], np.bool_)
        self.guard_radius_m = np.array([kind.guard.radius_m if kind.guard else 0 for kind in rows], np.float64)
        self.guard_share = np.array([kind.guard.share if kind.guard else 0 for kind in rows], np.float64)
        self.strikes = np.array([bool(kind.damage or kind.slow) for kind in rows], np.bool_)
        self.locks = np.array([kind.targeting == "lock" for kind in rows], np.bool_)
        self.some_lock = bool(self.locks.any())
        self.hunts_players_only = np.array([kind.hunts == "players" for kind in rows], np.bool_)
        self.hunts_props_first = np.array([kind.hunts == "props" for kind in rows], np.bool_)
        self.chases = np.array([kind.behaviour == CHASE for kind in rows], np.bool_)
        self.all_chase = bool(self.chases.all())
        self.cooldown_s = np.array([kind.cooldown_s for kind in rows], np.float64)
        self.crosses_walls = np.array([kind.crosses_walls for kind in rows], np.bool_)
        self.fastest_mps = float(self.speed_mps.max())
        self.widest_m = float(self.radius_m.max())
