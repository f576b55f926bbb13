"""Judging, searching and comparing, on a stored result."""

import asyncio
import json
import time
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from click.testing import CliRunner

from rezhorde import RezhordeError
from rezhorde.cli.main import cli
from rezhorde.load import console
from rezhorde.load.meter import Meter
from rezhorde.load.plan import Plan
from rezhorde.load.report import summary_rows
from rezhorde.load.result import Result, Thresholds
from rezhorde.load.run import Target
from rezhorde.load.tally import Latencies
from rezhorde.load.verdict import find_max, judge
from tests.support.live import ROOT

SPAWNED = json.loads((ROOT / "tests/released/f311b8c/load-result.json").read_text())


def run(*arguments):
    return CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)


def test_compare_gates_regressions_and_warns_of_other_settings(tmp_path):
    def compare(change):
        before = Result.model_validate(SPAWNED | {"invalid": None, "answer_ms": {"p50": 10, "p99": 100, "max": 200}})
        after = before.model_copy(deep=True)
        change(after)
        for name, result in (("a", before), ("b", after)):
            (tmp_path / name).write_text(result.model_dump_json())
        return run("compare", tmp_path / "a", tmp_path / "b", "--max-regression", "10%")

    assert compare(lambda r: setattr(r.answer_ms, "p99", 109)).exit_code == 0
    worse = compare(lambda r: setattr(r.answer_ms, "p99", 111))
    assert worse.exit_code == 1 and worse.stdout.count("regression") == 1
    assert "settings differ: players" in compare(lambda r: setattr(r.plan, "players", 99)).stderr
    assert compare(lambda r: setattr(r, "invalid", "late")).exit_code == 3
    assert compare(lambda r: setattr(r, "interrupted", True)).exit_code == 3
    for change, cause in (({"format": 2}, "not in format 1"), ({"views_per_s": float("nan")}, "finite number")):
        (tmp_path / "b").write_text(json.dumps(SPAWNED | change))
        refused = run("compare", tmp_path / "a", tmp_path / "b")
        assert refused.exit_code == 2 and cause in refused.stderr
    (tmp_path / "b").write_text("{}")
    assert "not the JSON of a load test" in run("compare", tmp_path / "a", tmp_path / "b").stderr


@pytest.mark.parametrize("start", [100, 20_000])
async def test_the_search_closes_in_on_the_highest_passing_rate(start):
    async def attempt(rate):
        result = Result.model_validate(SPAWNED | {"plan": Plan.sized("spawn", rate=rate)})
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


@pytest.mark.parametrize(
    ("stopped_at", "outcome", "highest"),
    [
        (100, "invalid", "none passed"),
        (400, "invalid", "200 calls/s, when the search was stopped"),
        (None, "passed", "400 calls/s"),
    ],
)
async def test_a_search_names_the_highest_rate_that_passed_even_if_it_is_stopped(stopped_at, outcome, highest):
    async def attempt(rate):
        plan = Plan.sized("spawn", rate=rate)
        result = Result.model_validate(SPAWNED | {"plan": plan, "interrupted": rate == stopped_at})
        result.generator_lag_ms.p99 = 1
        return judge(result, Thresholds(), False)

    result = await find_max(100, 600, attempt)
    assert result.outcome == outcome
    assert dict(summary_rows(result))["highest rate"] == highest


async def test_a_search_that_is_stopped_while_its_next_run_is_set_up_is_invalid(monkeypatch):
    stop = asyncio.Event()
    first = Result.model_validate(SPAWNED | {"plan": Plan.sized("spawn", rate=100)})
    first.generator_lag_ms.p99 = 1

    def load_run(plan, *_):
        if plan.rate > 100:
            stop.set()
        return SimpleNamespace(result=AsyncMock(side_effect=[RezhordeError("gone") if stop.is_set() else first]))

    monkeypatch.setattr(console, "LoadRun", load_run)
    monkeypatch.setattr(console, "locate", AsyncMock(side_effect=lambda url: url))
    search = console.LoadTest(first.plan, Thresholds(), lambda rate: Plan.sized("spawn", rate=rate), 600)
    result = await search.on(Target("http://127.0.0.1", "token"), stop)
    assert result.outcome == "invalid" and result.search == [(100, "passed")]


def test_a_dead_arena_does_not_pass():
    result = Result.model_validate(SPAWNED | {"plan": Plan.sized("play")})
    result.calls.refused = {"no_rezzer": 9, "full": 5}
    assert judge(result, Thresholds(), False).failures == ["9 calls got no_rezzer", "no views arrived"]


async def test_views_that_never_came_count_in_the_view_age():
    plan = Plan.sized("play")
    meter = Meter(plan.settings("", False).game, clock_offset_s=0)
    meter.tally.start_s, now_s = 0, time.monotonic()
    meter.saw(now_s, previous_due_at=now_s - 2.1, bodies=0, size=0)
    assert meter.tally.view_age.close_second() >= 2000 and meter.tally.views == 1


def test_percentiles_are_within_one_percent_and_never_low():
    latencies = Latencies()
    for ms in range(1, 1001):
        latencies.add(ms / 1000)
    summary = latencies.summary()
    assert 500 <= summary.p50 <= 505 and 990 <= summary.p99 <= 1000 and summary.max == 1000
