"""The real server on a data folder, with its HTTP port. The test takes the broker's place."""

import asyncio
import contextlib
import dataclasses
from types import SimpleNamespace
from unittest import mock

import aiohttp
import msgpack

from rezhorde import Script
from rezhorde.protocol.wire.api import BrokerAddress
from rezhorde.server import main, service
from rezhorde.server.package import Package
from rezhorde.server.rooms import directory
from rezhorde.server.settings import Settings
from tests.support.live import TOKEN
from tests.support.rig import game_with

GAME = game_with(tick_hz=50)
# Longer than a victim waits between snapshots, so that one holds the timer.
DELIVERY_S = 0.1


def _add_grants(script):
    """Only accounts get any, so that a room of guests holds nothing but its fight."""

    def grant(players, what):
        for player in players:
            if player.account:
                player.profile[what] = player.profile.get(what, 0) + 1

    @script.timer
    def deliver(game, event):
        grant(game.room.players, "delivered")

    script.message("buy")(lambda game, event: grant([event.player], "bought"))
    script.message("order")(lambda game, event: game.after(DELIVERY_S, "deliver"))
    script.message("win")(lambda game, event: game.end(won=True))
    script.on("leave")(lambda game, event: grant([event.player], "left"))
    script.on("end")(lambda game, event: grant(game.room.players, "ended"))


class Server:
    def __init__(self):
        self.heard = {}
        """The last message of each type, for each login."""
        self.receipts = {}
        self.on_message = lambda: None
        self.verdicts = []
        """What the script's `end` handler was told."""
        self.link = SimpleNamespace(up=asyncio.Event(), publish=self._publish, queued_bytes=lambda: 0)
        self.live, self.live_s = True, 0.0

    async def run(self, on_message):
        self._deliver = on_message
        self.link.up.set()
        await asyncio.Future()

    async def probe(self, login):
        pass

    def _publish(self, topic, payload):
        if "/receive/" in topic:
            message = msgpack.unpackb(payload)
            login = topic.rpartition("/")[2]
            self.heard[login, message["t"]] = message
            if "post" in message:
                self.receipts[login] = message["post"].get("receipt")
            self.on_message()

    def say(self, player, what, **fields):
        self._deliver(f"rezhorde/main/send/{player['player']}", msgpack.packb({"t": what, **fields}))

    def latest(self, player, kind):
        return self.heard.get((player["player"], kind), {})

    async def ask(self, path, body=None, as_guest=False):
        method, headers = "GET" if body is None else "POST", {"Authorization": ""} if as_guest else {}
        async with self._http.request(method, path, json=body, headers=headers) as reply:
            return reply.status, await reply.json()

    async def metrics(self):
        async with self._http.get("/metrics") as reply:
            return await reply.text()

    def _script(self):
        """The game is won when Cat enters."""
        script = Script()
        script.on("enter")(lambda game, event: event.player.name == "Cat" and game.end(won=True))
        script.on("end")(lambda game, event: self.verdicts.append(event.won))
        _add_grants(script)
        return script

    @contextlib.asynccontextmanager
    async def serving(self, data, port, **changes):
        unset = dict.fromkeys(field.name for field in dataclasses.fields(Settings))
        places = {"host": "127.0.0.1", "port": port, "arena": "main", "data": data, "grants": data / "grants"}
        sizes = {"offers": (), "rooms": 8, "joins_per_address": 600, "replay_bytes": 10**6}
        access = {"admin_token": TOKEN, "rezzer_token": TOKEN, "trusted_proxies": (), "allowed_origins": ()}
        played = {"package": Package(GAME, self._script()), "broker": BrokerAddress(host="127.0.0.1", port=1)}
        settings, stop = Settings(**unset | places | sizes | access | played | changes), asyncio.Event()
        self._http = aiohttp.ClientSession(f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {TOKEN}"})
        with mock.patch.object(service, "BrokerLink", lambda *_: self), mock.patch.object(directory, "_STAFFING_S", 0):
            async with self._http, asyncio.TaskGroup() as tasks:
                tasks.create_task(main.serve(settings, stop))
                await self.link.up.wait()
                yield self
                stop.set()


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)
