"""Whether memory is level while rooms, messages and profiles come and go: python -m bench.memory [MINUTES]

It first fills the stores that grow up to a limit. Each room then has a new account, a returning account and a guest.
"""

import argparse
import asyncio
import itertools
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import aiohttp

from rezhorde import Hud
from rezhorde.hosting.ports import free_ports
from rezhorde.hosting.settings import HostingSettings
from rezhorde.hosting.stack import Stack
from rezhorde.load.run import Target
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError

GAME = Path(__file__).parent / "games" / "shop.toml"
ROOM_EVERY_S = 1.0
# More than a room's life, so that a slow room does not hold up the next.
AT_ONCE = 5
PURCHASES = 10
REGULARS = 20
LEAST_ROOMS_PER_MINUTE = 0.5 * 60 / ROOM_EVERY_S
# Over the second half of a run. At a room a second, this finds a leak of 2 KB for each room.
MOST_MB_PER_MINUTE = 0.1
# The server keeps some things for minutes, such as its history of ticks. A shorter run would see them grow.
LEAST_MINUTES_TO_JUDGE = 20


class Visitors:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._numbers = itertools.count()
        self._bought: Counter[str] = Counter()
        """By each of the regulars."""
        self.done: Counter[str] = Counter()

    async def keep_coming(self, first_in_s: float) -> None:
        await asyncio.sleep(first_in_s)
        while True:
            next_s = time.monotonic() + AT_ONCE * ROOM_EVERY_S
            async with asyncio.timeout(60):
                await self._fill_a_room(next(self._numbers))
            await asyncio.sleep(next_s - time.monotonic())

    async def _fill_a_room(self, number: int) -> None:
        room = (await self._target.ask("rooms", {}))["room"]
        regular, newcomer = f"regular {number % REGULARS}", f"newcomer {number}"
        before = self._bought[regular]
        self._bought[regular] += PURCHASES
        await asyncio.gather(self._visit(room, regular, before), self._visit(room, newcomer), self._visit(room, None))
        self.done["monsters"] += (await self._target.ask(f"summary?room={room}"))["counts"].get("rezzed", 0)
        await self._target.ask("rooms/close", {"room": room})
        self.done["rooms"] += 1
        for account, bought in ((regular, before + PURCHASES), (newcomer, PURCHASES)):
            profile = (await self._target.ask(f"profiles?account={account}"))["profile"]
            if not profile or profile["bought"] != bought:
                raise RezhordeError(f"{account} bought {bought} things, and has the profile {profile}")
            self.done["profiles read back"] += 1

    async def _visit(self, room: str, account: str | None, bought: int = 0) -> None:
        ticket = None
        if account:
            ticket = (await self._target.ask("tickets", {"account": account, "name": account, "room": room}))["ticket"]
        async with Hud(self._target.url, account or "guest", room=room, ticket=ticket) as hud:
            await hud.enter()
            told = hud.messages()
            for count in range(bought + 1, bought + PURCHASES + 1):
                hud.send("buy", {"item": f"hat {count}"})
                if (answer := await anext(told)).data != count:
                    raise RezhordeError(f"{hud.name} has bought {count} things, and was told {answer}")
                self.done["messages answered"] += 1
            # A shorter run would be neither stored nor recorded.
            await asyncio.sleep(limits.SHORTEST_RUN_S)
        self.done["players with tickets" if account else "guests"] += 1


async def fill_stores(target: Target) -> None:
    """Logins, the addresses that they came from, and the profiles that are at hand."""
    async with aiohttp.ClientSession() as http:
        for number in range(limits.STORED_PLAYER_LOGINS):
            sender = {"X-Forwarded-For": f"10.0.{number // 250}.{number % 250}"}
            await _join_when_there_is_room(http, target.url, sender)
    for number in range(limits.PROFILES_CACHED):
        profile = {"bought": PURCHASES, "last": {"item": "hat 10"}}
        await target.ask("profiles", {"account": f"early {number}", "profile": profile})


async def _join_when_there_is_room(http: aiohttp.ClientSession, url: str, sender: dict[str, str]) -> None:
    """The main room holds fewer players than there are logins, and forgets the silent ones after a while."""
    async with asyncio.timeout(2 * limits.FORGET_PLAYER_S):
        while True:
            async with http.post(f"{url}/api/join", json={"name": "early"}, headers=sender) as reply:
                if reply.ok:
                    return
            await asyncio.sleep(1)


async def watch(target: Target, done: Counter[str], minutes: int) -> list[float]:
    """Gives the server's megabytes at the end of each minute."""
    used_mb = []
    state = await target.ask("summary")
    for minute in range(1, minutes + 1):
        before, pid, cpu_s = done.copy(), state["pid"], _cpu_s(state)
        await asyncio.sleep(60)
        state = await target.ask("summary")
        parts = {"server": [state], "broker": [state["broker"]], "rezzers": state["rezzers"]}
        megabytes = {name: sum(one["memory_bytes"] for one in part) / 1e6 for name, part in parts.items()}
        used = ", ".join(f"{name} {size:.1f}" for name, size in megabytes.items())
        work = ", ".join(f"{count} {what}" for what, count in sorted(done.items()))
        print(f"minute {minute}: MB {used}; {(_cpu_s(state) - cpu_s) / 60:.2f} cores; {work}", flush=True)
        if state["pid"] != pid:
            raise RezhordeError("the server has restarted")
        if min(done[what] - before[what] for what in ("rooms", "monsters")) < LEAST_ROOMS_PER_MINUTE:
            raise RezhordeError("too little was done in that minute")
        used_mb.append(megabytes["server"])
    return used_mb


def _cpu_s(state: dict[str, Any]) -> float:
    """Of the stack and its visitors."""
    return time.process_time() + float(sum(one["cpu_s"] for one in (state, state["broker"], *state["rezzers"])))


def judge(used_mb: list[float]) -> None:
    if len(used_mb) < LEAST_MINUTES_TO_JUDGE:
        print(f"it takes {LEAST_MINUTES_TO_JUDGE} minutes to tell whether the memory is level")
        return
    late = used_mb[len(used_mb) // 2 :]
    slope = statistics.linear_regression(range(len(late)), late).slope
    print(f"over the last {len(late)} minutes the server's memory changed by {slope:+.3f} MB a minute")
    if slope > MOST_MB_PER_MINUTE:
        raise RezhordeError("the server's memory is not level")


async def measure(target: Target, minutes: int) -> None:
    start_s = time.monotonic()
    await fill_stores(target)
    print(f"the stores were filled in {time.monotonic() - start_s:.0f} s", flush=True)
    visitors = Visitors(target)
    async with asyncio.TaskGroup() as tasks:
        lanes = [tasks.create_task(visitors.keep_coming(lane * ROOM_EVERY_S)) for lane in range(AT_ONCE)]
        used_mb = await watch(target, visitors.done, minutes)
        for lane in lanes:
            lane.cancel()
    judge(used_mb)


async def main(minutes: int) -> None:
    settings = HostingSettings(game=str(GAME), joins=10**6, trusted_proxy=("127.0.0.1",), log_level="warning")
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack("127.0.0.1", *free_ports(2), Path(folder), rezzers=1, settings=settings)
        async with stack.running(asyncio.Event()):
            await measure(Target(stack.url, stack.admin_token), minutes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=int, nargs="?", default=30)
    asyncio.run(main(parser.parse_args().minutes))
