"""One node's place in the cluster: it joins, renews its lease, evicts nodes that have lapsed, and knows the chart."""

import asyncio
import contextlib
import hashlib
import logging
import secrets
import time
from collections.abc import AsyncIterator
from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused, RezhordeError
from rezhorde.server.accounts.keyring import Keyring
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.ownership import Chart, Lease, NodeRow, place_orphans
from rezhorde.server.cluster.peers import Peers
from rezhorde.server.settings import Settings
from rezhorde.server.storage import tables
from rezhorde.server.storage.store import Connection, P, Query, StorageError, Store, T

log = logging.getLogger("rezhorde.server")

_BUSY_MEMORY_S = 5.0


class FencedStore(Store):
    """Takes a node's writes only for as long as it has its lease."""

    def __init__(self, store: Store, node: str) -> None:
        self._store = store
        self._node = node

    async def read(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await self._store.read(query, *args, **kwargs)

    async def write(self, query: Query[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        def fenced(db: Connection) -> T:
            queries.fence(db, self._node)
            return query(db, *args, **kwargs)

        return await self._store.write(fenced)

    async def outside_writes(self) -> int | None:
        return await self._store.outside_writes()

    async def maintain(self) -> None:
        await self._store.maintain()

    def close(self) -> None:
        self._store.close()


class Membership:
    @classmethod
    async def join(cls, settings: Settings, store: Store) -> "Membership":
        """`store` is for this alone, so that no long write holds up a renewal."""
        keys = Keyring(await store.read(tables.meta))
        games = {package.game.name: package for package in (*settings.offers, settings.package)}
        digests = {name: _digest(package.game.model_dump_json()) for name, package in games.items()}
        row = NodeRow(secrets.token_hex(4), str(settings.node_url), digests, settings.rooms, draining=True)
        terms = {
            "admin token": keys.seal(settings.admin_token),
            "--game": settings.package.game.name,
            "--arena": settings.arena,
        }
        await store.write(_enter, row, terms, settings.package.game.name)
        membership = cls(row, store, Peers(keys.seal("node")))
        await membership.renew()
        membership.warn_of_differences()
        return membership

    def __init__(self, row: NodeRow, store: Store, peers: Peers) -> None:
        self.id = row.id
        self._row = row
        self._store = store
        self._placing = FencedStore(store, row.id)
        self.peers = peers
        self.lease = Lease()
        self.chart = Chart()
        self.draining = True
        """Also at the start, until its address is known to be right."""
        self._leaving = False
        self._changed = asyncio.Event()
        self._reading = asyncio.Lock()
        self._read_s = 0.0
        self._read_failure: StorageError | None = None
        self._busy = 0.0
        self._clocks_s = (time.monotonic(), time.process_time())

    def is_good(self) -> bool:
        return self.lease.is_good(time.monotonic())

    def has_database(self) -> bool:
        return self.lease.has_database(time.monotonic())

    def others(self) -> list[NodeRow]:
        return [node for node in self.chart.nodes.values() if node.id != self.id]

    async def prove_address(self) -> None:
        """Once it listens. Rooms on a node that the others cannot reach would be lost to their players."""
        try:
            answer = await self.peers.call(self._row, "own_id", {}, limits.CONNECT_S)
        except Refused:
            answer = None
        if answer != self.id:
            with contextlib.suppress(StorageError):
                await self.leave()
            found = "leads to another node" if answer else "does not lead to this node"
            raise RezhordeError(f"{self._row.url} {found}; give --node-url the address at which others reach this one")
        self.draining = False

    async def renew(self) -> None:
        asked_s = time.monotonic()
        chart = await self._store.write(queries.renew, self.id, self._measure_load(), self.draining)
        self.lease.note_renewed(asked_s, time.monotonic())
        self._take(chart)

    async def refresh(self) -> None:
        """Read the chart as it is from now on. Those who ask together share one reading, or its failure."""
        wanted_s = time.monotonic()
        async with self._reading:
            if self._read_s < wanted_s:
                self._read_s = time.monotonic()
                self._read_failure = None
                try:
                    self._take(await self._store.read(queries.chart))
                except StorageError as error:
                    self._read_failure = error
            if self._read_failure:
                raise self._read_failure

    async def next_chart(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(limits.NODE_BEAT_S):
                await self._changed.wait()

    async def until_gone(self, node: NodeRow) -> None:
        while node.id in self.chart.nodes:
            await self._changed.wait()

    @contextlib.asynccontextmanager
    async def while_alive(self, node: NodeRow) -> AsyncIterator[None]:
        """Ends its block with a TimeoutError if that node leaves the cluster. A frozen one would never answer."""

        async def watch() -> None:
            await self.until_gone(node)
            patience.reschedule(0)

        async with asyncio.timeout(None) as patience:
            watching = asyncio.create_task(watch())
            try:
                yield
            finally:
                watching.cancel()

    async def give_up(self, rooms: list[str]) -> None:
        await self._placing.write(queries.give_up, self.id, rooms)
        await self.refresh()
        await self.tell_others("read_chart")

    async def leave(self) -> None:
        self._leaving = True
        await self._placing.write(queries.remove_node, self.id)
        await self.tell_others("read_chart")

    async def tell_others(self, name: str, **arguments: Any) -> list[Any]:
        """Gives each one's answer, or None."""

        async def tell(node: NodeRow) -> Any:
            with contextlib.suppress(Refused):
                return await self.peers.call(node, name, arguments, limits.PEER_WAIT_S)

        return await asyncio.gather(*map(tell, self.others()))

    def warn_of_differences(self) -> None:
        own = self._row.games
        for other in [node for node in self.others() if node.id not in self.chart.lapsed()]:
            for game in sorted(own.keys() ^ other.games.keys()):
                log.warning("only one of this node and %s offers %s; its rooms go where it is", other.url, game)
            for game in sorted(game for game in own.keys() & other.games.keys() if own[game] != other.games[game]):
                log.warning("the node at %s has another version of %s; a room that moves is fitted", other.url, game)

    async def close(self) -> None:
        await self.peers.session.close()
        self._store.close()

    async def keep_renewing(self) -> None:
        """This and `keep_watch` raise once the node cannot be sure of its rooms."""
        failing = False
        while True:
            await asyncio.sleep(limits.NODE_BEAT_S)
            try:
                await self.renew()
                await self._evict_and_place()
            except queries.LeaseLost as lost:
                if not self._leaving:
                    raise RezhordeError(f"{lost}; it stops, to start afresh") from None
            except StorageError as error:
                self.lease.note_failed()
                if not failing:
                    cause = str(error.__cause__ or error).splitlines()[0]
                    log.warning("the database is away (%s); fights go on, and no room opens or moves", cause)
                failing = True
            else:
                if failing:
                    log.info("the database is back")
                failing = False

    async def keep_watch(self) -> None:
        """Apart from the renewals, which hang while a node is cut off."""
        doubts = 0
        while True:
            await asyncio.sleep(limits.NODE_BEAT_S)
            if not self.has_database():
                asked_s = time.monotonic()
                self.lease.note_peers(asked_s, await self.tell_others("has_database"))
            # After a freeze, a renewal may yet show that nobody has taken over. The rooms are silent meanwhile.
            doubts = 0 if self.is_good() else doubts + 1
            if doubts > 1:
                raise RezhordeError("this node is cut off from the database, so others take its rooms; it stops")

    async def _evict_and_place(self) -> None:
        suspects = self.chart.lapsed() if self.lease.may_evict(time.monotonic()) else []
        if suspects or place_orphans(self.chart):
            for url in await self._placing.write(queries.evict_and_place, suspects):
                log.warning("the node at %s has lost its lease, and its rooms go to the others", url)
            await self.refresh()

    def _take(self, chart: Chart) -> None:
        if chart.at >= self.chart.at or chart.at < self.chart.at - limits.NODE_LEASE_S:
            self.chart = chart
            self._changed.set()
            self._changed = asyncio.Event()

    def _measure_load(self) -> float:
        (before_s, cpu_before_s), self._clocks_s = self._clocks_s, (time.monotonic(), time.process_time())
        passed_s, used_s = self._clocks_s[0] - before_s, self._clocks_s[1] - cpu_before_s
        self._busy = (self._busy * _BUSY_MEMORY_S + used_s) / (_BUSY_MEMORY_S + passed_s)
        return self._busy


def _enter(db: Connection, row: NodeRow, terms: dict[str, str], main_game: str) -> None:
    running = queries.live_terms(db)
    if not running:
        queries.chart_imported_rooms(db)
    for url, theirs in running:
        if differing := [name for name in terms if theirs.get(name) != terms[name]]:
            name = differing[0]
            values = f" ({terms[name]!r}, not {theirs.get(name)!r})" if name.startswith("--") else ""
            raise RezhordeError(f"this node has another {name} than the one at {url}{values}; all need the same")
    queries.add_node(db, row, terms, main_game)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
