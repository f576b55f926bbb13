"""The server's own measurements: a short history for the console, and Prometheus metrics."""

import functools
import time
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from rezhorde.server.core.report import Report

_HISTORY_S = 300
_TICK_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25)
_FATES = ("ordered", "rezzed", "expired", "cancelled", "killed", "removed", "obstructed")
_GAUGES = {
    "population": "Monsters, ordered ones included",
    "cap": "The population cap",
    "active_players": "Players in a run",
    "rooms": "Rooms that are open, the main one among them",
}
_LABELLED = (
    ("calls", "Calls answered", "result"),
    ("dropped", "Messages dropped", "reason"),
    ("messages", "Messages that HUDs sent to scripts", "result"),
    ("monsters", "What became of monsters", "fate"),
)
_PLAIN = {
    "ticks_without_views": "Ticks whose views were shed",
    "rested_seconds": "Time that rooms rested, being over their share of the server",
    "script_seconds": "Time spent in a script's handlers",
    "slow_handlers": "Handlers that took 10 ms or more",
    "hits": "Hits on monsters",
    "guarded_hits": "Hits that a warden shared",
    "runs": "Runs begun",
    "leases_ended": "Times that a rezzer's monsters were handed on",
    "script_errors": "Handlers that raised, and limits that a script passed",
    "cut_off": "Players cut off for flooding",
}
_tick_seconds = Histogram("rezhorde_tick_seconds", "Work per tick", ["game"], buckets=_TICK_BUCKETS_S, registry=None)

_tick_seconds_of = functools.lru_cache(_tick_seconds.labels)


class TickTimes:
    def __init__(self) -> None:
        self.history: deque[dict[str, float]] = deque(maxlen=_HISTORY_S)
        self.ticks = 0
        self.ticks_without_views = 0
        self.busy_s = 0.0
        self.stalled_s = 0.0
        """Game time lost because this process stood still."""
        self.broker_down_s = 0.0
        """Game time lost because the broker passed no messages."""
        self.rested_s = 0.0
        """Game time lost because the room was over its share of the thread."""
        self._second = int(time.monotonic())
        self._worst_s = 0.0
        self._calls = 0

    def record(self, report: Report, busy_s: float) -> None:
        _tick_seconds_of(report.game.name).observe(busy_s)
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


@dataclass(eq=False)
class Figures(Collector):
    own: dict[str, tuple[str, float]]
    """The server's own gauges, each with its meaning."""
    games: dict[str, Counter[str]]
    """The gauges and counts of all the rooms that play each game."""
    own_counters: dict[str, tuple[str, float]] = field(default_factory=dict)

    def exposition(self) -> bytes:
        registry = CollectorRegistry()
        for collector in (ProcessCollector(registry=None), _tick_seconds, self):
            registry.register(collector)
        return generate_latest(registry)

    def collect(self) -> Iterator[Metric]:
        for name, (meaning, value) in self.own.items():
            yield GaugeMetricFamily(f"rezhorde_{name}", meaning, value)
        for name, (meaning, value) in self.own_counters.items():
            yield CounterMetricFamily(f"rezhorde_{name}", meaning, value)
        for name, meaning in (_GAUGES | _PLAIN).items():
            kind = GaugeMetricFamily if name in _GAUGES else CounterMetricFamily
            family = kind(f"rezhorde_{name}", meaning, labels=["game"])
            for game, figures in self.games.items():
                family.add_metric([game], figures[name])
            yield family
        for name, meaning, label in _LABELLED:
            family = CounterMetricFamily(f"rezhorde_{name}", meaning, labels=["game", label])
            for game, figures in self.games.items():
                for which, count in _labelled(name, figures).items():
                    family.add_metric([game, which], count)
            yield family


def _labelled(name: str, counts: Counter[str]) -> dict[str, int]:
    if name == "monsters":
        return {fate: counts[fate] for fate in _FATES}
    return {key.partition(".")[2]: count for key, count in counts.items() if key.startswith(f"{name}.")}
