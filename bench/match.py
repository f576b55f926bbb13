"""200 strangers ask a real stack for a match at once, and each then joins: python -m bench.match"""

import asyncio
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rezhorde.hosting.ports import free_ports
from rezhorde.hosting.settings import HostingSettings
from rezhorde.hosting.stack import Stack
from rezhorde.load.run import Target
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.http import request

GAME = Path(__file__).parent / "games" / "four_seats.toml"
PLAYERS = 200
SEATS = 4


class Seated(NamedTuple):
    room: str
    matched_s: float
    joined_s: float


async def find_a_seat(url: str, begin_s: float) -> Seated | str:
    """Or why there was none."""
    try:
        room = (await request(url, "/api/match", {}))["room"]
        matched_s = time.monotonic() - begin_s
        await request(url, "/api/join", {"name": "Stranger", "room": room})
    except RezhordeError as error:
        return str(error)
    return Seated(room, matched_s, time.monotonic() - begin_s)


def spread(seconds: list[float]) -> str:
    median, p99 = statistics.median(seconds), statistics.quantiles(seconds, n=100, method="inclusive")[-1]
    return f"median {median * 1000:.0f} ms, p99 {p99 * 1000:.0f} ms, worst {max(seconds) * 1000:.0f} ms"


async def main(folder: Path) -> None:
    settings = HostingSettings(game=str(GAME), rooms=64, log_level="warning")
    stack = Stack("127.0.0.1", *free_ports(2), folder, settings=settings)
    async with stack.running(asyncio.Event()):
        target, begin_s = Target(stack.url, stack.admin_token), time.monotonic()
        outcomes = await asyncio.gather(*(find_a_seat(stack.url, begin_s) for _ in range(PLAYERS)))
        rooms = [room["room"] for room in (await target.ask("rooms"))["rooms"]]
        held = Counter({room: len((await target.ask(f"state?room={room}"))["players"]) for room in rooms})
    seated = [outcome for outcome in outcomes if isinstance(outcome, Seated)]
    for refusal, count in Counter(outcome for outcome in outcomes if isinstance(outcome, str)).items():
        print(f"{count} were refused: {refusal}")
    print(f"to a match: {spread([one.matched_s for one in seated])}")
    print(f"to a seat: {spread([one.joined_s for one in seated])}; seats are held for {limits.MATCH_HELD_S:g} s")
    print("; ".join(f"{count} rooms hold {size}" for size, count in sorted(Counter(held.values()).items())))
    if held != Counter(one.room for one in seated) or list(held.values()) != [SEATS] * (PLAYERS // SEATS):
        raise SystemExit("the rooms are not filled exactly")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
