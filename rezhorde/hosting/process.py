"""What every long-running command does first: its event loop, signals, logs and limits."""

import asyncio
import contextlib
import ctypes
import gc
import io
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
LIFELINE = "REZHORDE_LIFELINE"
_GRACE_S = 3.0
_OPEN_FILES = 16_384
_PR_SET_PDEATHSIG = 1
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def run_until_stopped(main: Callable[[asyncio.Event], Coroutine[Any, Any, T]], *, plain_loop: bool = False) -> T:
    """Run `main` with an event that SIGINT, SIGTERM and the death of a supervising parent all set."""

    async def supervised() -> T:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()

        def ask_to_stop(*_: object) -> None:
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(stop.set)

        signal.signal(signal.SIGINT, ask_to_stop)
        signal.signal(signal.SIGTERM, ask_to_stop)
        # Under nohup a hang-up is ignored, and stays so.
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            signal.signal(signal.SIGHUP, ask_to_stop)
        if os.environ.get(LIFELINE):
            if sys.platform == "linux":
                # A stopped process could not notice that its lifeline had ended.
                signal_on_parents_death(signal.SIGCONT)
            threading.Thread(target=_outlive_no_parent, args=(ask_to_stop,), daemon=True).start()
        return await main(stop)

    raise_file_limit()
    keep_freed_memory()
    # Walking the imported modules' objects in a full collection would stall a tick by tens of milliseconds.
    gc.freeze()
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop if plain_loop else _new_loop) as runner:
        return runner.run(supervised())


class _LossyOutput(io.RawIOBase):
    def __init__(self, raw: io.RawIOBase) -> None:
        self._raw = raw

    def writable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return self._raw.isatty()

    def fileno(self) -> int:
        return self._raw.fileno()

    def write(self, data: Any) -> int:
        try:
            return self._raw.write(data) or len(data)
        except OSError:
            return len(data)


def ignore_output_errors() -> None:
    """A full disk or a closed pipe under the log then costs only the lines written meanwhile."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        raw = getattr(stream.buffer, "raw", stream.buffer)
        if isinstance(raw, io.RawIOBase) and not isinstance(raw, _LossyOutput):
            buffer = io.BufferedWriter(_LossyOutput(raw))
            setattr(sys, name, io.TextIOWrapper(buffer, stream.encoding, "replace", line_buffering=True))


@contextlib.contextmanager
def surviving_a_closed_terminal() -> Iterator[None]:
    """Textual draws on `sys.__stderr__` from a thread. If that thread dies of an error, the app can never exit."""
    ignore_output_errors()
    original = sys.__stderr__
    vars(sys)["__stderr__"] = sys.stderr
    try:
        yield
    finally:
        vars(sys)["__stderr__"] = original


def start_logging(level: str) -> None:
    ignore_output_errors()
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s", datefmt="%H:%M:%S", level=logging.WARNING)
    logging.getLogger("rezhorde").setLevel(level.upper())
    # aiohttp would log a traceback for each broken request from a stranger.
    logging.getLogger("aiohttp.server").addFilter(
        lambda record: not (record.exc_info and "http_exceptions" in type(record.exc_info[1]).__module__)
    )


def raise_file_limit() -> int:
    """Lift the open-file limit as far as the system allows, and return it."""
    if sys.platform == "win32":
        return 512
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    # macOS refuses more than its own ceiling, which the hard limit does not show.
    while 0 <= soft < wanted:
        try:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            break
        except (ValueError, OSError):
            wanted = wanted * 7 // 8
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


def signal_on_parents_death(number: int) -> None:
    """Linux only."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, number)


def keep_freed_memory() -> None:
    """glibc would hand each tick's arrays back to the kernel, and fault them in again on the next tick."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_MMAP_THRESHOLD, 8 << 20)
        mallopt(_M_TRIM_THRESHOLD, 32 << 20)


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.SelectorEventLoop()
    import uvloop

    return uvloop.new_event_loop()


def _outlive_no_parent(ask_to_stop: Callable[[], None]) -> None:
    """The parent holds the other end of standard input, which therefore ends however the parent does."""
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # A blocking read would hang the loading of numpy's libraries (numpy issue 24290).
        with contextlib.suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))
                time.sleep(0.2)
    else:
        while os.read(0, 1):
            pass
    ask_to_stop()
    time.sleep(_GRACE_S)
    os._exit(1)
