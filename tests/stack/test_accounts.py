"""Messages, profiles, tickets and matches on a real stack."""

import asyncio
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import aiohttp
import pytest

from rezhorde import Hud, RezhordeError
from rezhorde.protocol import limits
from tests.support.boxes import write_package
from tests.support.live import ROOT, TOKEN, LiveStack, Process, eventually, free_ports, listening

GAME = """name = "hats"
rules.max_players = 4
options.mode = { choices = ["easy", "hard"] }
"""
SCRIPT = """
@script.on("join")
def welcome(game, event):
    event.player.shown.update(profile=event.player.profile, ticket=event.player.ticket)
    game.shown["options"] = game.room.options

@script.on("part")
def see_off(game, event):
    game.tell("parted", event.player.name)

@script.message("buy")
def buy(game, event):
    event.player.profile["hats"] = event.player.profile.get("hats", 0) + 1
    game.tell("hats", event.player.profile["hats"], to=event.player)

@script.on("entering")
def dress_code(game, event):
    if not event.player.profile:
        event.refusal = "Buy a hat"

@script.message("divide")
def ask(game, event):
    game.send("divide", event.data, then="answer")

@script.job
def divide(by):
    return 12 / by

@script.timer
def answer(game, event):
    game.tell("answer", event.error or event.result)
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hats")
    with LiveStack(folder / "data", "--rooms", 64, game=write_package(folder, GAME, SCRIPT)) as stack:
        yield stack


@pytest.fixture(autouse=True)
def no_rooms(request):
    if "stack" in request.fixturenames:
        stack = request.getfixturevalue("stack")
        for room in stack.try_admin("rooms")[1]["rooms"]:
            stack.admin("rooms/close", room=room["room"])


def ticket_for(stack, account, **more):
    return stack.admin("tickets", account=account, name=account, **more)["ticket"]


def profile_of(stack, account):
    return stack.try_admin(f"profiles?game=hats&account={account}")[1]["profile"]


def match(stack, **body):
    status, reply = stack.request("/api/match", body)
    assert status == 200, reply
    return reply["room"]


async def told(hud, type):
    async with asyncio.timeout(20):
        return await anext(message.data async for message in hud.messages() if message.type == type)


async def shown(hud, key):
    async with asyncio.timeout(20):
        return await anext(hud.shown_to_me[key] async for _ in hud.views() if key in hud.shown_to_me)


async def test_a_profile_follows_its_account_to_a_newer_join_and_through_a_kill(stack):
    room = (await Hud.open_room(stack.url, options={"mode": "hard"})).room
    async with Hud(stack.url, "", ticket=ticket_for(stack, "ann")) as older:
        with pytest.raises(RezhordeError, match="Buy a hat"):
            await older.enter()
        older.send("buy")
        await older.enter()
        async with Hud(stack.url, "", ticket=ticket_for(stack, "ann", data={"vip": 1}), room=room, compact=True) as ann:
            assert await shown(ann, "profile") == {"hats": 1}
            with pytest.raises(RezhordeError, match="joined again"):
                await told(older, "nothing")
            ann.send("buy")
            assert await told(ann, "hats") == 2
            await asyncio.to_thread(stack.restart_server)
            ann.send("buy")
            while await told(ann, "hats") < 3:
                pass
    assert profile_of(stack, "ann") == {"hats": 3}
    async with Hud(stack.url, "Ann", resume=ann.credentials) as back:
        assert await shown(back, "ticket") == {"vip": 1} and back.shown == {"options": {"mode": "hard"}}


async def test_an_operator_replaces_and_deletes_a_profile_while_its_player_is_there(stack):
    assert profile_of(stack, "bob") is None
    stack.admin("profiles?game=hats&account=bob", profile={"hats": 10})
    async with Hud(stack.url, "", ticket=ticket_for(stack, "bob")) as bob:
        assert await shown(bob, "profile") == {"hats": 10}
        for profile, then in (({"hats": 5}, 6), (None, 1)):
            stack.admin("profiles", game="hats", account="bob", profile=profile)
            assert profile_of(stack, "bob") == profile
            bob.send("buy")
            assert await told(bob, "hats") == then


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("admin/profiles?account=a", {}, 400, "profile: is missing"),
        ("admin/profiles?account=a", {"profile": [1]}, 400, "profile:"),
        ("admin/profiles?account=a", {"profile": {"a": "x" * limits.PROFILE_BYTES}}, 400, "16384 bytes"),
        ("admin/profiles?account=a&game=hat", None, 400, "did you mean 'hats'"),
        ("admin/profiles?account=a", {"account": "b", "profile": None}, 400, "more than one"),
        ("admin/profiles", None, 400, "account:"),
        ("admin/profiles?player=nobody", None, 404, "no login"),
        ("admin/tickets", {"account": "a", "name": "A", "data": {"a": "x" * 2048}}, 400, "data: it may hold 2048"),
        ("match", {"options": {"mode": "mad"}}, 400, "options.mode: should be one of 'easy', 'hard'"),
        ("rooms", {"options": {"mod": "easy"}}, 400, "did you mean 'mode'"),
        ("match", {"ticket": "stale"}, 403, "ticket"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(stack, route, body, status, cause):
    reply = stack.request(f"/api/{route}", body, {"Authorization": f"Bearer {TOKEN}"})
    assert reply[0] == status and cause in reply[1]["error"]


async def test_a_jobs_result_or_error_comes_back_and_a_closing_hud_parts_at_once(stack):
    room = (await Hud.match(stack.url)).room
    async with Hud(stack.url, "Cy", room=room) as cy:
        async with Hud(stack.url, "Di", room=room) as di:
            for _ in range(round(limits.SENT_BURST + limits.SENT_PER_S)):
                di.send("buy")
            di.send("divide", 4)
        with pytest.raises(RezhordeError, match="has closed"):
            di.send("buy")
        with pytest.raises(TypeError, match="room should be"):
            Hud(stack.url, "Ed", room={"room": room})
        assert await told(cy, "answer") == 3
        assert await asyncio.wait_for(told(cy, "parted"), 10) == "Di"
        cy.send("divide", 0)
        assert "ZeroDivisionError" in await told(cy, "answer")
        assert [(listed.room, listed.players, listed.seats) for listed in await Hud.rooms(stack.url)] == [(room, 1, 4)]


def test_a_match_gives_the_fullest_listed_room_with_those_options(stack):
    private, emptier, fuller = (stack.admin("rooms", listed=listed)["room"] for listed in (False, True, True))
    for room in (private, private, fuller):
        stack.join("Ann", room=room)
    assert [match(stack) for _ in range(4)] == [fuller, fuller, fuller, emptier]
    hard = match(stack, options={"mode": "hard"})
    listed = {room["room"]: (room["options"]["mode"], room["free"]) for room in stack.request("/api/rooms")[1]["rooms"]}
    assert listed == {fuller: ("easy", 0), emptier: ("easy", 3), hard: ("hard", 3)}


def test_a_held_seat_is_for_its_holder_alone(stack):
    tickets = [ticket_for(stack, f"held{number}") for number in range(4)]
    (room,) = {match(stack, ticket=ticket) for ticket in (*tickets, tickets[0])}
    status, reply = stack.request("/api/join", {"name": "Late", "room": room})
    assert status == 503 and "held for a match" in reply["error"]
    assert [stack.join("", ticket=ticket, room=room)["room"] for ticket in tickets] == [room] * 4
    assert stack.join("", ticket=ticket_for(stack, "held0"), room=room), "a newer join takes the older one's seat"


def test_200_matches_at_once_fill_rooms_exactly(stack):
    with ThreadPoolExecutor(200) as pool:
        seats = Counter(pool.map(lambda _: match(stack), range(200)))
    assert list(seats.values()) == [4] * 50


async def test_the_example_back_end_signs_in_and_receives_the_result(tmp_path):
    (port,) = free_ports(1)
    env = {"BACKEND_PORT": str(port), "RESULTS_SECRET": "secret"}
    stack = LiveStack(tmp_path, "--tickets-only", game=ROOT / "examples/backend", env=env)
    env |= {"REZHORDE_URL": stack.url, "REZHORDE_ADMIN_TOKEN": TOKEN}

    async def sign_in(password):
        form = {"name": "Ann", "password": password}
        async with aiohttp.request("POST", f"http://127.0.0.1:{port}/sign-in", data=form, allow_redirects=False) as to:
            link = to.headers.get("Location")
        return link and {"room": link, "ticket": urlsplit(link).fragment.removeprefix("ticket=")}

    with stack, Process(ROOT / "examples/backend/backend.py", command=[sys.executable], env=env) as backend:
        eventually(lambda: listening(port))
        for route in ("join", "rooms", "match"):
            status, reply = stack.request(f"/api/{route}", {"name": "Guest"})
            assert status == 403 and "needs a ticket" in reply["error"]
        for runs, health in ((1, 100), (2, 150)):
            async with Hud(stack.url, "", **await sign_in("right")) as ann:
                await ann.enter()
                assert ann.view.kit.max_hp == health
                await ann.leave()
                assert await shown(ann, "runs") == runs
        assert await sign_in("wrong") is None and "has ended run 2" in backend.output
        assert stack.join("Ann", **ann.credentials)["player"] == ann.player
