"""A node's copies of recordings and art. Those that were used longest ago make room."""

import asyncio
import contextlib
import os
import shutil
from pathlib import Path

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused


class Cache:
    """Only one caller at a time may extend a file."""

    def __init__(self, folder: Path) -> None:
        # Those of an earlier start may be cut short, or from another database.
        shutil.rmtree(folder, ignore_errors=True)
        self._folder = folder
        self._sizes: dict[str, int] = {}
        """The most recently used is last."""

    def path(self, name: str) -> Path:
        return self._folder / name

    def use(self, name: str) -> int:
        """Gives how many of a file's bytes are here."""
        size = self._sizes.pop(name, 0)
        if not size or not self.path(name).exists():
            return 0
        self._sizes[name] = size
        return size

    async def extend(self, name: str, content: bytes) -> None:
        start = self.use(name)
        self._make_room(len(content), but=name)
        try:
            await asyncio.to_thread(_write, self.path(name), start, content)
        except OSError as error:
            self._drop(name)
            raise Refused(503, f"this node cannot keep a copy to read from: {error.strerror}") from error
        self._sizes[name] = start + len(content)

    def _make_room(self, size: int, but: str) -> None:
        for name in [name for name in self._sizes if name != but]:
            has_space = sum(self._sizes.values()) + size <= limits.REPLAY_CACHE_BYTES
            if has_space and len(self._sizes) < limits.REPLAY_CACHE_FILES:
                return
            self._drop(name)

    def _drop(self, name: str) -> None:
        self._sizes.pop(name, None)
        with contextlib.suppress(OSError):
            self.path(name).unlink()


def _write(path: Path, start: int, content: bytes) -> None:
    """At a given place, so that a write whose caller was cancelled can be done again."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600)) as file:
        file.seek(start)
        file.write(content)
