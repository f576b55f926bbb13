"""Busy rooms for the long checks: SDK players who walk, shoot, and time the gaps between their views."""

import asyncio
import contextlib
import math
import time

from rezhorde import Hud
from tests.support.live import write_game


def write_busy_game(folder):
    return write_game(folder, 'extends = "garage"\nname = "busy"\nplayer.health = 1e6\nrules.call_interval_s = 2')


class Player:
    def __init__(self, hud):
        self.hud = hud
        self.run = hud.view.me.run
        self.forget()

    def forget(self):
        self.longest_gap_s = 0.0
        self.lost_s = 0.0
        """How far back its run's clock has jumped."""

    @property
    def is_in_its_run(self):
        return (self.hud.view.me.state, self.hud.view.me.run) == ("active", self.run)

    async def play(self):
        self.seen_s, run_s = time.monotonic(), 0.0
        async for view in self.hud.views():
            now_s = time.monotonic()
            self.longest_gap_s = max(self.longest_gap_s, now_s - self.seen_s)
            self.lost_s = max(self.lost_s, run_s - view.me.run_s)
            self.seen_s, run_s = now_s, view.me.run_s
            self.hud.input((math.cos(now_s / 2), math.sin(now_s / 2)), aim=now_s, fire=True)


@contextlib.asynccontextmanager
async def crowd(url, rooms, each):
    """Gives the players of each room."""
    async with contextlib.AsyncExitStack() as stack:
        players = {}
        for room in rooms:
            huds = [Hud(url, f"Player {number}", room=room, transport="websocket") for number in range(each)]
            for hud in huds:
                await stack.enter_async_context(hud)
            await asyncio.gather(*(hud.enter() for hud in huds))
            players[room] = [Player(hud) for hud in huds]
            for player in players[room]:
                stack.callback(asyncio.create_task(player.play()).cancel)
        yield players
