"""One timer for all the rooms that are due at the same instant.

They go through their ticks abreast: first the rules of each, then the views of each. The same code then runs many
times in a row, and stays in the processor's caches. All that they send leaves in one write.
"""

import asyncio
import random
from collections.abc import Iterator
from typing import NamedTuple


class _Tick(NamedTuple):
    steps: Iterator[None]
    done: asyncio.Future[Exception | None]


class Downbeat:
    def __init__(self) -> None:
        self._due: dict[int, list[_Tick]] = {}
        """By the millisecond."""
        self._draw = random.Random(0)

    async def play(self, steps: Iterator[None], due_s: float, wait_s: float) -> None:
        """Run the steps when they are due, which is in `wait_s`. Only other rooms' steps come between them."""
        loop, instant = asyncio.get_running_loop(), round(due_s * 1000)
        if instant not in self._due:
            self._due[instant] = []
            loop.call_later(wait_s, self._play_all, instant)
        tick = _Tick(steps, loop.create_future())
        self._due[instant].append(tick)
        if failure := await tick.done:
            raise failure

    def _play_all(self, instant: int) -> None:
        ticks = self._due.pop(instant)
        # When the server is behind, the last rooms' views are shed. They must not always be the same rooms.
        self._draw.shuffle(ticks)
        while ticks:
            ticks = [tick for tick in ticks if _step(tick)]


def _step(tick: _Tick) -> bool:
    """Whether it has more steps. One room's failure or halt is its own."""
    failure = None
    try:
        if not tick.done.cancelled():
            next(tick.steps)
            return True
    except StopIteration:
        pass
    except BaseException as error:
        # A script can raise anything, and a task would take a CancelledError for a halt.
        failure = error if isinstance(error, Exception) else RuntimeError(f"a tick raised {error!r}")
    if not tick.done.cancelled():
        tick.done.set_result(failure)
    return False
