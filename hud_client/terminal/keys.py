"""Which key does what in the terminal, where a game's own choices may be taken or invisible."""

import string

from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.props import USE_KEY

MENU_STEPS = {"up": -1, "w": -1, "down": 1, "s": 1}
CHOICES = ("1", "2", "3", "4")
_STRAIGHT = {"w": -1j, "a": -1, "s": 1j, "d": 1, "up": -1j, "left": -1, "down": 1j, "right": 1, "x": 0}
_DIAGONALS = (-1 - 1j, 1 - 1j, -1 + 1j, 1 + 1j)
# Those near the left hand come first.
_SPARE = "qcvgzt" + string.ascii_lowercase


class Keys:
    def __init__(self, game: Game) -> None:
        self.game = game
        self.has_own = bool(game.props or game.actions)
        # Use and actions need the keys round WASD, so the diagonals then move to where roguelikes have them.
        self._diagonals = "yubn" if self.has_own else "qezc"
        self.ways: dict[str, complex] = _STRAIGHT | dict(zip(self._diagonals, _DIAGONALS, strict=True))
        self.actions = self._place_actions()
        """Each action's name, by its key."""
        self.ping = next(key for key in "p" + _SPARE if key not in self._taken() and key not in self.actions)

    def title_of(self, action: str) -> str:
        return self.game.actions[action].title or action.replace("_", " ")

    def help(self, pings: bool = False) -> str:
        usual = f"WASD/arrows move, {self._diagonals.upper()} diagonals, X stop, Space fire, F auto-fire, Tab scores"
        own = [f"{USE_KEY.upper()} use"] if self.game.props else []
        own += [f"{key.upper()} {self.title_of(action)}" for key, action in self.actions.items()]
        own += [f"{self.ping.upper()} ping"] if pings else []
        return f"{usual}\n{', '.join(own)}" if own else usual

    def _taken(self) -> set[str]:
        # A terminal reports nothing when shift alone is pressed.
        return {*self.ways, *CHOICES, USE_KEY, "f", "r", "space", "shift"}

    def _place_actions(self) -> dict[str, str]:
        taken = self._taken()
        wanted = {action.key for action in self.game.actions.values()}
        spare = (key for key in dict.fromkeys(_SPARE) if key not in taken | wanted)
        return {next(spare) if one.key in taken else one.key: name for name, one in self.game.actions.items()}
