"""A node's recordings. Their parts wait in memory and go to the database, where the room's next node carries on."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from pathlib import Path

from rezhorde.protocol import limits
from rezhorde.server.package import Package
from rezhorde.server.replays import file, queries
from rezhorde.server.replays.kept_art import by_name
from rezhorde.server.replays.queries import StoredPart, StoredRecording
from rezhorde.server.replays.recordings import Part, Recordings, game_label, surplus
from rezhorde.server.storage.store import StorageError, Store

log = logging.getLogger("rezhorde.server")


class NodeRecordings(Recordings):
    """`sizes` and `withheld` are only of the recordings that this node makes, or has just made."""

    def __init__(self, data: Path, most_bytes: int, store: Store, node: str) -> None:
        # Nothing is written there. A single server's recordings in the same data folder are left alone.
        super().__init__(data / "node", most_bytes)
        self._store = store
        self._node = node
        self._rooms: dict[str, str] = {}
        """Of the recordings that are this node's to end."""
        self._leaving: Collection[str] = ()
        self._recorded_s: dict[str, float] = {}
        """Where each recording of the rooms that were last taken up ends."""
        self._next_starts: dict[str, int] = {}
        self._art_sizes: dict[str, dict[str, int]] = {}
        self._new_art: dict[str, dict[str, bytes]] = {}
        """By recording, until its next part takes it along."""
        self._unstored: list[tuple[StoredPart, dict[str, bytes]]] = []
        """Each with its art. The writing thread adds at the end."""
        self._storing = asyncio.Lock()
        self._trim_due_s = 0.0
        self._dropping = False

    def page(self, name: str | None, run: int) -> str | None:
        """None until every node can find the run."""
        page = super().page(name, run)
        return None if any(part.recording == name for part, _ in self._unstored.copy()) else page

    async def take_up(self, rooms: Collection[str]) -> None:
        """Just before those rooms are resumed, with no await between. What they do not reopen is then ended."""
        if self._waiting or self._unstored:
            await self.settle()
        found = await self._store.read(queries.live_recordings, list(rooms))
        self._recorded_s = {stored.name: stored.to_s for stored, _ in found}
        for stored, art_sizes in found:
            self.sizes[stored.name] = self._next_starts[stored.name] = stored.size
            self._rooms[stored.name] = stored.room
            self._art_sizes[stored.name] = art_sizes
            self._games.pop(stored.name, None)

    @contextlib.contextmanager
    def handing_over(self, rooms: Collection[str]) -> Iterator[None]:
        """Recordings of these rooms that are closed in its block stay withheld, for the next node."""
        self._leaving = rooms
        try:
            yield
        finally:
            self._leaving = ()
            self._rooms = {name: room for name, room in self._rooms.items() if room not in rooms}

    def reopen(self, name: str) -> float | None:
        recorded_s = self._recorded_s.pop(name, None)
        if recorded_s is not None:
            self.withheld.add(name)
        return recorded_s

    def write(self, name: str, part: Part) -> None:
        self._rooms[name] = part.room
        was_dropping = self._dropping
        self._dropping = len(self._waiting) + len(self._unstored) >= limits.REPLAY_CHUNKS_WAITING
        if not self._dropping:
            super().write(name, part)
        elif not was_dropping:
            log.warning("too much is waiting for the database, so recordings will have a gap")

    async def settle(self) -> None:
        """Stores what has been recorded, and then ends the recordings that are over. Raises if it cannot."""
        async with self._storing:
            over = [n for n, room in self._rooms.items() if n not in self.withheld and room not in self._leaving]
            await super().settle()
            for _ in range(0, len(self._unstored), limits.REPLAY_BATCH_PARTS):
                await self._store_batch()
            if over:
                await self._store.write(queries.end_recordings, over)
            for name in over:
                self._rooms.pop(name, None)
            self._forget_oldest()

    async def keep_storing(self) -> None:
        while True:
            await asyncio.sleep(limits.SNAPSHOT_BATCH_S)
            with contextlib.suppress(StorageError):
                await self.settle()

    async def keep_offering(self, packages: Callable[[], list[Package]]) -> None:
        """Other nodes serve the art of this one's games for as long as it runs."""
        offered: set[str] | None = set()
        while True:
            arts = {id(package): package.art for package in packages()}
            art = {name: content for one in arts.values() for name, content in by_name(one).items()}
            if art.keys() != offered:
                offered = None
                with contextlib.suppress(StorageError):
                    await self._store.write(queries.offer_art, self._node, list(art))
                    await self._store_art(art)
                    offered = set(art)
            await asyncio.sleep(limits.NODE_BEAT_S)

    async def trim(self, best: Callable[[], Awaitable[list[str]]]) -> None:
        """The whole cluster's. One node at a time should do it."""
        if time.monotonic() < self._trim_due_s:
            return
        self._trim_due_s = time.monotonic() + limits.REPLAY_TRIM_S
        if self.most_bytes and await self._store.read(queries.total_bytes) > self.most_bytes:
            await self._drop_surplus(await best())
        await self._store.write(queries.sweep)

    async def _drop_surplus(self, spared: list[str]) -> None:
        finished = set(await self._store.read(queries.finished_recordings))
        total = await self._store.read(queries.total_bytes)
        freed: list[int] = []
        for name in surplus(finished, spared, lambda: total - sum(freed), self.most_bytes):
            if name in finished:
                freed.append(await self._store.write(queries.drop_recording, name))

    async def _store_batch(self) -> None:
        batch = self._unstored[: limits.REPLAY_BATCH_PARTS]
        await self._store.write(queries.add_parts, [part for part, _ in batch])
        await self._store_art({name: content for _, art in batch for name, content in art.items()})
        del self._unstored[: len(batch)]

    async def _store_art(self, art: Mapping[str, bytes]) -> None:
        """A file at a time, so that snapshots get their turn in between."""
        for name in await self._store.read(queries.missing_art, list(art)) if art else ():
            await self._store.write(queries.add_art, name, art[name])

    def _forget_oldest(self) -> None:
        if len(self.sizes) <= limits.REPLAYS_FINISHED or self._waiting:
            return
        finished = sorted(self.sizes.keys() - self._rooms.keys() - self.withheld)
        for name in finished[: -limits.REPLAYS_FINISHED]:
            for known in (self.sizes, self._unwritten, self._next_starts, self._art_sizes, self._new_art):
                known.pop(name, None)

    def _is_empty(self, name: str) -> bool:
        return name not in self._next_starts

    def _keep_art(self, name: str, part: Part) -> None:
        art = by_name(part.art)
        sizes = self._art_sizes.get(name, {}) | {one: len(content) for one, content in art.items()}
        if sum(sizes.values()) <= self.most_bytes / 2:
            self._art_sizes[name], self._new_art[name] = sizes, art
        else:
            self._warn_of_art(part)

    def _put(self, name: str, part: Part, label: file.Label, data: bytes) -> None:
        start, art, opens = self._next_starts.get(name, 0), self._new_art.pop(name, {}), None
        if not start:
            opening = game_label(label).model_copy(update={"room": part.room})
            opens = StoredRecording(name, part.room, part.game.name, opening.model_dump_json())
        self._unstored.append((StoredPart(name, start, label, data, opens, list(art)), art))
        self._next_starts[name] = start + len(data)
