"""The real queries, where they race."""

import asyncio
import contextlib
import threading

import pytest

from rezhorde.server.cluster import queries
from rezhorde.server.cluster.membership import FencedStore
from rezhorde.server.cluster.ownership import NodeRow
from rezhorde.server.storage import tables
from rezhorde.server.storage.store import open_postgres
from tests.cluster.players import until


async def test_an_eviction_waits_for_a_write_under_way_and_no_later_one_lands(postgres):
    url = postgres.new_database()
    begun, finish = threading.Event(), threading.Event()

    def slow_write(db):
        begun.set(), finish.wait(10)
        tables.apply_changes(db, [tables.StoredSnapshot("", b"in time")])

    with contextlib.closing(open_postgres(url)) as own, contextlib.closing(open_postgres(url)) as other:
        await own.write(queries.add_node, NodeRow("old", "there", {}, 8), {}, "garage")
        postgres.query(url, "UPDATE nodes SET renewed_at = 0")
        stale = FencedStore(own, "old")
        writing = asyncio.create_task(stale.write(slow_write))
        await until(begun.is_set)
        evicting = asyncio.create_task(other.write(queries.evict_and_place, ["old"]))
        await until(lambda: evicting.done() or postgres.query(url, "SELECT 1 FROM pg_locks WHERE NOT granted"))
        assert not evicting.done()
        finish.set()
        assert await asyncio.gather(writing, evicting) == [None, ["there"]]
        with pytest.raises(queries.LeaseLost):
            await stale.write(tables.apply_changes, [tables.StoredSnapshot("", b"too late")])
    assert postgres.query(url, "SELECT content FROM snapshots") == [(b"in time",)]
