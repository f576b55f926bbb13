"""Serves the whole cluster's recordings and art: it searches the database, and copies what is watched into files."""

import contextlib
import time
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.fair_lock import FairLock, RestingLock
from rezhorde.server.replays import queries
from rezhorde.server.replays.cache import Cache
from rezhorde.server.replays.file import Label
from rezhorde.server.replays.library import InTurn, Library
from rezhorde.server.replays.queries import StoredRecording
from rezhorde.server.replays.recordings import run_page
from rezhorde.server.replays.search import Found, listing_of, outline_of
from rezhorde.server.storage.store import Connection, StorageError, Store
from rezhorde.server.storage.tables import StoredRun

CACHE_FOLDER = "replay-cache"


class NodeLibrary(Library):
    def __init__(self, data: Path, store: Store) -> None:
        self._store = store
        self._cache = Cache(data / CACHE_FOLDER)
        self._lock = FairLock(limits.HTTP_WAIT_S, "too many recordings are being read")
        """Viewers get only one of the store's two readers, so that rooms can still move."""
        self._copying = RestingLock(
            limits.REPLAY_READ_SHARE, limits.HTTP_WAIT_S, "too many recordings are being copied"
        )
        """Viewers can ask in turn for more than the cache holds, and so keep the copying going for ever."""

    async def is_live(self, name: str, address: str) -> bool | None:
        stored = await self._find(name, address)
        return stored.live if stored else None

    async def recording(self, name: str, address: str) -> tuple[Path, int]:
        stored = await self._find(name, address)
        if stored and self._cache.use(name) < stored.size:
            async with self._copying.turn(address), self._lock.turn(address):
                while content := await self._store.read(queries.content_from, name, self._cache.use(name)):
                    await self._cache.extend(name, content)
        return self._cache.path(name), self._cache.use(name)

    async def art(self, file: str, address: str) -> Path | None:
        if not self._cache.use(file):
            async with self._copying.turn(address), self._lock.turn(address):
                if not self._cache.use(file) and (content := await self._store.read(queries.art, file)):
                    await self._cache.extend(file, content)
        return self._cache.path(file) if self._cache.use(file) else None

    async def pages(self, runs: Sequence[StoredRun]) -> list[str | None]:
        names = [run.recording for run in runs if run.recording]
        stored: Container[str] = ()
        # A score table is worth having without its links.
        with contextlib.suppress(StorageError, Refused):
            async with self._lock.turn("score pages"):
                stored = await self._store.read(queries.recordings, names) if names else ()
        return [run_page(run.recording, run.run) if run.recording and run.recording in stored else None for run in runs]

    async def search(self, sought: str, before: str | None, in_turn: InTurn) -> Found:
        async with self._lock.turn("the operator"):
            return await self._store.read(_search, sought.strip().casefold(), before)

    async def _find(self, name: str, address: str) -> StoredRecording | None:
        async with self._lock.turn(address):
            return (await self._store.read(queries.recordings, [name])).get(name)


def _search(db: Connection, sought: str, before: str | None) -> Found:
    """By the rules of search.py."""
    deadline_s = time.monotonic() + limits.REPLAY_SEARCH_S
    found: list[dict[str, Any]] = []
    for stored, labels in _newest_first(db, before):
        outline = outline_of(map(Label.model_validate_json, [stored.opening, *labels]))._replace(to_s=stored.to_s)
        listing = listing_of(stored.name, stored.game, outline, stored.size, sought)
        if listing["runs"] or not sought:
            found.append(listing | {"live": stored.live})
        if len(found) == limits.REPLAYS_LISTED or (sought and time.monotonic() >= deadline_s):
            return Found(found, stored.name if queries.recordings_before(db, stored.name, 1) else None)
    return Found(found, None)


def _newest_first(db: Connection, before: str | None) -> Iterator[tuple[StoredRecording, list[str]]]:
    while page := queries.recordings_before(db, before, limits.REPLAYS_LISTED):
        labels = queries.naming_labels(db, [stored.name for stored in page])
        yield from ((stored, labels[stored.name]) for stored in page)
        before = page[-1].name
