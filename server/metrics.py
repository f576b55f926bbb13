"""The server's own measurements: a short history for the console, and Prometheus metrics."""

import time
from collections import deque
from collections.abc import Callable, Iterator

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from rezhorde.server.core.arena import Arena

_HISTORY_S = 300
_TICK_BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25)
_FATES = ("ordered", "rezzed", "expired", "cancelled", "killed", "removed", "obstructed")
_PLAIN = {
    "hits": "Hits on monsters",
    "guarded_hits": "Hits that a warden shared",
    "runs": "Runs begun",
    "leases_ended": "Times that a rezzer's monsters were handed on",
    "cut_off": "Players cut off for flooding",
    "ticks_without_views": "Ticks whose views were shed",
}


class Metrics:
    def __init__(self) -> None:
        self.history: deque[dict[str, float]] = deque(maxlen=_HISTORY_S)
        self.ticks, self.busy_s = 0, 0.0
        self._tick_seconds = Histogram("rezhorde_tick_seconds", "Work per tick", buckets=_TICK_BUCKETS_S, registry=None)
        self._second = int(time.monotonic())
        self._worst_s, self._calls = 0.0, 0

    def record(self, arena: Arena, busy_s: float) -> None:
        self._tick_seconds.observe(busy_s)
        self.ticks, self.busy_s, self._worst_s = self.ticks + 1, self.busy_s + busy_s, max(self._worst_s, busy_s)
        if (second := int(time.monotonic())) != self._second:
            calls = sum(count for name, count in arena.world.counts.items() if name.startswith("calls."))
            self.history.append(
                {
                    "at": time.time(),
                    "population": arena.director.population,
                    "calls_per_s": max(0, calls - self._calls) / (second - self._second),
                    "tick_ms": self._worst_s * 1000,
                }
            )
            self._second, self._worst_s, self._calls = second, 0.0, calls

    def exposition(self, arena: Arena, gauges: dict[str, tuple[str, float]]) -> bytes:
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(self._tick_seconds)
        registry.register(_Snapshot(lambda: _families(arena, gauges)))
        return generate_latest(registry)


class _Snapshot(Collector):
    def __init__(self, families: Callable[[], Iterator[Metric]]) -> None:
        self._families = families

    def collect(self) -> Iterator[Metric]:
        return self._families()


def _families(arena: Arena, gauges: dict[str, tuple[str, float]]) -> Iterator[Metric]:
    world, counts = arena.world, arena.world.counts
    gauges = gauges | {
        "population": ("Monsters, ordered ones included", arena.director.population),
        "cap": ("The population cap", world.game.cap),
        "active_players": ("Players in a run", len(world.runners)),
        "healthy_rezzers": ("Rezzers that are given monsters", len(arena.leases.healthy)),
    }
    for name, (meaning, value) in gauges.items():
        yield GaugeMetricFamily(f"rezhorde_{name}", meaning, value)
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
