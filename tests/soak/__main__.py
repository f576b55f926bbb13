"""Runs many seeds: python -m tests.soak --first 0 --seeds 2000. Replays one: python -m tests.soak --seed 17."""

import argparse
import itertools
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.soak.scenario import run_seed, uses_post


def attempt(seed):
    try:
        return run_seed(seed)[1]
    except AssertionError as error:
        print(error, flush=True)
        return Counter(failed=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--seeds", type=int, default=2000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--post", action="store_true", help="only seeds that use the post")
    given = parser.parse_args()
    if given.seed is not None:
        print(*run_seed(given.seed))
        return
    wanted = (seed for seed in itertools.count(given.first) if uses_post(seed) or not given.post)
    with ProcessPoolExecutor(given.jobs) as pool:
        seen = sum(pool.map(attempt, itertools.islice(wanted, given.seeds), chunksize=10), Counter())
    print(f"{given.seeds} seeds, {seen['failed']} failed:", dict(sorted(seen.items())))
    raise SystemExit(bool(seen["failed"]))


if __name__ == "__main__":
    main()
