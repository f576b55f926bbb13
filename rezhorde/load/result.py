"""A load test's result, as its JSON holds it."""

from pydantic import BaseModel

from rezhorde.load.plan import Plan


class Percentiles(BaseModel):
    p50: float | None = None
    p99: float | None = None
    max: float | None = None


class Calls(BaseModel):
    scheduled: int
    granted: int
    refused: dict[str, int]
    timed_out: int
    granted_per_s: float


class Monsters(BaseModel):
    ordered: int
    rezzed: int
    rezzed_per_s: float
    by_rezzer: dict[str, int]


class Usage(BaseModel):
    """The broker's figure is known only where `rezhorde broker` runs beside the server."""

    server: float
    broker: float | None
    rezzers: float
    generator: float
    busiest_rezzer: float


class Moment(BaseModel):
    """One second of the run, warm-up included."""

    at_s: float
    answer_p99_ms: float | None
    rezzed_p99_ms: float | None
    view_age_p99_ms: float | None
    population: int | None


class Result(BaseModel):
    format: int = 1
    plan: Plan
    stack: dict[str, str | int]
    measured_s: float
    interrupted: bool
    calls: Calls
    monsters: Monsters
    answer_ms: Percentiles
    rezzed_ms: Percentiles
    view_age_ms: Percentiles
    generator_lag_ms: Percentiles
    views_per_s: float
    bodies_per_view: float
    hits_per_s: float
    ticks_per_s: float
    tick_ms: float
    cpu: Usage
    memory_mb: Usage
    leaked_slots: int | None
    """None if the server could not be asked."""
    timeline: list[Moment]
    bottleneck: str = ""
    invalid: str | None = None
    """Why the figures do not measure the stack, if they do not."""
    failures: list[str] = []
    search: list[tuple[float, str]] = []
    """With --find-max: each rate tried and its outcome."""

    @property
    def outcome(self) -> str:
        return "invalid" if self.invalid else "failed" if self.failures else "passed"
