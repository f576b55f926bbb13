"""The files of a game's art: finds each, checks that a browser can use it, and names it by its content."""

import hashlib
import io
import os
import unicodedata
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.art import HASH_CHARS, PICTURE_TYPES, SOUND_TYPES
from rezhorde.protocol.text import closest

# Pillow's names for the formats. A camera's JPEG often holds a second picture, which makes it an MPO.
_ENDINGS = {"PNG": "png", "JPEG": "jpg", "MPO": "jpg", "GIF": "gif", "WEBP": "webp", "BMP": "bmp"}
_OPENED = [name for name in _ENDINGS if name != "MPO"]
_BUILT_IN = Path(os.path.abspath(__file__)).parents[1] / "games"
_TOO_WIDE = f"a side may have {limits.PICTURE_SIDE_PX} pixels"


class ArtError(RezhordeError):
    """Begins with the file's name."""


@dataclass(frozen=True)
class ArtFile:
    name: str
    """As the game knows it."""
    path: str
    """On the server."""
    content: bytes
    width: int = 0
    """0 for a sound."""
    height: int = 0
    animated: bool = False


class ArtFiles:
    def __init__(self, home: Path, watched: list[Path]) -> None:
        """Names are relative to the folder `home`. Each file that is looked for is added to `watched`."""
        self._home = home
        self._watched = watched
        self.loaded: dict[str, ArtFile] = {}

    def picture(self, place: Path) -> ArtFile:
        name = self.name_of(place)
        if name in self.loaded and self.loaded[name].width:
            return self.loaded[name]
        content = self.read(place)
        ending, (width, height), animated = _examine_picture(name, content)
        return self._add(ArtFile(name, _path_for(content, ending), content, width, height, animated))

    def sound(self, place: Path) -> ArtFile:
        import filetype

        name = self.name_of(place)
        if name in self.loaded and not self.loaded[name].width:
            return self.loaded[name]
        content = self.read(place)
        found = filetype.audio_match(content)
        if found is None or found.extension not in SOUND_TYPES:
            raise ArtError(f"{name} is not a sound that browsers play; save it as {_one_of(SOUND_TYPES)}")
        return self._add(ArtFile(name, _path_for(content, found.extension), content))

    def keep_only(self, names: Collection[str]) -> None:
        self.loaded = {name: file for name, file in self.loaded.items() if name in names}

    def name_of(self, place: Path) -> str:
        """Clients see it, so it never tells where the game is."""
        whole = Path(os.path.abspath(place))
        if whole.is_relative_to(_BUILT_IN):
            return f"rezhorde:{whole.relative_to(_BUILT_IN).as_posix()}"
        return _composed(Path(os.path.relpath(whole, self._home)).as_posix())

    def read(self, place: Path) -> bytes:
        name = self.name_of(place)
        if "\0" in name:
            raise ArtError(f"{name!r} is not a file name")
        self._watched.append(place)
        try:
            found = _as_on_disk(self._home, place)
            self._watched.append(found)
            if not found.is_file():
                raise ArtError(f"{name} is not a file")
            with found.open("rb") as file:
                content = file.read(limits.ART_FILE_BYTES + 1)
        except _Absent as absent:
            raise ArtError(f"{name} {absent}") from None
        except OSError as error:
            raise ArtError(f"{name} cannot be read: {error.strerror}") from error
        if len(content) > limits.ART_FILE_BYTES:
            raise ArtError(f"{name} is larger than {limits.ART_FILE_BYTES >> 20} MiB")
        return content

    def _add(self, file: ArtFile) -> ArtFile:
        files = [*self.loaded.values(), file]
        if len(files) > limits.ART_FILES:
            raise ArtError(f"{file.name} is one too many: a game may have {limits.ART_FILES} pictures and sounds")
        if sum(len(one.content) for one in files) > limits.ART_BYTES:
            raise ArtError(f"{file.name} takes the game's pictures and sounds past {limits.ART_BYTES >> 20} MiB")
        if sum(one.width * one.height for one in files) > limits.ART_PIXELS:
            raise ArtError(f"{file.name} takes the game's pictures past {limits.ART_PIXELS:,} pixels")
        self.loaded[file.name] = file
        return file


def beside(writer: Path, written: str) -> Path:
    """The place that a file means by a name in it. One saved on Windows may have backslashes."""
    return writer.parent / written.strip().replace("\\", "/")


class _Absent(Exception):
    pass


def _as_on_disk(home: Path, place: Path) -> Path:
    """Letter case must match even where the disk ignores it, or the game would break on its way to a Linux host."""
    steps = place.relative_to(home).parts if place.is_relative_to(home) else (place.name,)
    found = place.parents[len(steps) - 1] if steps else place
    for step in steps:
        found /= step if step == ".." else _entry(found, _composed(step))
    return found


def _entry(folder: Path, wanted: str) -> str:
    names = {_composed(name): name for name in os.listdir(folder)} if folder.is_dir() else {}
    if wanted in names:
        return names[wanted]
    for name in names:
        if name.casefold() == wanted.casefold():
            raise _Absent(f"differs in letter case from what is on the disk: write {name!r} for {wanted!r}")
    near = closest(wanted, list(names))
    raise _Absent(f"is missing; did you mean {near!r} for {wanted!r}?" if near else "is missing")


def _composed(name: str) -> str:
    """macOS saves an accented letter in a file's name as two characters, and editors write it as one."""
    return unicodedata.normalize("NFC", name)


def _examine_picture(name: str, content: bytes) -> tuple[str, tuple[int, int], bool]:
    """Its ending, its size as a browser shows it, and whether it is animated."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=_OPENED) as image,
        ):
            if max(image.size) > limits.PICTURE_SIDE_PX:
                raise ArtError(f"{name} is {image.width} x {image.height}, and {_TOO_WIDE}")
            ending = _ENDINGS[str(image.format)]
            animated = ending != "jpg" and getattr(image, "is_animated", False)
            image.load()
            ImageOps.exif_transpose(image, in_place=True)
            return ending, image.size, animated
    except Image.DecompressionBombError as error:
        raise ArtError(f"{name} is far too large: {_TOO_WIDE}") from error
    except UnidentifiedImageError as error:
        raise ArtError(f"{name} is not a picture of a supported format; save it as {_one_of(PICTURE_TYPES)}") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise ArtError(f"{name} is damaged or cut short ({error})") from error


def _one_of(endings: Collection[str]) -> str:
    *others, last = (ending.upper() for ending in endings)
    return f"{', '.join(others)} or {last}"


def _path_for(content: bytes, ending: str) -> str:
    return f"/art/{hashlib.sha256(content).hexdigest()[:HASH_CHARS]}.{ending}"
