"""The contract, on real processes and both brokers."""

import asyncio
import json
import math
import random
import time
from concurrent.futures import ThreadPoolExecutor

import msgpack
import pytest

from rezhorde import Hud, RezhordeError
from tests.support.live import LiveStack, Process, brisk_game, eventually, run
from tests.support.plain import Client, Player


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    stack = LiveStack(folder / "data", game=brisk_game(folder), rezzers=3, broker=broker)
    yield stack.start()
    stack.stop()


@pytest.fixture
def stack(running):
    running.admin("clear")
    return running


@pytest.mark.parametrize("websocket", [False, True], ids=["tcp", "relay"])
def test_a_plain_client_joins_calls_and_is_hunted(stack, websocket):
    with Player(stack, "Ann", websocket) as ann:
        assert ann.ticket["protocol"] == 1 and ann.call()["reason"] == "not_active"
        granted = ann.enter().call()
        assert len(granted["monsters"]) == 3 and granted["reason"] is None
        assert ann.call()["reason"] == "too_soon"
        eventually(lambda: ann.login in (ann.latest("roll_call") or {}).get("players", []))
        eventually(lambda: [stack.monsters().get(m, {}).get("target") for m in granted["monsters"]] == [ann.login] * 3)
        stack.admin("teleport", player=ann.login, x=200, y=200)
        stack.rez("ripper", 203, 200)
        eventually(lambda: ann.me()["hp"] < 100)
        ann.send(t="leave")
        eventually(lambda: ann.me()["state"] != "active")


def test_the_wardens_reference_case_holds_on_twenty_tries_of_twenty(stack):
    draw = random.Random(1)
    with Player(stack, "Ann") as ann, ThreadPoolExecutor(3) as pool:
        stack.admin("teleport", player=ann.enter().login, x=250, y=100)
        for _ in range(20):
            stack.admin("clear")
            warden, near, far = pool.map(stack.rez, ("slab_warden", "zombie", "zombie"), (100, 110, 84), [100] * 3)
            eventually(lambda warden=warden: stack.monsters()[warden]["asleep"])
            time.sleep(draw.uniform(0, 0.1))
            halves = [{"monster": near, "damage": 6}, {"monster": warden, "damage": 6}]
            assert stack.admin("hit", monster=near, damage=12) == {"hits": halves}
            assert stack.admin("hit", monster=far, damage=12) == {"hits": [{"monster": far, "damage": 12}]}
            after = stack.monsters()
            assert [after[m]["hp"] for m in (warden, near, far)] == [234, 30, 24] and not after[warden]["asleep"]
        ann.send(t="leave")


def test_monsters_spread_over_all_rezzers_and_stand_exactly_where_asked(stack):
    with ThreadPoolExecutor(15) as pool:
        ids = list(pool.map(lambda number: stack.rez("Zombie", 0.1 + number, 399.9), range(60)))
    state = stack.state()
    assert {m["rezzer"] for m in state["monsters"]} == {rezzer["id"] for rezzer in state["rezzers"]}
    assert len({state["pid"], *(rezzer["pid"] for rezzer in state["rezzers"])}) == 4
    assert {m["id"]: (m["x"], m["y"]) for m in state["monsters"]} == {m: (0.1 + n, 399.9) for n, m in enumerate(ids)}


def test_bad_messages_are_counted_and_the_game_goes_on(stack):
    before = stack.state()["counts"]
    with Player(stack, "Ann") as ann:
        non_finite = msgpack.packb({"t": "input", "seq": 1, "move": [math.nan, 0]})
        for payload in (b"\xc1junk", non_finite, msgpack.packb({"t": "call", "seq": -1}), bytes(5000), bytes(900_000)):
            ann.publish(ann.topics["send"], payload)
        assert ann.enter().call()["monsters"]
        ann.send(t="leave")
    after = stack.state()["counts"]
    assert [after[k] - before.get(k, 0) for k in ("dropped.malformed", "dropped.oversized")] == [3, 2]


def test_thirty_players_join_at_once_each_with_a_login_of_their_own(stack):
    with ThreadPoolExecutor(30) as pool:
        tickets = list(pool.map(stack.join, ["Same Name"] * 30))
    assert len({t["player"] for t in tickets}) == len({t["password"] for t in tickets}) == 30


def test_a_client_can_ask_for_json(stack):
    ticket = stack.join("Jay", encoding="json")
    with Client(stack.mqtt_port, ticket["player"], ticket["password"]) as jay:
        jay.subscribe(ticket["topics"]["receive"], ticket["topics"]["roll_call"])
        for message in ({"t": "enter"}, {"t": "call", "seq": 1}):
            jay.publish(ticket["topics"]["send"], json.dumps(message))
        eventually(lambda: {json.loads(payload)["t"] for _, payload in jay.heard} == {"view", "answer", "roll_call"})
        eventually(lambda: any(json.loads(payload).get("monsters") for _, payload in jay.heard if b"view" in payload))
        jay.publish(ticket["topics"]["send"], '{"t": "leave"}')


@pytest.mark.parametrize("transport", ["tcp", "websocket"])
async def test_the_sdk_calls_by_itself_and_streams_views_and_events(stack, transport):
    async with asyncio.timeout(30), Hud(stack.url, "Sdk", transport=transport) as hud:
        await hud.enter()
        async for view in hud.views():
            if len(view.monsters) == 3:
                break
        assert (await hud.call()).reason == "too_soon"
        stack.admin("clear"), stack.admin("teleport", player=hud.player, x=50, y=50)
        mummy, _ = stack.rez("mummy", 65, 50), stack.rez("slab_warden", 66, 56)
        hud.input(aim=0, fire=True)
        async for event in hud.events():
            if event.type == "guard":
                break
        assert (event.monster, event.kind, event.amount, event.amount2) == (mummy, "mummy", 6, 6)
    assert not next(p for p in stack.state()["players"] if p["player"] == hud.player)["active"]


async def test_the_sdk_names_what_went_wrong(stack):
    for url, name, cause in ((stack.url, "", "name: must not be empty"), ("127.0.0.1:1", "Ann", "cannot reach")):
        with pytest.raises(RezhordeError, match=cause):
            async with Hud(url, name):
                pass


def test_a_rezzer_joins_with_only_a_url_and_a_token(stack, tmp_path):
    refused = run("rezzer", "--url", stack.url, "--rezzer-token", "wrong", cwd=tmp_path)
    assert refused.returncode == 1 and "rezzer token" in refused.stderr
    token = (stack.data / "rezzer.token").read_text().strip()
    assert stack.request("/api/admin/state", headers={"Authorization": f"Bearer {token}"})[0] == 401
    with Process("rezzer", "--url", stack.url, env={"REZHORDE_REZZER_TOKEN": token}, cwd=tmp_path):
        stack.await_rezzers(4)
    stack.await_rezzers(3)
    assert not list(tmp_path.iterdir())


def test_a_kicked_player_is_cut_off(stack):
    with Player(stack, "Pest") as pest:
        stack.admin("kick", player=pest.enter().login)
        eventually(lambda: pest.drops)
        assert pest.login not in [player["player"] for player in stack.state()["players"]]


def test_a_flooder_is_cut_off_and_the_others_play_on(stack):
    with Player(stack, "Ann") as ann, Player(stack, "Flood") as flood:
        ann.enter()
        for _ in range(6000):
            flood.send(t="input", seq=1)
        eventually(lambda: flood.drops)
        assert ann.call()["monsters"] and not ann.drops
        assert (
            stack.request("/api/join", {"name": "F", "player": flood.login, "password": flood.ticket["password"]})[0]
            == 429
        )
        ann.send(t="leave")
