"""`rezhorde up`: a whole game from one command."""

import asyncio
import contextlib
import io
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rezhorde.cli import options
from rezhorde.cli.behaviours import with_behaviours
from rezhorde.cli.options import option
from rezhorde.hosting.data_folder import ADMIN_TOKEN_FILE
from rezhorde.hosting.ports import CONTAINER_ADVICE, hidden_in_container, lan_urls
from rezhorde.hosting.process import ignore_output_errors, run_until_stopped
from rezhorde.hosting.settings import HostingSettings
from rezhorde.protocol import limits
from rezhorde.protocol.links import code_fragment

if TYPE_CHECKING:
    from rich.console import Console

    from rezhorde.hosting.stack import Stack
    from rezhorde.protocol.game.models import Game

_STATUS_S = 1.0
_LOGGED_STATUS_S = 10.0


@dataclass(frozen=True)
class UpOptions(options.HostOptions):
    lan: bool
    mqtt_port: int
    broker: str
    rezzers: int
    bots: int
    lessons: Path | None


@click.command()
@options.host
@option("--lan", "Let the local network in, and show a QR code to join by.", is_flag=True)
@options.port
@options.mqtt_port
@options.ws_port
@option("--rezzers", "How many rezzers to start.", type=click.IntRange(0, limits.REZZERS), default=3)
@option("--bots", "How many bots to add.", type=click.IntRange(0, 200), default=0)
@options.together(options.broker, options.data, options.seed, options.behaviours, options.lessons)
@options.together(options.admin_token, options.rezzer_token, options.hosting)
@options.gathered("given", UpOptions)
def up(given: UpOptions) -> None:
    """Start a broker, the server and rezzers, and keep them running until Ctrl-C."""
    _check_ports(given)
    given.require_shared_token()
    game, hosting = _checked(given)
    from rich.console import Console

    from rezhorde.hosting.stack import Stack

    ignore_output_errors()
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    token_place = "REZHORDE_ADMIN_TOKEN" if given.admin_token else str(given.data / ADMIN_TOKEN_FILE)
    stack = Stack(
        host="0.0.0.0" if given.lan else given.host,
        port=given.port,
        mqtt_port=given.mqtt_port,
        data=given.data,
        broker=given.broker,
        rezzers=given.rezzers,
        bots=given.bots,
        lessons=_lessons_file(given),
        seed=given.seed,
        admin_token=given.admin_token or "",
        rezzer_token=given.rezzer_token or "",
        settings=hosting,
        say=console.print,
    )

    async def main(stop: asyncio.Event) -> None:
        async with stack.running(stop):
            if not stop.is_set():
                _welcome(console, stack, game.name, token_place)
                status = asyncio.create_task(_show_status(console, stack))
                await stop.wait()
                status.cancel()
                await asyncio.wait([status])

    run_until_stopped(main)


def _check_ports(given: UpOptions) -> None:
    if given.port == given.mqtt_port:
        raise click.UsageError("--port and --mqtt-port must differ")
    if given.hosting.ws_port in (given.port, given.mqtt_port):
        raise click.UsageError("--ws-port must differ from --port and --mqtt-port")
    options.require_mosquitto_for(given.hosting.ws_port, given.broker)


def _checked(given: UpOptions) -> tuple["Game", HostingSettings]:
    """The main game and the stack's settings, once that game and those on offer are known to be playable."""
    hosting = given.hosting
    game = options.game_of(hosting.game, hosting.cap)
    games = {source: options.game_of(source, flag="--offer") for source in hosting.offer} | {hosting.game: game}
    options.require_own_names(list(games.values()))
    return game, with_behaviours(hosting, games) if given.rezzers else hosting


def _lessons_file(given: UpOptions) -> Path | None:
    from rezhorde.authoring.game_file import lessons_beside

    return given.lessons or lessons_beside(given.hosting.game)


def _welcome(console: "Console", stack: "Stack", game: str, token_place: str) -> None:
    public_url = stack.settings.public_url
    code = stack.settings.join_code
    shared = [options.public_url(public_url)] if public_url else lan_urls(stack.host, stack.port)
    url = shared[0] if shared else stack.url
    link = f"{url}/{code_fragment(code)}" if code and console.is_terminal else url
    console.print(f"\nrezhorde is ready: {game}\n", style="bold green")
    console.print(f"  Play in a browser    {link}")
    for other in shared[1:]:
        console.print(f"    or                 {other}")
    console.print(f"  Play in a terminal   rezhorde play --url {url} --name YOU")
    console.print(f"  Operator's console   {url}/admin  (token: {token_place})")
    if code and not console.is_terminal:
        console.print("  Players need the join code, which is kept out of logs.", style="dim")
    if shared:
        import segno

        drawing = io.StringIO()
        segno.make(link, micro=False).terminal(drawing, compact=True, border=2)
        console.print()
        with contextlib.suppress(UnicodeEncodeError):
            console.print(drawing.getvalue().rstrip("\n"), style="bright_white on black")
    elif stack.host.startswith("127."):
        console.print("  Only this machine can join. Add --lan to let friends in.", style="dim")
    elif hidden_in_container(stack.host, stack.port):
        console.print(f"  {CONTAINER_ADVICE}", style="dim")
    console.print("\nCtrl-C stops everything.\n")


async def _show_status(console: "Console", stack: "Stack") -> None:
    from rich.live import Live
    from rich.text import Text

    logged, logged_s = "", 0.0
    with Live(console=console, auto_refresh=False, transient=True) as live:
        while True:
            line = _status_line(await stack.summary())
            if console.is_terminal:
                live.update(Text(line, style="cyan"), refresh=True)
            elif line != logged and time.monotonic() - logged_s > _LOGGED_STATUS_S:
                console.print(line)
                logged, logged_s = line, time.monotonic()
            await asyncio.sleep(_STATUS_S)


def _status_line(state: dict[str, Any] | None) -> str:
    if state is None:
        return "waiting for the server"
    healthy = sum(rezzer["healthy"] for rezzer in state["rezzers"])
    line = f"players {state['active']} | monsters {state['population']}/{state['cap']} | rezzers {healthy}"
    if state["active_in_rooms"]:
        line += f" | players in private rooms {state['active_in_rooms']}"
    if not state["broker_link"]:
        return f"{line} | no link to the broker"
    return f"{line} | paused" if state["paused"] else line
