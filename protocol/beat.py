"""Periodic work on a shared beat. Waking a process costs more than most of what it wakes for."""

import asyncio
import time

# A timer may ring this early: uvloop rounds to milliseconds, and Windows' clock is coarser.
_EARLY_S = max(0.002, 2 * time.get_clock_info("monotonic").resolution)


async def next_beat(every_s: float) -> None:
    """Sleep until the clock passes a multiple of `every_s`, when ticks and other such work are due too."""
    now_s = time.monotonic()
    await asyncio.sleep(((now_s + _EARLY_S) // every_s + 1) * every_s - now_s)
