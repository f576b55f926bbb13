"""The `rezhorde` command group."""

from typing import Any

import click

from rezhorde.cli import games, load, parts, players, up
from rezhorde.protocol.errors import RezhordeError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except RezhordeError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="rezhorde")
def cli() -> None:
    """A multiplayer horde game server. Start with `rezhorde up`.

    Every option can also come from the environment: --mqtt-port is REZHORDE_MQTT_PORT.
    """


for _command in (
    up.up,
    *(players.play, players.bots),
    *(parts.server, parts.rezzer, parts.broker, parts.broker_files),
    *(games.init, games.check, games.schema, games.simulate),
    *(load.load, load.compare),
):
    cli.add_command(_command)
