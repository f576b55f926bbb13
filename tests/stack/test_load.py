"""The load tester against real stacks. Rates are low: these tests check honesty, not speed."""

import json
import os
import resource
import signal
import time

import pytest

from rezhorde import RezhordeError
from rezhorde.load.crowd import Crowd
from rezhorde.load.plan import Plan
from rezhorde.load.result import Result
from rezhorde.load.tally import Latencies
from rezhorde.load.verdict import Thresholds, find_max, judge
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
    assert page.count("<polyline") == 3 and "http" not in page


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
        tester.popen.wait(30)
    result = json.loads((tmp_path / "out.json").read_text())
    assert result["interrupted"] and result["answer_ms"]["p99"] > 1500 and "(interrupted)" in tester.output
    assert result["calls"]["granted"] == result["calls"]["scheduled"] > 100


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


def test_compare_gates_regressions_and_warns_of_other_settings(spawned, tmp_path):
    def compare(change):
        before = Result.model_validate(spawned[0] | {"invalid": None, "answer_ms": {"p50": 10, "p99": 100, "max": 200}})
        after = before.model_copy(deep=True)
        change(after)
        for name, result in (("a", before), ("b", after)):
            (tmp_path / name).write_text(result.model_dump_json())
        return run("compare", tmp_path / "a", tmp_path / "b", "--max-regression", "10%")

    assert compare(lambda r: setattr(r.answer_ms, "p99", 109)).returncode == 0
    worse = compare(lambda r: setattr(r.answer_ms, "p99", 111))
    assert worse.returncode == 1 and worse.stdout.count("regression") == 1
    assert "settings differ: players" in compare(lambda r: setattr(r.plan, "players", 99)).stderr
    assert compare(lambda r: setattr(r, "invalid", "late")).returncode == 3
    (tmp_path / "b").write_text("{}")
    assert "not the JSON of a load test" in run("compare", tmp_path / "a", tmp_path / "b").stderr


@pytest.mark.parametrize("start", [100, 20_000])
async def test_the_search_closes_in_on_the_highest_passing_rate(spawned, start):
    async def attempt(rate):
        result = Result.model_validate(spawned[0] | {"plan": Plan.sized("spawn", rate=rate)})
        result.generator_lag_ms.p99, result.answer_ms.p99, result.cpu.server = 1, rate / 100, rate / 2600
        return judge(result, Thresholds(answer_ms=25), False)

    best = await find_max(start, 50_000, attempt)
    assert 2500 / 1.1 <= best.plan.rate <= 2500 and "the server" in best.bottleneck
    assert (await find_max(100, 600, attempt)).plan.rate == 400

    async def short_of_files(rate):
        if rate > 300:
            raise RezhordeError("too few files")
        return await attempt(rate)

    best = await find_max(100, 600, short_of_files)
    assert best.plan.rate == 200 and "too few files" in best.bottleneck


def test_a_dead_arena_does_not_pass(spawned):
    result = Result.model_validate(spawned[0] | {"plan": Plan.sized("play")})
    result.calls.refused = {"no_rezzer": 9, "full": 5}
    assert judge(result, Thresholds(), False).failures == ["9 calls got no_rezzer", "no views arrived"]


async def test_views_that_never_came_count_in_the_view_age():
    plan = Plan.sized("play")
    crowd = Crowd(plan, plan.settings("", False).game, [], clock_offset_s=0)
    crowd.tally.start_s, now_s = 0, time.monotonic()
    crowd.saw({"due_at": now_s, "monsters": b"", "avatars": b""}, previous={"due_at": now_s - 2.1})
    assert crowd.tally.view_age.close_second() >= 2000 and crowd.tally.views == 1


def test_percentiles_are_within_one_percent_and_never_low():
    latencies = Latencies()
    for ms in range(1, 1001):
        latencies.add(ms / 1000)
    summary = latencies.summary()
    assert 500 <= summary.p50 <= 505 and 990 <= summary.p99 <= 1000 and summary.max == 1000
