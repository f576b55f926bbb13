"""The data folder's lock and tokens."""

import contextlib
import secrets
from collections.abc import Iterator
from pathlib import Path

from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.mqtt.grants import write_private

ADMIN_TOKEN_FILE = "admin.token"
REZZER_TOKEN_FILE = "rezzer.token"
GRANTS_FOLDER = "grants"


@contextlib.contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    # Rezzers read their token with this module, and are a megabyte smaller without the lock.
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        held = FileLock(folder / "server.lock", timeout=0, mode=0o600).acquire()
    except Timeout:
        raise RezhordeError(f"another server is using {folder}. Stop it, or choose another --data folder.") from None
    except OSError as error:
        raise RezhordeError(f"{folder} cannot be the data folder: {error.strerror}. Choose another --data.") from error
    with held:
        yield


def read_token(path: Path) -> str | None:
    try:
        return path.read_text(encoding="utf-8-sig").strip() or None
    except FileNotFoundError:
        return None
    except (OSError, UnicodeError) as error:
        raise RezhordeError(f"the token in {path} cannot be read: {error}") from error


def kept_token(path: Path) -> str:
    """The token in a file, made on first use."""
    if token := read_token(path):
        return token
    token = secrets.token_hex(20)
    try:
        write_private(path, f"{token}\n")
    except OSError as error:
        raise RezhordeError(f"a token cannot be written to {path}: {error.strerror}") from error
    return token
