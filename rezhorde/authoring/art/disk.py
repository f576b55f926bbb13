"""Reads a file by the name that a game gives it, in the same way on every system."""

import glob
import os
import unicodedata
from pathlib import Path

from rezhorde.authoring.art.formats import Unusable
from rezhorde.protocol import limits
from rezhorde.protocol.text import closest


def beside(writer: Path, written: str) -> Path:
    """The place that a file means by a name in it. One saved on Windows may have backslashes."""
    return writer.parent / written.strip().replace("\\", "/")


def composed(name: str) -> str:
    """macOS saves an accented letter in a file's name as two characters, and editors write it as one."""
    return unicodedata.normalize("NFC", name)


def read_file(home: Path, place: Path, watched: list[Path]) -> bytes:
    """`home` is the game's folder."""
    if "\0" in str(place):
        raise Unusable("is not a file name")
    watched.append(place)
    try:
        found = _as_on_disk(home, place)
        watched.append(found)
        if not found.is_file():
            raise Unusable("is not a file")
        with found.open("rb") as file:
            content = file.read(limits.ART_FILE_BYTES + 1)
    except OSError as error:
        raise Unusable(f"cannot be read: {error.strerror}") from error
    if len(content) > limits.ART_FILE_BYTES:
        raise Unusable(f"is larger than {limits.ART_FILE_BYTES >> 20} MiB")
    return content


def _as_on_disk(home: Path, place: Path) -> Path:
    """Letter case must match even where the disk ignores it, or the game would break on its way to a Linux host."""
    is_within = place.is_relative_to(home) and place.anchor == home.anchor
    found = home if is_within else place.parent
    for step in place.relative_to(found).parts:
        found /= step if step == ".." else _entry(found, step)
    return found


def _entry(folder: Path, written: str) -> str:
    try:
        names = {composed(name): name for name in os.listdir(folder)} if folder.is_dir() else {}
    except PermissionError:
        # Its files may still be readable.
        return written
    wanted = composed(written)
    if wanted in names:
        return names[wanted]
    for name in names:
        if name.casefold() == wanted.casefold():
            raise Unusable(f"differs in letter case from what is on the disk: write {name!r} for {wanted!r}")
    if below := next(folder.glob(f"*/{glob.escape(written)}"), None):
        raise Unusable(f"is missing; did you mean {below.relative_to(folder).as_posix()!r} for {wanted!r}?")
    near = closest(wanted, list(names))
    raise Unusable(f"is missing; did you mean {near!r} for {wanted!r}?" if near else "is missing")
