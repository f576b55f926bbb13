"""What the routes need of recordings and kept art, and a single server's answers. node_library.py has a node's."""

import functools
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Protocol

from rezhorde.server.replays.recordings import Recordings
from rezhorde.server.replays.search import Found, search
from rezhorde.server.storage.tables import StoredRun

InTurn = Callable[[Callable[[], Found]], Awaitable[Found]]
"""Runs a search of files off the thread of the ticks."""


class Library(Protocol):
    """Each `address` is the viewer's, so that viewers can take turns."""

    async def is_live(self, name: str, address: str) -> bool | None:
        """Whether a recording shows a run that is still going on. None if there is no such recording."""

    async def recording(self, name: str, address: str) -> tuple[Path, int]:
        """Its file, and that file's size."""

    async def art(self, file: str, address: str) -> Path | None: ...

    async def pages(self, runs: Sequence[StoredRun]) -> list[str | None]:
        """Where each run can be watched."""

    async def search(self, sought: str, before: str | None, in_turn: InTurn) -> Found: ...


class FolderLibrary(Library):
    def __init__(self, recordings: Recordings) -> None:
        self._recordings = recordings

    async def is_live(self, name: str, address: str) -> bool | None:
        return name in self._recordings.withheld if name in self._recordings.sizes else None

    async def recording(self, name: str, address: str) -> tuple[Path, int]:
        await self._recordings.settle()
        return self._recordings.path(name), self._recordings.sizes[name]

    async def art(self, file: str, address: str) -> Path | None:
        return self._recordings.art.path(file)

    async def pages(self, runs: Sequence[StoredRun]) -> list[str | None]:
        return [self._recordings.page(run.recording, run.run) for run in runs]

    async def search(self, sought: str, before: str | None, in_turn: InTurn) -> Found:
        recordings = self._recordings
        found = await in_turn(functools.partial(search, recordings.sizes.copy(), recordings.path, sought, before))
        return Found([one | {"live": one["id"] in recordings.withheld} for one in found.recordings], found.next)
