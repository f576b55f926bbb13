"""Gives a game its art: reads every file that it names, and fills in `art` and each sprite's `sheet`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from rezhorde.authoring.art.files import ArtError, ArtFiles
from rezhorde.authoring.art.sheets import with_sheet
from rezhorde.authoring.explanations import Location
from rezhorde.authoring.mistakes import Mistakes
from rezhorde.protocol import limits
from rezhorde.protocol.game.art import PLAYED, Sprite
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.sections import Section

S = TypeVar("S", bound=Section)
Finder = Callable[[Location, str], Path]
"""From a key in the game, and the file name that it holds, to that file."""


class Dresser:
    def __init__(self, files: ArtFiles, find: Finder) -> None:
        self._files = files
        self._find = find
        self._frames = 0
        self.mistakes = Mistakes()
        self.warnings = Mistakes()

    def dress(self, game: Game) -> Game:
        # A map that another has replaced was read too.
        self._files.keep_only(game.map.drawing.images if game.map.drawing else ())
        game = self._section(game, ())
        if self._frames > limits.SPRITE_FRAMES:
            self.mistakes.add("", f"its sprites have {self._frames} frames, and the limit is {limits.SPRITE_FRAMES}")
        return game.model_copy(update={"art": {file.name: file.path for file in self._files.loaded}})

    def _section(self, section: S, location: Location) -> S:
        changes = {key: self._value(value, (*location, key)) for key, value in section if key not in ("data", "map")}
        changes = {key: value for key, value in changes.items() if value != getattr(section, key)}
        return section.model_copy(update=changes) if changes else section

    def _value(self, value: Any, location: Location) -> Any:
        try:
            match value:
                case Sprite():
                    return self._sprite(value, location)
                case Section():
                    return self._section(value, location)
                case dict():
                    return {name: self._value(entry, (*location, name)) for name, entry in value.items()}
                case str() if location[-1] == "sound":
                    return self._files.sound(self._find(location, value)).name if value else None
        except ArtError as error:
            self.mistakes.add(_key(location), str(error))
        return value

    def _sprite(self, sprite: Sprite, location: Location) -> Sprite:
        def warn(warning: str) -> None:
            self.warnings.add(_key(location), warning)

        if not sprite.image:
            if given := sorted(sprite.model_fields_set & Sprite.model_fields.keys() - {"image"}):
                warn(f"has no `image`, so `{given[0]}` does nothing")
            return sprite.model_copy(update={"image": None})
        played = PLAYED.get(str(location[0]), ("idle",)) if location[-2] != "projectile" else ("idle",)
        sprite = with_sheet(sprite, self._find((*location, "image"), sprite.image), self._files, played, warn)
        assert sprite.sheet
        self._frames += sum(len(cuts) for cuts in sprite.sheet.animations.values())
        return sprite


def _key(location: Location) -> str:
    return ".".join(map(str, location))
