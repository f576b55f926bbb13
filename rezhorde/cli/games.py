"""The commands for making a game: init, check, schema and simulate."""

import json
import signal
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rezhorde.authoring.game_file import GameFileError, Sources, load_game
from rezhorde.authoring.schema import file_schema
from rezhorde.cli import options
from rezhorde.cli.options import option
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.options import choose

if TYPE_CHECKING:
    from rezhorde.server.core.events import RunRecord

_FAILURES_SHOWN = 10
_STARTER_FILES = ("game.toml", "script.py", "test_game.py", "level.tmx", "tiles.png", "spider.png")


def _schema_text() -> str:
    return json.dumps(file_schema(), indent=2) + "\n"


@click.command()
@click.argument("folder", metavar="DIR", type=options.FOLDER)
def init(folder: Path) -> None:
    """Write a small game to edit into DIR: game.toml, its JSON Schema, a script, a test, a Tiled map and a sprite."""
    starter = files("rezhorde.authoring") / "starter"
    contents = {name: (starter / name).read_bytes() for name in _STARTER_FILES}
    contents["game.schema.json"] = _schema_text().encode()
    for name in contents:
        if (folder / name).exists():
            raise click.BadParameter(f"{folder / name} already exists, and was left as it is", param_hint="DIR")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise RezhordeError(f"{folder} cannot be written: {error.strerror}") from error
    path = folder / "game.toml"
    click.echo(f"Wrote {', '.join(_STARTER_FILES)} in {folder}.")
    click.echo(f"Play it as you edit: rezhorde up --game {path} --watch")


@click.command()
def schema() -> None:
    """Print the JSON Schema of a game file."""
    click.echo(_schema_text(), nl=False)


def _mistakes(file: str, game: Game, sources: Sources, behaviours: Path | None) -> list[str]:
    from rezhorde.authoring.map_check import check_map
    from rezhorde.authoring.packages import behaviours_file, behaviours_for, load_script
    from rezhorde.authoring.script_check import script_faults

    found = check_map(game, scripted=sources.script is not None)
    sources.warnings += found.warnings
    mistakes = [f"{file}: {error}" for error in found.errors]
    try:
        if (script := load_script(sources)) and sources.script:
            mistakes += script_faults(sources.script, script, game)
    except RezhordeError as error:
        mistakes.append(str(error))
    try:
        if path := behaviours_file(file, game, behaviours):
            behaviours_for(game, path)
        elif game.behaviours():
            sources.warnings.append(
                "its behaviours were not found; put behaviours.py beside it, or name their file with --behaviours"
            )
    except RezhordeError as error:
        mistakes.append(str(error))
    return mistakes


@click.command()
@click.argument("file")
@option("--print-game", "Print the whole game as JSON, with all that it inherits.", is_flag=True)
@options.behaviours
def check(file: str, print_game: bool, behaviours: Path | None) -> None:
    """Find the mistakes in a game file, its map, its script and its behaviours. Exits with 2 if there are any.

    This runs the script's file, as `up` does.
    """
    sources = Sources()
    try:
        game = load_game(file, sources)
        mistakes = _mistakes(file, game, sources, behaviours)
    except GameFileError as error:
        mistakes = [str(error)]
    for warning in sources.warnings:
        click.echo(f"{file}: warning: {warning}", err=True)
    if mistakes:
        click.echo("\n".join(dict.fromkeys(mistakes)), err=True)
        raise SystemExit(2)
    plan = game.map
    size = f"{plan.width_m:g} x {plan.height_m:g} m, {len(plan.walls)} walls"
    if game.props:
        size += f", {len(plan.props)} props"
    verdict = f"{file}: ok. {game.name}: {size}, cap {game.cap}, kinds: {', '.join(game.kinds)}"
    if game.actions:
        verdict += "; actions: " + ", ".join(f"{name} ({action.key})" for name, action in game.actions.items())
    if game.options:
        verdict += "; options: " + ", ".join(game.options)
    click.echo(game.model_dump_json(indent=2) if print_game else verdict)


@click.command()
@click.argument("file", required=False, metavar="[GAME]")
@options.game
@option("--runs", "How many games to play.", type=click.IntRange(1, 10_000), default=10)
@option("--players", "Bots in each game.", type=click.IntRange(1, 64), default=1)
@option("--still", "The bots shoot but do not move.", is_flag=True)
@option("--limit", "End a game after this many seconds.", type=options.Number(1, 86_400), default=900)
@option("--seed", "The first game's seed.", type=options.SEED, default=1)
@options.together(options.room_options, options.behaviours, options.lessons)
def simulate(
    file: str | None,
    game: str,
    runs: int,
    players: int,
    still: bool,
    limit: float,
    seed: int,
    wanted: dict[str, object],
    behaviours: Path | None,
    lessons: Path | None,
) -> None:
    """Play a game with bots, faster than real time, and report how long they last and what kills them.

    Exits with 1 if a handler of its script, a behaviour or the bots' lessons raised, or if no bot got a run.
    """
    from rich.console import Console
    from rich.progress import track

    from rezhorde.authoring.lessons import load_lessons
    from rezhorde.authoring.packages import behaviours_file, behaviours_for
    from rezhorde.authoring.simulation import play_once

    package = options.package_of(file or game)
    try:
        functions = behaviours_for(package.game, behaviours_file(file or game, package.game, behaviours))
        chosen = choose(package.game.options, wanted)
    except (RezhordeError, ValueError) as error:
        raise click.UsageError(str(error)) from error
    if (seats := package.game.rules.max_players) and players > seats:
        raise click.BadParameter(f"{package.game.name} has rules.max_players = {seats}", param_hint="--players")
    taught = load_lessons(file or game, lessons)
    # The progress bar must give the cursor back.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    console = Console(stderr=True)
    seeds = track(range(seed, seed + runs), "playing", console=console, transient=True, disable=not console.is_terminal)
    games = [play_once(package, number, players, still, limit, functions, taught, chosen) for number in seeds]
    records = [record for played in games for record in played.runs]
    click.echo(f"{package.game.name}: {len(records)} runs, {players} at a time\n")
    if records:
        _print_runs(records)
    for warning in dict.fromkeys(warning for played in games for warning in played.warnings):
        click.echo(f"warning: {warning}", err=True)
    if failures := dict.fromkeys(failure for played in games for failure in played.failures):
        raise RezhordeError("the game's own code raised:\n" + "\n".join(list(failures)[:_FAILURES_SHOWN]))
    if not records:
        raise RezhordeError(
            "no bot got a run. If the script wants a message first, send it from prepare(bot) in bots.py"
        )
    if taught and taught.failures:
        # Each was logged as it happened.
        raise SystemExit(1)


def _print_runs(records: list["RunRecord"]) -> None:
    import numpy as np

    click.echo(f"{'':12}{'p10':>8}{'p50':>8}{'p90':>8}")
    rows: dict[str, list[float]] = {"survived, s": [r.survived_s for r in records], "kills": [r.kills for r in records]}
    if any(record.points for record in records):
        rows["points"] = [record.points for record in records]
    for title, values in rows.items():
        click.echo(f"{title:12}" + "".join(f"{value:8.0f}" for value in np.percentile(values, (10, 50, 90))))
    click.echo("\nended by")
    for cause, count in Counter(map(_ending, records)).most_common():
        click.echo(f"  {count / len(records):4.0%}  {cause}")


def _ending(record: "RunRecord") -> str | None:
    return record.cause if record.won is None else "a win" if record.won else "a loss"
