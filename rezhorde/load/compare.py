"""Holds one result against another."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from rezhorde.load.result import Result
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.wire.codec import first_mistake


@dataclass(frozen=True)
class Measure:
    name: str
    read: Callable[[Result], float | None]
    noise: float
    """A change smaller than this, in the measure's own unit, is no regression at any percentage."""
    more_is_better: bool = False


_MEASURES = (
    Measure("granted calls/s", lambda r: r.calls.granted_per_s, 1, more_is_better=True),
    Measure("rezzed monsters/s", lambda r: r.monsters.rezzed_per_s, 3, more_is_better=True),
    Measure("views/s", lambda r: r.views_per_s, 0.05, more_is_better=True),
    Measure("timed-out calls", lambda r: r.calls.timed_out, 0),
    Measure("answer p50, ms", lambda r: r.answer_ms.p50, 1),
    Measure("answer p99, ms", lambda r: r.answer_ms.p99, 1),
    Measure("rezzed p99, ms", lambda r: r.rezzed_ms.p99, 1),
    Measure("view age p99, ms", lambda r: r.view_age_ms.p99, 1),
    Measure("stack CPU, s/s", lambda r: r.cpu.server + (r.cpu.broker or 0) + r.cpu.rezzers, 0.01),
    Measure("server memory, MB", lambda r: r.memory_mb.server, 2),
)


@dataclass(frozen=True)
class Change:
    name: str
    before: float
    after: float
    regressed: bool


def read_result(path: Path) -> Result:
    try:
        data = path.read_bytes()
        return Result.model_validate_json(data.decode(json.detect_encoding(data)))
    except (OSError, UnicodeError) as error:
        raise RezhordeError(f"{path} cannot be read: {error}") from error
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("format",):
            raise RezhordeError(
                f"{path} is not in format 1, which this rezhorde reads; is it from a newer one?"
            ) from error
        raise RezhordeError(f"{path} is not the JSON of a load test ({first_mistake(error, 'the file')})") from error


def differing_settings(before: Result, after: Result) -> list[str]:
    old, new = (result.plan.model_dump() | result.stack for result in (before, after))
    return [
        key if key == "game" else f"{key} ({old[key]}, then {new.get(key)})" for key in old if old[key] != new.get(key)
    ]


def changes(before: Result, after: Result, allowed_share: float) -> list[Change]:
    found = []
    for measure in _MEASURES:
        old, new = measure.read(before), measure.read(after)
        if old is not None and new is not None:
            worse_by = old - new if measure.more_is_better else new - old
            found.append(Change(measure.name, old, new, worse_by > max(measure.noise, old * allowed_share)))
    return found
