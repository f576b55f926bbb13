"""Lets a crowded broker's inputs gather in the kernel, since waking costs more than a message."""

import asyncio
import selectors

_REST_S = 0.02


class Rest:
    """It ends at once when the server or a rezzer speaks, so views and frames never wait."""

    def __init__(self) -> None:
        self._selector: selectors.BaseSelector | None = None
        self._urgent: dict[asyncio.Transport, int] = {}

    def wake_for(self, transport: asyncio.Transport) -> None:
        if raw := transport.get_extra_info("socket"):
            self._selector = self._selector or selectors.DefaultSelector()
            self._urgent[transport] = raw.fileno()
            self._selector.register(raw.fileno(), selectors.EVENT_READ)

    def forget(self, transport: asyncio.Transport) -> None:
        if self._selector and transport in self._urgent:
            self._selector.unregister(self._urgent.pop(transport))

    def take(self) -> None:
        """Blocks the whole loop, unless that has something urgent to write."""
        if self._selector and self._urgent and not any(one.get_write_buffer_size() for one in self._urgent):
            self._selector.select(_REST_S)
