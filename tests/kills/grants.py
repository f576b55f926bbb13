"""What raises a counter in Ann's profile. After a restart she does again what her HUD would, and it must stand at 1.

Ann has an account, and is alone in a run in one private room. Another room is empty.
"""

import asyncio
import contextlib
import json
import shutil
import sqlite3
import tempfile
from pathlib import Path
from types import SimpleNamespace

from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.sqlite import FILE_NAME
from rezhorde.server.storage.tables import StoredProfile, StoredRun
from tests.kills.operations import Operation, login_of, open_rooms, players_in, stored_runs, until_worth_storing
from tests.kills.server import DELIVERY_S, until


async def join_with_ticket(server, room):
    ticket = (await server.ask(f"/api/admin/tickets?room={room}", {"account": "ann", "name": "Ann"}))[1]["ticket"]
    return await server.ask("/api/join", {"name": "Ann", "ticket": ticket})


async def profile_of_ann(server):
    return (await server.ask("/api/admin/profiles?account=ann"))[1]["profile"] or {}


def send(server, player, type, stream=1):
    server.say(player, "send", stream=stream, first=1, messages=[{"type": type}])


def is_kept(server, player):
    return bool((server.receipts.get(player["player"]) or {}).get("kept"))


async def play_on(server, player, seconds):
    """In game time, however busy the machine is."""

    def time_s():
        return server.latest(player, "view").get("time_s")

    server.say(player, "watch")
    await until(time_s)
    end_s = time_s() + seconds
    await until(lambda: time_s() > end_s)


def _stored(data):
    """Whether a result is stored, and Ann's profile: by the database alone, and then with the journal."""
    with tempfile.TemporaryDirectory() as scratch:
        # Opening the database would tidy it.
        for path in data.glob(f"{FILE_NAME}*"):
            shutil.copy(path, scratch)
        with contextlib.closing(sqlite3.connect(Path(scratch, FILE_NAME))) as db:
            (results,) = db.execute("SELECT count(*) FROM runs WHERE cause IS NOT NULL").fetchone()
            (profile,) = db.execute("SELECT data FROM profiles").fetchone() or ("{}",)
    yield results, json.loads(profile)
    for change in Journal(data, store=None).waiting.values():
        results += isinstance(change, StoredRun) and bool(change.cause)
        profile = change.data if isinstance(change, StoredProfile) else profile
    yield results, json.loads(profile)


class Grant(Operation):
    async def set_up(self, server):
        room, other = await open_rooms(server)
        ann = (await join_with_ticket(server, room))[1]
        server.say(ann, "enter")
        await until_worth_storing(server, ann)
        return SimpleNamespace(room=room, other=other, ann=ann)

    def check_files(self, data):
        for results, profile in _stored(data):
            assert not results or profile.keys() & {"left", "ended"}, "a result is stored without its profile"

    def told(self, server, fight, status):
        return status


class Message(Grant):
    type, counter = "buy", "bought"

    async def do(self, server, fight):
        send(server, fight.ann, self.type)

    def told(self, server, fight, status):
        return "kept" if is_kept(server, fight.ann) else None

    async def check(self, server, fight, told):
        if not told:
            await self.do(server, fight)
        await play_on(server, fight.ann, DELIVERY_S if self.type == "order" else 0)
        profile = await profile_of_ann(server)
        assert profile == {self.counter: 1}, profile


class Timer(Message):
    type, counter = "order", "delivered"

    async def do(self, server, fight):
        await super().do(server, fight)
        await play_on(server, fight.ann, DELIVERY_S)


class Leaving(Grant):
    """Hers is the last run, so the game ends with it."""

    counters = ("left", "ended")

    async def do(self, server, fight):
        server.say(fight.ann, "leave")

    def told(self, server, fight, status):
        return "kept" if (server.latest(fight.ann, "view").get("summary") or {}).get("kept") else None

    async def check(self, server, fight, told):
        if (await players_in(server, fight.room))["Ann"]:
            assert not told and not await stored_runs(server, fight, "Ann") and not await profile_of_ann(server)
            await self.do(server, fight)
            await play_on(server, fight.ann, 0)
        assert await profile_of_ann(server) == dict.fromkeys(self.counters, 1)
        await _until_one_run_is_stored(server, fight)


class Winning(Leaving):
    """The script ends the game, which is no `leave`."""

    counters = ("ended",)

    async def do(self, server, fight):
        send(server, fight.ann, "win")


class Moving(Grant):
    """She buys, and goes to the other room at once. Her new HUD there knows nothing of the old one's messages."""

    async def do(self, server, fight):
        send(server, fight.ann, "buy")
        return (await self.go(server, fight))[0]

    def go(self, server, fight):
        return server.ask("/api/join", {"name": "Ann", "room": fight.other, **login_of(fight.ann)})

    def told(self, server, fight, status):
        return status or ("kept" if is_kept(server, fight.ann) else None)

    async def check(self, server, fight, told):
        if stayed := "Ann" in await players_in(server, fight.room):
            assert told != 200
            if not told:
                send(server, fight.ann, "buy")
        ann = (await self.go(server, fight))[1]
        send(server, ann, "buy", stream=2)
        profile = await profile_of_ann(server)
        assert profile.pop("bought") in ((2,) if told or stayed else (1, 2)) and profile == {"left": 1}
        await _until_one_run_is_stored(server, fight)


class Rejoining(Moving):
    """Her account joins the other room under a new login."""

    def go(self, server, fight):
        return join_with_ticket(server, fight.other)


class Replacing(Grant):
    """She buys, and the operator replaces her profile at once. Her message must not count again after that."""

    async def do(self, server, fight):
        send(server, fight.ann, "buy")
        return (await server.ask("/api/admin/profiles", {"account": "ann", "profile": {"gifts": 1}}))[0]

    async def check(self, server, fight, told):
        send(server, fight.ann, "buy")
        profile = await profile_of_ann(server)
        assert profile == {"gifts": 1} or (not told and profile == {"bought": 1})
        send(server, fight.ann, "buy", stream=2)
        assert await profile_of_ann(server) == profile | {"bought": profile.get("bought", 0) + 1}


class Gifting(Grant):
    """The operator gives her a first profile, so no snapshot holds an earlier one."""

    async def do(self, server, fight):
        return (await server.ask("/api/admin/profiles", {"account": "ann", "profile": {"gifts": 1}}))[0]

    async def check(self, server, fight, told):
        profile = await profile_of_ann(server)
        assert profile == {"gifts": 1} or not (told or profile)
        send(server, fight.ann, "buy")
        assert await profile_of_ann(server) == profile | {"bought": 1}


async def _until_one_run_is_stored(server, fight):
    async with asyncio.timeout(30):
        while not (runs := await stored_runs(server, fight, "Ann")):
            await asyncio.sleep(0.005)
    assert len(runs) == 1


_KINDS = (Message, Timer, Leaving, Winning, Moving, Rejoining, Replacing, Gifting)
GRANTS = {kind.__name__.lower(): kind() for kind in _KINDS}
