"""Aims for the player, since a terminal has no pointer."""

import cmath

import numpy as np

from rezhorde.hud_client.sdk.view import View
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.props import edges_of_prop
from rezhorde.protocol.space.walls import Floor


class AutoAim:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._opaque: list[tuple[float, float, float, float]] = []
        self._floor = Floor(game.map)

    def angle(self, view: View) -> float | None:
        """Toward the nearest monster that a shot can reach."""
        self._follow_props(view)
        me = complex(view.me.x, view.me.y)
        at = np.array([complex(m.x, m.y) for m in view.monsters if not m.thrall], np.complex128)
        at = at[(np.abs(at - me) <= view.gun.range_m) & self._floor.in_sight(me, at)]
        return cmath.phase(at[np.abs(at - me).argmin()] - me) if len(at) else None

    def _follow_props(self, view: View) -> None:
        opaque = [edges_of_prop(prop) for prop in view.props if prop.solid and prop.blocks == "all"]
        if opaque != self._opaque:
            self._opaque = opaque
            self._floor = Floor(self._game.map, opaque=np.array(opaque, np.float64).reshape(-1, 4))
