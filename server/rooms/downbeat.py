"""One timer for all the rooms that are due at the same instant.

They go through their ticks abreast: first the rules of each, then the views of each. The same code then runs many
times in a row, and stays in the processor's caches. All that they send leaves in one write.
"""

import asyncio
from collections.abc import Iterator
from typing import NamedTuple


class _Tick(NamedTuple):
    steps: Iterator[None]
    done: asyncio.Future[None]


class Downbeat:
    def __init__(self) -> None:
        self._due: dict[int, list[_Tick]] = {}
        """By the millisecond."""

    async def play(self, steps: Iterator[None], due_s: float, wait_s: float) -> None:
        """Run the steps when they are due, which is in `wait_s`. Only other rooms' steps come between them."""
        loop, instant = asyncio.get_running_loop(), round(due_s * 1000)
        if instant not in self._due:
            self._due[instant] = []
            loop.call_later(wait_s, self._play_all, instant)
        tick = _Tick(steps, loop.create_future())
        self._due[instant].append(tick)
        await tick.done

    def _play_all(self, instant: int) -> None:
        ticks = self._due.pop(instant)
        while ticks := [tick for tick in ticks if not tick.done.done()]:
            for tick in ticks:
                _step(tick)


def _step(tick: _Tick) -> None:
    """One room's failure is its own."""
    try:
        next(tick.steps)
    except StopIteration:
        tick.done.set_result(None)
    except Exception as error:
        tick.done.set_exception(error)
