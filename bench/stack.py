"""Runs the load scenarios on both brokers and prints a table: python -m bench.stack [SCENARIO...]"""

import subprocess
import sys
from pathlib import Path

from rezhorde.broker.mosquitto import find_mosquitto
from rezhorde.load.compare import read_result
from rezhorde.protocol.errors import RezhordeError

RESULTS = Path("bench-results")
TIMES = ("--warmup", "5", "--duration", "10")
HEADING = "| scenario | broker | CPU | views/s | view age | granted/s | answer | rezzed | server MB | outcome |\n"
HEADING += "|---" * 10 + "|"
SCENARIOS = {
    "200": "play --players 200 --monsters 2000 --size 400 --websocket",
    "500": "play --players 500 --monsters 5000 --size 630 --websocket",
    "1000": "play --players 1000 --monsters 10000 --size 890 --websocket",
    "garage": "play --players 4 --game garage --websocket",
    "1-room": "play --game garage --rooms 1 --players 4 --monsters 40 --websocket",
    "20-rooms": "play --game garage --rooms 20 --players 80 --monsters 40 --websocket",
    "40-rooms": "play --game garage --rooms 40 --players 160 --monsters 40 --websocket",
    "small-rooms": "play --rooms 20 --players 80 --monsters 40 --size 60 --tick-hz 10 --websocket",
    "spawn-2000": "spawn --rate 2000",
    "spawn-5000": "spawn --rate 5000 --tick-hz 10",
}


def row(name: str, broker: str) -> str:
    path = RESULTS / f"{name}-{broker}.json"
    path.unlink(missing_ok=True)
    flags = ["--local", "--broker", broker, *TIMES, "--json", str(path)]
    command = [sys.executable, "-m", "rezhorde", "load", *SCENARIOS[name].split(), *flags]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
    return row_of(name, broker, path)


def row_of(name: str, broker: str, path: Path) -> str:
    result = read_result(path)
    cpu = (result.cpu.server, result.cpu.broker or 0, result.cpu.rezzers)
    cells = (
        *(name, broker, f"{' + '.join(f'{part:.2f}' for part in cpu)} = {sum(cpu):.2f}", result.views_per_s or None),
        *(result.view_age_ms.p99, result.calls.granted_per_s, result.answer_ms.p99, result.rezzed_ms.p99),
        *(result.memory_mb.server, result.outcome),
    )
    return "| " + " | ".join("" if c is None else f"{c:.4g}" if isinstance(c, float) else c for c in cells) + " |"


def main() -> None:
    if unknown := set(sys.argv[1:]) - SCENARIOS.keys():
        raise SystemExit(f"no scenario {', '.join(unknown)}; there are {', '.join(SCENARIOS)}")
    RESULTS.mkdir(exist_ok=True)
    brokers = ["embedded", "mosquitto"]
    try:
        find_mosquitto()
    except RezhordeError:
        print(f"{brokers.pop()} is not installed, so it is left out")
    print(HEADING)
    for name in sys.argv[1:] or SCENARIOS:
        for broker in brokers:
            print(row(name, broker), flush=True)


if __name__ == "__main__":
    main()
