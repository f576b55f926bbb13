"""The commands for making a game: init, check, schema and simulate."""

import json
import signal
from collections import Counter
from importlib.resources import files
from pathlib import Path

import click

from rezhorde.authoring.game_file import GameFileError, file_schema, load_game
from rezhorde.cli import options
from rezhorde.cli.options import option
from rezhorde.protocol.errors import RezhordeError


def _schema_text() -> str:
    return json.dumps(file_schema(), indent=2) + "\n"


@click.command()
@click.argument("folder", metavar="DIR", type=options.FOLDER)
def init(folder: Path) -> None:
    """Write a small game to edit, DIR/game.toml, and its JSON Schema."""
    path = folder / "game.toml"
    if path.exists():
        raise click.BadParameter(f"{path} already exists, and was left as it is", param_hint="DIR")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes((files("rezhorde.authoring") / "starter.toml").read_bytes())
        (folder / "game.schema.json").write_text(_schema_text(), encoding="utf-8")
    except OSError as error:
        raise RezhordeError(f"{folder} cannot be written: {error.strerror}") from error
    click.echo(f"Wrote {path}. Edit it, then: rezhorde check {path} && rezhorde up --game {path}")


@click.command()
def schema() -> None:
    """Print the JSON Schema of a game file."""
    click.echo(_schema_text(), nl=False)


@click.command()
@click.argument("file")
@option("--print-game", "Print the whole game as JSON, with all that it inherits.", is_flag=True)
def check(file: str, print_game: bool) -> None:
    """Find the mistakes in a game file and its map. Exits with 2 if there are any."""
    from rezhorde.authoring.map_check import check_map

    try:
        game = load_game(file)
        found = check_map(game)
        for warning in found.warnings:
            click.echo(f"{file}: warning: {warning}", err=True)
        if found.errors:
            raise GameFileError(file, *found.errors)
    except GameFileError as error:
        click.echo(str(error), err=True)
        raise SystemExit(2) from error
    plan = game.map
    size = f"{plan.width_m:g} x {plan.height_m:g} m, {len(plan.walls)} walls"
    verdict = f"{file}: ok. {game.name}: {size}, cap {game.cap}, kinds: {', '.join(game.kinds)}"
    click.echo(game.model_dump_json(indent=2) if print_game else verdict)


@click.command()
@click.argument("file", required=False, metavar="[GAME]")
@options.game
@option("--runs", "How many games to play.", type=click.IntRange(1, 10_000), default=10)
@option("--players", "Bots in each game.", type=click.IntRange(1, 64), default=1)
@option("--still", "The bots shoot but do not move.", is_flag=True)
@option("--limit", "End a game after this many seconds.", type=options.Number(1, 86_400), default=900)
@option("--seed", "The first game's seed.", type=options.SEED, default=1)
@options.behaviours
def simulate(
    file: str | None, game: str, runs: int, players: int, still: bool, limit: float, seed: int, behaviours: Path | None
) -> None:
    """Play a game with bots, faster than real time, and report how long they last and what kills them."""
    import numpy as np
    from rich.console import Console
    from rich.progress import track

    from rezhorde.authoring.simulation import play_once
    from rezhorde.rezzer.behaviours import load_behaviours

    rules, functions = options.game_of(file or game), load_behaviours(behaviours)
    if missing := rules.behaviours() - functions.keys():
        raise click.UsageError(f"this game uses the behaviour {', '.join(sorted(missing))}; see --behaviours")
    # The progress bar must give the cursor back.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    console = Console(stderr=True)
    seeds = track(range(seed, seed + runs), "playing", console=console, transient=True, disable=not console.is_terminal)
    records = [record for number in seeds for record in play_once(rules, number, players, still, limit, functions)]
    click.echo(f"{rules.name}: {len(records)} runs, {players} at a time\n")
    click.echo(f"{'':12}{'p10':>8}{'p50':>8}{'p90':>8}")
    for title, values in (("survived, s", [r.survived_s for r in records]), ("kills", [r.kills for r in records])):
        click.echo(f"{title:12}" + "".join(f"{value:8.0f}" for value in np.percentile(values, (10, 50, 90))))
    click.echo("\nended by")
    for cause, count in Counter(record.cause for record in records).most_common():
        click.echo(f"  {count / len(records):4.0%}  {cause}")
