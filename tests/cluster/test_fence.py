"""The real queries, where they race."""

import asyncio
import contextlib
import threading
from types import SimpleNamespace

import pytest

from rezhorde.protocol import limits
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.membership import FencedStore, Membership
from rezhorde.server.cluster.node import Node
from rezhorde.server.cluster.ownership import MAIN_KEY, UNSTORED, Chart, NodeRow, Placement
from rezhorde.server.storage import tables
from rezhorde.server.storage.store import StorageError, open_postgres
from tests.support.live import frozen, until


async def test_an_eviction_ends_a_write_under_way_and_no_later_one_lands(postgres):
    url = postgres.new_database()
    begun, finish = threading.Event(), threading.Event()

    def frozen_write(db):
        tables.apply_changes(db, [tables.StoredSnapshot("", b"half done")])
        begun.set(), finish.wait(10)

    with contextlib.closing(open_postgres(url)) as own, contextlib.closing(open_postgres(url)) as other:
        await own.write(queries.add_node, NodeRow("old", "there", {}, 8), {}, "garage")
        stale = FencedStore(own, "old")
        await stale.write(tables.apply_changes, [tables.StoredSnapshot("", b"in time")])
        writing = asyncio.create_task(stale.write(frozen_write))
        await until(begun.is_set)
        assert await other.write(queries.evict_and_place, ["old"]) == []
        postgres.query(url, "UPDATE nodes SET renewed_at = 0")
        assert await other.write(queries.evict_and_place, ["old"]) == ["there"]
        finish.set()
        with pytest.raises(StorageError):
            await writing
        with pytest.raises(queries.LeaseLost):
            await stale.write(tables.apply_changes, [tables.StoredSnapshot("", b"too late")])
    assert postgres.query(url, "SELECT content FROM snapshots") == [(b"in time",)]


async def test_a_connection_that_hangs_is_given_up(postgres, monkeypatch):
    monkeypatch.setattr(limits, "DATABASE_WAIT_S", 1)
    with contextlib.closing(open_postgres(postgres.new_database())) as store:
        (backend,) = await store.write(lambda db: db.execute("SELECT pg_backend_pid()").fetchone())
        with frozen(backend):
            with pytest.raises(StorageError, match="no answer"):
                await store.write(tables.meta)
            await store.write(tables.apply_changes, [tables.StoredRoom("BFGHJK", "a\0b")])


async def test_all_who_share_a_failed_reading_of_the_chart_hear_of_it():
    async def read(query):
        await asyncio.sleep(0)
        raise StorageError("away")

    membership = Membership(NodeRow("one", "here", {}, 8), SimpleNamespace(read=read), None)
    outcomes = await asyncio.gather(*(membership.refresh() for _ in range(3)), return_exceptions=True)
    assert [str(outcome) for outcome in outcomes] == ["away"] * 3


async def test_a_room_that_waits_is_closed_with_its_runs_unless_a_node_has_taken_it(postgres):
    url = postgres.new_database()
    with contextlib.closing(open_postgres(url)) as store:
        await store.write(queries.add_node, NodeRow("alive", "there", {}, 8), {}, "garage")
        for number, (room, node) in enumerate([("TAKEN", "alive"), ("WAITS", "gone")]):
            run = tables.StoredRun(1, number, "garage", "ann", "Ann", 60, 0, True, None, 0, room=room)
            await store.write(queries.add_room, node, tables.StoredRoom(room, "garage"))
            await store.write(tables.apply_changes, [run, tables.StoredSnapshot(room, b"fight")])
            await store.write(queries.close_waiting, room)
    left = "SELECT code FROM rooms UNION ALL SELECT room FROM snapshots"
    assert postgres.query(url, left) == [("TAKEN",), ("TAKEN",)]
    assert postgres.query(url, "SELECT cause FROM runs ORDER BY run") == [(None,), ("a restart",)]


async def test_a_load_tests_room_is_closed_with_its_node_another_after_a_wait_and_the_main_room_never(monkeypatch):
    monkeypatch.setattr(limits, "NODE_BEAT_S", 0.01)
    chart = Chart()
    chart.rooms = {
        MAIN_KEY: Placement("garage", None),
        "WAITS": Placement("garage", None),
        "TEST": Placement(UNSTORED, "gone"),
    }
    closed = []

    async def write(query, room):
        closed.append(room)

    node = SimpleNamespace(membership=SimpleNamespace(chart=chart), _store=SimpleNamespace(write=write))
    closing = asyncio.create_task(Node.close_abandoned(node))
    await until(lambda: len(closed) > 2)
    assert set(closed) == {"TEST"}
    monkeypatch.setattr(limits, "ROOM_IDLE_S", 0)
    await until(lambda: closed.count("WAITS") > 1)
    closing.cancel()
    assert MAIN_KEY not in closed
