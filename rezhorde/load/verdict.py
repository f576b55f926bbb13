"""Judges a result: whether it is valid, whether it passes, and what gave out first."""

from collections.abc import Awaitable, Callable, Iterator

from rezhorde.load.result import Result, Thresholds
from rezhorde.protocol.errors import RezhordeError

_BUSY = 0.85
# Bots that also read views get a whole burst of them at each tick, and send between the bursts.
MOST_LAG_MS = {"spawn": 25.0, "saturate": 25.0, "play": 100.0}
_SEARCH_PRECISION = 1.1


def judge(result: Result, thresholds: Thresholds, shares_machine: bool) -> Result:
    result.thresholds = thresholds
    result.invalid = _invalid(result)
    result.failures = list(_failures(result))
    result.bottleneck = _bottleneck(result, shares_machine)
    return result


def enough_granted(result: Result) -> bool:
    return result.calls.granted >= result.thresholds.granted_share * result.calls.scheduled


def enough_views(result: Result) -> bool:
    least = result.thresholds.views_per_s
    return least is None or result.views_per_s >= least


def quick_enough(p99_ms: float | None, most_ms: float) -> bool:
    return p99_ms is not None and p99_ms <= most_ms


async def find_max(rate: float, top_rate: float, attempt: Callable[[float], Awaitable[Result]]) -> Result:
    """Double the rate until a run does not pass, then bisect. Returns the best run that passed, else the last."""
    best = None
    ceiling = None
    tried = []
    while True:
        try:
            result = await attempt(rate)
        except RezhordeError as error:
            if best is None:
                raise
            best.search = tried
            best.bottleneck = f"not reached: {rate:g} calls a second could not be tried: {error}"
            return best
        tried.append((rate, result.outcome))
        if result.interrupted:
            if best:
                best.invalid = f"the search was stopped early, at {rate:g} calls a second"
            break
        if result.outcome == "passed":
            best = result
        else:
            ceiling = result
        if best and ceiling:
            if ceiling.plan.rate / best.plan.rate <= _SEARCH_PRECISION or ceiling.plan.rate - best.plan.rate <= 1:
                break
            rate = round((best.plan.rate + ceiling.plan.rate) / 2)
        else:
            rate = rate * 2 if best else rate / 2
        if not 1 <= rate <= top_rate:
            break
    result = best or result
    result.search = tried
    if rate > top_rate:
        result.bottleneck = f"not reached: the search ends at {top_rate:g} calls a second with these bots"
    if best and ceiling:
        why = ceiling.invalid or ceiling.failures[0]
        result.bottleneck = f"at {ceiling.plan.rate:g} calls a second, {why}; {ceiling.bottleneck}"
    return result


def _invalid(result: Result) -> str | None:
    lag_ms, most_ms = result.generator_lag_ms.p99 or 0.0, MOST_LAG_MS[result.plan.mode]
    if result.interrupted:
        return f"it was stopped after {result.measured_s:g} of {result.plan.duration_s:g} s"
    if result.breakdowns:
        return None  # a generator that waits on a broken stack falls behind, but is not to blame
    if not result.calls.scheduled:
        return "no call was due in the measured time"
    if lag_ms > most_ms:
        return f"the generator fell behind: its calls left {lag_ms:.0f} ms late at p99 (limit {most_ms:.0f} ms)"
    if result.cpu.generator > 0.95:
        return "the generator fell behind: it used a whole core"
    return None


def _failures(result: Result) -> Iterator[str]:
    calls, monsters, wanted = result.calls, result.monsters, result.thresholds
    yield from result.breakdowns
    if result.plan.mode == "spawn" and not enough_granted(result):
        yield f"{calls.granted / calls.scheduled:.1%} of calls were granted, under {wanted.granted_share:.0%}"
    if result.plan.mode != "spawn":
        yield from (f"{count} calls got {reason}" for reason, count in calls.refused.items() if reason != "full")
    if result.plan.mode == "play" and not result.views_per_s:
        yield "no views arrived"
    if calls.timed_out:
        yield f"{calls.timed_out} calls got no answer"
    if monsters.rezzed < monsters.ordered:
        yield f"{monsters.ordered - monsters.rezzed} granted monsters were never rezzed"
    if result.leaked_slots or (result.leaked_slots is None and not result.breakdowns):
        yield f"{result.leaked_slots} slots leaked" if result.leaked_slots else "the server went away during the test"
    for name, measured, most in (
        ("answer", result.answer_ms.p99, wanted.answer_ms),
        ("rezzed", result.rezzed_ms.p99, wanted.rezzed_ms),
        ("view age", result.view_age_ms.p99, wanted.view_age_ms),
    ):
        if most is not None and not quick_enough(measured, most):
            yield f"{name} p99 was {'not measured' if measured is None else f'{measured:g} ms'}, limit {most:g} ms"
    if not enough_views(result):
        yield f"clients got {result.views_per_s:g} views a second, under {wanted.views_per_s:g}"


def _bottleneck(result: Result, shares_machine: bool) -> str:
    if result.breakdowns:
        return result.breakdowns[0]
    if not result.calls.scheduled:
        return "unknown: nothing was measured"
    cpu = result.cpu
    calls = result.calls
    cores = int(result.stack["cores"])
    nodes = int(result.stack.get("nodes", 1))
    whose = "the average node's" if nodes > 1 else "the"
    loads = {
        f"{whose} server": cpu.server / nodes,
        f"{whose} broker": (cpu.broker or 0.0) / nodes,
        "a rezzer": cpu.busiest_rezzer,
        "the generator": cpu.generator,
    }
    name = max(loads, key=loads.__getitem__)
    busiest = f"{name}, at {loads[name]:.0%} of a core"
    total = cpu.server + (cpu.broker or 0.0) + cpu.rezzers + cpu.generator
    if loads[name] >= _BUSY:
        return busiest
    if shares_machine and total >= _BUSY * cores:
        return f"this machine's {cores} cores, {total / cores:.0%} busy; the largest user is {busiest}"
    if result.ticks_per_s < 0.9 * result.plan.tick_hz:
        return f"the server or its broker stalled: {result.ticks_per_s:g} of {result.plan.tick_hz} ticks a second"
    if calls.refused.get("no_rezzer"):
        return "the rezzers: at times none was healthy"
    if calls.refused.get("full", 0) > 0.05 * calls.scheduled:
        return f"the cap of {result.plan.monsters}; the busiest process is {busiest}"
    return f"no process is saturated; the busiest is {busiest}"
