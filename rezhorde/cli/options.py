"""Options that several commands share. Every option can also be set as REZHORDE_<ITS_NAME>."""

import contextlib
import dataclasses
import functools
import ipaddress
import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from rezhorde.hosting.data_folder import ADMIN_TOKEN_FILE, read_token
from rezhorde.hosting.settings import OFFERED_BY_DEFAULT, HostingSettings, variable
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.wire.topics import ARENA_PATTERN

if TYPE_CHECKING:
    from rezhorde.authoring.game_file import Sources
    from rezhorde.protocol.game.models import Game
    from rezhorde.protocol.wire.api import BrokerAddress
    from rezhorde.server.package import Package

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]
PORT = click.IntRange(1, 65535)
SEED = click.IntRange(0, 1 << 62)
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
BROKERS = click.Choice(["embedded", "mosquitto"])


class Number(click.FloatRange):
    """A range that NaN does not slip through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("nan is not a number", param, ctx)
        return number


@dataclass(frozen=True)
class HostOptions:
    """What `up` and `server` both take."""

    host: str
    port: int
    data: Path
    seed: int | None
    admin_token: str | None = field(repr=False)
    rezzer_token: str | None = field(repr=False)
    hosting: HostingSettings

    def require_shared_token(self) -> None:
        if self.hosting.database and not self.admin_token:
            raise click.UsageError("--database needs REZHORDE_ADMIN_TOKEN, which must be the same on all nodes")


def option(flag: str, help_text: str, *names: str, **settings: Any) -> Callable[[F], F]:
    return click.option(flag, *names, help=help_text, envvar=variable(flag), show_default=True, **settings)


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def gathered(argument: str, group: type) -> Decorator:
    """Passes a command the options that a dataclass has fields for as one argument, an instance of it."""
    names = [one.name for one in dataclasses.fields(group)]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(command)
        def gather(**values: object) -> None:
            members = {name: values.pop(name) for name in names}
            values[argument] = group(**members)
            command(**values)

        return gather

    return decorate


def checked(parse: Callable[[str], object]) -> Callable[[click.Context, click.Parameter, Any], Any]:
    """An option's callback that leaves its text as it is, but exits with status 2 if `parse` rejects it."""

    def check(_context: click.Context, _parameter: click.Parameter, value: Any) -> Any:
        for text in value if isinstance(value, tuple) else [value] if value is not None else []:
            try:
                parse(text)
            except (ValueError, RezhordeError) as error:
                raise click.BadParameter(str(error)) from error
        return value

    return check


def _room_options(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, object]:
    wanted = {}
    for text in given:
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"{text!r} should be NAME=VALUE, such as difficulty=hard")
        wanted[name] = _option_value(value)
    return wanted


def _option_value(text: str) -> object:
    """A number, true, false or a quoted text is read as in JSON. Anything else is text as it stands."""
    try:
        value = json.loads(text, parse_constant=str)
    except ValueError:
        return text
    return value if isinstance(value, str | int | float) else text


def server_url(text: str) -> str:
    from rezhorde.protocol.http import base_url

    return base_url(text)


def public_url(text: str) -> str:
    """It is printed and handed to players, so it keeps no password."""
    from rezhorde.protocol.http import without_login

    return without_login(server_url(text))


def broker_address(text: str) -> "BrokerAddress":
    from rezhorde.protocol.wire.api import BrokerAddress

    return BrokerAddress.parse(text)


def is_arena_name(text: str) -> bool:
    return re.fullmatch(ARENA_PATTERN, text) is not None


def _arena_name(text: str) -> None:
    if not is_arena_name(text):
        raise ValueError("use up to 32 lower-case letters, digits, - and _")


def _token(text: str) -> None:
    if not (text.isascii() and text.isprintable()) or text != text.strip():
        raise ValueError("use printable ASCII without spaces at the ends")


def require_mosquitto_for(ws_port: int | None, broker: str) -> None:
    if ws_port and broker != "mosquitto":
        raise click.UsageError("--ws-port is for --broker mosquitto. The embedded broker needs no port of its own.")


def require_own_names(games: "list[Game]") -> None:
    """Rooms and scores know a game by its name. The same game may be named twice, with or without --cap."""
    known: dict[str, Game] = {}
    for game in games:
        if known.setdefault(game.name, game).model_copy(update={"cap": game.cap}) != game:
            raise click.UsageError(f"two games are called {game.name!r}; give one of them another `name`")


def game_of(source: str, cap: int | None = None, flag: str = "--game") -> "Game":
    """The game that an option names, or exit status 2."""
    from rezhorde.authoring.game_file import load_game

    try:
        game = load_game(source)
    except RezhordeError as error:
        raise click.BadParameter(str(error), param_hint=flag) from error
    return game.model_copy(update={"cap": cap}) if cap else game


def package_of(source: str, cap: int | None = None, sources: "Sources | None" = None) -> "Package":
    """The same with its script, which is run."""
    from rezhorde.authoring.packages import load_package

    try:
        return load_package(source, cap, sources)
    except RezhordeError as error:
        raise click.BadParameter(str(error), param_hint="--game") from error


@contextlib.contextmanager
def using_admin_token(given: str | None, data: Path) -> Iterator[str]:
    """The given token, or else the data folder's. That may be another server's, so its refusal names the file."""
    from rezhorde.protocol.http import WrongToken

    path = data / ADMIN_TOKEN_FILE
    remedy = f"Set REZHORDE_ADMIN_TOKEN, or point --data at the server's folder with {ADMIN_TOKEN_FILE}."
    token = given or read_token(path)
    if not token:
        raise click.UsageError(f"this needs the admin token. {remedy}")
    try:
        yield token
    except WrongToken as refusal:
        if given:
            raise
        raise RezhordeError(f"{refusal}; it was read from {path}. {remedy}") from refusal


url: Decorator = option(
    "--url", "The server's address.", default="http://127.0.0.1:8080", callback=checked(server_url), metavar="URL"
)
host: Decorator = option("--host", "The address to listen on.", default="127.0.0.1")
port: Decorator = option("--port", "The HTTP port.", type=PORT, default=8080)
data: Decorator = option("--data", "The folder for scores, logins and tokens.", type=FOLDER, default="rezhorde-data")
grants: Decorator = option("--grants", "The folder where servers list logins.  [default: DATA/grants]", type=FOLDER)
mqtt_port: Decorator = option("--mqtt-port", "The broker's port.", type=PORT, default=1883)
ws_port: Decorator = option("--ws-port", "A port for Mosquitto's own WebSocket listener.", type=PORT)
broker: Decorator = option("--broker", "Which broker to run.", type=BROKERS, default="embedded")
direct_broker: Decorator = option(
    "--broker-url", "Reach the broker here, not where the server says.", callback=checked(broker_address), metavar="URL"
)
seed: Decorator = option("--seed", "Seeds the random choices.", type=SEED)
game: Decorator = option(
    "--game",
    "A built-in game or a game file.",
    default=HostingSettings.game,
    metavar="garage|nightshift|holdout|field|FILE",
)
arena: Decorator = option(
    "--arena", "Names this game's topics.", default=HostingSettings.arena, callback=checked(_arena_name)
)
behaviours: Decorator = option("--behaviours", "A Python file of custom monster behaviours.", type=EXISTING_FILE)
lessons: Decorator = option(
    "--lessons", "A Python file that teaches the bots.  [default: bots.py beside the game]", type=EXISTING_FILE
)
room_options: Decorator = option(
    "--option",
    "One of the game's options; repeatable.",
    "wanted",
    multiple=True,
    callback=_room_options,
    metavar="NAME=VALUE",
)
admin_token: Decorator = option("--admin-token", "The admin token.  [default: kept in DATA]", callback=checked(_token))
rezzer_token: Decorator = option(
    "--rezzer-token", "The token that rezzers join with.  [default: kept in DATA]", callback=checked(_token)
)
log_level: Decorator = option(
    "--log-level",
    "How much to log.",
    type=click.Choice(["debug", "info", "warning", "error"]),
    default=HostingSettings.log_level,
)
# A command that takes these takes `behaviours` and `ws_port` too, wherever its help lists them best.
hosting: Decorator = together(
    game,
    option("--cap", "The most monsters at once.  [default: the game's]", type=click.IntRange(1, limits.CAP)),
    option("--watch", "Put each save of the game's files into play at once.", is_flag=True),
    arena,
    option(
        "--rooms",
        "The most private rooms at once.",
        type=click.IntRange(0, limits.MOST_ROOMS),
        default=HostingSettings.rooms,
    ),
    option(
        "--offer",
        f"A game for private rooms, beside --game; repeatable.  [default: {', '.join(OFFERED_BY_DEFAULT)}]",
        multiple=True,
        type=click.Path(),
        metavar="NAME|FILE",
    ),
    option("--join-code", "A code that new players must give."),
    option(
        "--joins",
        "New players from one address at once, and again in each ten minutes.",
        type=click.IntRange(1, 1_000_000),
        default=HostingSettings.joins,
    ),
    option(
        "--public-url", "The address that players use, behind a proxy.", callback=checked(server_url), metavar="URL"
    ),
    option("--public-mqtt", "A broker address to advertise.", callback=checked(broker_address), metavar="URL"),
    option("--public-ws-url", "The broker's own WebSocket listener, to advertise in place of /mqtt.", metavar="URL"),
    option(
        "--trusted-proxy",
        "An address or network whose X-Forwarded headers are believed; repeatable.",
        multiple=True,
        callback=checked(ipaddress.ip_network),
    ),
    option("--allow-origin", "Another site whose pages may join, or *; repeatable.", multiple=True),
    option(
        "--replay-mb",
        "The disk space for replays, in megabytes; 0 records none.",
        type=click.IntRange(0, 1_000_000),
        default=HostingSettings.replay_mb,
    ),
    option("--tickets-only", "Let nobody join, open a room or be matched without a ticket.", is_flag=True),
    option("--database", "A PostgreSQL to share with other nodes.  [default: SQLite, in DATA]", metavar="URL"),
    option(
        "--node-url",
        "Where other nodes reach this one.  [default: the address that it listens on]",
        callback=checked(server_url),
        metavar="URL",
    ),
    option("--public-metrics", "Serve /metrics without the admin token.", is_flag=True),
    log_level,
    gathered("hosting", HostingSettings),
)
