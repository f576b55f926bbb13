"""kill -9 and SIGSTOP of each process, on both brokers."""

import asyncio
import contextlib
import os
import signal
import sqlite3
import time

import psutil
import pytest

from rezhorde import Hud
from tests.support.live import LiveStack, brisk_game, eventually
from tests.support.plain import Player

HARMLESS = "kinds.vampire.damage = 0\nkinds.vampire.speed_mps = 2"


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    stack = LiveStack(folder / "data", game=brisk_game(folder, HARMLESS), rezzers=2, broker=broker)
    yield stack.start()
    stack.stop()


@pytest.fixture
def stack(running):
    running.await_rezzers(2)
    running.admin("clear")
    return running


@pytest.fixture
def hunt(stack):
    """Ann, far from hurt vampires that are locked on to her and that both rezzers share."""
    with Player(stack, "Ann") as ann:
        stack.admin("teleport", player=ann.enter().login, x=30, y=20)
        while len({m["rezzer"] for m in stack.monsters().values()}) < 2:
            stack.admin("hit", monster=stack.rez("vampire", 5, 20), damage=7)
        eventually(lambda: {m["target"] for m in stack.monsters().values()} == {ann.login})
        stack.admin("teleport", player=ann.login, x=395, y=20)
        yield ann, stack.monsters()
        ann.send(t="leave")


@contextlib.contextmanager
def struck(pid, how):
    os.kill(pid, how)
    try:
        yield
    finally:
        if how is signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)


def assert_the_hunt_goes_on(stack, ann, before):
    mark = stack.monsters()
    eventually(lambda: all(m["x"] > mark[m["id"]]["x"] + 0.5 for m in stack.monsters().values()))
    after = stack.monsters()
    assert {m: (s["hp"], s["target"]) for m, s in after.items()} == dict.fromkeys(before, (65, ann.login))
    assert all(0 < after[m]["x"] - before[m]["x"] < 60 for m in before) and stack.state()["pending"] == 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM], ids=lambda how: how.name)
def test_a_rezzers_monsters_live_on(stack, hunt, how):
    victim = next(rezzer for rezzer in stack.state()["rezzers"] if rezzer["healthy"])
    with struck(victim["pid"], how):
        eventually(lambda: not {victim["id"], None} & {m["rezzer"] for m in stack.monsters().values()})
        assert_the_hunt_goes_on(stack, *hunt)
    stack.await_rezzers(2)
    assert_the_hunt_goes_on(stack, *hunt)
    fate = next(rezzer["state"] for rezzer in stack.state()["rezzers"] if rezzer["id"] == victim["id"])
    assert (fate == "healthy") == (how is signal.SIGSTOP)


@pytest.mark.parametrize("process", ["broker", "server"])
def test_no_run_ends_while_the_broker_or_the_server_is_frozen(stack, hunt, process):
    state, run = stack.state(), hunt[0].me()["run"]
    with struck(state["broker"]["pid"] if process == "broker" else state["pid"], signal.SIGSTOP):
        time.sleep(3.5)  # longer than this game's limit on silence
    assert_the_hunt_goes_on(stack, *hunt)
    assert (hunt[0].me()["state"], hunt[0].me()["run"]) == ("active", run)


def test_everyone_reconnects_to_a_restarted_broker(stack, hunt):
    ann, run = hunt[0], hunt[0].me()["run"]
    os.kill(stack.state()["broker"]["pid"], signal.SIGKILL)
    eventually(lambda: ann.drops)
    assert ann.call()["reason"] != "not_active" and ann.me()["run"] == run
    stack.await_rezzers(2)
    eventually(lambda: not stack.state()["pending"])
    assert set(hunt[1]) <= set(stack.monsters())


def restart_server(stack, how=signal.SIGKILL, meanwhile=lambda: None):
    old = stack.state()
    os.kill(old["pid"], how)
    meanwhile()
    eventually(lambda: (stack.state() or old)["pid"] != old["pid"])
    stack.await_rezzers(2)
    return old


def runs_of(stack, name):
    return [row for row in stack.scores() if row["name"] == name]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_the_fight_survives_the_server(stack, hunt, how):
    ann, run = hunt[0], hunt[0].me()["run"]
    with Player(stack, how.name) as done:
        done.enter()
        since_s = stack.state()["time_s"]
        eventually(lambda: stack.state()["time_s"] > since_s + 1.5)
        done.send(t="leave")
        eventually(lambda: (done.latest("view").get("summary") or {}).get("rank"))
        shown = runs_of(stack, how.name)
        old = restart_server(stack, how)
        assert_the_hunt_goes_on(stack, *hunt)
        assert (ann.me()["state"], ann.me()["run"], done.me()["state"]) == ("active", run, "waiting")
    assert runs_of(stack, how.name) == shown and len(shown) == 1
    assert stack.state()["time_s"] > old["time_s"] - 1 and stack.rez("mummy", 5, 5) > max(hunt[1])


async def test_without_its_snapshot_a_run_is_recorded_as_of_its_checkpoint_and_the_hud_enters_again(stack):
    def checkpointed():
        with contextlib.closing(sqlite3.connect(stack.data / "rezhorde.db")) as db:
            return db.execute("SELECT survived_s FROM runs WHERE name = 'Cut' AND cause IS NULL").fetchone()

    def spoil():
        time.sleep(0.1)
        (stack.data / "snapshots/main").write_text("spoilt")
        last.extend(checkpointed())

    last = []
    async with asyncio.timeout(90), Hud(stack.url, "Cut") as cut:
        await cut.enter()
        await asyncio.to_thread(eventually, checkpointed)
        old = await asyncio.to_thread(restart_server, stack, meanwhile=spoil)
        async for view in cut.views():
            if view.active and view.time_s < old["time_s"]:
                break
        assert [row["survived_s"] for row in runs_of(stack, "Cut")] == last
        assert stack.up.output.count("is set aside") == 1


def test_a_locked_database_stalls_nothing_and_loses_nothing(stack):
    with Player(stack, "Locked") as player, contextlib.closing(sqlite3.connect(stack.data / "rezhorde.db")) as db:
        player.enter()
        db.execute("BEGIN EXCLUSIVE")
        player.send(t="leave")
        eventually(lambda: "scores cannot be written" in stack.up.output)
        status, reply = stack.request("/api/join", {"name": "Late"})
        assert status == 503 and "locked" in reply["error"]
        assert player.call()["reason"] == "not_active" and player.latest("view")["summary"]["rank"] is None
        db.rollback()
        eventually(lambda: player.latest("view")["summary"]["rank"])
    assert [row["name"] for row in stack.scores("today")].count("Locked") == 1


def test_only_the_embedded_broker_holds_a_websocket_itself(stack, broker):
    with Player(stack, "Web", websocket=True) as player:
        player.me()
        held = psutil.Process(stack.state()["broker"]["pid"]).net_connections()
        assert any(one.laddr.port == stack.port for one in held) == (broker == "embedded")
