"""The room, as a script holds it."""

from typing import Any

from rezhorde.protocol.game.options import Chosen
from rezhorde.server.core.scripting.player_handle import PlayerHandle
from rezhorde.server.core.scripting.thing import Context


class RoomHandle:
    __slots__ = ("_context",)

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def code(self) -> str | None:
        return self._context.world.venue.code

    @property
    def options(self) -> Chosen:
        return dict(self._context.world.venue.options)

    @property
    def players(self) -> list[PlayerHandle]:
        """Those who have joined and not parted, in a run or not."""
        everyone = self._context.world.players.values()
        return [PlayerHandle(self._context, player) for player in everyone if player.present]

    @property
    def state(self) -> dict[Any, Any]:
        return self._context.memory.room
