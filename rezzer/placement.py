"""Finds each new monster a free spot on a pad."""

import numpy as np

from protocol.arrays import Bools, Ints, Points
from protocol.game import Game
from protocol.geometry import Floor, pad_rects
from protocol.kinds import Kinds
from protocol.nearby import Nearby
from rezzer.horde import Sight

_TRIES_NEAR_PLAYERS = 6
_TRIES_ANYWHERE = 3
# Avatars and bodies move on between the scan and the server's own check.
_AVATAR_MARGIN_M = 1.0
_BODY_MARGIN_M = 0.1


class Placement:
    def __init__(self, game: Game, floor: Floor, kinds: Kinds, random: np.random.Generator) -> None:
        self._rules, self._floor, self._kinds, self._random = game.rules, floor, kinds, random
        pads = pad_rects(game.map)
        self._corners = np.array([complex(pad.x, pad.y) for pad in pads])
        self._sizes = np.array([complex(pad.w, pad.h) for pad in pads])
        self._centres = Nearby(self._corners + self._sizes / 2)

    def place(self, kind: Ints, sight: Sight, bodies: Points) -> tuple[Points, Bools]:
        """A spot for each monster, and whether one was found. The rest are tried again on the next order."""
        spots, placed = np.zeros(len(kind), np.complex128), np.zeros(len(kind), np.bool_)
        hosts = sight.avatars[sight.rolled] if sight.rolled.any() else sight.avatars
        avatars, standing = Nearby(sight.avatars), Nearby(bodies)
        room_m = self._kinds.radius_m[kind] + self._kinds.widest_m + _BODY_MARGIN_M
        for attempt in range(0 if len(hosts) else _TRIES_NEAR_PLAYERS, _TRIES_NEAR_PLAYERS + _TRIES_ANYWHERE):
            todo = np.flatnonzero(~placed)
            if not len(todo):
                break
            if attempt < _TRIES_NEAR_PLAYERS:
                at, good = self._near(hosts[self._random.integers(len(hosts), size=len(todo))])
            else:
                at = self._on(self._random.integers(len(self._corners), size=len(todo)))
                good = np.ones(len(todo), np.bool_)
            good &= self._floor.free(at)
            good &= np.isinf(avatars.nearest(at, self._rules.rez_clearance_m + _AVATAR_MARGIN_M)[1])
            for others in (standing, Nearby(spots[placed])):
                good &= others.nearest(at, room_m.max())[1] > room_m[todo]
            todo, at = todo[good], at[good]
            apart = np.ones(len(todo), np.bool_)
            apart[Nearby(at).close_pairs(room_m.max())[1]] = False
            spots[todo[apart]], placed[todo[apart]] = at[apart], True
        return spots, placed

    def _near(self, hosts: Points) -> tuple[Points, Bools]:
        """A spot on a random pad near each host, and whether the host is within sense range of it."""
        sense_m = self._rules.sense_range_m
        host, pad = Nearby(hosts).pairs(self._centres, sense_m)
        bounds = host.searchsorted(np.arange(len(hosts) + 1))
        counts = np.diff(bounds)
        choice = self._centres.nearest(hosts, np.inf)[0] if not counts.all() else np.zeros(len(hosts), np.int64)
        served = counts > 0
        choice[served] = pad[bounds[:-1][served] + self._random.integers(counts[served])]
        at = self._on(choice)
        return at, np.abs(at - hosts) <= sense_m

    def _on(self, pads: Ints) -> Points:
        across, down = self._random.random((2, len(pads)))
        at: Points = self._corners[pads] + self._sizes[pads].real * across + 1j * self._sizes[pads].imag * down
        # Rounded as the frame will round it, so that the server checks the very spot checked here.
        return at.astype(np.complex64).astype(np.complex128)
