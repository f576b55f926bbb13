"""The pictures and sounds that recordings were played with. Each is on the disk once, until its last recording goes.

Beside a recording lies the list of its files. Only the recordings' writing thread changes anything here.
"""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

from rezhorde.protocol.game.art import FILE_PATTERN
from rezhorde.server.replays import file

ART_FOLDER = "art"
_LIST_SUFFIX = ".art"


class KeptArt:
    def __init__(self, replays: Path, recordings: Collection[str]) -> None:
        self._replays = replays
        self._folder = replays / ART_FOLDER
        self._lists: dict[str, set[str]] = {}
        self._users: Counter[str] = Counter()
        self._sizes: dict[str, int] = {}
        self.total_bytes = 0
        for path in replays.glob(f"*{_LIST_SUFFIX}"):
            if path.stem in recordings:
                self._note_list(path.stem, listed_files(replays, path.stem))
            else:
                _remove(path)
        for path in self._folder.glob("*"):
            if self._users[path.name]:
                self._note_file(path.name, path.stat().st_size)
            else:
                _remove(path)

    def path(self, name: str) -> Path | None:
        path = self._folder / name
        return path if name in self._sizes and path.is_file() else None

    def size_with(self, recording: str, art: Mapping[str, bytes]) -> int:
        """Of all of a recording's art, if it kept this too."""
        sizes = {name: self._sizes.get(name, 0) for name in self._lists.get(recording, ())}
        sizes |= {name: len(content) for name, content in by_name(art).items()}
        return sum(sizes.values())

    def keep(self, recording: str, art: Mapping[str, bytes]) -> None:
        """`art` is by path on the server. The list is written first, so a crash leaves nothing that is not found."""
        contents = by_name(art)
        if unlisted := contents.keys() - self._lists.get(recording, ()):
            file.append(self._list_path(recording), _list_bytes(unlisted))
            self._note_list(recording, unlisted)
        for name in [name for name in contents if not self.path(name)]:
            draft = self._folder / "draft"
            _remove(draft)
            file.append(draft, contents[name])
            os.replace(draft, self._folder / name)
            self._note_file(name, len(contents[name]))

    def release(self, recording: str) -> None:
        names = self._lists.pop(recording, set())
        _remove(self._list_path(recording))
        self.total_bytes -= len(_list_bytes(names))
        self._users -= Counter(names)
        for name in names - self._users.keys():
            self.total_bytes -= self._sizes.pop(name, 0)
            _remove(self._folder / name)

    def _list_path(self, recording: str) -> Path:
        return self._replays / f"{recording}{_LIST_SUFFIX}"

    def _note_list(self, recording: str, names: set[str]) -> None:
        self._lists.setdefault(recording, set()).update(names)
        self._users.update(names)
        self.total_bytes += len(_list_bytes(names))

    def _note_file(self, name: str, size: int) -> None:
        self.total_bytes += size - self._sizes.get(name, 0)
        self._sizes[name] = size


def listed_files(replays: Path, recording: str) -> set[str]:
    return set(re.findall(FILE_PATTERN, _text(replays / f"{recording}{_LIST_SUFFIX}")))


def by_name(art: Mapping[str, bytes]) -> dict[str, bytes]:
    return {path.removeprefix("/art/"): content for path, content in art.items()}


def _list_bytes(names: Collection[str]) -> bytes:
    return "".join(f"{name}\n" for name in sorted(names)).encode()


def _text(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text("ascii", errors="replace")
    return ""


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
