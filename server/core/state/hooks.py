"""The moments at which the rules stop and let a game's script have its say. These do nothing."""

from rezhorde.protocol.wire.messages import PropState
from rezhorde.server.core.events import CoreEvent, Source
from rezhorde.server.core.state.player import Player

Victim = Player | int | PropState
"""A monster is its row."""


class Hooks:
    scripted = False
    weighs_damage = False
    """Whether `before_damage` needs to be asked."""

    def note(self, event: CoreEvent) -> None:
        """Something has happened."""

    def before_damage(self, victim: Victim, amount: float, source: Source) -> float:
        """How much lands, given how much would."""
        return amount

    def before_death(self, player: Player, source: Source) -> None:
        """A player has no health left. They live if this heals or downs them."""

    def before_entry(self, player: Player) -> str | None:
        """Why they may not start a run, if they may not."""
        return None

    def on_message(self, player: Player, type: str, data: object) -> str | None:
        """Gives why it was refused, if it was."""
        return "this game has no script"

    def on_call(self, player: Player, kinds: list[int]) -> list[int]:
        """What a call brings, given what it would."""
        return kinds
