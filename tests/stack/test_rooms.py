import asyncio
import contextlib
import os
import signal
import sqlite3

import pytest

from rezhorde import Hud, RezhordeError
from rezhorde.protocol import limits
from tests.support.live import TOKEN, Api, LiveStack, brisk_game, eventually
from tests.support.plain import Player


class InRoom(Api):
    def __init__(self, stack, **wanted):
        super().__init__(stack.url)
        status, reply = stack.request("/api/rooms", {"code": "sesame"} | wanted)
        assert status == 200, reply
        self.code, self.link = reply["room"], reply["url"]

    def try_admin(self, route, body=None):
        return super().try_admin(f"{route}?room={self.code}", body)

    def player(self, name):
        return Player(self, name, room=self.code.lower(), code="sesame")


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    game = brisk_game(folder, "kinds.vampire.damage = 0")
    stack = LiveStack(folder / "data", "--rooms", 2, "--join-code", "sesame", game=game, rezzers=2, broker=broker)
    yield stack.start()
    stack.stop()


@pytest.fixture
def stack(running):
    for room in running.try_admin("rooms")[1]["rooms"]:
        running.admin("rooms/close", room=room["room"])
    return running


def test_rooms_share_nothing_and_outlive_a_rezzer_and_the_server(stack):
    red, blue = InRoom(stack), InRoom(stack)
    with red.player("Ann") as ann, blue.player("Bob") as bob:
        ann.enter(), bob.enter()
        red.admin("teleport", player=ann.login, x=30, y=20)
        vampire = red.rez("vampire", 5, 20)
        eventually(lambda: red.monsters()[vampire]["target"] == ann.login)
        assert bob.call()["monsters"] and not stack.monsters() and list(red.monsters()) == [vampire]
        assert eventually(lambda: ann.latest("roll_call", players=[ann.login]))
        assert not ann.latest("roll_call", players=[bob.login])
        blue.admin("pause", on=True)
        assert not red.state()["paused"]

        owner = red.monsters()[vampire]["rezzer"]
        os.kill(next(rezzer["pid"] for rezzer in stack.state()["rezzers"] if rezzer["id"] == owner), signal.SIGKILL)
        eventually(lambda: red.monsters()[vampire]["rezzer"] not in (owner, None))

        old = stack.state()["pid"]
        os.kill(old, signal.SIGKILL)
        eventually(lambda: (stack.state() or {"pid": old})["pid"] != old)
        red.admin("teleport", player=ann.login, x=300, y=20)
        eventually(lambda: red.monsters()[vampire]["x"] > 35)
        assert blue.state()["paused"] and ann.me()["state"] == "active"

        stack.admin("rooms/close", room=red.code)
        eventually(lambda: ann.latest("shut_out", reason="room_closed"))
        recorded = [one for one in stack.try_admin("replays")[1]["replays"] if one["players"] == ["Ann"]]
        assert [stack.request(f"/api/replays/{one['id']}")[0] for one in recorded] == [200]
    metrics = stack.request("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})[1]
    assert 'rezhorde_rooms{game="game"} 2' in metrics and blue.code not in metrics


def test_every_refusal_names_its_cause(stack):
    def refusal(path, **body):
        status, reply = stack.request(path, body)
        return status, reply["error"]

    assert refusal("/api/rooms") == (403, "this game needs a join code")
    assert "garage, nightshift" in refusal("/api/rooms", code="sesame", game="/etc/hosts")[1]
    room, _ = InRoom(stack), InRoom(stack)
    assert room.link.endswith(f"/?room={room.code}#code=sesame")
    assert "all 2" in refusal("/api/rooms", code="sesame")[1]
    assert refusal("/api/join", name="Ann", room=room.code)[0] == 403
    assert refusal("/api/join", name="Ann", room="AAAAAA", code="sesame")[0] == 404
    for _ in range(limits.ROOM_PLAYERS):
        stack.join("Ann", room=room.code, code="sesame")
    assert "room is full" in refusal("/api/join", name="Ann", room=room.code, code="sesame")[1]
    assert room.try_admin("bots", {"url": stack.url, "count": 1})[1]["error"] == "count: the room has seats for 0 more"


async def test_a_ticket_brings_its_name_and_account_once_and_friends_start_together(stack):
    room = InRoom(stack, game="nightshift")
    ticket = stack.admin("tickets", account="id-7", name="Cy", room=room.code)["ticket"]
    async with Hud(stack.url, "Liar", ticket=ticket) as cy, Hud(stack.url, "Di", code="sesame", room=room.code) as di:
        with pytest.raises(RezhordeError, match="has been used"):
            await Hud(stack.url, "Again", ticket=ticket).__aenter__()
        entering = asyncio.create_task(cy.enter())
        async for view in di.views():
            if view.muster:
                break
        assert (cy.name, cy.game.name, room.state()["active"]) == ("Cy", "nightshift", 0)
        await di.enter(), await entering
        assert {one["name"]: one["account"] for one in room.state()["players"]} == {"Cy": "id-7", "Di": None}
    with contextlib.closing(sqlite3.connect(stack.data / "rezhorde.db")) as db:
        assert eventually(lambda: db.execute("SELECT account FROM runs WHERE name = 'Cy'").fetchall()) == [("id-7",)]


def test_an_empty_room_stops_ticking_until_someone_comes(stack):
    room = InRoom(stack)
    room.rez("mummy", 5, 5)
    eventually(lambda: room.state()["asleep"])
    ticks, main_ticks = room.state()["ticks"], stack.state()["ticks"]
    eventually(lambda: stack.state()["ticks"] > main_ticks + 5)
    assert (room.state()["ticks"], room.state()["rezzers"]) == (ticks, [])
    with room.player("Ann") as ann:
        assert ann.enter().call()["monsters"]
