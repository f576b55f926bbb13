"""A node's snapshots. They go through the journal, so each is in one transaction with the results that it shows."""

from collections.abc import Sequence

import zstandard

from rezhorde.protocol.errors import Malformed
from rezhorde.server.core.events import RunRecord
from rezhorde.server.storage import snapshots
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.tables import StoredSnapshot


class StoredSnapshots(snapshots.SnapshotKeeper):
    def __init__(self, journal: Journal | None, room: str, stored: bytes | None = None) -> None:
        """Without a journal it keeps nothing."""
        super().__init__(f"of the room {room}" if room else "of the main room")
        self._journal = journal
        self._room = room
        self._stored = stored
        self._content = b""

    def discard(self) -> None:
        self._content = b""
        if self._journal and self._stored:
            self._stored = None
            self._journal.queue(StoredSnapshot(self._room, None))

    async def write(self, data: bytes, game: str, recordings: dict[str, list[int]], source: str = "") -> None:
        """Returns once the database has it, however long that takes."""
        change = self._change(snapshots.content_of(self._header(game, recordings, source), data))
        if self._journal:
            await self._journal.write_soon(change)

    def write_now(
        self, data: bytes, game: str, recordings: dict[str, list[int]], source: str, results: Sequence[RunRecord]
    ) -> None:
        self._queue(snapshots.content_of(self._header(game, recordings, source, results), data))

    def note_end(self, record: RunRecord) -> None:
        if self._content:
            self._queue(self._content + snapshots.ending_of(record))

    def _read(self) -> bytes | None:
        self._content = _unpacked(self._stored) if self._stored else b""
        return self._content or None

    def _put_aside(self) -> None:
        self.discard()

    def _queue(self, content: bytes) -> None:
        change = self._change(content)
        if self._journal:
            self._journal.queue(change)

    def _change(self, content: bytes) -> StoredSnapshot:
        self._content = content
        self._stored = zstandard.compress(content, 1)
        return StoredSnapshot(self._room, self._stored)


def _unpacked(stored: bytes) -> bytes:
    """As a stream, since `zstandard.decompress` first takes as much memory as a damaged header asks for."""
    unpacker = zstandard.ZstdDecompressor().decompressobj()
    try:
        content = unpacker.decompress(stored)
    except zstandard.ZstdError as error:
        raise Malformed("it is damaged") from error
    if not unpacker.eof:
        raise Malformed("it is cut short")
    return content
