"""The recordings of two nodes, without their processes, on one real PostgreSQL."""

import asyncio
import contextlib
import json
import time
from types import SimpleNamespace

import pytest

from rezhorde.protocol import limits
from rezhorde.server.cluster import queries as cluster_queries
from rezhorde.server.cluster.membership import FencedStore
from rezhorde.server.cluster.ownership import NodeRow
from rezhorde.server.replays import file, queries
from rezhorde.server.replays.node_library import CACHE_FOLDER, NodeLibrary
from rezhorde.server.replays.node_recordings import NodeRecordings
from rezhorde.server.replays.recordings import Part
from rezhorde.server.replays.search import search
from rezhorde.server.storage.store import StorageError, open_postgres
from rezhorde.server.storage.tables import StoredRun
from tests.server.test_replays import FIXTURE, scenes_of
from tests.support.servers import GARAGE

SCENE = scenes_of(FIXTURE)[0]
A, B = (f"{letter * 32}.png" for letter in "ab")
OLD, MIDDLE, NEW = (f"170000000{number}-00000000" for number in range(3))


class FlakyStore(FencedStore):
    fault = None

    async def write(self, query, *args):
        result = None if self.fault == "away" else await super().write(query, *args)
        if self.fault:
            raise StorageError(self.fault)
        return result


class Side:
    def __init__(self, name, store, data):
        self.store, self.data = FlakyStore(store, name), data
        self.recordings = NodeRecordings(data, 10**6, self.store, name)
        self.library = NodeLibrary(data, self.store)

    def record(self, name, *times_s, art=(), who=None, room=""):
        if name not in self.recordings.sizes:
            self.recordings.begin(name)
        if who:
            self.recordings.list_run(name, file.Entry(run=1, player=1, name=who, bot=False, time_s=0))
        files = {f"/art/{one}": one[0].encode() * 50_000 for one in art}
        for time_s in times_s:
            self.recordings.write(name, Part(room, GARAGE.game, files, [SCENE._replace(time_s=time_s)], [], [], []))

    async def finish(self, *names):
        self.recordings.withheld -= set(names)
        await self.recordings.settle()

    async def times_s(self, name):
        path, size = await self.library.recording(name, "viewer")
        assert path.stat().st_size == size
        parts = [record for record in file.read_records(path)[1:] if not record.label.new_game]
        return [scene.time_s for part in parts for scene in file.read_scenes(path, part)]

    async def trim(self, most_bytes, best=()):
        self.recordings.most_bytes = most_bytes
        await self.recordings.trim(lambda: asyncio.sleep(0, list(best)))
        return [one["id"] for one in (await self.library.search("", None, None)).recordings]


@pytest.fixture
async def sides(postgres, database, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_TRIM_S", 0)
    with contextlib.closing(open_postgres(database)) as one, contextlib.closing(open_postgres(database)) as other:
        for table in ("recordings", "art", "node_art", "nodes"):
            await one.write(lambda db, table=table: db.execute(f"DELETE FROM {table}"))
        for name in ("one", "other"):
            await one.write(cluster_queries.add_node, NodeRow(name, name, {}, 8), {}, "garage")
        yield Side("one", one, tmp_path / "one"), Side("other", other, tmp_path / "other")


async def test_a_recording_is_withheld_and_carried_on_across_a_hand_over(sides):
    one, other = sides
    one.record(OLD, 1, 2, art=[A], who="Ann")
    with one.recordings.handing_over({""}):
        await one.finish(OLD)
    await one.recordings.settle()
    assert await other.library.is_live(OLD, "viewer") is True
    assert await one.times_s(OLD) == [1, 2]

    await other.recordings.take_up([""])
    assert other.recordings.reopen(OLD) == 2
    other.record(OLD, 3)
    await other.finish(OLD)
    assert await one.library.is_live(OLD, "viewer") is False
    assert await one.times_s(OLD) == await other.times_s(OLD) == [1, 2, 3]
    assert (await other.library.art(A, "viewer")).read_bytes() == b"a" * 50_000
    runs = [StoredRun(1, 1, "garage", "", "Ann", 3, 0, True, "", 0, recording=name) for name in (OLD, NEW, None)]
    assert await one.library.pages(runs) == [f"/replay?id={OLD}&run=1", None, None]


async def test_a_stale_node_writes_nothing_and_what_nobody_carries_on_is_ended(sides):
    one, other = sides
    one.record(OLD, 1), one.record(NEW, 1, room="CLOSED")
    await one.recordings.settle()
    await other.store.write(cluster_queries.remove_node, "one")
    one.record(OLD, 2)
    with pytest.raises(cluster_queries.LeaseLost):
        await one.recordings.settle()
    await other.trim(10**6)
    assert [await other.library.is_live(name, "viewer") for name in (OLD, MIDDLE, NEW)] == [True, None, False]
    await other.recordings.take_up([""])
    await other.recordings.settle()
    assert await other.library.is_live(OLD, "viewer") is False and await other.times_s(OLD) == [1]


@pytest.mark.parametrize("fault", ["away", "written, but no answer"])
async def test_parts_wait_for_the_database_up_to_the_limit_and_land_once(sides, monkeypatch, fault):
    one, other = sides
    monkeypatch.setattr(limits, "REPLAY_CHUNKS_WAITING", 3)
    monkeypatch.setattr(limits, "REPLAY_BATCH_PARTS", 2)
    one.store.fault = fault
    for time_s in range(1, 6):
        one.record(OLD, time_s, who="Ann" if time_s == 1 else None)
        with pytest.raises(StorageError):
            await one.recordings.settle()
    assert one.recordings.page(OLD, 1) is None
    one.store.fault = None
    await one.finish(OLD)
    assert await other.times_s(OLD) == [1, 2, 3] and one.recordings.page(OLD, 1)


async def test_the_cap_is_the_whole_clusters_and_spares_the_live_and_the_best(sides):
    one, other = sides
    one.record(OLD, 1, art=[A]), other.record(MIDDLE, 1, art=[A, B]), other.record(NEW, 1)
    await one.finish(OLD), await other.finish(MIDDLE)
    total = await one.store.read(queries.total_bytes)
    assert await one.trim(total) == [NEW, MIDDLE, OLD]
    assert await one.trim(total - 1, best=[OLD]) == [NEW, OLD]
    assert [bool(await other.library.art(name, "viewer")) for name in (A, B)] == [True, False]
    assert await one.trim(1, best=[OLD]) == [NEW]


async def test_a_nodes_art_is_served_by_the_others_until_that_node_has_gone(sides):
    one, other = sides
    offering = asyncio.create_task(one.recordings.keep_offering(lambda: [SimpleNamespace(art={f"/art/{A}": b"a"})]))
    async with asyncio.timeout(10):
        while not await other.library.art(A, "viewer"):
            await asyncio.sleep(0.01)
    offering.cancel()
    await other.trim(1)
    assert await other.store.read(queries.art, A) == b"a"
    await other.store.write(cluster_queries.remove_node, "one")
    await other.trim(1)
    assert await other.store.read(queries.art, A) is None


async def test_a_search_finds_what_a_single_servers_would(sides, monkeypatch):
    one, other = sides
    monkeypatch.setattr(limits, "REPLAYS_LISTED", 2)
    for name, who in {OLD: "Zoë", MIDDLE: "Ann", NEW: "ZOË B"}.items():
        one.record(name, 1, 2, who=who, room="BFGHJK")
    await one.finish(OLD, MIDDLE, NEW)
    sizes = {name: (await other.library.recording(name, "viewer"))[1] for name in (OLD, MIDDLE, NEW)}
    for sought, before in [("", None), ("", MIDDLE), (" zoë", None), ("nobody", None)]:
        expected = search(sizes, lambda name: other.data / CACHE_FOLDER / name, sought, before)
        found = await other.library.search(sought, before, None)
        assert json.dumps(found) == json.dumps([[row | {"live": False} for row in expected.recordings], expected.next])


async def test_a_nodes_copies_stay_within_their_limit(sides, monkeypatch):
    one, other = sides
    monkeypatch.setattr(limits, "REPLAY_CACHE_BYTES", 60_000)
    one.record(OLD, 1, art=[A, B])
    await one.finish(OLD)
    for name in (A, B, A):
        path = await other.library.art(name, "viewer")
        assert list(path.parent.iterdir()) == [path] and path.read_bytes() == name[0].encode() * 50_000


async def test_a_node_rests_between_copies_and_serves_what_it_has_meanwhile(sides, monkeypatch):
    one, other = sides
    one.record(OLD, 1), one.record(NEW, 1)
    await one.finish(OLD, NEW)
    # The first copy then earns a rest of four seconds.
    monkeypatch.setattr(other.library._copying, "_share", 0.05)
    content_from = queries.content_from
    with monkeypatch.context() as slowed:
        slowed.setattr(queries, "content_from", lambda *args: time.sleep(0.2) or content_from(*args))
        await other.times_s(OLD)
    copying = asyncio.create_task(other.library.recording(NEW, "another viewer"))
    await asyncio.wait([copying], timeout=0.3)
    assert await other.times_s(OLD) == [1] and not copying.done()
    await copying
