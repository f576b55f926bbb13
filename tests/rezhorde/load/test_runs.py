"""The load tester against real stacks. Rates are low: these tests check honesty, not speed."""

import json
import os
import re
import resource
import signal
import time

import pytest

from tests.support.live import ROOT, TOKEN, LiveStack, Process, eventually, require_broker, run
from tests.support.plain import Player

BRIEF = ("--duration", 1.5, "--warmup", 0.2)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    stack = LiveStack(tmp_path_factory.mktemp("load"), game="garage", rezzers=2)
    yield stack.start()
    stack.stop()


def load(folder, *arguments):
    """A busy test machine may rightly make a run invalid, so the exit code is checked against the result."""
    done = run("load", *arguments, "--json", folder / "out.json", env={"REZHORDE_ADMIN_TOKEN": TOKEN})
    assert (folder / "out.json").exists() and "Unclosed" not in done.stderr, done.stderr
    result = json.loads((folder / "out.json").read_text())
    assert done.returncode == (3 if result["invalid"] else 1 if result["failures"] else 0)
    return result


def started(stack, folder, *arguments):
    tester = Process(
        "load", "spawn", "--url", stack.url, "--rate", 50, "--warmup", 0, "--json", folder / "out.json", *arguments
    )
    eventually(lambda: (state := stack.state())["game"] == "load test" and state["counts"].get("calls.granted", 0) > 10)
    return tester


@pytest.fixture(scope="module")
def spawned(tmp_path_factory):
    require_broker("mosquitto")
    folder = tmp_path_factory.mktemp("spawn")
    local = ("--local", "--broker", "mosquitto", "--rezzers", 2)
    return load(folder, "spawn", *local, "--rate", 100, *BRIEF, "--html", folder / "out.html"), folder


def test_spawn_measures_real_monsters_on_a_throwaway_stack(spawned):
    result, folder = spawned
    assert result["calls"]["granted"] == result["calls"]["scheduled"] == pytest.approx(150, abs=1)
    assert result["monsters"]["rezzed"] == result["monsters"]["ordered"] == 3 * result["calls"]["granted"]
    assert len(result["monsters"]["by_rezzer"]) == 2 and result["leaked_slots"] == 0 and not result["failures"]
    assert 0 < result["answer_ms"]["p50"] < result["rezzed_ms"]["p50"] and result["views_per_s"] == 0
    assert all(result["cpu"][name] > 0 for name in ("server", "rezzers", "generator")) and result["memory_mb"]["broker"]
    page = (folder / "out.html").read_text()
    assert len(set(re.findall(r'<polyline[^>]*stroke="(#\w+)"', page))) == 3 and "http" not in page


def test_play_fights_and_counts_views_at_the_clients_through_the_relay(stack, tmp_path):
    result = load(tmp_path, "play", "--url", stack.url, "--players", 8, "--websocket", *BRIEF, "--max-view-age-ms", 0)
    assert 0 < result["views_per_s"] < 14 and result["hits_per_s"] > 0 and result["bodies_per_view"] > 10
    assert "view age p99" in result["failures"][0] and stack.state()["game"] == "garage"


def test_saturate_is_refused_and_too_small_a_cap_fails_spawn(stack, tmp_path):
    result = load(tmp_path, "saturate", "--url", stack.url, "--rate", 40, "--monsters", 30, *BRIEF)
    assert result["calls"]["refused"] == {"full": result["calls"]["scheduled"]} and not result["failures"]
    result = load(tmp_path, "spawn", "--url", stack.url, "--rate", 40, "--monsters", 5, *BRIEF)
    assert "under 95%" in result["failures"][0]


def test_a_frozen_server_shows_in_p99_and_ctrl_c_still_reports(stack, tmp_path):
    with started(stack, tmp_path, "--duration", 100) as tester:
        pid = stack.state()["pid"]
        os.kill(pid, signal.SIGSTOP)
        time.sleep(2)
        os.kill(pid, signal.SIGCONT)
        tester.popen.send_signal(signal.SIGINT)
        assert tester.popen.wait(30) == 3
    result = json.loads((tmp_path / "out.json").read_text())
    assert "the server stalled for" in result["failures"][0]
    assert run("compare", tmp_path / "out.json", tmp_path / "out.json").returncode == 3
    assert result["interrupted"] and result["answer_ms"]["p99"] > 1500 and "(interrupted)" in tester.output
    assert result["calls"]["granted"] == result["calls"]["scheduled"] > 100


@pytest.mark.parametrize(
    ("victims", "how", "named"),
    [
        (lambda state: [r for r in state["rezzers"] if r["healthy"]], signal.SIGSTOP, "2 of 2 rezzers died or stalled"),
        (lambda state: [state["broker"]], signal.SIGSTOP, "the broker died or stalled"),
        (lambda state: [state], signal.SIGKILL, "the server died"),
    ],
    ids=["rezzers", "broker", "server"],
)
def test_a_stack_that_broke_fails_and_the_process_is_named(stack, tmp_path, victims, how, named):
    stack.await_rezzers(2)
    with started(stack, tmp_path, "--duration", 5, "--html", tmp_path / "out.html") as tester:
        pids = [process["pid"] for process in victims(stack.state())]
        time.sleep(1.2)
        for pid in pids:
            os.kill(pid, how)
        time.sleep(2.5)
        for pid in pids if how is signal.SIGSTOP else ():
            os.kill(pid, signal.SIGCONT)
        assert tester.popen.wait(60) == 1
    result, page = json.loads((tmp_path / "out.json").read_text()), (tmp_path / "out.html").read_text()
    assert named in result["failures"][0] and named in result["bottleneck"] and result["ticks_per_s"] >= 0
    assert page.index("Failed") < page.index(named) < page.index(result["started_at"]) < page.index("<svg")
    if how is signal.SIGKILL:
        assert result["timeline"][0]["population"] is not None and result["timeline"][4]["population"] is None
    stack.await_rezzers(2)


def test_a_result_that_cannot_be_written_where_asked_is_kept_with_the_other_output(stack, tmp_path):
    outputs = ("--json", "/dev/full", "--html", tmp_path / "out.html")
    settings = {"REZHORDE_ADMIN_TOKEN": TOKEN, "TMPDIR": str(tmp_path)}
    done = run("load", "spawn", "--url", stack.url, "--rate", 20, *BRIEF, *outputs, env=settings)
    (spare,) = tmp_path.glob("*-full")
    assert done.returncode in (3, 4) and f"it is in {spare}" in done.stderr and json.loads(spare.read_text())["calls"]
    under_a_file = run("load", "spawn", "--local", "--json", tmp_path / "out.html/out.json")
    assert under_a_file.returncode == 2 and "Not a directory" in under_a_file.stderr


def test_a_generator_that_falls_behind_marks_the_run_invalid(stack, tmp_path):
    with started(stack, tmp_path, "--duration", 2) as tester:
        tester.popen.send_signal(signal.SIGSTOP)
        time.sleep(0.7)
        tester.popen.send_signal(signal.SIGCONT)
        assert tester.popen.wait(30) == 3 and "generator fell behind" in tester.output


def test_people_are_not_disturbed_unless_forced_and_a_dead_testers_settings_lapse(stack, tmp_path):
    with Player(stack, "Ann") as ann:
        ann.enter()
        refused = run("load", "spawn", "--url", stack.url, env={"REZHORDE_ADMIN_TOKEN": TOKEN})
        assert refused.returncode == 4 and "--force" in refused.stderr and ann.me()["state"] == "active"
        with started(stack, tmp_path, "--force") as tester:
            tester.popen.kill()
        eventually(lambda: (stack.state()["game"], stack.state()["cap"]) == ("garage", 240))
        stack.await_rezzers(2)
        assert ann.enter().call()["monsters"]


def test_a_search_takes_step_after_step_on_one_stack_and_leaves_it_as_it_was(stack, tmp_path):
    stack.admin("pause", on=True)
    # One bot may make 60 calls a second, so the search ends after 40; a busy machine may send it downward instead.
    lax = ("--max-answer-ms", 5000, "--max-rezzed-ms", 5000, "--duration", 0.5, "--warmup", 0)
    result = load(tmp_path, "spawn", "--url", stack.url, "--find-max", "--force", "--players", 1, "--rate", 20, *lax)
    assert len(result["search"]) >= 2 and result["stack"]["rezzers"] == 2 and stack.state()["paused"]
    stack.admin("pause", on=False)


def test_a_game_with_its_own_behaviour_can_be_tested(tmp_path):
    crypt = ROOT / "examples/crypt"
    local = ("play", "--local", "--rezzers", 1, "--players", 2, "--rate", 4, "--game", crypt / "game.toml", *BRIEF)
    assert "--behaviours" in run("load", *local).stderr
    assert load(tmp_path, *local, "--behaviours", crypt / "behaviours.py")["views_per_s"] > 0


def test_the_open_file_limit_is_checked_first():
    result = run(
        "load",
        "play",
        "--local",
        "--players",
        500,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200)),
    )
    assert result.returncode == 2 and "ulimit -n" in result.stderr
