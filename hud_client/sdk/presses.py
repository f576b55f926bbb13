"""A HUD's presses of use and of actions. They are counted, and every input repeats the counts."""

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.sections import kind_key
from rezhorde.protocol.text import suggest


class Presses:
    def __init__(self, game: Game, tally: int) -> None:
        self.tally = tally
        self.counts = [0] * (1 + len(game.actions))
        self._actions = list(game.actions)

    def use(self) -> None:
        self.counts[0] += 1

    def act(self, action: str) -> None:
        if not isinstance(action, str) or kind_key(action) not in self._actions:
            raise ValueError(f"this game has no action {action!r}{suggest(str(action), self._actions)}")
        self.counts[1 + self._actions.index(kind_key(action))] += 1
