"""One load test from start to end: borrow the arena, drive the crowd, read the stack's usage, hand it back."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import psutil

from rezhorde.load.breakdowns import BreakdownMonitor, State, lost_node
from rezhorde.load.crowd import Crowd
from rezhorde.load.meter import Meter
from rezhorde.load.plan import Plan
from rezhorde.load.result import CallFigures, MonsterFigures, Result, Usage
from rezhorde.load.tally import Tally
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.http import request, without_login
from rezhorde.protocol.wire.api import BrokerAddress, LoadLease

_SAMPLE_S = 3.0
_FRESH_S = 1.5
_READY_S = 30.0
_SETTLE_S = 7.0
_REJOIN_S = 5.0
_FREED = ("expired", "cancelled", "killed", "removed")


@dataclass(frozen=True)
class Target:
    url: str = field(repr=False)
    token: str = field(repr=False)
    force: bool = False
    broker: str = "unknown"
    broker_address: BrokerAddress | None = None

    async def ask(self, route: str, body: object = None) -> Any:
        return await request(self.url, f"/api/admin/{route}", body, token=self.token)


@dataclass(frozen=True)
class _Sample:
    state: State
    own_cpu_s: float
    at_s: float


class LoadRun:
    def __init__(self, plan: Plan, target: Target, stop: asyncio.Event, show: Callable[[Tally], None]) -> None:
        self._plan = plan
        self._target = target
        self._stop = stop
        self._show = show
        self._started_at = datetime.now().astimezone().isoformat(" ", "seconds")
        self._latest: State = {}
        self._filling = False
        self._monitor: BreakdownMonitor | None = None
        self._last_good: _Sample | None = None
        self._loss: RezhordeError | None = None
        """Set once a node that takes part has stopped."""

    async def result(self) -> Result:
        plan, target = self._plan, self._target
        offset_s = await self._clock_offset()
        rezzers = _healthy(self._latest)
        if not rezzers:
            raise RezhordeError("the arena has no healthy rezzer, so every call would be refused")
        settings = plan.settings(without_login(target.url), target.force)
        lease = LoadLease.model_validate(await target.ask("load", settings.model_dump(mode="json")))
        if target.broker_address:
            for credentials in lease.bots:
                credentials.mqtt = target.broker_address
                credentials.transport = "tcp"
        holder = {"epoch": lease.epoch}
        meter = Meter(settings.game, offset_s)
        crowd = Crowd(plan, settings.game, lease.bots, meter, target.url)
        renewing = asyncio.create_task(self._renew(holder))
        running = asyncio.create_task(self._run(crowd, meter, holder, rezzers))
        renewing.add_done_callback(lambda _: self._loss and running.cancel())
        try:
            await asyncio.wait([running])
            if self._loss:
                raise self._loss
            return running.result()
        finally:
            running.cancel()
            renewing.cancel()
            await asyncio.gather(running, return_exceptions=True)
            with contextlib.suppress(RezhordeError):
                await target.ask("load/stop", holder)
                await self._await_rejoining(rezzers)
            await crowd.close()

    async def _run(self, crowd: Crowd, meter: Meter, holder: dict[str, int], rezzers: int) -> Result:
        await crowd.connect()
        await self._await_ready(crowd, rezzers)
        rezzers += _other_nodes_rezzers(self._latest)
        if self._plan.mode != "spawn":
            await self._target.ask("load/fill", holder)
            self._filling = True
        self._monitor = monitor = BreakdownMonitor((await self._sample()).state)
        first, last = await self._measure(crowd, meter)
        self._filling = False
        result = self._sum_up(meter.tally, first, last, await self._leaked_slots(holder["epoch"]), rezzers)
        result.breakdowns = monitor.breakdowns()
        return result

    async def _await_rejoining(self, rezzers: int) -> None:
        """A change of game makes every rezzer join again, and the next run must find them all."""
        deadline_s = time.monotonic() + _REJOIN_S
        while _healthy((await self._sample()).state) < rezzers and time.monotonic() < deadline_s:
            await asyncio.sleep(0.05)

    async def _sample(self) -> _Sample:
        own_cpu_s, at_s = time.process_time(), time.monotonic()
        try:
            state = await self._target.ask("summary")
        except RezhordeError:
            if self._monitor:
                self._monitor.note(None)
            raise
        if node := lost_node(self._latest, state):
            self._loss = RezhordeError(f"{node} has stopped, so the test has ended; a test's rooms do not move")
            raise self._loss
        self._latest = state
        sample = _Sample(state, own_cpu_s, at_s)
        if self._monitor is None or self._monitor.note(sample.state):
            self._last_good = sample
        return sample

    async def _good_sample(self) -> _Sample:
        """A fresh one or, if the server has gone or restarted, its last: another server's counters mean nothing."""
        with contextlib.suppress(RezhordeError, TimeoutError):
            await asyncio.wait_for(self._sample(), _SAMPLE_S)
        assert self._last_good
        return self._last_good

    async def _clock_offset(self) -> float:
        """From the quickest of a few round trips; it is right to within half of that one."""
        trips = []
        for _ in range(5):
            sample = await self._sample()
            trip_s = time.monotonic() - sample.at_s
            trips.append((trip_s, sample.state["clock"] - sample.at_s - trip_s / 2))
        return float(min(trips)[1])

    async def _renew(self, holder: dict[str, int]) -> None:
        while not self._loss:
            await asyncio.sleep(1)
            with contextlib.suppress(RezhordeError):
                # Kills outpace calls near the cap, so a field left alone would drain and flatter the figures.
                await self._target.ask("load/fill" if self._filling else "load/renew", holder)
            await self._good_sample()

    async def _await_ready(self, crowd: Crowd, rezzers: int) -> None:
        deadline_s = time.monotonic() + _READY_S
        while time.monotonic() < deadline_s:
            if self._stop.is_set():
                return
            crowd.enter()
            await asyncio.sleep(0.2)
            state = (await self._sample()).state
            if state["active"] >= self._plan.players and _healthy(state) >= rezzers + _other_nodes_rezzers(state):
                return
        raise RezhordeError(f"only {state['active']} bots and {_healthy(state)} rezzers were ready in {_READY_S:.0f} s")

    async def _measure(self, crowd: Crowd, meter: Meter) -> tuple[_Sample, _Sample]:
        plan = self._plan
        tally = meter.tally
        begin_s = time.monotonic()
        tally.start_s = begin_s + plan.warmup_s
        tally.end_s = tally.start_s + plan.duration_s
        driving, ticking = asyncio.create_task(crowd.drive(begin_s)), asyncio.create_task(self._tick(meter, begin_s))
        try:
            await self._pass_time(tally.start_s)
            first = await self._good_sample()
            await self._pass_time(tally.end_s)
            if self._stop.is_set():
                tally.end_s = min(tally.end_s, time.monotonic())
            last = await self._good_sample()
            await driving
            while meter.waiting:
                await asyncio.sleep(0.05)
        finally:
            driving.cancel()
            ticking.cancel()
        tally.close_second(time.monotonic() - begin_s, None)
        return first, last

    async def _pass_time(self, until_s: float) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._stop.wait(), max(0.0, until_s - time.monotonic()))

    async def _tick(self, meter: Meter, begin_s: float) -> None:
        while True:
            await asyncio.sleep(1)
            now_s = time.monotonic()
            meter.expire(now_s)
            last = self._last_good
            known = last is not None and now_s - last.at_s < _FRESH_S
            meter.tally.close_second(now_s - begin_s, last.state["population"] if last and known else None)
            self._show(meter.tally)

    async def _leaked_slots(self, epoch: int) -> int | None:
        """Slots that the books cannot explain, or that stay taken when every order and lifetime has run out."""
        deadline_s = time.monotonic() + _SETTLE_S
        while True:
            try:
                state = (await self._sample()).state
            except RezhordeError:
                return None
            if state["epoch"] != epoch:
                return None
            counts = state["counts"]
            unexplained = counts.get("ordered", 0) - sum(counts.get(fate, 0) for fate in _FREED) - state["population"]
            # Anyone else in the arena goes on calling, so then only the books can be checked.
            alone = state["active"] <= self._plan.players
            held = state["population" if self._plan.lifetime_s else "pending"] if alone else 0
            if not held or time.monotonic() > deadline_s:
                return int(abs(unexplained) + held)
            await asyncio.sleep(0.1)

    def _sum_up(self, tally: Tally, first: _Sample, last: _Sample, leaked: int | None, rezzers: int) -> Result:
        plan = self._plan
        before = first.state
        after = last.state
        measured_s = max(tally.end_s - tally.start_s, 0.0)
        per_s = 1 / measured_s if measured_s else 0.0
        span_s = max(after["clock"] - before["clock"], 1e-3)
        ticks, rezzed = after["ticks"] - before["ticks"], tally.by_rezzer.total()
        pool = {rezzer["id"] for rezzer in before["rezzers"] if rezzer["healthy"]}
        stack: State = {"broker": self._target.broker, "rezzers": rezzers, "cores": psutil.cpu_count() or 1}
        if "nodes" in after:
            stack["nodes"] = after["nodes"]
        return Result(
            started_at=self._started_at,
            plan=plan,
            stack=stack,
            measured_s=round(measured_s, 2),
            interrupted=not math.isclose(measured_s, plan.duration_s, abs_tol=1e-3),
            calls=CallFigures(
                scheduled=tally.scheduled,
                granted=tally.granted,
                refused=dict(tally.refused),
                timed_out=tally.timed_out,
                granted_per_s=round(tally.granted_in_time * per_s, 1),
            ),
            monsters=MonsterFigures(
                ordered=tally.ordered,
                rezzed=rezzed,
                rezzed_per_s=round(tally.rezzed_in_time * per_s, 1),
                by_rezzer={rezzer: tally.by_rezzer[rezzer] for rezzer in sorted(pool | tally.by_rezzer.keys())},
            ),
            answer_ms=tally.answer.measured.summary(),
            rezzed_ms=tally.rezzed.measured.summary(),
            view_age_ms=tally.view_age.measured.summary(),
            generator_lag_ms=tally.lag.measured.summary(),
            views_per_s=round(tally.views * per_s / plan.players, 2),
            bytes_per_player_s=round(tally.received_bytes * per_s / plan.players),
            bodies_per_view=round(tally.bodies / max(1, tally.views), 1),
            hits_per_s=round((after["counts"].get("hits", 0) - before["counts"].get("hits", 0)) / span_s, 1),
            ticks_per_s=round(ticks / span_s, 2),
            tick_ms=round((after["tick_busy_s"] - before["tick_busy_s"]) * 1000 / max(1, ticks), 2),
            cpu=_cpu(first, last, span_s),
            memory_mb=_memory(after),
            leaked_slots=leaked,
            timeline=tally.timeline,
        )


def _healthy(state: State) -> int:
    return sum(rezzer["healthy"] for rezzer in state["rezzers"])


def _other_nodes_rezzers(state: State) -> int:
    return int(state.get("other_nodes_rezzers", 0))


def _cpu(first: _Sample, last: _Sample, span_s: float) -> Usage:
    def rate(before: State, after: State) -> float:
        return round(float(after["cpu_s"] - before["cpu_s"]) / span_s, 3)

    earlier = {rezzer["id"]: rezzer for rezzer in first.state["rezzers"]}
    rezzers = [rate(earlier.get(rezzer["id"], {"cpu_s": 0}), rezzer) for rezzer in last.state["rezzers"]]
    brokers = first.state["broker"], last.state["broker"]
    return Usage(
        server=rate(first.state, last.state),
        broker=rate(*brokers) if all(brokers) and brokers[0]["pid"] == brokers[1]["pid"] else None,
        rezzers=round(sum(rezzers), 3),
        busiest_rezzer=max(rezzers, default=0.0),
        generator=round((last.own_cpu_s - first.own_cpu_s) / max(last.at_s - first.at_s, 1e-3), 3),
    )


def _memory(state: State) -> Usage:
    def megabytes(count: int) -> float:
        return round(count / 1e6, 1)

    rezzers = [rezzer["memory_bytes"] for rezzer in state["rezzers"]]
    return Usage(
        server=megabytes(state["memory_bytes"]),
        broker=megabytes(state["broker"]["memory_bytes"]) if state["broker"] else None,
        rezzers=megabytes(sum(rezzers)),
        busiest_rezzer=megabytes(max(rezzers, default=0)),
        generator=megabytes(psutil.Process().memory_info().rss),
    )
