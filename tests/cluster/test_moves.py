"""One fight, through all that can happen to its node and to the database."""

import asyncio
import os
import signal

import pytest

from rezhorde import Hud
from rezhorde.protocol import limits
from tests.cluster.players import earn, open_on
from tests.support.cluster import Cluster
from tests.support.live import frozen, until
from tests.support.postgres import pgbouncer


async def test_a_fight_outlasts_a_drain_a_freeze_the_databases_absence_a_stop_and_a_kill(cluster, postgres, database):
    (front,) = await asyncio.to_thread(cluster.start, 1, "--rooms", 0)
    first, second = await asyncio.to_thread(cluster.start, 2)
    room = open_on(cluster, first)
    coins = 0

    async def goes_on(hud, node):
        nonlocal coins
        coins += 1
        assert await asyncio.to_thread(cluster.owner, room) is node
        assert await earn(hud) == coins
        assert (hud.view.me.state, hud.view.me.run) == ("active", run)
        await until(lambda: front.try_admin(f"state?room={room}")[1]["rezzers"])
        # Only what a stored snapshot holds can outlast its node.
        await until(lambda: f'{{"coins":{coins}}}' in str(postgres.query(database, "SELECT data FROM profiles")))

    async with Hud(front.url, "Ann", room=room) as ann:
        await ann.enter()
        run = ann.view.me.run
        await goes_on(ann, first)

        drained = cluster.row_of(first)["id"]
        assert front.admin("nodes/drain", node=drained) == {"left": []}
        front.admin("nodes/drain", node=drained, on=False)
        await goes_on(ann, second)

        lapsed = cluster.row_of(second)["id"]
        frozen = cluster.signal(second, signal.SIGSTOP)
        await goes_on(ann, first)
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
        # It may learn of its loss from a write, from the chart or from its own clock. Each makes it start afresh.
        await until(lambda: second.url in [row["url"] for row in cluster.chart() if row["id"] != lapsed])
        cluster.nodes.append(second)

        postgres.stop()
        try:
            status, refusal = front.request("/api/join", {"name": "Bob", "room": room})
            assert status == 503 and str(postgres.port) not in refusal["error"]
            since_s = ann.view.me.run_s
            await until(lambda: ann.view.me.run_s > since_s + limits.NODE_LEASE_S + 1)
        finally:
            postgres.start()
        await goes_on(ann, first)

        await asyncio.to_thread(cluster.stop, first)
        await goes_on(ann, second)

        cluster.signal(second, signal.SIGKILL)
        (third,) = await asyncio.to_thread(cluster.start)
        await goes_on(ann, third)
        await ann.leave()

    results = "SELECT name, cause FROM runs WHERE cause IS NOT NULL"
    assert await until(lambda: postgres.query(database, results)) == [("Ann", "leaving")]


@pytest.mark.release
async def test_a_node_that_is_cut_off_from_the_database_gives_way(tmp_path, postgres):
    url = postgres.new_database()
    with pgbouncer(postgres) as bouncer, Cluster(tmp_path, url) as cluster:
        cut = await asyncio.to_thread(
            cluster.start, 1, "--database", url.replace(str(postgres.port), str(bouncer.port))
        )
        (other,) = await asyncio.to_thread(cluster.start)
        async with Hud(cut[0].url, "Ann") as ann:
            await ann.enter()
            first = ann.view
            await until(lambda: ann.view.me.run_s > 2)
            cluster.nodes.remove(cut[0])
            with frozen(bouncer.pid):
                assert await asyncio.to_thread(cluster.owner, None) is other
                await until(lambda: "is cut off from the database" in cut[0].up.output)
                assert [player["name"] for player in other.state()["players"]] == ["Ann"]
            last = ann.view
            await until(lambda: ann.view.me.run_s > last.me.run_s + 1)
            assert (ann.view.me.state, ann.view.me.run) == ("active", first.me.run)
