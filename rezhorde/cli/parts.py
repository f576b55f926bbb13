"""The commands that run one part of a stack."""

import asyncio
import contextlib
import ipaddress
import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rezhorde.cli import options
from rezhorde.cli.options import option
from rezhorde.hosting import data_folder
from rezhorde.hosting.ports import CONTAINER_ADVICE, hidden_in_container, lan_urls
from rezhorde.hosting.process import run_until_stopped, start_logging
from rezhorde.hosting.settings import OFFERED_BY_DEFAULT
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.mqtt.grants import write_private

if TYPE_CHECKING:
    from rezhorde.server.package import Package
    from rezhorde.server.settings import Settings

_TOKEN_WAIT_S = 30.0
_token_file: options.Decorator = option(
    "--rezzer-token-file", "Where the rezzer token is kept.  [default: in DATA]", type=options.FILE
)


@dataclass(frozen=True)
class ServerOptions(options.HostOptions):
    broker_url: str
    broker_ca: Path | None
    broker_exposed: bool
    grants: Path | None
    rezzer_token_file: Path | None


@click.command()
@options.host
@options.port
@option(
    "--broker-url",
    "The broker: mqtt://, or mqtts:// for TLS.",
    default="mqtt://127.0.0.1:1883",
    callback=options.checked(options.broker_address),
)
@option("--broker-ca", "The certificate that signed the broker's, if no public one did.", type=options.EXISTING_FILE)
@option("--broker-exposed", "Clients can reach the broker's port on this host, and need no relay.", is_flag=True)
@options.together(options.data, options.grants, options.admin_token, options.rezzer_token, _token_file)
@options.together(options.seed, options.behaviours, options.ws_port, options.hosting)
@options.gathered("given", ServerOptions)
def server(given: ServerOptions) -> None:
    """Run the monster server alone, on an existing broker."""
    from rezhorde.authoring.game_file import Sources, built_in_path

    given.require_shared_token()
    hosting = given.hosting
    start_logging(hosting.log_level)
    # By their files, so that a game in the working folder is never offered, and its script run, unasked.
    offered = hosting.offer or [str(built_in_path(name)) for name in OFFERED_BY_DEFAULT]
    sources = {name: Sources() for name in (hosting.game, *offered)}
    caps = {hosting.game: hosting.cap}
    packages = {name: options.package_of(name, caps.get(name), found) for name, found in sources.items()}
    package, offers = packages[hosting.game], tuple(packages[name] for name in offered)
    if hosting.offer:
        options.require_own_names([package.game, *(offer.game for offer in offers)])
    with data_folder.sole_use(given.data):
        from rezhorde.authoring.watching import WatchedGame, saves
        from rezhorde.server.main import serve

        for warning in (warning for found in sources.values() for warning in found.warnings):
            logging.getLogger("rezhorde.server").warning("%s", warning)
        if not hosting.public_url and hidden_in_container(given.host, given.port):
            logging.getLogger("rezhorde.server").info("%s", CONTAINER_ADVICE)
        settings = _server_settings(given, package, offers)
        watched = [
            WatchedGame(name, packages[name], found.files, caps.get(name), hosting.behaviours)
            for name, found in sources.items()
            if hosting.watch
        ]
        run_until_stopped(lambda stop: serve(settings, stop, saves(watched) if hosting.watch else None))


def _server_settings(given: ServerOptions, package: "Package", offers: "tuple[Package, ...]") -> "Settings":
    """A token that was not given is read from its file, or made there."""
    from importlib.resources import files

    from rezhorde.server.settings import Settings

    hosting = given.hosting
    admin_token_file = given.data / data_folder.ADMIN_TOKEN_FILE
    rezzer_token_file = given.rezzer_token_file or given.data / data_folder.REZZER_TOKEN_FILE
    return Settings(
        package=package,
        offers=offers,
        rooms=hosting.rooms,
        host=given.host,
        port=given.port,
        arena=hosting.arena,
        data=given.data,
        grants=given.grants or given.data / data_folder.GRANTS_FOLDER,
        broker=options.broker_address(given.broker_url),
        broker_ca=given.broker_ca,
        broker_exposed=given.broker_exposed,
        ws_port=hosting.ws_port,
        pages=Path(str(files("rezhorde.hud_client") / "static")),
        admin_token=given.admin_token or data_folder.kept_token(admin_token_file),
        rezzer_token=given.rezzer_token or data_folder.kept_token(rezzer_token_file),
        join_code=hosting.join_code,
        tickets_only=hosting.tickets_only,
        joins_per_address=hosting.joins,
        public_url=options.public_url(hosting.public_url) if hosting.public_url else None,
        lan_url=next(iter(lan_urls(given.host, given.port)), None),
        public_mqtt=options.broker_address(hosting.public_mqtt) if hosting.public_mqtt else None,
        public_ws_url=hosting.public_ws_url,
        trusted_proxies=tuple(map(ipaddress.ip_network, hosting.trusted_proxy)),
        allowed_origins=tuple(origin.rstrip("/").lower() for origin in hosting.allow_origin),
        public_metrics=hosting.public_metrics,
        replay_bytes=hosting.replay_mb * 1_000_000,
        seed=given.seed,
        database=hosting.database,
        node_url=options.server_url(hosting.node_url) if hosting.node_url else _own_url(given.host, given.port),
    )


def _own_url(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):
        return next(iter(lan_urls(host, port)), f"http://127.0.0.1:{port}")
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@click.command()
@options.together(options.url, options.rezzer_token, _token_file, options.data, options.behaviours)
@options.together(options.direct_broker, options.seed, options.log_level)
def rezzer(
    url: str,
    rezzer_token: str | None,
    rezzer_token_file: Path | None,
    data: Path,
    behaviours: Path | None,
    broker_url: str | None,
    seed: int | None,
    log_level: str,
) -> None:
    """Run one rezzer. It needs only the server's address and the rezzer token."""
    start_logging(log_level)
    token = rezzer_token or _await_token(rezzer_token_file) or _token_at_hand(data)
    from rezhorde.rezzer.service import RezzerService

    broker = options.broker_address(broker_url) if broker_url else None
    run_until_stopped(RezzerService(options.server_url(url), token, behaviours, seed, broker).run)


def _await_token(path: Path | None) -> str | None:
    """A server that starts at the same moment may not have written the file yet."""
    deadline_s = time.monotonic() + _TOKEN_WAIT_S
    while path and time.monotonic() < deadline_s:
        if token := data_folder.read_token(path):
            return token
        time.sleep(0.2)
    if path:
        raise RezhordeError(f"no token appeared in {path} within {_TOKEN_WAIT_S:.0f} s")
    return None


def _token_at_hand(data: Path) -> str:
    name = data_folder.REZZER_TOKEN_FILE
    if token := os.environ.get("REZHORDE_ADMIN_TOKEN") or data_folder.read_token(data / name):
        return token
    raise click.UsageError(
        f"this needs the rezzer token, which is in {name} in the server's data folder. "
        "Set REZHORDE_REZZER_TOKEN, or pass --rezzer-token."
    )


@click.command()
@options.together(options.host, options.mqtt_port, options.broker, options.data, options.grants, options.log_level)
@options.ws_port
def broker(
    host: str, mqtt_port: int, ws_port: int | None, broker: str, data: Path, grants: Path | None, log_level: str
) -> None:
    """Run a broker alone. It follows the logins that servers write to the grants folder."""
    options.require_mosquitto_for(ws_port, broker)
    from rezhorde.broker.main import run_broker

    start_logging(log_level)
    folder = grants or data / data_folder.GRANTS_FOLDER
    run_until_stopped(lambda stop: run_broker(broker, host, mqtt_port, folder, stop, ws_port))


@click.command("broker-files")
@click.argument("arenas", nargs=-1, required=True, metavar="ARENA=DATA...")
@option("--out", "The folder to write.", type=options.FOLDER, required=True)
@option("--spare-players", "Logins for players yet to join.", type=click.IntRange(1, 10_000), default=1000)
@option("--spare-rezzers", "Logins for rezzers yet to start.", type=click.IntRange(1, 10_000), default=200)
@option("--bot-logins", "Logins for bots and load tests.", type=click.IntRange(0, limits.BOTS), default=500)
def broker_files(arenas: tuple[str, ...], out: Path, spare_players: int, spare_rezzers: int, bot_logins: int) -> None:
    """Write the logins, rules and settings for a Mosquitto that you run yourself.

    Name each arena and its server's data folder, as in main=rezhorde-data. Run it again, and reload Mosquitto,
    before the spare logins run out.
    """
    from rezhorde.broker.accounts import accounts_of
    from rezhorde.broker.mosquitto import settings_text, write_logins
    from rezhorde.server.accounts.keyring import Series
    from rezhorde.server.accounts.logins import Logins
    from rezhorde.server.storage.journal import Journal
    from rezhorde.server.storage.sqlite import SqliteStore

    pool = {Series.PLAYER: spare_players, Series.REZZER: spare_rezzers, Series.BOT: bot_logins}
    grants = []
    for entry in arenas:
        arena, _, folder = entry.partition("=")
        if not folder or not options.is_arena_name(arena):
            raise click.BadParameter(f"{entry!r} should look like main=rezhorde-data", param_hint="ARENA=DATA")
        with contextlib.closing(SqliteStore(Path(folder))) as store:
            logins = asyncio.run(Logins.load(store, Journal(Path(folder), store), arena, pool))
            grants.append(logins.grants(logins.granted()))
    accounts, settings = accounts_of(grants), out / "mosquitto.conf"
    try:
        write_logins(out, accounts)
        if not settings.exists():
            listener = "# For TLS: listener 8883, with certfile and keyfile lines.\nlistener 1883 127.0.0.1"
            write_private(settings, settings_text(out.resolve(), listener))
    except OSError as error:
        raise RezhordeError(f"{out} cannot be written: {error.strerror}") from error
    click.echo(
        f"Wrote {len(accounts)} logins to {out}. Let Mosquitto's user read that folder, then start or reload it."
    )
