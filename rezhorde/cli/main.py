"""The `rezhorde` command group."""

from importlib import import_module
from typing import Any

import click

from rezhorde.protocol.errors import RezhordeError

# Each process of a stack loads only its own command's module.
_MODULES = {
    "up": ("up",),
    "players": ("play", "bots"),
    "parts": ("server", "rezzer", "broker", "broker-files"),
    "games": ("init", "check", "schema", "simulate"),
    "load": ("load", "compare"),
    "importing": ("import-data",),
}
_HOMES = {command: module for module, commands in _MODULES.items() for command in commands}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For a name that is none of them all are loaded, so that click can suggest one.
        for name in [cmd_name] if cmd_name in _HOMES else _HOMES:
            self.add_command(getattr(import_module(f"rezhorde.cli.{_HOMES[name]}"), name.replace("-", "_")))
        return self.commands.get(cmd_name)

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
