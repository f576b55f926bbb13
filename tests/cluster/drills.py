"""Three nodes behind nginx, under twelve busy rooms, through each failure: python -m tests.cluster.drills

With --pgbouncer, the nodes reach PostgreSQL through that, in its transaction mode.
"""

import asyncio
import contextlib
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.cluster.crowd import crowd, write_busy_game
from tests.support.cluster import Cluster
from tests.support.cluster_proxy import cluster_proxy
from tests.support.live import Api, free_ports, until
from tests.support.postgres import Postgres, pgbouncer

ROOMS = 12
PLAYERS_EACH = 2
AWAY_S = 60


class Drills:
    def __init__(self, cluster, postgres, players):
        self.cluster = cluster
        self.postgres = postgres
        self.players = [player for room in players.values() for player in room]

    @contextlib.asynccontextmanager
    async def measured(self, name):
        for player in self.players:
            player.forget()
        yield
        since_s = time.monotonic() + 1
        await until(lambda: all(player.seen_s > since_s for player in self.players))
        await asyncio.sleep(4)
        gap_s = max(player.longest_gap_s for player in self.players)
        lost_s = max(player.lost_s for player in self.players)
        ended = sum(not player.is_in_its_run for player in self.players)
        print(f"{name:24} longest gap {gap_s:4.1f} s, went back {lost_s:4.2f} s, runs ended {ended}", flush=True)
        assert not ended

    async def fullest(self):
        rows = await asyncio.to_thread(self.cluster.chart)
        url = max(rows, key=lambda row: len(row["rooms"]))["url"]
        return next(node for node in self.cluster.nodes if node.url == url)

    async def restart(self, node):
        await asyncio.to_thread(node.start)
        self.cluster.nodes.append(node)

    async def run(self):
        cluster = self.cluster
        async with self.measured("nothing"):
            await asyncio.sleep(5)
        for node in list(cluster.nodes):
            async with self.measured("SIGTERM, in turn"):
                await asyncio.to_thread(cluster.stop, node)
            await self.restart(node)
        async with self.measured("SIGKILL"):
            node = await self.fullest()
            cluster.signal(node, signal.SIGKILL)
        await self.restart(node)
        async with self.measured("SIGSTOP"):
            node = await self.fullest()
            frozen = cluster.signal(node, signal.SIGSTOP)
        async with self.measured("SIGCONT"):
            for pid in frozen:
                os.kill(pid, signal.SIGCONT)
            await until(lambda: node.url in [row["url"] for row in cluster.chart()])
            cluster.nodes.append(node)
        for away_s in (0, AWAY_S):
            async with self.measured(f"PostgreSQL away for {away_s} s"):
                await asyncio.to_thread(self.postgres.stop)
                await asyncio.sleep(away_s)
                await asyncio.to_thread(self.postgres.start)


async def main(folder):
    with contextlib.ExitStack() as stack:
        postgres = stack.enter_context(Postgres(durable=True))
        url = postgres.new_database()
        if "--pgbouncer" in sys.argv:
            url = url.replace(str(postgres.port), str(stack.enter_context(pgbouncer(postgres)).port))
        flags = ["--trusted-proxy", "127.0.0.1", "--offer", write_busy_game(folder)]
        cluster = stack.enter_context(Cluster(folder, url, *flags, game=folder / "game.toml"))
        (port,) = free_ports(1)
        stack.enter_context(cluster_proxy(folder, port, [node.port for node in cluster.start(3)]))
        proxy = Api(f"http://127.0.0.1:{port}")
        rooms = [proxy.admin("rooms")["room"] for _ in range(ROOMS)]
        async with crowd(proxy.url, rooms, PLAYERS_EACH) as players:
            await Drills(cluster, postgres, players).run()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
