"""A real stack's CPU with 200 players who each send 5 messages a second, and without: python -m bench.messages"""

import argparse
import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from rezhorde.authoring.game_file import load_game
from rezhorde.hosting.ports import free_ports
from rezhorde.hosting.settings import HostingSettings
from rezhorde.hosting.stack import Stack
from rezhorde.hud_client.sdk.post import Incoming, Outgoing, post_due
from rezhorde.load.bot import LoadBot
from rezhorde.load.crowd import Crowd
from rezhorde.load.meter import Meter
from rezhorde.load.plan import Plan
from rezhorde.load.run import Target
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.http import request
from rezhorde.protocol.wire import compact
from rezhorde.protocol.wire.api import PlayerCredentials
from rezhorde.protocol.wire.marks import COMPACT_MARK
from rezhorde.protocol.wire.post import Post

GAME = Path(__file__).parent / "games" / "chatter.toml"
WARMUP_S = 5
INPUTS_PER_MESSAGE = 2


class QuietBot(LoadBot):
    """A load bot with the SDK's side of the post."""

    talks = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._outgoing = Outgoing(stream=random.getrandbits(53))
        self._incoming = Incoming()

    def play(self, game: Game) -> None:
        if self.talks and self._held.seq % INPUTS_PER_MESSAGE == 0:
            self._outgoing.add("note", {"seq": self._held.seq})
        now_s = time.monotonic()
        for message in post_due(self._outgoing, self._incoming, now_s):
            self.send(**message)
        super().play(game)

    def _receive(self, topic: str, payload: bytes) -> None:
        super()._receive(topic, payload)
        if payload[:1] != COMPACT_MARK:
            return
        *_, last = compact.arrays_of(payload)
        extras = payload[last.end :]
        if extras and (fields := msgpack.unpackb(extras).get("post")):
            post = Post.model_validate(fields)
            self._outgoing.take(post.receipt)
            self._incoming.take(post)


class TalkingBot(QuietBot):
    talks = True


class Run(NamedTuple):
    """All for each second, and the last three for each player too."""

    cpu: float
    server_cpu: float
    views: float
    handled: float
    dropped: float

    def __str__(self) -> str:
        return (
            f"CPU {self.cpu:.3f}, the server's {self.server_cpu:.3f}; for each player and second "
            f"{self.views:.1f} views, {self.handled:.2f} messages handled, {self.dropped:.2f} payloads dropped"
        )


def totals(state: dict[str, Any]) -> list[float]:
    counts = state["counts"]
    cpu_s = sum(process["cpu_s"] for process in (state, state["broker"], *state["rezzers"]))
    dropped = sum(counts.get(f"dropped.{why}", 0) for why in ("swamped", "throttled", "malformed"))
    return [state["clock"], cpu_s, state["cpu_s"], counts.get("messages.handled", 0), dropped]


async def join(url: str) -> PlayerCredentials:
    return PlayerCredentials.model_validate(await request(url, "/api/join", {"name": "Bot", "encoding": "compact"}))


async def play(target: Target, bot: type[LoadBot], players: int, seconds: float) -> Run:
    game = load_game(GAME)
    meter = Meter(game, clock_offset_s=time.time() - time.monotonic())
    logins = [await join(target.url) for _ in range(players)]
    crowd = Crowd(Plan.sized("play", players=players, game=game, websocket=True), game, logins, meter, target.url, bot)
    try:
        await crowd.connect()
        async with asyncio.timeout(30):
            while (await target.ask("summary"))["active"] < players:
                crowd.enter()
                await asyncio.sleep(0.2)
        begin_s = time.monotonic()
        meter.tally.start_s = begin_s + WARMUP_S
        meter.tally.end_s = meter.tally.start_s + seconds
        driving = asyncio.create_task(crowd.drive(begin_s))
        await asyncio.sleep(WARMUP_S)
        before = totals(await target.ask("summary"))
        await driving
        after = totals(await target.ask("summary"))
    finally:
        await crowd.close()
    span_s, cpu_s, server_s, handled, dropped = (last - first for first, last in zip(before, after, strict=True))
    views = meter.tally.views / seconds / players
    return Run(cpu_s / span_s, server_s / span_s, views, handled / span_s / players, dropped / span_s / players)


async def on_a_new_stack(bot: type[LoadBot], players: int, seconds: float) -> Run:
    """A room that has once had a message is never again quite as one that has had none."""
    settings = HostingSettings(game=str(GAME), replay_mb=0, log_level="warning")
    with tempfile.TemporaryDirectory() as scratch:
        stack = Stack("127.0.0.1", *free_ports(2), Path(scratch), settings=settings)
        async with stack.running(asyncio.Event()):
            return await play(Target(stack.url, stack.admin_token), bot, players, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--players", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=10)
    given = parser.parse_args()
    ratios = []
    for pair in range(given.pairs):
        runs = {}
        for bot in (TalkingBot, QuietBot) if pair % 2 else (QuietBot, TalkingBot):
            runs[bot] = asyncio.run(on_a_new_stack(bot, given.players, given.seconds))
            print(f"pair {pair + 1}, {'with' if bot.talks else 'without'} messages: {runs[bot]}", flush=True)
        ratios.append(runs[TalkingBot].cpu / runs[QuietBot].cpu)
    print(f"the median ratio is {statistics.median(ratios):.2f}; pairs gave {min(ratios):.2f} to {max(ratios):.2f}")


if __name__ == "__main__":
    main()
