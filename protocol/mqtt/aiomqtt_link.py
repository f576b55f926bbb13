"""The link on aiomqtt, for processes with little traffic: the SDK, and so bots and the terminal HUD."""

import asyncio
import contextlib
import logging
import math
import socket
from collections import deque
from collections.abc import Callable
from urllib.parse import urlsplit

import aiomqtt
from aiomqtt.exceptions import MqttConnectError

from rezhorde.protocol import limits
from rezhorde.protocol.mqtt.link import Endpoint, Link, LoginRefused

# The link reports its own state; the library would add a line for every message lost in an outage.
_quiet = logging.getLogger("rezhorde.aiomqtt")
_quiet.disabled = True
_BAD_LOGIN_CODES = (4, 5, 134, 135)


class AiomqttLink(Link):
    def __init__(self, endpoint: Endpoint, filters: tuple[str, ...], on_message: Callable[[str, bytes], None]) -> None:
        super().__init__(endpoint, filters, on_message)
        self._outbox: deque[tuple[str, bytes]] = deque(maxlen=limits.LINK_QUEUE_MESSAGES)
        self._queued = asyncio.Event()
        self.silence_s: float | None = None
        """A connection that brings nothing for so long is replaced."""

    def publish(self, topic: str, payload: bytes) -> None:
        if self.up.is_set():
            self._outbox.append((topic, payload))
            self._queued.set()

    async def _session(self) -> None:
        to = self.endpoint
        client = aiomqtt.Client(
            to.host,
            to.port,
            username=to.login,
            password=to.password,
            identifier=to.login,
            keepalive=limits.KEEP_ALIVE_S,
            # aiomqtt's own time-out swallows cancellation, so asyncio.timeout stands in for it.
            timeout=math.inf,
            logger=_quiet,
            max_queued_incoming_messages=limits.LINK_QUEUE_MESSAGES,
            transport="websockets" if to.ws_url else "tcp",
            websocket_path=urlsplit(to.ws_url).path if to.ws_url else None,
            websocket_headers=to.ws_headers,
            tls_context=to.tls,
        )
        try:
            async with asyncio.timeout(limits.CONNECT_S):
                await client.__aenter__()
                _send_without_delay(client)
                await client.subscribe([(topic_filter, 0) for topic_filter in self.filters])
            self._outbox.clear()
            self._subscribed()
            await self._pump(client)
        except aiomqtt.MqttError as error:
            refused = isinstance(error, MqttConnectError) and error.rc in _BAD_LOGIN_CODES
            raise (LoginRefused if refused else ConnectionError)(str(error)) from error
        finally:
            with contextlib.suppress(aiomqtt.MqttError, OSError):
                async with asyncio.timeout(0.5):
                    await client.__aexit__(None, None, None)

    async def _pump(self, client: aiomqtt.Client) -> None:
        writer = asyncio.create_task(self._write(client))
        try:
            async with asyncio.timeout(self.silence_s) as patience:
                async for message in client.messages:
                    if self.silence_s:
                        patience.reschedule(asyncio.get_running_loop().time() + self.silence_s)
                    self.on_message(message.topic.value, message.payload)
        finally:
            writer.cancel()

    async def _write(self, client: aiomqtt.Client) -> None:
        # A broken connection also ends the reader, which is the one to report it.
        with contextlib.suppress(aiomqtt.MqttError):
            while await self._queued.wait():
                self._queued.clear()
                while self._outbox:
                    await client.publish(*self._outbox.popleft())


def _send_without_delay(client: aiomqtt.Client) -> None:
    """Set TCP_NODELAY by hand: aiomqtt ignores `socket_options` on WebSockets."""
    wrapped = client._client.socket()
    raw = getattr(wrapped, "_socket", wrapped)
    if isinstance(raw, socket.socket):
        raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
