"""A game as a server runs it."""

from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field

from rezhorde.protocol.game.models import Game
from rezhorde.server.core.scripting.script import Script


@dataclass(frozen=True)
class Package:
    game: Game
    script: Script | None = None
    """It stays on the server: only `game` is ever sent."""
    source: str = ""
    """A built-in game's name, or the path of its file."""
    art: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The game's pictures and sounds, by their paths on the server."""


@dataclass(frozen=True)
class BrokenSave:
    """A game's files as they now stand, which cannot be put into play."""

    source: str
    error: str


Saves = AsyncIterator[Package | BrokenSave]
