"""kill -9 and SIGSTOP of each process, on both brokers."""

import asyncio
import contextlib
import os
import signal
import sqlite3
import time
from types import SimpleNamespace

import psutil
import pytest

from rezhorde import Hud
from rezhorde.protocol import limits
from tests.support.live import BRISK_SILENCE_S, LiveStack, alive, brisk_game, eventually, frozen
from tests.support.plain import Player

HARMLESS = "kinds.vampire.damage = 0\nkinds.vampire.speed_mps = 2"
# A server blames its snapshot when more than so many in a row have died sooner than this after their start.
QUICK_DEATHS = 3
STEADY_S = 5 + limits.SNAPSHOT_EVERY_S


@pytest.fixture(scope="module")
def running(broker, tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    with LiveStack(folder / "data", game=brisk_game(folder, HARMLESS), rezzers=2, broker=broker) as stack:
        yield stack


def cleared(stack):
    stack.await_rezzers(2)
    stack.admin("clear")
    return stack


@pytest.fixture
def stack(running):
    return cleared(running)


@contextlib.contextmanager
def hunting(stack):
    """Ann, far from hurt vampires that are locked on to her and that both rezzers share."""
    with Player(stack, "Ann") as ann:
        stack.admin("teleport", player=ann.enter().login, x=30, y=20)
        while len({m["rezzer"] for m in stack.monsters().values()}) < 2:
            stack.admin("hit", monster=stack.rez("vampire", 5, 20), damage=7)
        eventually(lambda: {m["target"] for m in stack.monsters().values()} == {ann.login})
        stack.admin("teleport", player=ann.login, x=395, y=20)
        yield SimpleNamespace(ann=ann, run=ann.me()["run"], vampires=stack.monsters())
        ann.leave()


@pytest.fixture
def hunt(stack):
    with hunting(stack) as hunt:
        yield hunt


def assert_the_hunt_goes_on(stack, hunt):
    before = hunt.vampires
    mark = stack.monsters()
    eventually(lambda: all(m["x"] > mark[m["id"]]["x"] + 0.5 for m in stack.monsters().values()))
    after = stack.monsters()
    assert {m: (s["hp"], s["target"]) for m, s in after.items()} == dict.fromkeys(before, (65, hunt.ann.login))
    assert all(0 < after[m]["x"] - before[m]["x"] < 60 for m in before)
    assert stack.state()["pending"] == 0


def assert_the_run_goes_on(hunt):
    me = hunt.ann.next_view()["me"]
    assert (me["state"], me["run"]) == ("active", hunt.run)


def runs_of(stack, name):
    """Without the links to their replays, which appear whenever the recording next reaches the disk."""
    return [row | {"replay": None} for row in stack.scores() if row["name"] == name]


def healthy_rezzer(stack):
    return next(rezzer for rezzer in stack.state()["rezzers"] if rezzer["healthy"])


def await_handover(stack, rezzer):
    eventually(lambda: not {rezzer["id"], None} & {m["rezzer"] for m in stack.monsters().values()})


def state_of(stack, rezzer):
    """None once it is forgotten, as one that stops in good order soon is."""
    return {listed["id"]: listed["state"] for listed in stack.state()["rezzers"]}.get(rezzer["id"])


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_the_hunt_goes_on_while_a_dead_rezzer_is_replaced(stack, hunt, how):
    victim = healthy_rezzer(stack)
    os.kill(victim["pid"], how)
    await_handover(stack, victim)
    assert_the_hunt_goes_on(stack, hunt)
    stack.await_rezzers(2)
    assert state_of(stack, victim) != "healthy"
    assert_the_hunt_goes_on(stack, hunt)


def test_the_hunt_goes_on_while_a_rezzer_freezes_and_comes_back(stack, hunt):
    victim = healthy_rezzer(stack)
    with frozen(victim["pid"]):
        await_handover(stack, victim)
        assert_the_hunt_goes_on(stack, hunt)
    stack.await_rezzers(2)
    assert state_of(stack, victim) == "healthy"
    assert_the_hunt_goes_on(stack, hunt)


@pytest.mark.parametrize("process", ["broker", "server"])
def test_no_run_ends_while_the_broker_or_the_server_is_frozen(stack, hunt, process):
    state = stack.state()
    with frozen(state["broker"]["pid"] if process == "broker" else state["pid"]):
        # The length of the freeze is the input: a player who was silent for this long would lose the run.
        time.sleep(BRISK_SILENCE_S + 0.5)
    assert_the_hunt_goes_on(stack, hunt)
    assert_the_run_goes_on(hunt)


def test_everyone_reconnects_to_a_restarted_broker(stack, hunt):
    os.kill(stack.state()["broker"]["pid"], signal.SIGKILL)
    eventually(lambda: hunt.ann.drops)
    assert hunt.ann.call()["reason"] != "not_active"
    assert_the_run_goes_on(hunt)
    stack.await_rezzers(2)
    eventually(lambda: not stack.state()["pending"])
    assert set(hunt.vampires) <= set(stack.monsters())


def await_steady_server(stack):
    """Only a shuffled run restarts the server often enough to need it."""
    if stack.up.output.count("the server ended") >= QUICK_DEATHS:
        eventually(lambda: (state := stack.state())["clock"] > state["started_at"] + STEADY_S)


@pytest.fixture(scope="class", params=[signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def restart(running, request):
    """The server was ended in the middle of a hunt, just after another player was shown his result."""
    stack = cleared(running)
    name = f"Bob {stack.state()['pid']}"
    with hunting(stack) as hunt, Player(stack, name) as bob:
        bob.enter()
        stack.await_game_time(2 * limits.SNAPSHOT_EVERY_S)
        await_steady_server(stack)
        bob.send(t="leave")
        eventually(lambda: (bob.latest("view").get("summary") or {}).get("rank"))
        shown = runs_of(stack, name)
        old = stack.restart_server(request.param)
        stack.await_rezzers(2)
        yield SimpleNamespace(hunt=hunt, bob=bob, shown=shown, old=old, new=stack.state())


class TestAfterTheServerRestarts:
    def test_the_hunt_goes_on(self, running, restart):
        assert_the_hunt_goes_on(running, restart.hunt)

    def test_a_run_goes_on(self, restart):
        assert_the_run_goes_on(restart.hunt)

    def test_a_run_whose_result_was_shown_stays_ended(self, restart):
        assert restart.bob.next_view()["me"]["state"] == "waiting"

    def test_a_result_that_was_shown_is_on_the_table_once(self, running, restart):
        assert len(restart.shown) == 1
        assert runs_of(running, restart.bob.ticket["name"]) == restart.shown

    def test_less_than_a_second_of_game_time_is_lost(self, restart):
        assert restart.new["time_s"] > restart.old["time_s"] - 1

    def test_no_monsters_id_is_used_again(self, running, restart):
        mummy = running.rez("mummy", 5, 5)
        # The other tests count the monsters.
        running.admin("hit", monster=mummy, damage=1e5)
        assert mummy > max(restart.hunt.vampires)


def checkpoint_of(stack, name):
    with contextlib.closing(sqlite3.connect(stack.data / "rezhorde.db")) as db:
        return db.execute("SELECT survived_s FROM runs WHERE name = ? AND cause IS NULL", [name]).fetchone()


def restart_with_a_spoilt_snapshot(stack, name):
    """Returns the old server's last state, and the last checkpoint of this player's run."""
    eventually(lambda: checkpoint_of(stack, name))
    old = stack.state()
    server = psutil.Process(old["pid"])
    # While `up` is frozen, it starts no server that could read the snapshot first.
    with frozen(stack.up.popen.pid):
        server.kill()
        eventually(lambda: not alive(server))
        (stack.data / "snapshots/main").write_text("spoilt")
        (checkpoint_s,) = checkpoint_of(stack, name)
    stack.await_new_server(old["pid"])
    stack.await_rezzers(2)
    return old, checkpoint_s


@pytest.fixture(scope="module")
def spoilt(running):
    """What followed a restart without the snapshot, up to the HUD's first view of a run in the new fight."""

    async def play_through():
        async with asyncio.timeout(90), Hud(running.url, "Cut") as hud:
            await hud.enter()
            told = asyncio.ensure_future(anext(view.summary async for view in hud.views() if view.summary))
            old, checkpoint_s = await asyncio.to_thread(restart_with_a_spoilt_snapshot, running, "Cut")
            async for view in hud.views():
                if view.active and view.time_s < old["time_s"]:
                    break
            state, runs = running.state(), eventually(lambda: runs_of(running, "Cut"))
            return SimpleNamespace(checkpoint_s=checkpoint_s, runs=runs, state=state, summary=await told)

    cleared(running)
    return asyncio.run(play_through())


def test_a_spoilt_snapshot_is_set_aside_with_one_log_line(running, spoilt):
    assert running.up.output.count("is set aside") == 1


def test_without_its_snapshot_a_run_is_recorded_as_of_its_checkpoint(spoilt):
    assert [row["survived_s"] for row in spoilt.runs] == [spoilt.checkpoint_s]


def test_without_its_snapshot_the_player_is_told_how_their_run_ended(spoilt):
    assert (spoilt.summary.cause, spoilt.summary.survived_s) == ("a restart", spoilt.checkpoint_s)


def test_without_its_snapshot_the_hud_enters_again(spoilt):
    assert [player["name"] for player in spoilt.state["players"] if player["active"]] == ["Cut"]


@contextlib.contextmanager
def locked_database(stack):
    with contextlib.closing(sqlite3.connect(stack.data / "rezhorde.db")) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield
        db.rollback()


def test_a_locked_database_refuses_a_join_and_says_why(stack):
    with locked_database(stack):
        status, reply = stack.request("/api/join", {"name": "Late"})
    assert status == 503
    assert "locked" in reply["error"]


def test_a_locked_database_holds_up_no_ticket(stack):
    with locked_database(stack):
        assert stack.admin("tickets", account="ann", name="Ann")["ticket"]


def test_a_result_waits_for_a_locked_database_while_the_game_goes_on(stack):
    with Player(stack, "Locked") as player:
        player.enter()
        stack.await_game_time(limits.SHORTEST_RUN_S)
        logged = len(stack.up.output)
        with locked_database(stack):
            player.send(t="leave")
            eventually(lambda: "scores cannot be written" in stack.up.output[logged:])
            assert player.call()["reason"] == "not_active"
            assert player.next_view()["summary"]["rank"] is None
        eventually(lambda: player.latest("view")["summary"]["rank"])
    assert [row["name"] for row in stack.scores("today")].count("Locked") == 1


def test_only_the_embedded_broker_holds_a_websocket_itself(stack, broker):
    with Player(stack, "Web", websocket=True) as player:
        player.me()
        held = psutil.Process(stack.state()["broker"]["pid"]).net_connections()
        assert any(one.laddr.port == stack.port for one in held) == (broker == "embedded")
