"""What a room was opened as."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.options import OptionValue, refit


@dataclass(frozen=True)
class Venue:
    code: str | None = None
    """None for the main room."""
    options: Mapping[str, OptionValue] = field(default_factory=dict)
    listed: bool = False
    seats: int = 0
    """0 leaves it to the game."""

    def for_game(self, game: Game) -> "Venue":
        """With its seats, and a value for each of the game's options."""
        usual_seats = limits.ROOM_PLAYERS if self.code else limits.PLAYERS
        seats = self.seats or game.rules.max_players or usual_seats
        return replace(self, options=refit(game.options, self.options), seats=seats)
