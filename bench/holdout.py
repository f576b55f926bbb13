"""How far bots get in holdout: `python -m bench.holdout [--seeds 30] [--players 4] [--classes]`."""

import argparse
import statistics
from typing import NamedTuple

from rezhorde.authoring.lessons import load_lessons
from rezhorde.authoring.packages import load_package
from rezhorde.authoring.simulation import Cluster
from rezhorde.hud_client.bots.lessons import Lessons
from rezhorde.server.core import commands
from rezhorde.server.package import Package

MOST_S = 900
LOOK_EVERY_TICKS = 10


class Result(NamedTuple):
    round: int
    doors_left: int
    won: bool
    seconds: int


def play(package: Package, lessons: Lessons | None, seed: int, players: int, still: bool) -> Result:
    cluster = Cluster(package.game, seed, script=package.script, lessons=lessons)
    cluster.add_rezzer()
    for _ in range(players):
        cluster.add_bot(still)
    game = cluster.main.apply(commands.game_handle)
    reached = doors_left = 0
    while not cluster.main.finished and cluster.now_s < MOST_S:
        # Before the step that ends the game, which puts the doors back.
        reached, doors_left = game.state.get("round", 0), sum(prop.kind == "door" for prop in game.props)
        for _ in range(LOOK_EVERY_TICKS):
            cluster.step()
    return Result(reached, doors_left, any(run.won for run in cluster.main.finished), round(cluster.now_s))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--classes", action="store_true", help="the bots choose classes, and are not all soldiers")
    given = parser.parse_args()
    package, lessons = load_package("holdout"), load_lessons("holdout")
    if lessons and not given.classes:
        lessons.prepare = None
    games: dict[str, list[Result]] = {"taught": [], "still": []}
    for seed in range(1, given.seeds + 1):
        for bots, results in games.items():
            results.append(play(package, lessons, seed, given.players, still=bots == "still"))
            print(f"seed {seed}, {bots}: {results[-1]}", flush=True)
    for bots, results in games.items():
        rounds = [result.round for result in results]
        print(
            f"{bots}: opened every door in {sum(not result.doors_left for result in results)} of {len(results)}, "
            f"won {sum(result.won for result in results)}, "
            f"reached round {min(rounds)} to {max(rounds)} (median {statistics.median(rounds):g}), "
            f"in a median of {statistics.median(result.seconds for result in results):.0f} s"
        )


if __name__ == "__main__":
    main()
