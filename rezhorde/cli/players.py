"""The commands that play: the terminal HUD and bots."""

import asyncio
from pathlib import Path

import click

from rezhorde.cli import options
from rezhorde.cli.options import option
from rezhorde.hosting.process import run_until_stopped, start_logging, surviving_a_closed_terminal
from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused, RezhordeError
from rezhorde.protocol.text import clean_name

_room = option("--room", "The code of a private room.")


@click.command()
@options.url
@option("--name", "Your name in the game.", required=True, callback=options.checked(clean_name))
@option("--join-code", "The host's join code, if there is one.")
@_room
@option(
    "--match",
    "Quick play: join the fullest listed room of this game, or of the server's own, or open one.",
    is_flag=False,
    flag_value="",
    metavar="[GAME]",
)
@options.room_options
@option("--ticket", "A ticket from the host's own back end, to play with an account.")
def play(
    url: str,
    name: str,
    join_code: str | None,
    room: str | None,
    match: str | None,
    wanted: dict[str, object],
    ticket: str | None,
) -> None:
    """Play in this terminal."""
    if match is not None and room:
        raise click.UsageError("--match finds a room, so it cannot go with --room")
    if match is None and wanted:
        raise click.UsageError("--option is for the room that --match finds, so it needs --match")
    from rezhorde.hud_client.sdk.hud import Hud
    from rezhorde.hud_client.terminal.app import TerminalHud

    async def find_room() -> str | None:
        if match is None:
            return room
        found = await Hud.match(url, match or None, options=wanted, code=join_code, ticket=ticket)
        return found.room

    async def main(stop: asyncio.Event) -> None:
        async with Hud(url, name, code=join_code, room=await find_room(), ticket=ticket, compact=True) as hud:
            with surviving_a_closed_terminal():
                await TerminalHud(hud, stop).play()

    try:
        # Textual installs asyncio's eager task factory, which uvloop cannot call on Python 3.13.
        run_until_stopped(main, plain_loop=True)
    except Refused as refusal:
        if refusal.status == 403 and not ticket and "ticket" in str(refusal):
            raise RezhordeError(f"{refusal}, and pass the ticket as --ticket") from refusal
        if refusal.status == 403 and not (join_code or ticket):
            raise RezhordeError(f"{refusal}; pass it as --join-code") from refusal
        raise


@click.command()
@options.url
@option("--count", "How many bots.", type=click.IntRange(1, limits.BOTS), default=1)
@options.together(options.admin_token, options.data, options.log_level)
@_room
@option(
    "--lessons", "A Python file that teaches the bots.  [default: a built-in game's own]", type=options.EXISTING_FILE
)
def bots(
    url: str, count: int, room: str | None, lessons: Path | None, admin_token: str | None, data: Path, log_level: str
) -> None:
    """Add bots that dodge and shoot to a running game. Their runs are not ranked."""
    from rezhorde.authoring.lessons import built_in_lessons
    from rezhorde.hud_client.bots.company import run_bots
    from rezhorde.hud_client.bots.lessons import Lessons

    start_logging(log_level)
    given = Lessons(lessons) if lessons else None
    lessons_for = (lambda _: given) if given else built_in_lessons
    with options.using_admin_token(admin_token, data) as token:
        run_until_stopped(lambda stop: run_bots(options.server_url(url), token, count, stop, room, lessons_for))
