"""What PostgreSQL and the relay cost, and what 1,000 rooms ask of the database: python -m tests.cluster.costs"""

import asyncio
import contextlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from rezhorde.protocol import limits
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.membership import FencedStore
from rezhorde.server.cluster.ownership import NodeRow
from rezhorde.server.storage import tables
from rezhorde.server.storage.store import open_postgres
from tests.cluster.crowd import crowd, write_busy_game
from tests.support.cluster import Cluster
from tests.support.live import LiveStack
from tests.support.postgres import Postgres

ROOMS, PLAYERS_EACH = 8, 4
WARM_S, MEASURED_S = 8, 12
NODES, ROOMS_EACH = 50, 20
# A node's one transaction takes all the snapshots that fell due since its last.
ROOMS_A_WRITE = round(ROOMS_EACH * limits.SNAPSHOT_BATCH_S / limits.SNAPSHOT_EVERY_S)


def cpu_s(*pids):
    family = [process for pid in pids for process in (psutil.Process(pid), *psutil.Process(pid).children(True))]
    return sum(sum(process.cpu_times()[:4]) for process in family)


async def cores_under_load(front, *pids):
    rooms = [front.admin("rooms")["room"] for _ in range(ROOMS)]
    async with crowd(front.url, rooms, PLAYERS_EACH):
        await asyncio.sleep(WARM_S)
        before_s = cpu_s(*pids)
        await asyncio.sleep(MEASURED_S)
        return (cpu_s(*pids) - before_s) / MEASURED_S


async def one_round(folder, postgres):
    """Gives the cores on SQLite, on PostgreSQL, and through a relay; and some of the snapshots."""
    game = write_busy_game(folder)
    with LiveStack(folder / "data", game=game) as single:
        on_sqlite = await cores_under_load(single, single.up.popen.pid)
    figures = [on_sqlite]
    for relayed in (False, True):
        url = postgres.new_database()
        with Cluster(folder / str(relayed), url, game=game) as cluster:
            nodes = cluster.start(1) + (cluster.start(1, "--rooms", 0) if relayed else [])
            pids = [postgres.process.pid, *(node.up.popen.pid for node in nodes)]
            measuring = asyncio.create_task(cores_under_load(nodes[-1], *pids))
            await asyncio.sleep(WARM_S + MEASURED_S)
            snapshots = [content for (content,) in postgres.query(url, "SELECT content FROM snapshots")]
            figures.append(await measuring)
    return figures, snapshots


async def replay_writes(postgres, snapshots):
    """Fifty nodes' renewals and snapshots, through the real queries. Recordings and results are left out."""
    url = postgres.new_database()
    stores = [open_postgres(url) for _ in range(NODES)]
    waits_s = []

    async def every(period_s, phase, work):
        await asyncio.sleep(period_s * phase)
        for turn in range(round(MEASURED_S / period_s)):
            start_s = time.monotonic()
            await work(turn)
            waits_s.append(time.monotonic() - start_s)
            await asyncio.sleep(max(0, period_s - waits_s[-1]))

    def work_of(number, store):
        async def save(turn):
            rooms = [(turn * ROOMS_A_WRITE + one) % ROOMS_EACH for one in range(ROOMS_A_WRITE)]
            changes = [tables.StoredSnapshot(f"{number}-{room}", snapshots[room % len(snapshots)]) for room in rooms]
            await FencedStore(store, str(number)).write(tables.apply_changes, changes)

        yield every(limits.SNAPSHOT_EVERY_S * ROOMS_A_WRITE / ROOMS_EACH, number / NODES, save)
        yield every(limits.NODE_BEAT_S, number / NODES, lambda _: store.write(queries.renew, str(number), 0.5, False))

    for number, store in enumerate(stores):
        await store.write(queries.add_node, NodeRow(str(number), "", {"busy": ""}, ROOMS_EACH), {}, "busy")
        for room in range(ROOMS_EACH):
            await store.write(queries.add_room, str(number), tables.StoredRoom(f"{number}-{room}", "busy"))
    log_place = "SELECT pg_current_wal_lsn() - '0/0'"
    ((log_before,),), before_s, start_s = postgres.query(url, log_place), cpu_s(postgres.process.pid), time.monotonic()
    await asyncio.gather(*(work for number, store in enumerate(stores) for work in work_of(number, store)))
    # The driver may not keep up, so the figures are for the seconds of play that were replayed.
    cores = (cpu_s(postgres.process.pid) - before_s) / MEASURED_S
    log_mb = float(postgres.query(url, log_place)[0][0] - log_before) / 1e6 / MEASURED_S
    size_kb, p99_ms = statistics.mean(map(len, snapshots)) / 1000, 1000 * statistics.quantiles(waits_s, n=100)[-1]
    return (
        f"{NODES * ROOMS_EACH} rooms with snapshots of {size_kb:.1f} KB: {cores:.2f} cores, {log_mb:.1f} MB/s of log, "
        f"p99 {p99_ms:.0f} ms a write; {MEASURED_S} s took {time.monotonic() - start_s:.1f} s"
    )


async def main(rounds):
    with Postgres(durable=True) as postgres:
        for _ in range(rounds):
            with (
                tempfile.TemporaryDirectory() as scratch,
                open(os.devnull, "w") as nowhere,
                contextlib.redirect_stdout(nowhere),
            ):
                (sqlite, direct, relayed), snapshots = await one_round(Path(scratch), postgres)
            print(
                f"cores: SQLite {sqlite:.3f}, PostgreSQL {direct:.3f} ({direct / sqlite:.2f} times), "
                f"through a second node {relayed:.3f} ({relayed / sqlite:.2f} times)",
                flush=True,
            )
        print(await replay_writes(postgres, snapshots))


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 3))
