"""The command that takes a single server's data into a cluster."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from rezhorde.cli.options import option
from rezhorde.protocol.errors import RezhordeError


@click.command("import-data")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@option("--database", "The PostgreSQL to copy it into, on which no node is running.", metavar="URL", required=True)
def import_data(folder: Path, database: str) -> None:
    """Copy a stopped server's data folder into an empty PostgreSQL.

    The folder is left as it was.
    """
    from rezhorde.server.importing import import_folder

    with _without_server(folder):
        counts = import_folder(folder, database)
    click.echo(f"Imported {folder}. " + ", ".join(f"{table}: {count}" for table, count in counts.items()))


@contextlib.contextmanager
def _without_server(folder: Path) -> Iterator[None]:
    """Holds the lock that a server takes. `data_folder.sole_use` would write to the folder."""
    with contextlib.ExitStack() as held:
        try:
            _lock(held.enter_context((folder / "server.lock").open("rb")).fileno())
        except FileNotFoundError:
            pass
        except OSError as error:
            is_held = error.filename is None
            why = f"a server is using {folder}. Stop it first." if is_held else f"{folder} cannot be read: {error}"
            raise RezhordeError(why) from None
        yield


def _lock(descriptor: int) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
