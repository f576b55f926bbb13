"""Handlers and jobs that take too long. The sleeps are the input."""

import asyncio
import functools
import threading
import time

import pytest

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.server.core.events import JobSent
from rezhorde.server.rooms import script_jobs
from rezhorde.server.rooms.script_jobs import ScriptJobs
from rezhorde.server.rooms.script_monitor import ScriptMonitor


@pytest.fixture
def monitor():
    return ScriptMonitor()


@pytest.fixture
def send(monitor):
    async def and_wait(job, *results):
        for result in results:
            jobs.start(JobSent(job, result))
        await asyncio.wait(jobs.running)

    jobs = ScriptJobs(monitor, answer=lambda reply, result, error: None)
    return and_wait


def test_a_handler_that_blocks_is_switched_off_and_its_namesake_is_not(monitor, monkeypatch):
    monkeypatch.setattr(limits, "RUNAWAY_HANDLER_S", 0.1)
    calls = []
    blocks, namesake = (lambda: calls.append("blocks") or time.sleep(30)), (lambda: calls.append("namesake"))
    with pytest.raises(RezhordeError, match="switched off"):
        monitor.run_handler(blocks, blocks)
    monitor.run_handler(blocks, blocks), monitor.run_handler(namesake, namesake)
    assert calls == ["blocks", "namesake"]


def test_many_slow_handlers_end_their_ticks_turn_and_run_again_in_the_next(monitor, monkeypatch):
    monkeypatch.setattr(limits, "SCRIPT_TURN_S", 0.02)
    calls = []
    run = functools.partial(monitor.run_handler, print)
    with pytest.raises(RezhordeError, match="the rest of it has none"):
        run(lambda: time.sleep(0.015)), run(lambda: time.sleep(0.015))
    run(lambda: calls.append("skipped"))
    assert monitor.end_turn() >= 0.02
    run(lambda: calls.append("next"))
    assert calls == ["next"]


async def test_a_plain_job_blocks_only_its_own_thread(send, monitor):
    released, results = threading.Event(), []
    asyncio.get_running_loop().call_later(0.05, released.set)
    await send(lambda result: results.append((result, released.wait(30))), "points")
    assert results == [("points", True)] and not any(monitor.troubles().values())


async def test_plain_jobs_that_hang_hold_only_so_many_threads(send, monitor, monkeypatch):
    def hang(number):
        begun.append(number)
        released.wait(30)

    monkeypatch.setattr(limits, "SCRIPT_JOB_S", 0.5)
    monkeypatch.setattr(limits, "SCRIPT_JOB_THREADS", 2)
    released, begun = threading.Event(), []
    await send(hang, *range(limits.SCRIPT_JOB_THREADS + 1))
    await send(hang, "later")
    released.set()
    assert sorted(begun) == list(range(limits.SCRIPT_JOB_THREADS))
    assert "hang has not finished within 0.5 s" in monitor.troubles()["error"]


async def test_an_async_job_that_blocks_is_named_and_one_that_awaits_is_not(send, monitor):
    async def post(blocks):
        await asyncio.sleep(0.1)
        if blocks:
            time.sleep(0.1)

    await send(post, False)
    assert monitor.busy_s < 0.1
    await send(post, True)
    assert monitor.troubles()["slow"]["handler"] == "post" and monitor.end_turn() >= 0.1


async def test_an_async_job_that_never_yields_is_stopped(send, monitor, monkeypatch):
    async def spin(_):
        while True:
            pass

    monkeypatch.setattr(limits, "SCRIPT_JOB_S", 0.1)
    await send(spin, None)
    assert "spin" in monitor.troubles()["error"]


@pytest.mark.parametrize("error", [KeyError, SystemExit, StopIteration])
@pytest.mark.parametrize("is_async", [False, True])
async def test_a_job_that_raises_is_reported_with_its_file(send, monitor, is_async, error):
    def fail(_):
        raise error

    async def fail_async(_):
        raise error

    await send(fail_async if is_async else fail, None)
    assert "test_monitor.py" in monitor.troubles()["error"]


async def test_the_loop_runs_between_async_jobs_that_block(send):
    async def block(number):
        order.append(number)
        asyncio.get_running_loop().call_later(0.01, order.append, "tick")
        time.sleep(0.05)

    order = []
    await send(block, 1, 2, 3)
    assert order[1:4:2] == ["tick", "tick"]


async def test_a_plain_job_waits_while_another_computes(send, monkeypatch):
    async def computing():
        await asyncio.sleep(0)
        return True

    def work(number):
        order.append(number)
        time.sleep(0.02)
        order.append(number)

    monkeypatch.setattr(script_jobs, "_threads_compute", computing)
    order = []
    await send(work, 1, 2)
    assert order == [1, 1, 2, 2]
