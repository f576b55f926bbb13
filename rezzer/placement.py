"""Finds each new monster a free spot on a pad."""

import numpy as np

from rezhorde.protocol.game.kinds import Kinds
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.space.walls import Floor, pad_rects
from rezhorde.protocol.wire.arrays import Bools, Ints, Points
from rezhorde.rezzer.horde import Sight

# Each round draws several spots for a monster at once: a round costs far more than a spot.
_DRAWS = 3
_ROUNDS_NEAR_PLAYERS = 3
# Avatars and bodies move on between the scan and the server's own check.
_AVATAR_MARGIN_M = 1.0
_BODY_MARGIN_M = 0.1


class Placement:
    def __init__(self, game: Game, floor: Floor, kinds: Kinds, random: np.random.Generator) -> None:
        self._rules = game.rules
        self._floor = floor
        self._kinds = kinds
        self._random = random
        pads = pad_rects(game.map)
        self._corners = np.array([complex(pad.x, pad.y) for pad in pads])
        self._sizes = np.array([complex(pad.w, pad.h) for pad in pads])
        self._centres = self._corners + self._sizes / 2

    def place(self, count: int, sight: Sight, bodies: Points) -> tuple[Points, Bools]:
        """A spot for each monster, and whether one was found. The rest are tried again on the next order."""
        spots, placed = np.zeros(count, np.complex128), np.zeros(count, np.bool_)
        hosts = sight.avatars[sight.rolled] if sight.rolled.any() else sight.avatars
        room_m = 2 * self._kinds.widest_m + _BODY_MARGIN_M
        rounds = [True] * _ROUNDS_NEAR_PLAYERS * bool(len(hosts)) + [False]
        for near_players in rounds:
            (todo,) = (~placed).nonzero()
            if not len(todo):
                break
            if near_players:
                at, good = self._near(hosts[self._random.integers(len(hosts), size=len(todo))])
            else:
                at = self._on(self._random.integers(len(self._corners), size=len(todo) * _DRAWS))
                good = np.ones(len(at), np.bool_)
            good &= self._floor.free(at)
            good[pairs(at, sight.avatars, self._rules.rez_clearance_m + _AVATAR_MARGIN_M)[0]] = False
            good[pairs(at, np.concatenate([bodies, spots[placed]]), room_m)[0]] = False
            good = good.reshape(-1, _DRAWS)
            lucky = np.flatnonzero(good.any(axis=1))
            todo, at = todo[lucky], at[lucky * _DRAWS + good[lucky].argmax(axis=1)]
            spots[todo] = at
            placed[todo] = True
            if len(todo) > 1:
                first, second, _ = pairs(at, at, room_m)
                placed[todo[second[first < second]]] = False
        return spots, placed

    def _near(self, hosts: Points) -> tuple[Points, Bools]:
        """Spots on random pads near each host, and whether the host is within sense range of them."""
        sense_m = self._rules.sense_range_m
        host, pad, _ = pairs(hosts, self._centres, sense_m)
        bounds = host.searchsorted(np.arange(len(hosts) + 1))
        starts, counts = bounds[:-1].repeat(_DRAWS), (bounds[1:] - bounds[:-1]).repeat(_DRAWS)
        # A large pad can reach a host that its centre does not, so such a host tries pads at random.
        choice = self._random.integers(np.where(counts, counts, len(self._centres)))
        served = counts > 0
        choice[served] = pad[(starts + choice)[served]]
        at = self._on(choice)
        return at, np.abs(at - hosts.repeat(_DRAWS)) <= sense_m

    def _on(self, pads: Ints) -> Points:
        across, down = self._random.random((2, len(pads)))
        at: Points = self._corners[pads] + self._sizes[pads].real * across + 1j * self._sizes[pads].imag * down
        # Rounded as the frame will round it, so that the server checks the very spot checked here.
        return at.astype(np.complex64).astype(np.complex128)
