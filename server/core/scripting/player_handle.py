"""A player, as a script holds one."""

import cmath
from operator import attrgetter
from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.wire.plain import from_text
from rezhorde.server.core.scripting.arguments import number
from rezhorde.server.core.scripting.thing import Context, Thing
from rezhorde.server.core.state.player import Player


class _RunNumber:
    """One of a player's numbers that a script may change for the run."""

    def __init__(self, least: float, most: float) -> None:
        self._range = (least, most)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, player: "PlayerHandle", owner: type) -> float:
        return float(getattr(player._player.run, self._name))

    def __set__(self, player: "PlayerHandle", value: float) -> None:
        player._handles.actions.set_run_number(player._player, self._name, number(self._name, value, *self._range))


def _reading(path: str, changed_by: str | None = None) -> Any:
    def refuse(player: object, value: object) -> None:
        name = {"at.real": "x", "at.imag": "y"}.get(path, path.removeprefix("run."))
        raise AttributeError(f"player.{name} cannot be set; use {changed_by}")

    return property(attrgetter(f"_player.{path}"), refuse if changed_by else None)


class PlayerHandle(Thing):
    __slots__ = ("_handles", "_player", "_tick")

    id: int = _reading("number")
    name: str = _reading("identity.name")
    account: str | None = _reading("identity.account")
    alive: bool = _reading("active")
    """Whether they are in a run."""
    down: bool = _reading("run.down", "game.down or game.revive")
    x: float = _reading("at.real", "game.move")
    y: float = _reading("at.imag", "game.move")
    aim: float = _reading("controls.aim")
    hp: float = _reading("run.hp", "game.hurt or game.heal")
    weapon: str = _reading("run.weapon", "game.equip")
    kills: int = _reading("run.kills")
    points: int = _reading("run.points", "game.award")
    max_hp = _RunNumber(1, 1e6)
    speed_mps = _RunNumber(0, 30)
    damage_factor = _RunNumber(0, 1000)
    rate_factor = _RunNumber(0.1, 10)

    def __init__(self, handles: Context, player: Player) -> None:
        self._handles = handles
        self._player = player
        self._tick = handles.world.tick

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PlayerHandle) and other.id == self.id

    def __hash__(self) -> int:
        return self.id

    def __repr__(self) -> str:
        return f"<player {self.name!r} at ({self.x:.1f}, {self.y:.1f}) with {self.hp:g} hp>"

    @property
    def heading(self) -> float | None:
        """The way that they walk, in radians as `aim` is; None while they stand."""
        move = self._player.controls.move
        return cmath.phase(move) if move else None

    @property
    def ammo(self) -> int:
        """The rounds in their gun; 0 while it reloads."""
        return self._player.run.ammo

    @ammo.setter
    def ammo(self, rounds: int) -> None:
        self._handles.actions.set_ammo(self._player, round(number("ammo", rounds, 0, limits.ROUNDS)))

    @property
    def data(self) -> dict[Any, Any]:
        """The script's own notes on this run."""
        return self._handles.memory.players.setdefault(self.id, {})

    @property
    def shown(self) -> dict[str, Any]:
        """What their HUD alone holds a copy of."""
        return self._handles.post.lend(self._player)

    @property
    def profile(self) -> dict[str, Any]:
        world = self._handles.world
        if self.id not in world.numbered and world.tick != self._tick:
            raise ValueError(f"{self.name!r} has left the room, and taken their profile along")
        return self._handles.profiles.lend(self._player.identity.owner)

    @property
    def ticket(self) -> Any:
        """The data of the ticket that they came with. None for a guest."""
        who = self._player.identity
        return from_text(who.ticket or "{}") if who.account else None
