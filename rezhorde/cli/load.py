"""`rezhorde load` and `rezhorde compare`."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rezhorde.cli import options
from rezhorde.cli.behaviours import with_behaviours
from rezhorde.cli.options import Number, option
from rezhorde.hosting.process import ignore_output_errors, raise_file_limit, run_until_stopped
from rezhorde.hosting.settings import HostingSettings
from rezhorde.load import outputs
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError

if TYPE_CHECKING:
    from rezhorde.load.console import LoadTest
    from rezhorde.load.plan import Mode, Plan
    from rezhorde.load.result import Result, Thresholds
    from rezhorde.protocol.game.models import Game

EXIT_CODES = {"passed": 0, "failed": 1, "invalid": 3}
_COULD_NOT_RUN = 4
_SPARE_FILES = 64
_TOP_RATE = 50_000
_LIMIT = Number(0, 1e6)


@dataclass(frozen=True)
class LoadOptions:
    mode: "Mode"
    url: str | None = field(repr=False)
    local: bool
    broker: str
    rezzers: int
    rate: float | None
    players: int | None
    monsters: int | None
    rooms: int
    size: float | None
    tick_hz: int | None
    game: str | None
    behaviours: Path | None
    websocket: bool
    duration: float
    warmup: float
    min_granted: float
    max_answer_ms: float | None
    max_rezzed_ms: float | None
    max_view_age_ms: float | None
    min_views: float | None
    find_max: bool
    force: bool
    json: Path | None
    html: Path | None
    broker_url: str | None
    admin_token: str | None = field(repr=False)
    data: Path


@click.command()
@click.argument("mode", type=click.Choice(["spawn", "play", "saturate"]))
@option("--url", "The running server to test.", callback=options.checked(options.server_url), metavar="URL")
@option("--local", "Start a throwaway stack on free ports, and test that.", is_flag=True)
@options.broker
@option("--rezzers", "Rezzers in the --local stack.", type=click.IntRange(1, limits.REZZERS), default=3)
@option("--rate", "Calls a second.  [default: 200; in play, each bot's 6 s]", type=Number(0.1, _TOP_RATE))
@option("--players", "Bots.  [default: to suit the rate; in play, 50]", type=click.IntRange(1, limits.BOTS))
@option("--monsters", "The cap.  [default: to suit the rest]", type=click.IntRange(1, limits.CAP))
@option(
    "--rooms", "Spread the bots over rooms, each with that cap.", type=click.IntRange(0, limits.MOST_ROOMS), default=0
)
@option("--size", "The side of the open square, in metres.  [default: to suit]", type=Number(30, limits.MAP_SIDE_M))
@option("--tick-hz", "Ticks a second.  [default: 20; in play, 10]", type=click.IntRange(5, 60))
@option("--game", "Use this game in place of the open square.", metavar="garage|field|FILE")
@options.behaviours
@option("--websocket", "Connect the bots by WebSocket, through the HTTP port.", is_flag=True)
@option("--duration", "Seconds to measure.", type=Number(0.5, 86_400), default=20)
@option("--warmup", "Seconds of load before that.", type=Number(0, 3600), default=5)
@option("--min-granted", "In spawn, fail below this share granted.", type=Number(0, 1), default=0.95)
@option("--max-answer-ms", "Fail above this p99.  [with --find-max: 25]", type=_LIMIT)
@option("--max-rezzed-ms", "Fail above this p99.  [with --find-max: 300]", type=_LIMIT)
@option("--max-view-age-ms", "Fail above this p99.", type=_LIMIT)
@option("--min-views", "Fail below this many views a second per client.", type=_LIMIT)
@option("--find-max", "Search, from --rate, for the highest rate within the thresholds.", is_flag=True)
@option("--force", "Go on although people are in the arena. Their runs end.", is_flag=True)
@option("--json", "Write the result here.", type=options.FILE)
@option("--html", "Write a report with charts here.", type=options.FILE)
@options.together(options.direct_broker, options.admin_token, options.data)
@options.gathered("given", LoadOptions)
def load(given: LoadOptions) -> None:
    """Measure a stack under load.

    \b
    spawn     calls at a set rate, through the director and the rezzers
    play      bots that move, fight, call and receive views
    saturate  calls against a full cap

    Exits with 0 if the run passed, 1 if it missed a threshold, 3 if it was invalid or stopped early,
    and 4 if it could not run.
    """
    _check_usage(given)
    test = _prepare(given)
    try:
        result = _run(test, given)
    except RezhordeError as error:
        click.echo(f"Error: {error}", err=True)
        raise SystemExit(EXIT_CODES["invalid"] if test.stopped else _COULD_NOT_RUN) from error
    troubles = _save(result, given)
    for trouble in troubles:
        click.echo(f"Error: {trouble}", err=True)
    raise SystemExit(_COULD_NOT_RUN if troubles and result.outcome == "passed" else EXIT_CODES[result.outcome])


def _check_usage(given: LoadOptions) -> None:
    if bool(given.url) == given.local:
        raise click.UsageError("give either --url URL or --local")
    if given.game and given.size:
        raise click.UsageError("--game brings its own map, so leave out --size")
    for path in (given.json, given.html):
        if path and (why := outputs.why_unwritable(path)):
            raise click.UsageError(f"{path} cannot be written: {why}")


def _prepare(given: LoadOptions) -> "LoadTest":
    from rezhorde.load.console import LoadTest
    from rezhorde.load.plan import MOST_CALLS_PER_S_EACH

    game = options.game_of(given.game) if given.game else None
    if given.url:
        _warn_of_local_options()
    plan_at = functools.partial(_plan, given, game)
    try:
        plan = plan_at(given.rate)
    except RezhordeError as error:
        raise click.UsageError(str(error)) from error
    bots = plan.players if plan.mode == "play" else given.players
    top_rate = min(_TOP_RATE, bots * MOST_CALLS_PER_S_EACH if bots else _TOP_RATE)
    ignore_output_errors()
    return LoadTest(plan, _thresholds(given), plan_at if given.find_max else None, top_rate)


def _warn_of_local_options() -> None:
    source = click.get_current_context().get_parameter_source
    for name in ("broker", "rezzers", "behaviours"):
        if source(name) is click.core.ParameterSource.COMMANDLINE:
            click.secho(f"warning: --{name} is for --local, and has no effect with --url", fg="yellow", err=True)


def _plan(given: LoadOptions, game: "Game | None", rate: float | None) -> "Plan":
    from rezhorde.load.plan import Plan

    plan = Plan.sized(
        given.mode,
        rate=rate,
        players=given.players,
        monsters=given.monsters,
        size_m=given.size,
        tick_hz=given.tick_hz,
        duration_s=given.duration,
        warmup_s=given.warmup,
        websocket=given.websocket,
        game=game,
        rooms=given.rooms,
    )
    # Through the relay, a local server holds two sockets for each bot.
    needed = plan.players * (2 if plan.websocket and given.local else 1) + _SPARE_FILES
    if (most := raise_file_limit()) < needed:
        raise RezhordeError(
            f"{plan.players} bots need {needed} open files, and the limit is {most}. Raise `ulimit -n`."
        )
    return plan


def _thresholds(given: LoadOptions) -> "Thresholds":
    from rezhorde.load.result import Thresholds

    return Thresholds(
        granted_share=given.min_granted,
        answer_ms=25 if given.find_max and given.max_answer_ms is None else given.max_answer_ms,
        rezzed_ms=300 if given.find_max and given.max_rezzed_ms is None else given.max_rezzed_ms,
        view_age_ms=given.max_view_age_ms,
        views_per_s=given.min_views,
    )


def _run(test: "LoadTest", given: LoadOptions) -> "Result":
    from rezhorde.load.run import Target

    if not given.url:
        settings = HostingSettings(game=given.game or "field", behaviours=given.behaviours, log_level="warning")
        settings = with_behaviours(settings, {settings.game: options.game_of(settings.game)})
        return run_until_stopped(lambda stop: test.on_local_stack(given.broker, given.rezzers, settings, stop))
    with options.using_admin_token(given.admin_token, given.data) as token:
        target = Target(
            url=options.server_url(given.url),
            token=token,
            force=given.force,
            broker_address=options.broker_address(given.broker_url) if given.broker_url else None,
        )
        return run_until_stopped(lambda stop: test.on(target, stop))


def _save(result: "Result", given: LoadOptions) -> list[str]:
    """Writes the files that were asked for, and says what went wrong with any."""
    from rezhorde.load.report import html_report

    texts = ((given.json, result.model_dump_json(indent=2) + "\n"), (given.html, html_report(result)))
    return [trouble for path, text in texts if path and (trouble := outputs.save(path, text))]


def _share(text: str) -> float:
    try:
        share = float(text.strip().removesuffix("%")) / 100
    except ValueError:
        share = -1
    if not 0 <= share < 1e6:
        raise ValueError("should be a percentage, such as 10%")
    return share


@click.command()
@click.argument("before", type=options.EXISTING_FILE)
@click.argument("after", type=options.EXISTING_FILE)
@option("--max-regression", "How much worse any measure may get.", default="10%", callback=options.checked(_share))
def compare(before: Path, after: Path, max_regression: str) -> None:
    """Hold one load test's JSON against an earlier one's.

    Exits with 1 if a measure got too much worse or the later run failed, and with 3 if either run was invalid.
    """
    from rezhorde.load.compare import changes, differing_settings, read_result

    try:
        old, new = read_result(before), read_result(after)
    except RezhordeError as error:
        raise click.UsageError(str(error)) from error
    if differing := differing_settings(old, new):
        click.secho(f"warning: the settings differ: {', '.join(differing)}", fg="yellow", err=True)
    found = changes(old, new, _share(max_regression))
    click.echo(f"{'':20}{'before':>10}{'after':>10}{'change':>9}")
    for change in found:
        percent = f"{change.after / change.before - 1:+.0%}" if change.before else ""
        line = f"{change.name:20}{change.before:10.2f}{change.after:10.2f}{percent:>9}"
        click.secho(line + "  regression" * change.regressed, fg="red" if change.regressed else None)
    for path, result in ((before, old), (after, new)):
        if result.why_invalid:
            click.echo(f"{path} is invalid: {result.why_invalid}", err=True)
            raise SystemExit(EXIT_CODES["invalid"])
    for failure in new.failures:
        click.echo(f"{after} failed: {failure}", err=True)
    raise SystemExit(EXIT_CODES["failed" if new.failures or any(c.regressed for c in found) else "passed"])
