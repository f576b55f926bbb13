"""Loads the lessons that go with a game."""

import functools
from pathlib import Path

from rezhorde.authoring.game_file import BUILT_IN_GAMES, built_in_path, lessons_beside, load_game
from rezhorde.hud_client.bots.lessons import Lessons
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.props import PropKind


def load_lessons(source: str | Path, given: Path | None = None) -> Lessons | None:
    path = given or lessons_beside(source)
    return Lessons(path) if path else None


def built_in_lessons(game: Game) -> Lessons | None:
    """For a game that a server has sent. A maker's own game may have a built-in one's name, but not its props too."""
    if game.name not in BUILT_IN_GAMES or not game.props:
        return None
    props, lessons = _built_in(game.name)
    return lessons if props == game.props else None


@functools.cache
def _built_in(name: str) -> tuple[dict[str, PropKind], Lessons | None]:
    path = built_in_path(name)
    return load_game(path).props, load_lessons(path)
