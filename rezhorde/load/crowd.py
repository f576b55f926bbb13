"""The generator: one MQTT connection for each bot, driven on a schedule that no reply can slow."""

import asyncio
import random
import time

from rezhorde.load.bot import LoadBot
from rezhorde.load.meter import Meter
from rezhorde.load.plan import Plan
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.mqtt.link import Endpoint
from rezhorde.protocol.wire.api import PlayerCredentials

_INPUTS_PER_S = 10
# Playing bots send far more than they call, and are woken less often for it.
_BEAT_S = {"spawn": 0.002, "saturate": 0.002, "play": 0.004}
_CONNECT_AT_ONCE = 50
_CONNECT_S = 20.0


class Crowd:
    def __init__(
        self,
        plan: Plan,
        game: Game,
        logins: list[PlayerCredentials],
        meter: Meter,
        url: str,
        bot: type[LoadBot] = LoadBot,
    ) -> None:
        self._plan = plan
        self._game = game
        self._meter = meter
        draw = random.Random(0)
        transport = "websocket" if plan.websocket else None
        self._bots = [
            bot(credentials, Endpoint.of(credentials, transport, url), number, meter, draw)
            for number, credentials in enumerate(logins)
        ]
        self._links: list[asyncio.Task[None]] = []

    async def connect(self) -> None:
        for first in range(0, len(self._bots), _CONNECT_AT_ONCE):
            batch = self._bots[first : first + _CONNECT_AT_ONCE]
            self._links += [asyncio.create_task(bot.link.run()) for bot in batch]
            for bot in batch:
                try:
                    await asyncio.wait_for(bot.link.up.wait(), _CONNECT_S)
                except TimeoutError:
                    raise RezhordeError(f"a bot cannot connect to the broker at {bot.link.trouble()}") from None

    def enter(self) -> None:
        for bot in self._bots:
            bot.send(t="enter")

    async def close(self) -> None:
        for task in self._links:
            task.cancel()
        await asyncio.gather(*self._links, return_exceptions=True)

    async def drive(self, begin_s: float) -> None:
        """Send every call and input that is due, until the window ends."""
        tally = self._meter.tally
        unanswered = self._meter.unanswered
        bots = self._bots
        calls = 0
        inputs = 0
        input_rate = len(bots) * _INPUTS_PER_S if self._plan.mode == "play" else 0
        while True:
            now_s = time.monotonic()
            until_s = min(now_s, tally.end_s)
            while (due_s := begin_s + calls / self._plan.rate) < until_s:
                unanswered[calls] = due_s
                bots[calls % len(bots)].send(t="call", seq=calls)
                measured = tally.measures(due_s)
                tally.scheduled += measured
                tally.lag.add(now_s - due_s, measured)
                calls += 1
            # Inputs are state, not work: after a stall each bot owes only its newest.
            owed = int((until_s - begin_s) * input_rate)
            for number in range(max(inputs, owed - len(bots)), owed):
                bots[number % len(bots)].play(self._game)
            inputs = owed
            if now_s >= tally.end_s:
                return
            await asyncio.sleep(_BEAT_S[self._plan.mode])
