"""Writes a result's files, so that a finished run is never lost."""

import tempfile
from pathlib import Path

_PROBE_BYTES = 64 << 10


def why_unwritable(path: Path) -> str | None:
    """Found by trying, before the run: permissions alone say nothing of a full disk."""
    try:
        if path.exists():
            path.open("ab").close()
        else:
            with tempfile.TemporaryFile(dir=path.parent, buffering=0) as probe:
                probe.write(bytes(_PROBE_BYTES))
    except OSError as error:
        return error.strerror
    return None


def save(path: Path, text: str) -> str | None:
    """Returns what went wrong, if anything, and where the text is now."""
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        return f"{path} cannot be written ({error.strerror}); {_rescue(path, text)}"
    return None


def _rescue(path: Path, text: str) -> str:
    try:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=f"-{path.name}", delete=False) as spare:
            spare.write(text)
    except OSError:
        return f"here it is:\n{text}"
    return f"it is in {spare.name}"
