"""Stops a maker's code that holds the server's thread for too long."""

import signal
import sys
from collections.abc import Callable
from typing import TypeVar

_RINGS = 10
T = TypeVar("T")


class Runaway(BaseException):
    """Not an Exception, so that a handler's own `except` does not swallow it."""


class _Alarm:
    """Interrupts code that computes or blocks for too long. Windows has no such timer.

    It counts rings, since a server that was frozen hears only one, and must not blame a handler.
    """

    def __init__(self) -> None:
        self._rings = 0

    def run(self, code: Callable[[], T], limit_s: float, has_signal: bool = False) -> T:
        """`has_signal` says that it has only just run. Asking who has the signal costs more than a small handler."""
        if sys.platform == "win32":
            return code()
        if not has_signal and signal.getsignal(signal.SIGALRM) != self._ring:
            signal.signal(signal.SIGALRM, self._ring)
        self._rings = 0
        signal.setitimer(signal.ITIMER_REAL, limit_s / _RINGS, limit_s / _RINGS)
        try:
            return code()
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _ring(self, *_: object) -> None:
        self._rings += 1
        if self._rings % _RINGS == 0:
            raise Runaway


alarm = _Alarm()
