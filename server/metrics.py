"""The server's own measurements: a short history for the console, and Prometheus metrics."""

import time
from collections import deque
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from rezhorde.server.core.report import Report

_HISTORY_S = 300
_TICK_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25)
_FATES = ("ordered", "rezzed", "expired", "cancelled", "killed", "removed", "obstructed")
_PLAIN = {
    "hits": "Hits on monsters",
    "guarded_hits": "Hits that a warden shared",
    "runs": "Runs begun",
    "leases_ended": "Times that a rezzer's monsters were handed on",
    "cut_off": "Players cut off for flooding",
}


class Metrics:
    def __init__(self) -> None:
        self.history: deque[dict[str, float]] = deque(maxlen=_HISTORY_S)
        self.ticks = 0
        self.ticks_without_views = 0
        self.busy_s = 0.0
        self.stalled_s = 0.0
        """Game time lost because this process stood still."""
        self.broker_down_s = 0.0
        """Game time lost because the broker passed no messages."""
        self.started_at = time.time()
        self._tick_seconds = Histogram("rezhorde_tick_seconds", "Work per tick", buckets=_TICK_BUCKETS_S, registry=None)
        self._second = int(time.monotonic())
        self._worst_s = 0.0
        self._calls = 0

    def record(self, report: Report, busy_s: float) -> None:
        self._tick_seconds.observe(busy_s)
        self.ticks += 1
        self.busy_s += busy_s
        self._worst_s = max(self._worst_s, busy_s)
        if (second := int(time.monotonic())) != self._second:
            calls = sum(count for name, count in report.counts.items() if name.startswith("calls."))
            self.history.append(
                {
                    "at": time.time(),
                    "population": report.population,
                    "calls_per_s": max(0, calls - self._calls) / (second - self._second),
                    "tick_ms": self._worst_s * 1000,
                }
            )
            self._second = second
            self._worst_s = 0.0
            self._calls = calls

    def exposition(self, report: Report, gauges: dict[str, tuple[str, float]]) -> bytes:
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(self._tick_seconds)
        registry.register(_Snapshot(lambda: _families(report, gauges, self.ticks_without_views)))
        return generate_latest(registry)


class _Snapshot(Collector):
    def __init__(self, families: Callable[[], Iterator[Metric]]) -> None:
        self._families = families

    def collect(self) -> Iterator[Metric]:
        return self._families()


def _families(report: Report, gauges: dict[str, tuple[str, float]], shed: int) -> Iterator[Metric]:
    counts = report.counts
    gauges = gauges | {
        "population": ("Monsters, ordered ones included", report.population),
        "cap": ("The population cap", report.game.cap),
        "active_players": ("Players in a run", report.active),
        "healthy_rezzers": ("Rezzers that are given monsters", report.healthy_rezzers),
    }
    for name, (meaning, value) in gauges.items():
        yield GaugeMetricFamily(f"rezhorde_{name}", meaning, value)
    yield CounterMetricFamily("rezhorde_ticks_without_views", "Ticks whose views were shed", shed)
    for name, meaning in _PLAIN.items():
        yield CounterMetricFamily(f"rezhorde_{name}", meaning, counts[name])
    for name, meaning, label in (("calls", "Calls answered", "result"), ("dropped", "Messages dropped", "reason")):
        family = CounterMetricFamily(f"rezhorde_{name}", meaning, labels=[label])
        for key, count in counts.items():
            if key.startswith(f"{name}."):
                family.add_metric([key.partition(".")[2]], count)
        yield family
    monsters = CounterMetricFamily("rezhorde_monsters", "What became of monsters", labels=["fate"])
    for fate in _FATES:
        monsters.add_metric([fate], counts[fate])
    yield monsters
