"""What snapshots and recordings cost: python -m bench.keeping"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import msgpack
import numpy as np

from rezhorde.authoring.packages import load_package
from rezhorde.authoring.simulation import Cluster
from rezhorde.load.plan import Plan
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.replays.recorder import Recorder
from rezhorde.server.replays.recordings import Recordings


def snapshot_of_a_crowd() -> None:
    cluster = Cluster(Plan.sized("play", players=1000).settings("", False).game, seed=1)
    cluster.add_rezzer()
    core = cluster.main.core
    for login in (f"p{number}" for number in range(1000)):
        core.apply(commands.admit_player, Identity(login, login))
        core.from_hud(login, msgpack.packb({"t": "enter"}))
    while core.report.population < 10_000 or core.report.ordered:
        cluster.step()
        core.apply(commands.fill)
    times_ms = []
    for _ in range(100):
        start_s = time.perf_counter()
        snapshot = core.snapshot()
        times_ms.append((time.perf_counter() - start_s) * 1000)
    size_mb = len(snapshot) / 1e6
    print(
        f"a snapshot of 1,000 players and 10,000 monsters: median {statistics.median(times_ms):.1f} ms, "
        f"p99 {np.percentile(times_ms, 99):.1f} ms, {size_mb:.1f} MB"
    )


async def five_minutes_of_four(name: str, folder: Path) -> None:
    package = load_package(name)
    sturdy = package.game.player.model_copy(update={"health": 1e6})
    cluster = Cluster(package.game.model_copy(update={"player": sturdy}), seed=1, script=package.script)
    cluster.add_rezzer()
    for _ in range(4):
        login = cluster.add_bot()
        cluster.main.core.apply(commands.admit_player, Identity(login, login))
    recordings = Recordings(folder, 10**9)
    recorder = Recorder(recordings, cluster.main.core.report, {})
    while cluster.now_s < 300:
        cluster.step()
        for event in cluster.main.events:
            recorder.note(event)
        recorder.tick()
        await recordings.settle()
    print(f"five minutes of four players in {name}: {recordings.sizes.total() / 1e6:.2f} MB")


if __name__ == "__main__":
    snapshot_of_a_crowd()
    for game in ("garage", "nightshift"):
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(five_minutes_of_four(game, Path(scratch)))
