"""The load tester against real stacks. Rates are low: these tests check honesty, not speed."""

import json
import re
import resource
import signal
import time
from types import SimpleNamespace

import pytest

from rezhorde.protocol import limits
from tests.support.live import ROOT, TOKEN, LiveStack, Process, eventually, frozen, require_broker, run
from tests.support.plain import Player

BRIEF = ("--duration", 1.5, "--warmup", 0.2)
RATE = 50
# The tester names a process that falls this far behind, and calls a run invalid whose own calls leave this late.
STALL_S = 1.0
MOST_LAG_S = 0.025
CRYPT = ROOT / "examples/crypt"
IN_THE_CRYPT = ("play", "--local", "--rezzers", 1, "--players", 2, "--rate", 4, "--game", CRYPT / "game.toml", *BRIEF)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with LiveStack(tmp_path_factory.mktemp("load"), game="garage", rezzers=2) as stack:
        yield stack


def load(folder, *arguments):
    """A busy test machine may rightly make a run invalid, so the exit code is checked against the result."""
    done = run("load", *arguments, "--json", folder / "out.json", env={"REZHORDE_ADMIN_TOKEN": TOKEN})
    assert (folder / "out.json").exists() and "Unclosed" not in done.stderr, done.stderr
    result = json.loads((folder / "out.json").read_text())
    assert done.returncode == (3 if result["invalid"] else 1 if result["failures"] else 0)
    return result


def await_granted(stack, calls):
    eventually(
        lambda: (state := stack.state())["game"] == "load test" and state["counts"].get("calls.granted", 0) > calls
    )


def started(stack, folder, *arguments):
    stack.await_rezzers(2)
    outputs = ("--json", folder / "out.json", "--html", folder / "out.html")
    tester = Process("load", "spawn", "--url", stack.url, "--rate", RATE, "--warmup", 0, *outputs, *arguments)
    await_granted(stack, 10)
    return tester


def written(folder):
    return json.loads((folder / "out.json").read_text()), (folder / "out.html").read_text()


@pytest.fixture(scope="module")
def spawn_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("spawn")


@pytest.fixture(scope="module")
def spawned(spawn_folder):
    """The result of `spawn` on a throwaway stack."""
    require_broker("mosquitto")
    local = ("--local", "--broker", "mosquitto", "--rezzers", 2)
    return load(spawn_folder, "spawn", *local, "--rate", 100, *BRIEF, "--html", spawn_folder / "out.html")


def test_spawn_passes_on_a_sound_stack(spawned):
    assert not spawned["failures"]
    assert spawned["leaked_slots"] == 0


def test_spawn_calls_at_the_rate_asked_for(spawned):
    assert spawned["calls"]["granted"] == spawned["calls"]["scheduled"] == pytest.approx(150, abs=1)


def test_spawn_counts_the_monsters_that_each_rezzer_rezzed(spawned):
    monsters = spawned["monsters"]
    assert monsters["rezzed"] == monsters["ordered"] == 3 * spawned["calls"]["granted"]
    assert len(monsters["by_rezzer"]) == 2


def test_spawn_times_the_answer_and_then_the_rez(spawned):
    assert 0 < spawned["answer_ms"]["p50"] < spawned["rezzed_ms"]["p50"]


def test_spawn_takes_no_views(spawned):
    assert spawned["views_per_s"] == 0


def test_spawn_measures_the_processes(spawned):
    assert all(spawned["cpu"][name] > 0 for name in ("server", "rezzers", "generator"))
    assert spawned["memory_mb"]["broker"]


def test_the_page_draws_its_own_charts(spawned, spawn_folder):
    _, page = written(spawn_folder)
    assert len(set(re.findall(r'<polyline[^>]*stroke="(#\w+)"', page))) == 3
    assert "http" not in page


@pytest.fixture(scope="module")
def played(stack, tmp_path_factory):
    """The result of `play` through the relay, with a threshold that cannot be met, and the game after it."""
    flags = ("--players", 8, "--websocket", *BRIEF, "--max-view-age-ms", 0)
    result = load(tmp_path_factory.mktemp("play"), "play", "--url", stack.url, *flags)
    return SimpleNamespace(result=result, game_after=stack.state()["game"])


def test_play_counts_views_at_the_clients(played):
    assert 0 < played.result["views_per_s"] < 14
    assert played.result["bodies_per_view"] > 10


def test_play_fights(played):
    assert played.result["hits_per_s"] > 0


def test_a_threshold_that_is_missed_is_named(played):
    assert "view age p99" in played.result["failures"][0]


def test_the_servers_own_game_is_back_after_a_run(played):
    assert played.game_after == "garage"


def test_saturate_passes_when_every_call_is_refused_as_full(stack, tmp_path):
    result = load(tmp_path, "saturate", "--url", stack.url, "--rate", 40, "--monsters", 30, *BRIEF)
    assert result["calls"]["refused"] == {"full": result["calls"]["scheduled"]}
    assert not result["failures"]


def test_too_small_a_cap_fails_spawn(stack, tmp_path):
    result = load(tmp_path, "spawn", "--url", stack.url, "--rate", 40, "--monsters", 5, *BRIEF)
    assert "under 95%" in result["failures"][0]


@pytest.fixture(scope="module")
def stalled(stack, tmp_path_factory):
    """A run in which the server froze for a while, and which Ctrl-C then ended."""
    folder = tmp_path_factory.mktemp("stalled")
    with started(stack, folder, "--duration", 100) as tester:
        with frozen(stack.state()["pid"]):
            # The length of the freeze is the input, which the result must show.
            time.sleep(2 * STALL_S)
        tester.popen.send_signal(signal.SIGINT)
        status = tester.popen.wait(30)
    result, _ = written(folder)
    return SimpleNamespace(result=result, file=folder / "out.json", status=status, output=tester.output)


def test_a_frozen_server_is_named(stalled):
    assert "the server stalled for" in stalled.result["failures"][0]


def test_a_frozen_server_shows_in_p99(stalled):
    assert stalled.result["answer_ms"]["p99"] > 1.5 * STALL_S * 1000


def test_the_calls_that_fell_due_in_a_freeze_are_all_made_and_granted(stalled):
    calls = stalled.result["calls"]
    assert calls["granted"] == calls["scheduled"] > 2 * STALL_S * RATE


def test_ctrl_c_still_reports_and_marks_the_run_invalid(stalled):
    assert stalled.status == 3
    assert stalled.result["interrupted"]
    assert "(interrupted)" in stalled.output


def test_compare_takes_an_interrupted_run_as_invalid(stalled):
    assert run("compare", stalled.file, stalled.file).returncode == 3


def await_the_first_second(stack):
    """The calls go at a fixed rate, so their count is the tester's own clock."""
    await_granted(stack, 1.4 * RATE)


def assert_blamed(named, result, page):
    assert named in result["failures"][0]
    assert named in result["bottleneck"]
    assert result["ticks_per_s"] >= 0
    assert page.index("Failed") < page.index(named) < page.index(result["started_at"]) < page.index("<svg")


@pytest.mark.parametrize(
    ("victims", "named"),
    [
        (lambda state: [r for r in state["rezzers"] if r["healthy"]], "2 of 2 rezzers died or stalled"),
        (lambda state: [state["broker"]], "the broker died or stalled"),
    ],
    ids=["rezzers", "broker"],
)
def test_a_frozen_process_fails_the_run_and_is_named(stack, tmp_path, victims, named):
    with started(stack, tmp_path, "--duration", 5) as tester:
        await_the_first_second(stack)
        with frozen(*(process["pid"] for process in victims(stack.state()))):
            # The length of the freeze is the input: it outlasts a rezzer's lease, and so the broker's shorter limit.
            time.sleep(limits.LEASE_S + 0.5)
        assert tester.popen.wait(60) == 1
    assert_blamed(named, *written(tmp_path))
    stack.await_rezzers(2)


@pytest.fixture(scope="module")
def killed(stack, tmp_path_factory):
    """A run in which the server was killed, just after the first second."""
    folder = tmp_path_factory.mktemp("killed")
    with started(stack, folder, "--duration", 5) as tester:
        await_the_first_second(stack)
        stack.restart_server()
        status = tester.popen.wait(60)
    stack.await_rezzers(2)
    result, page = written(folder)
    return SimpleNamespace(result=result, page=page, status=status)


def test_a_killed_server_fails_the_run_and_is_named(killed):
    assert killed.status == 1
    assert_blamed("the server died", killed.result, killed.page)


def test_the_timeline_has_no_population_after_the_servers_death(killed):
    timeline = killed.result["timeline"]
    assert timeline[0]["population"] is not None
    assert timeline[4]["population"] is None


def test_a_result_that_cannot_be_written_where_asked_is_kept_elsewhere(stack, tmp_path):
    outputs = ("--json", "/dev/full", "--html", tmp_path / "out.html")
    settings = {"REZHORDE_ADMIN_TOKEN": TOKEN, "TMPDIR": str(tmp_path)}
    done = run("load", "spawn", "--url", stack.url, "--rate", 20, *BRIEF, *outputs, env=settings)
    (spare,) = tmp_path.glob("*-full")
    assert done.returncode in (3, 4)
    assert f"it is in {spare}" in done.stderr
    assert json.loads(spare.read_text())["calls"]
    assert (tmp_path / "out.html").is_file()


def test_an_output_under_a_file_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    refused = run("load", "spawn", "--local", "--json", tmp_path / "file/out.json")
    assert refused.returncode == 2
    assert "Not a directory" in refused.stderr


def test_a_generator_that_falls_behind_marks_the_run_invalid(stack, tmp_path):
    with started(stack, tmp_path, "--duration", 2) as tester:
        with frozen(tester.popen.pid):
            # The length of the freeze is the input: it makes many calls late, as it must to reach p99.
            time.sleep(10 * MOST_LAG_S)
        assert tester.popen.wait(30) == 3
        assert "generator fell behind" in tester.output


@pytest.fixture
def ann(stack):
    with Player(stack, "Ann") as ann:
        yield ann.enter()
        # Otherwise the next run would be refused for her sake.
        stack.admin("kick", player=ann.login)


def test_people_are_not_disturbed_unless_forced(stack, ann):
    refused = run("load", "spawn", "--url", stack.url, env={"REZHORDE_ADMIN_TOKEN": TOKEN})
    assert refused.returncode == 4
    assert "--force" in refused.stderr
    assert ann.next_view()["me"]["state"] == "active"


def test_people_get_their_game_back_when_a_forced_tester_dies(stack, ann, tmp_path):
    with started(stack, tmp_path, "--force") as tester:
        tester.popen.kill()
    eventually(lambda: (stack.state()["game"], stack.state()["cap"]) == ("garage", 240))
    stack.await_rezzers(2)
    assert ann.enter().call()["monsters"]


@pytest.fixture(scope="module")
def searched(stack, tmp_path_factory):
    """The result of a search on a paused stack, and whether the stack was paused after it."""
    stack.admin("pause", on=True)
    # One bot may make 60 calls a second, so the search ends after 40; a busy machine may send it downward instead.
    search = ("--find-max", "--force", "--players", 1, "--rate", 20)
    lax = ("--max-answer-ms", 5000, "--max-rezzed-ms", 5000, "--duration", 0.5, "--warmup", 0)
    try:
        result = load(tmp_path_factory.mktemp("search"), "spawn", "--url", stack.url, *search, *lax)
        return SimpleNamespace(result=result, paused_after=stack.state()["paused"])
    finally:
        stack.admin("pause", on=False)


def test_a_search_takes_step_after_step_with_every_rezzer(searched):
    assert len(searched.result["search"]) >= 2
    assert searched.result["stack"]["rezzers"] == 2


def test_a_search_leaves_a_paused_stack_paused(searched):
    assert searched.paused_after


@pytest.mark.parametrize(("command", "exit_code"), [(("load", "spawn"), 4), (("bots",), 1)], ids=["load", "bots"])
@pytest.mark.parametrize("given", ["", "mistyped"], ids=["read", "given"])
def test_a_wrong_admin_token_is_traced_to_its_file_if_it_was_read_there(stack, tmp_path, command, exit_code, given):
    kept = tmp_path / "admin.token"
    kept.write_text("another-servers")
    refused = run(*command, "--url", stack.url, "--data", tmp_path, env={"REZHORDE_ADMIN_TOKEN": given})
    assert refused.returncode == exit_code and "that admin token is wrong" in refused.stderr
    assert (str(kept) in refused.stderr) == (not given)


def test_a_game_with_its_own_behaviour_can_be_tested(tmp_path):
    assert load(tmp_path, *IN_THE_CRYPT)["views_per_s"] > 0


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
