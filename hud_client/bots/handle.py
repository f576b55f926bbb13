"""The `bot` that a maker's `prepare` and `play` are given: all that it can read and do."""

import cmath
import contextlib
from functools import cached_property
from typing import Any, Protocol

from rezhorde.hud_client.bots.ways import Ways
from rezhorde.hud_client.sdk.session import Session
from rezhorde.hud_client.sdk.view import View
from rezhorde.protocol.game.models import Game


class Placed(Protocol):
    @property
    def x(self) -> float: ...

    @property
    def y(self) -> float: ...


class Bot:
    """It lasts for one run, and the wait before it."""

    view: View
    """What the bot sees on this think."""

    def __init__(self, session: Session) -> None:
        self.game: Game = session.game
        self.memory: dict[Any, Any] = {}
        """The lessons' own notes on this run."""
        self._session = session
        self._waypoint: complex | None = None

    @property
    def shown(self) -> dict[str, Any]:
        """What the game's script shows to everyone."""
        return self._session.incoming.shown

    @property
    def shown_to_me(self) -> dict[str, Any]:
        return self._session.incoming.shown_to_me

    def send(self, type: str, data: object = None) -> None:
        """A message for the game's script. One from `prepare` is heard before the bot asks to enter."""
        self._session.outgoing.add(type, data)

    def go_to(self, target: Placed | float, y: float | None = None) -> bool:
        """Head there on this think, while dodging and shooting. Gives False, and does nothing, if there is no way."""
        spot = self._spot_at(target, y)
        if spot is not None:
            self._waypoint = self._ways.waypoint(self._me, spot)
        return spot is not None

    def can_reach(self, target: Placed | float, y: float | None = None) -> bool:
        """Whether the bot could walk there, or up to it, with the props as they stand."""
        return self._spot_at(target, y) is not None

    def distance(self, target: Placed | float, y: float | None = None) -> float:
        """In a straight line, to its centre."""
        return abs(_place_of(target, y) - self._me)

    def use(self) -> None:
        """Use `view.usable`."""
        self._session.use()

    def act(self, action: str) -> None:
        """Press one of the game's actions. While `view.cooldowns` lists it, that does nothing."""
        self._session.act(action)

    def _spot_at(self, target: Placed | float, y: float | None) -> complex | None:
        size = complex(getattr(target, "w", 0), getattr(target, "h", 0))
        return self._ways.spot_at(self._me, _place_of(target, y), size)

    @property
    def _me(self) -> complex:
        return complex(self.view.me.x, self.view.me.y)

    @cached_property
    def _ways(self) -> Ways:
        return Ways(self._session.props)


def _place_of(target: Any, y: Any) -> complex:
    with contextlib.suppress(AttributeError, TypeError):
        if cmath.isfinite(place := complex(target.x, target.y) if y is None else complex(target, y)):
            return place
    given = repr(target) if y is None else f"{target!r} and {y!r}"
    raise ValueError(f"a place should be a thing with an x and a y, or two numbers, not {given}")
