"""A lock at which addresses take turns, so that one address's many requests delay another's by one at most."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from rezhorde.protocol.errors import Refused


class FairLock:
    def __init__(self, patience_s: float, excuse: str) -> None:
        self._patience_s = patience_s
        self._excuse = excuse
        self._shared = asyncio.Lock()
        self._own: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self.waiting = 0

    @contextlib.asynccontextmanager
    async def turn(self, address: str) -> AsyncIterator[None]:
        own = self._own.setdefault(address, asyncio.Lock())
        async with contextlib.AsyncExitStack() as held:
            self.waiting += 1
            try:
                async with asyncio.timeout(self._patience_s):
                    await held.enter_async_context(own)
                    await held.enter_async_context(self._shared)
            except TimeoutError:
                raise Refused(503, f"{self._excuse}; try again in a moment") from None
            finally:
                self.waiting -= 1
            yield


class RestingLock:
    """A fair lock that is in use for only a share of the time: after each turn, the next waits out the rest."""

    def __init__(self, share: float, patience_s: float, excuse: str) -> None:
        self._share = share
        self._lock = FairLock(patience_s, excuse)
        self._rested_s = 0.0

    @contextlib.asynccontextmanager
    async def turn(self, address: str) -> AsyncIterator[None]:
        async with self._lock.turn(address):
            await asyncio.sleep(max(0.0, self._rested_s - time.monotonic()))
            start_s = time.monotonic()
            try:
                yield
            finally:
                self._rested_s = start_s + (time.monotonic() - start_s) / self._share
