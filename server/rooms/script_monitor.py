"""The server's side of a script: times its code, stops what runs away, and logs its mistakes."""

import logging
import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.server.alarm import Runaway, alarm
from rezhorde.server.core.events import ScriptFailed, ScriptWarned

log = logging.getLogger("rezhorde.script")

_REPEAT_LOG_S = 10.0
_TROUBLE_SHOWN_S = 60.0
_PLACES_KEPT = 256
_STALL_S = 0.25
T = TypeVar("T")


class ScriptMonitor:
    """One for each room."""

    def __init__(self, room: str = "the main room") -> None:
        self._room = room
        self.busy_s = 0.0
        self.slow_calls = 0
        self._turn_s = 0.0
        """The script's time since the end of the room's last tick."""
        self._handlers_s = 0.0
        """The handlers' part of that. A frozen server adds no more than a runaway would."""
        self._skipping = False
        self._troubles: dict[str, tuple[object, float]] = {}
        """The last slow handler, error and warning, each with its time."""
        self._logged_s: dict[str, float] = {}
        self._stopped: set[Callable[..., object]] = set()
        self._running = False

    def run_handler(self, handler: Callable[..., object], call: Callable[[], object]) -> None:
        if handler in self._stopped or self._skipping:
            return
        if self._running:
            call()
            return
        busy_s = self.busy_s
        try:
            self._run(handler, call, limits.RUNAWAY_HANDLER_S)
        except Runaway as runaway:
            self._stopped.add(handler)
            ran = f"{handler.__name__} ran for {limits.RUNAWAY_HANDLER_S:g} s"
            stopped = RezhordeError(f"{ran}, and is switched off until the game is loaded again")
            raise stopped.with_traceback(runaway.__traceback__) from None
        finally:
            self._handlers_s += min(self.busy_s - busy_s, limits.RUNAWAY_HANDLER_S)
        if self._handlers_s >= limits.SCRIPT_TURN_S:
            self._skipping = True
            raise RezhordeError(f"handlers took {limits.SCRIPT_TURN_S:g} s of one tick, so the rest of it has none")

    def run_job_step(self, job: Callable[..., object], step: Callable[[], T]) -> T:
        try:
            return self._run(job, step, limits.SCRIPT_JOB_S)
        except Runaway as runaway:
            stopped = RezhordeError(f"{job.__name__} held up the server for {limits.SCRIPT_JOB_S:g} s")
            raise stopped.with_traceback(runaway.__traceback__) from None

    def end_turn(self) -> float:
        """Gives the script's time since this was last called."""
        turn_s, self._turn_s = self._turn_s, 0.0
        self._handlers_s = 0.0
        self._skipping = False
        return turn_s

    def reset(self) -> None:
        """For a script that has been loaded again: its handlers are switched back on."""
        self._stopped.clear()
        self._logged_s.clear()
        self._troubles.clear()

    def report_failure(self, failure: ScriptFailed) -> None:
        self._troubles["error"] = (f"{failure.where}: {failure.what}", time.monotonic())
        if self._is_news(failure.where):
            log.error("%s: %s (in %s)", failure.where, _one_line(failure.what), self._room)

    def report_warning(self, warning: ScriptWarned) -> None:
        self._troubles["warning"] = (f"{warning.where}: {warning.what}", math.inf)
        log.warning("%s: %s (in %s)", warning.where, _one_line(warning.what), self._room)

    def troubles(self) -> dict[str, Any]:
        """What the console should show: those of the last minute. A warning is given once, and so stays."""
        since_s = time.monotonic() - _TROUBLE_SHOWN_S
        recent = {name: trouble for name, (trouble, at_s) in self._troubles.items() if at_s > since_s}
        return {"slow": recent.get("slow"), "error": recent.get("error"), "warning": recent.get("warning")}

    def _run(self, function: Callable[..., object], code: Callable[[], T], limit_s: float) -> T:
        started_s = time.perf_counter()
        self._running = True
        try:
            return alarm.run(code, limit_s, has_signal=self._turn_s > 0)
        finally:
            self._running = False
            self._note_time(function.__name__, time.perf_counter() - started_s)

    def _note_time(self, name: str, seconds: float) -> None:
        self.busy_s += seconds
        self._turn_s += seconds
        if seconds >= limits.SLOW_HANDLER_S:
            self.slow_calls += 1
            self._troubles["slow"] = ({"handler": name, "ms": round(seconds * 1000)}, time.monotonic())
        if seconds >= _STALL_S and self._is_news(name):
            log.warning("the script's %s held up every room for %.1f s (in %s)", name, seconds, self._room)

    def _is_news(self, place: str) -> bool:
        now_s = time.monotonic()
        if now_s - self._logged_s.get(place, -_REPEAT_LOG_S) < _REPEAT_LOG_S:
            return False
        if len(self._logged_s) >= _PLACES_KEPT:
            self._logged_s.clear()
        self._logged_s[place] = now_s
        return True


def _one_line(message: str) -> str:
    """It may quote a player's name."""
    return repr(message)[1:-1][:500]
