"""The link for the server, rezzers and the load generator: all that one turn of the loop publishes is one write."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import cast

import aiohttp

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.mqtt import packets
from rezhorde.protocol.mqtt.link import Endpoint, Link, LoginRefused
from rezhorde.protocol.mqtt.packets import ConnectCode, Head

_BACKLOG_BYTES = 64 << 10
_RETAINED = 1
_GOODBYE_S = 0.5


class _Connection(asyncio.Protocol):
    """One MQTT session over TCP."""

    def __init__(self, link: "BatchingLink") -> None:
        self.link = link
        self.ended: asyncio.Future[OSError] = asyncio.get_running_loop().create_future()
        self.heard = True
        self._accepted = False
        self._splitter = packets.Splitter()
        self._transport: asyncio.Transport | None = None

    async def open(self, to: Endpoint) -> None:
        await asyncio.get_running_loop().create_connection(lambda: self, to.host, to.port, ssl=to.tls)

    async def close(self) -> None:
        if self._transport:
            self._transport.abort() if self.queued_bytes() else self._transport.close()

    def write(self, data: bytes) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.write(data)

    def queued_bytes(self) -> int:
        return self._transport.get_write_buffer_size() if self._transport else 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        self._end(ConnectionError("the broker closed the connection"))

    def data_received(self, data: bytes) -> None:
        self.heard = True
        try:
            for head, body in self._splitter.feed(data):
                if head == Head.PUBLISH | _RETAINED and self._accepted:
                    continue  # old news, which Mosquitto repeats to every new subscriber
                if head == Head.PUBLISH and self._accepted:
                    topic, _, payload = packets.parse_publish(head, body)
                    self.link.on_message(packets.topic_name(topic), payload)
                else:
                    self._control(head, body)
        except Malformed as error:
            self._end(ConnectionError(f"the broker sent {error}"))
        if self.link.rest_s and self._transport and len(data) < _BACKLOG_BYTES:
            self._transport.pause_reading()
            asyncio.get_running_loop().call_later(self.link.rest_s, self._read_again)

    def _read_again(self) -> None:
        if self._transport and not self._transport.is_closing():
            self._transport.resume_reading()

    def _control(self, head: int, body: bytes) -> None:
        if not self._accepted:
            if head != Head.CONNACK or len(body) != 2 or body[0]:
                raise Malformed("something other than a clean session's CONNACK first")
            self._accepted = not body[1]
            if body[1] in (ConnectCode.BAD_LOGIN, ConnectCode.NOT_AUTHORISED):
                self._end(LoginRefused("the broker does not accept the login"))
            elif body[1]:
                self._end(ConnectionError(f"the broker refused the connection with code {body[1]}"))
            elif self.link.filters:
                self.write(packets.subscribe(self.link.filters))
            else:
                self.link._subscribed()
        elif head == Head.SUBACK and body[2:] == bytes(len(self.link.filters)):
            self.link._subscribed()
        elif head != Head.PINGRESP or body:
            raise Malformed(f"a refusal or an unexpected packet ({head:#x})")

    def _end(self, why: OSError) -> None:
        if not self.ended.done():
            self.ended.set_result(why)


class _WebSocketConnection(_Connection):
    """The same session through the `/mqtt` relay."""

    def __init__(self, link: "BatchingLink") -> None:
        super().__init__(link)
        self._http = aiohttp.ClientSession()
        self._socket: aiohttp.ClientWebSocketResponse | None = None
        self._unsent = bytearray()
        self._queued = asyncio.Event()
        self._pumps: list[asyncio.Task[None]] = []

    async def open(self, to: Endpoint) -> None:
        try:
            self._socket = socket = await self._http.ws_connect(
                to.ws_url or "", protocols=("mqtt",), ssl=to.tls or True
            )
        except aiohttp.ClientError as error:
            raise ConnectionError(str(error)) from error
        self._pumps = [asyncio.create_task(self._read(socket)), asyncio.create_task(self._send(socket))]

    async def close(self) -> None:
        for pump in self._pumps:
            pump.cancel()
        try:
            if self._socket:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._socket.close(), _GOODBYE_S)
        finally:
            await self._http.close()

    def write(self, data: bytes) -> None:
        self._unsent += data
        self._queued.set()

    def queued_bytes(self) -> int:
        return len(self._unsent)

    async def _read(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async for message in socket:
            if message.type is not aiohttp.WSMsgType.BINARY:
                break
            self.data_received(message.data)
        self.connection_lost(None)

    async def _send(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        with contextlib.suppress(ConnectionError):
            while await self._queued.wait():
                self._queued.clear()
                data = bytes(self._unsent)
                self._unsent = bytearray()
                await socket.send_bytes(data)


class BatchingLink(Link):
    def __init__(self, endpoint: Endpoint, filters: tuple[str, ...], on_message: Callable[[str, bytes], None]) -> None:
        super().__init__(endpoint, filters, on_message)
        self._connection: _Connection | None = None
        self.rest_s = 0.0
        """How long to let messages gather after each read. Waking costs more than a message."""
        self._batch: list[bytes] = []
        self._loop = asyncio.get_running_loop()

    def publish(self, topic: str, payload: bytes) -> None:
        if not self._batch:
            self._loop.call_soon(self.flush)
        self._batch.append(packets.publish(topic.encode(), payload))

    def flush(self) -> None:
        if self._batch and self._connection and self.up.is_set() and self.queued_bytes() < limits.LINK_QUEUE_BYTES:
            self._connection.write(b"".join(self._batch))
        self._batch.clear()

    def queued_bytes(self) -> int:
        """What the broker has not yet taken."""
        return self._connection.queued_bytes() if self._connection else 0

    async def _session(self) -> None:
        to = self.endpoint
        self._connection = connection = _WebSocketConnection(self) if to.ws_url else _Connection(self)
        try:
            async with asyncio.timeout(limits.CONNECT_S):
                await connection.open(to)
            connection.write(packets.connect(to.login, to.password, limits.KEEP_ALIVE_S))
            missed = 0
            while not (await asyncio.wait([connection.ended], timeout=limits.KEEP_ALIVE_S / 2))[0]:
                missed = 0 if connection.heard else missed + 1
                if missed == 2 or not self.up.is_set():
                    raise TimeoutError("the broker does not answer")
                connection.heard = False
                connection.write(packets.packet(Head.PINGREQ))
            raise connection.ended.result()
        except asyncio.CancelledError:
            self.flush()
            connection.write(packets.packet(Head.DISCONNECT))
            raise
        finally:
            self._connection = None
            await connection.close()
