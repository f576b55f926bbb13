"""The files of a game's art: reads each once, names it for clients, and keeps them all within the limits."""

import contextlib
import hashlib
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from rezhorde.authoring.art import formats
from rezhorde.authoring.art.disk import composed, read_file
from rezhorde.authoring.art.formats import Facts, Unusable
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.art import HASH_CHARS


class ArtError(RezhordeError):
    """Begins with the file's name."""


@dataclass(frozen=True)
class ArtFile:
    name: str
    """As the game knows it."""
    path: str
    """On the server."""
    content: bytes
    facts: Facts

    @property
    def width(self) -> int:
        return self.facts.width

    @property
    def height(self) -> int:
        return self.facts.height


class ArtFiles:
    def __init__(self, home: Path, built_in: Path, watched: list[Path]) -> None:
        """Names are relative to the folder `home` or `built_in`. Each file that is looked for joins `watched`."""
        self._home = home
        self._built_in = Path(os.path.abspath(built_in))
        self._watched = watched
        self._loaded: dict[tuple[str, Callable[[bytes], Facts]], ArtFile] = {}

    @property
    def loaded(self) -> list[ArtFile]:
        return list(self._loaded.values())

    def picture(self, place: Path) -> ArtFile:
        return self._load(place, formats.of_picture)

    def sound(self, place: Path) -> ArtFile:
        return self._load(place, formats.of_sound)

    def read(self, place: Path) -> bytes:
        """A file that is not published."""
        with self._naming(place):
            return read_file(self._home, place, self._watched)

    def keep_only(self, names: Collection[str]) -> None:
        self._loaded = {key: file for key, file in self._loaded.items() if file.name in names}

    def shown(self, place: Path) -> str:
        """For a message to the game's maker."""
        name = self._near_name(place) or os.path.normpath(place)
        return name if name.isprintable() else repr(name)

    def _near_name(self, place: Path) -> str | None:
        """None unless the file is in the game's folder or beside it, or is built in."""
        whole, home = Path(os.path.abspath(place)), Path(os.path.abspath(self._home))
        for prefix, folder in (("rezhorde:", self._built_in), ("", home), ("../", home.parent)):
            if whole.is_relative_to(folder):
                return prefix + composed(whole.relative_to(folder).as_posix())
        return None

    def _load(self, place: Path, examine: Callable[[bytes], Facts]) -> ArtFile:
        key = (os.path.abspath(place), examine)
        if key not in self._loaded:
            with self._naming(place):
                content = read_file(self._home, place, self._watched)
                facts, digest = examine(content), hashlib.sha256(content).hexdigest()[:HASH_CHARS]
                # Clients see the name, so it must not spell out the host's other folders.
                name = self._near_name(place) or f"{digest[:8]}:{composed(place.name)}"
                file = ArtFile(name, f"/art/{digest}.{facts.ending}", content, facts)
                _require_within_limits([*self.loaded, file])
            self._loaded[key] = file
        return self._loaded[key]

    @contextlib.contextmanager
    def _naming(self, place: Path) -> Iterator[None]:
        try:
            yield
        except Unusable as cause:
            raise ArtError(f"{self.shown(place)} {cause}") from cause


def _require_within_limits(files: list[ArtFile]) -> None:
    if len(files) > limits.ART_FILES:
        raise Unusable(f"is one too many: a game may have {limits.ART_FILES} pictures and sounds")
    if sum(len(file.content) for file in files) > limits.ART_BYTES:
        raise Unusable(f"takes the game's pictures and sounds past {limits.ART_BYTES >> 20} MiB")
    if sum(file.width * file.height for file in files) > limits.ART_PIXELS:
        raise Unusable(f"takes the game's pictures past {limits.ART_PIXELS:,} pixels")
    if sum(file.facts.seconds for file in files) > limits.SOUND_S:
        raise Unusable(f"takes the game's sounds past {limits.SOUND_S} s, in which stereo counts twice")
