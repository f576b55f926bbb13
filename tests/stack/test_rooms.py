"""Private rooms, on real processes."""

import asyncio
import contextlib
import json
import os
import signal
import sqlite3
from types import SimpleNamespace

import pytest

from rezhorde import Hud, RezhordeError
from rezhorde.hud_client.terminal.app import TerminalHud
from rezhorde.protocol import limits
from tests.support.live import Api, LiveStack, brisk_game, eventually, require_broker
from tests.support.plain import Player

CODE = "sesame"
MOST_ROOMS = 3


class InRoom(Api):
    """Opened by the operator, since one address may open only a few as a guest."""

    def __init__(self, stack, **wanted):
        super().__init__(stack.url)
        self.code = stack.admin("rooms", **wanted)["room"]

    def try_admin(self, route, body=None):
        return super().try_admin(f"{route}?room={self.code}", body)

    def player(self, name):
        return Player(self, name, room=self.code.lower(), code=CODE)


@pytest.fixture(scope="module", params=["embedded", pytest.param("mosquitto", marks=pytest.mark.release)])
def broker(request):
    """Rooms add nothing to what a broker does, and the other files try both on every run."""
    require_broker(request.param)
    return request.param


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("rooms")
    game = brisk_game(folder, "kinds.vampire.damage = 0")
    flags = ("--rooms", MOST_ROOMS, "--join-code", CODE)
    with LiveStack(folder / "data", *flags, game=game, rezzers=2, broker=broker) as stack:
        yield stack


def without_rooms(stack):
    stack.await_rezzers(2)
    for room in stack.try_admin("rooms")[1]["rooms"]:
        stack.admin("rooms/close", room=room["room"])
    return stack


@pytest.fixture
def stack(running):
    return without_rooms(running)


@pytest.fixture
def red(stack):
    return InRoom(stack)


@pytest.fixture
def blue(stack):
    return InRoom(stack)


@pytest.fixture
def ann(red):
    with red.player("Ann") as ann:
        yield ann.enter()


@pytest.fixture
def bob(blue):
    with blue.player("Bob") as bob:
        yield bob.enter()


def set_a_vampire_on(room, player):
    room.admin("teleport", player=player.login, x=30, y=20)
    vampire = room.rez("vampire", 25, 20)
    eventually(lambda: room.monsters()[vampire]["target"] == player.login)
    return vampire


def refusal(stack, path, **body):
    status, reply = stack.request(path, body)
    return status, reply["error"]


def test_monsters_stay_in_their_own_room(stack, red, blue, ann, bob):
    vampire = set_a_vampire_on(red, ann)
    called = bob.call()["monsters"]
    assert called
    eventually(lambda: set(blue.monsters()) == set(called))
    assert list(red.monsters()) == [vampire]
    assert not stack.monsters()


def test_a_roll_call_stays_in_its_own_room(ann, bob):
    eventually(lambda: bob.latest("roll_call", players=[bob.login]))
    # Had Bob's roll call gone to Ann too, it would reach her before the answer to a later call.
    ann.call()
    eventually(lambda: ann.latest("roll_call", players=[ann.login]))
    assert not ann.latest("roll_call", players=[bob.login])


def test_the_main_rooms_state_counts_the_runs_in_the_others(stack, ann, bob):
    assert (stack.state()["active"], stack.state()["active_in_rooms"]) == (0, 2)


def test_a_pause_stays_in_its_own_room(red, blue, ann):
    blue.admin("pause", on=True)
    assert not red.state()["paused"]
    red.await_game_time(0)


def test_a_rooms_monster_outlives_its_rezzer(stack, red, ann):
    vampire = set_a_vampire_on(red, ann)
    owner = red.monsters()[vampire]["rezzer"]
    (pid,) = (rezzer["pid"] for rezzer in stack.state()["rezzers"] if rezzer["id"] == owner)
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: red.monsters()[vampire]["rezzer"] not in (owner, None))


@pytest.fixture(scope="class")
def restart(running):
    """The server was killed with three rooms open: one in a hunt, one paused, and one for a test to close."""
    stack = without_rooms(running)
    hunting, paused, closing = (InRoom(stack) for _ in range(3))
    name = f"Cy {closing.code}"
    with hunting.player("Ann") as ann, paused.player("Bob") as bob, closing.player(name) as cy:
        for player in (ann, bob, cy):
            player.enter()
        paused.admin("pause", on=True)
        vampire = set_a_vampire_on(hunting, ann)
        # Until a snapshot holds all this, and a part of each recording is on the disk.
        hunting.await_game_time(limits.REPLAY_CHUNK_S)
        stack.restart_server()
        yield SimpleNamespace(hunting=hunting, paused=paused, closing=closing, ann=ann, cy=cy, vampire=vampire)


class TestAfterTheServerRestarts:
    def test_a_rooms_hunt_goes_on(self, restart):
        room = restart.hunting
        room.admin("teleport", player=restart.ann.login, x=300, y=20)
        eventually(lambda: room.monsters()[restart.vampire]["x"] > 35)

    def test_a_run_in_a_room_goes_on(self, restart):
        epoch = restart.hunting.state()["epoch"]
        view = eventually(lambda: restart.ann.latest("view", epoch=epoch))
        assert view["me"]["state"] == "active"

    def test_a_paused_room_stays_paused(self, restart):
        assert restart.paused.state()["paused"]

    def test_a_closed_room_leaves_one_recording_that_guests_can_open(self, running, restart):
        running.admin("rooms/close", room=restart.closing.code)
        eventually(lambda: restart.cy.latest("shut_out", reason="room_closed"))
        replays = running.try_admin("replays")[1]["replays"]
        recorded = [one for one in replays if one["players"] == [restart.cy.ticket["name"]]]
        assert [running.request(f"/api/replays/{one['id']}")[0] for one in recorded] == [200]


def test_the_players_of_a_room_are_told_when_it_closes(stack, red, ann):
    stack.admin("rooms/close", room=red.code)
    eventually(lambda: ann.latest("shut_out", reason="room_closed"))


def test_metrics_count_the_main_room_and_the_open_ones(stack, red, blue):
    stack.admin("rooms/close", room=red.code)
    assert 'rezhorde_rooms{game="game"} 2' in stack.metrics()


def test_metrics_give_no_room_code_away(stack, blue, bob):
    metrics = stack.metrics()
    assert "rezhorde_rooms" in metrics
    assert blue.code not in metrics


def test_a_guest_who_opens_a_room_gets_a_link_with_both_codes(stack):
    status, reply = stack.request("/api/rooms", {"code": CODE})
    assert status == 200
    assert reply["url"].endswith(f"/?room={reply['room']}#code={CODE}")


def test_a_guest_opens_a_room_of_the_game_asked_for(stack):
    _, reply = stack.request("/api/rooms", {"code": CODE, "game": "nightshift"})
    assert stack.request(f"/api/game?room={reply['room']}")[1]["name"] == "nightshift"


def test_opening_a_room_needs_the_join_code(stack):
    assert refusal(stack, "/api/rooms") == (403, "this game needs a join code")


def test_a_game_that_is_not_on_offer_is_refused_with_those_that_are(stack):
    assert "garage, nightshift, holdout" in refusal(stack, "/api/rooms", code=CODE, game="/etc/hosts")[1]


def test_one_room_too_many_is_refused_with_the_limit(stack):
    for _ in range(MOST_ROOMS):
        InRoom(stack)
    assert f"all {MOST_ROOMS}" in refusal(stack, "/api/rooms", code=CODE)[1]


def test_joining_a_room_needs_the_join_code(stack, red):
    assert refusal(stack, "/api/join", name="Ann", room=red.code)[0] == 403


def test_an_unknown_room_is_not_found(stack):
    assert refusal(stack, "/api/join", name="Ann", room="AAAAAA", code=CODE)[0] == 404


@pytest.fixture
def full_room(stack):
    """Its players never connect, and the garage holds their seats for longer than the brisk game would."""
    room = InRoom(stack, game="garage")
    for _ in range(limits.ROOM_PLAYERS):
        stack.join("Ann", room=room.code, code=CODE)
    return room


def test_a_full_room_refuses_a_player(stack, full_room):
    assert "room is full" in refusal(stack, "/api/join", name="Ann", room=full_room.code, code=CODE)[1]


def test_a_full_room_refuses_a_bot(stack, full_room):
    _, reply = full_room.try_admin("bots", {"url": stack.url, "count": 1})
    assert reply["error"] == "count: the room has seats for 0 more"


def ticket_for(stack, room, name):
    return stack.admin("tickets", account="id-7", name=name, room=room.code)["ticket"]


async def test_a_ticket_decides_the_name_and_the_room(stack):
    room = InRoom(stack, game="nightshift")
    async with Hud(stack.url, "Liar", ticket=ticket_for(stack, room, "Cy")) as cy:
        assert (cy.name, cy.game.name) == ("Cy", "nightshift")


async def test_a_ticket_is_good_once(stack, red):
    ticket = ticket_for(stack, red, "Cy")
    async with Hud(stack.url, "Cy", ticket=ticket):
        with pytest.raises(RezhordeError, match="has been used"):
            async with Hud(stack.url, "Again", ticket=ticket):
                pass


def test_only_a_player_with_a_ticket_has_an_account(stack, red):
    stack.join("Liar", ticket=ticket_for(stack, red, "Cy"))
    stack.join("Di", room=red.code, code=CODE)
    assert {player["name"]: player["account"] for player in red.state()["players"]} == {"Cy": "id-7", "Di": None}


async def test_a_tickets_account_is_stored_with_the_run(stack, red):
    async with Hud(stack.url, "Liar", ticket=ticket_for(stack, red, "Stored")) as hud:
        await hud.enter()
        await anext(view async for view in hud.views() if view.me.run_s > limits.SHORTEST_RUN_S)
    with contextlib.closing(sqlite3.connect(stack.data / "rezhorde.db")) as db:
        accounts = eventually(lambda: db.execute("SELECT account FROM runs WHERE name = 'Stored'").fetchall())
    assert accounts == [("id-7",)]


async def test_friends_start_together(stack):
    room = InRoom(stack, game="nightshift")
    async with (
        asyncio.timeout(30),
        Hud(stack.url, "Cy", code=CODE, room=room.code) as cy,
        Hud(stack.url, "Di", code=CODE, room=room.code) as di,
    ):
        entering = asyncio.create_task(cy.enter())
        async for view in di.views():
            if view.muster:
                break
        assert room.state()["active"] == 0
        await di.enter()
        await entering
        assert room.state()["active"] == 2


def test_a_rooms_link_stands_for_its_code(stack):
    room = stack.admin("rooms")
    assert stack.join("Ann", code=CODE, room=room["url"])["room"] == room["room"]


async def first_view(hud, wanted):
    return await anext(view async for view in hud.views() if wanted(view))


async def test_backspace_in_the_terminal_takes_back_a_ready(stack):
    room = InRoom(stack, game="nightshift")
    async with (
        asyncio.timeout(30),
        Hud(stack.url, "Cy", code=CODE, room=room.code) as cy,
        Hud(stack.url, "Di", code=CODE, room=room.code),
        TerminalHud(cy, asyncio.Event()).run_test() as keys,
    ):
        await keys.press("enter")
        await first_view(cy, lambda view: view.ready)
        await keys.press("backspace")
        assert not (await first_view(cy, lambda view: not view.ready)).active


async def test_a_hud_watches_a_friend(stack):
    room = InRoom(stack, game="garage")
    async with (
        asyncio.timeout(30),
        Hud(stack.url, "Cy", code=CODE, room=room.code) as cy,
        Hud(stack.url, "Di", code=CODE, room=room.code) as di,
    ):
        await di.enter()
        cy.watch(di.view.me.id)
        view = await first_view(cy, lambda view: view.watching)
        assert (view.me.x, view.me.y) == (di.view.me.x, di.view.me.y)


async def test_a_hud_resumes_as_the_same_player_in_the_same_room_and_run(stack):
    room = InRoom(stack, game="nightshift")
    async with asyncio.timeout(30), Hud(stack.url, "Cy", code=CODE, room=room.code) as cy:
        await cy.enter()
        kept = json.loads(json.dumps(cy.credentials))
        # As in a crash, it does not leave.
        await cy._close()
        async with Hud(stack.url, "Cy", resume=kept) as again:
            view = await anext(again.views())
            assert (again.player, again.room, view.active, view.me.run) == (cy.player, room.code, True, cy.view.me.run)


async def test_a_rooms_link_is_enough_to_join_and_resume_outlasts_the_room(stack):
    opened = stack.admin("rooms")
    async with Hud(stack.url, "Cy", room=opened["url"]) as cy:
        stack.admin("rooms/close", room=opened["room"])
    async with Hud(stack.url, "Cy", resume=cy.credentials) as again:
        assert (cy.room, again.room, again.player) == (opened["room"], None, cy.player)


def test_an_empty_room_stops_ticking_until_someone_comes(stack, red):
    red.rez("mummy", 5, 5)
    eventually(lambda: red.state()["asleep"])
    ticks = red.state()["ticks"]
    main_ticks = stack.state()["ticks"]
    eventually(lambda: stack.state()["ticks"] > main_ticks + 5)
    assert red.state()["ticks"] == ticks
    assert red.state()["rezzers"] == []
    with red.player("Ann") as ann:
        assert ann.enter().call()["monsters"]
