"""A bot's judgement: where to step and what to shoot, from one view. It knows only what a HUD knows."""

import cmath
import random
from typing import NamedTuple

import numpy as np

from rezhorde.protocol.game.items import STARTING_GUN
from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.space.walls import Boxes, Floor
from rezhorde.protocol.wire.arrays import (
    AVATAR,
    MONSTER,
    PICKUP,
    PROJECTILE,
    AvatarFlag,
    Flag,
    Floats,
    Points,
    Records,
    places,
    unpack,
)
from rezhorde.protocol.wire.messages import Choice, View

_WAYS: Points = np.exp(2j * np.pi * np.arange(16) / 16)
_STEP_M = 2.5
_LOOK_M = 9.0
_COMFORT_M = 9.0
_ELBOW_M = 4.0
# A person's hand is not steady, and the game is tuned against this bot.
_AIM_WOBBLE = 0.04
_TRAP_MARGIN_M = 0.7
# Foes are feared where they will be this much later, and no nearer than this.
_FORESIGHT_S = 0.3
_CLOSEST_M = 0.3
_SAFE_MISS_M = 1.5
# Added to a foe's speed, so that of those that stand still the nearest is shot first.
_CLOSING_MPS = 2.0
_HURT_BELOW_SHARE = 0.85

# What each thing adds to the cost of a step. A foe at half the comfortable distance costs 1.
_DEAD_END_COST = 3.0
_TRAP_COST = 4.0
_PROJECTILE_COST = 2.0
_TURNING_COST = 0.35
_COST_PER_M_FROM_CENTRE = 0.04
_COST_PER_M_FROM_PRIZE = 2.5
# Enough to take a bot through a doorway that its mates crowd.
_COST_PER_M_FROM_WAYPOINT = 4.0


class Intent(NamedTuple):
    move: complex
    aim: float
    fire: bool


class Brain:
    def __init__(self, game: Game, seed: int | None = None) -> None:
        self.game = game
        self._kinds = Kinds(game)
        self._traps = Boxes(game.map.traps, _TRAP_MARGIN_M)
        self._random = random.Random(seed)
        self._heading = 0j
        self._guns = game.guns()

    def pick(self, choice: Choice) -> int:
        return self._random.randrange(len(choice.options))

    def decide(self, view: View, props: Props, waypoint: complex | None = None) -> Intent:
        """A waypoint takes the place of the pickups and fallen mates that it would head for by itself."""
        floor = props.floor("players")
        me, rows = complex(view.me.x, view.me.y), unpack(view.monsters, MONSTER)
        hostile = (rows["flags"] & Flag.THRALL) == 0
        at, speed_mps = places(rows)[hostile], self._kinds.speed_mps[rows["kind"][hostile]]
        speed_mps *= (rows["flags"][hostile] & (Flag.WAKING | Flag.STUNNED | Flag.ASLEEP)) == 0
        if self.game.props:
            # Those that are shut out by a door or by boards would otherwise keep a bot from going up to it.
            loose = props.floor("monsters").barred.clear(np.full(len(at), me), at)
            self._heading = self._dodge(view, floor, me, at[loose], speed_mps[loose], waypoint)
        else:
            self._heading = self._dodge(view, floor, me, at, speed_mps, waypoint)
        gap_m = np.abs(at - me)
        near = np.flatnonzero(
            gap_m <= self._guns.get(view.kit.weapon if view.kit else STARTING_GUN, self.game.gun).range_m
        )
        seen = near[floor.in_sight(me, at[near])]
        if not len(seen):
            return Intent(self._heading, cmath.phase(self._heading), False)
        victim = seen[(gap_m[seen] / (speed_mps[seen] + _CLOSING_MPS)).argmin()]
        return Intent(self._heading, cmath.phase(at[victim] - me) + self._random.gauss(0, _AIM_WOBBLE), True)

    def _dodge(
        self, view: View, floor: Floor, me: complex, foes: Points, speed_mps: Floats, waypoint: complex | None
    ) -> complex:
        start = np.full(len(_WAYS), me)
        ends = floor.clamp(start + _WAYS * _LOOK_M)
        room_m = floor.barred.reach(start, ends) * np.abs(ends - me)
        steps = me + _WAYS * np.minimum(room_m, _STEP_M)
        margin_m = np.maximum(np.abs(steps[:, None] - foes) - speed_mps * _FORESIGHT_S, _CLOSEST_M)
        danger = (np.maximum(0, _COMFORT_M / margin_m - 1) ** 1.5).sum(axis=1)
        cost = danger + _DEAD_END_COST * (1 - room_m / _LOOK_M) ** 2
        cost += _TRAP_COST * self._traps.contain(steps)
        cost -= _TURNING_COST * (_WAYS * self._heading.conjugate()).real
        cost += _COST_PER_M_FROM_CENTRE * np.abs(steps - complex(floor.width_m, floor.height_m) / 2)
        mates = unpack(view.avatars, AVATAR)
        if len(mates) > 1:
            elbow_room = _ELBOW_M - np.abs(steps[:, None] - places(mates)[mates["id"] != view.me.id])
            cost += np.maximum(elbow_room, 0).sum(axis=1)
        if view.projectiles:
            cost += _PROJECTILE_COST * _in_harms_way(steps, unpack(view.projectiles, PROJECTILE))
        if waypoint is not None:
            cost += _COST_PER_M_FROM_WAYPOINT * _left_m(me, waypoint)
        elif (prize := self._fallen_mate(mates, me) or self._prize(view, floor, me)) is not None:
            cost += _COST_PER_M_FROM_PRIZE * _left_m(me, prize)
        return complex(_WAYS[cost.argmin()])

    def _fallen_mate(self, mates: Records, me: complex) -> complex | None:
        at = places(mates)[(mates["flags"] & AvatarFlag.DOWN) != 0]
        return complex(at[np.abs(at - me).argmin()]) if len(at) else None

    def _prize(self, view: View, floor: Floor, me: complex) -> complex | None:
        """The nearest useful pickup in a straight line."""
        rows = unpack(view.pickups, PICKUP)
        if not len(rows):
            return None
        hurt = view.me.hp <= _HURT_BELOW_SHARE * (view.kit.max_hp if view.kit else self.game.player.health)
        useful = {"heal": hurt, "charm": not view.me.flags & AvatarFlag.CHARMED}
        useful["weapon"] = view.kit is not None and view.kit.weapon == STARTING_GUN
        wanted = np.array([useful.get(pickup.effect, True) for pickup in self.game.pickups.values()])
        at = places(rows)[wanted[rows["type"]]]
        at = at[floor.barred.clear(np.full(len(at), me), at)]
        return complex(at[np.abs(at - me).argmin()]) if len(at) else None


def _left_m(me: complex, goal: complex) -> Floats:
    """For each way, how far the goal is after a metre of it."""
    return np.abs(me + _WAYS * min(abs(goal - me), 1.0) - goal)


def _in_harms_way(steps: Points, projectiles: Records) -> Floats:
    """For each step, how squarely the projectiles of the next second would meet it."""
    velocity = projectiles["vx"] + 1j * projectiles["vy"]
    offset = steps[:, None] - places(projectiles)
    time_s = np.clip((offset * velocity.conj()).real / np.abs(velocity) ** 2, 0, 1)
    squarely: Floats = np.maximum(0, 1 - np.abs(offset - velocity * time_s) / _SAFE_MISS_M).sum(axis=1)
    return squarely
