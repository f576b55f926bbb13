"""Loads a game together with its programs."""

import os
from dataclasses import replace
from pathlib import Path

from rezhorde.authoring.game_file import GameFileError, Sources, behaviours_beside, built_in_name, load_game, path_of
from rezhorde.authoring.map_check import entrance_faults
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.programs import run_file
from rezhorde.protocol.text import suggest
from rezhorde.rezzer.behaviours import Behaviour, load_behaviours
from rezhorde.server.core.scripting.script import Script
from rezhorde.server.package import Package


def load_package(source: str | Path, cap: int | None = None, sources: Sources | None = None) -> Package:
    sources = sources or Sources()
    package = load_without_script(source, cap, sources)
    return replace(package, script=load_script(sources))


def load_without_script(source: str | Path, cap: int | None, sources: Sources) -> Package:
    game = load_game(source, sources)
    if faults := entrance_faults(game):
        raise GameFileError(source, *faults)
    # Links are not followed, so that a game is still the same after a link to its folder is turned to a new version.
    home = built_in_name(source) or os.path.abspath(path_of(source))
    return Package(game.model_copy(update={"cap": cap}) if cap else game, source=home, art=sources.art)


def load_script(sources: Sources) -> Script | None:
    if sources.script is None:
        return None
    sources.files.append(sources.script)
    names, imported = run_file(sources.script, "game_script")
    sources.files += imported
    scripts = {id(value): value for value in names.values() if isinstance(value, Script)}
    script = names.get("script") if len(scripts) > 1 else next(iter(scripts.values()), None)
    if not isinstance(script, Script):
        raise RezhordeError(f"{sources.script}: should have one line that says `script = Script()`")
    return script


def behaviours_file(source: str | Path, game: Game, given: Path | None) -> Path | None:
    """The one that was named or, for a game that needs one, `behaviours.py` beside it."""
    return given or (behaviours_beside(source) if game.behaviours() else None)


def spare_behaviours(source: str | Path, warnings: list[str]) -> Path | None:
    """`behaviours.py` beside a watched game, which may come to need it with any save. A broken one is left out."""
    beside = behaviours_beside(source)
    try:
        load_behaviours(beside)
    except RezhordeError as error:
        warnings.append(f"{error}. The game uses no behaviour, so it starts without this file")
        return None
    return beside


def behaviours_for(game: Game, path: Path | None) -> dict[str, Behaviour]:
    functions = load_behaviours(path)
    if missing := sorted(game.behaviours() - functions.keys()):
        if path is None:
            raise RezhordeError(
                f"{game.name} uses the behaviour {', '.join(missing)}; "
                "put behaviours.py beside the game, or name its file with --behaviours"
            )
        raise RezhordeError(
            "\n".join(f"{path}: has no behaviour {name!r}{suggest(name, functions)}" for name in missing)
        )
    return functions
