"""Lets one HTTP port serve a whole game: hands each WebSocket to the broker, or else relays its bytes."""

import asyncio
import contextlib
import socket
import time

from aiohttp import ClientError, ClientWebSocketResponse, WSMsgType, web

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.mqtt.packets import Head
from rezhorde.protocol.mqtt.websocket import PROTOCOLS, SLACK_BYTES, CloseCode, answer_to_code
from rezhorde.server.accounts.keyring import same_secret
from rezhorde.server.cluster.ownership import NodeRow
from rezhorde.server.service import Service
from rezhorde.server.web.addresses import MAIN_IN_PATH, socket_path
from rezhorde.server.web.connection import connection_of
from rezhorde.server.web.forwarding import NO_SUCH_ROOM, RELAY_TO, Elsewhere, NotTaken, headers_for_peer
from rezhorde.server.web.handover import hand_over
from rezhorde.server.web.listener import most_relays
from rezhorde.server.web.node_calls import node_of
from rezhorde.server.web.requests import SERVICE

routes = web.RouteTableDef()
# Small buffers pass a slow reader's delay on to the broker, which sheds its stale views.
_BUFFER_BYTES = 32 << 10
_SOCKET_BYTES = 128 << 10
# About what a relay takes. It counts as held until the broker answers, since anyone can open one.
_OBJECT_BYTES = 32 << 10


class _Broker:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    async def receive(self) -> bytes:
        """Nothing once it has closed."""
        return await self._reader.read(_BUFFER_BYTES)

    async def send(self, data: bytes) -> None:
        if self._writer.is_closing():
            raise ConnectionError
        self._writer.write(data)
        await self._writer.drain()

    def close(self) -> None:
        self._writer.close()


class _Peer:
    """The node that has the room, which passes it on to its own broker."""

    def __init__(self, socket: ClientWebSocketResponse[bool]) -> None:
        self._socket = socket

    async def receive(self) -> bytes:
        message = await self._socket.receive()
        return message.data if message.type is WSMsgType.BINARY else b""

    async def send(self, data: bytes) -> None:
        await self._socket.send_bytes(data)

    def close(self) -> None:
        closing = asyncio.create_task(self._socket.close())
        asyncio.get_running_loop().call_later(limits.CLOSE_S, closing.cancel)


class Relay:
    """One client's WebSocket, joined to a connection to the broker, or to another node."""

    def __init__(self, request: web.Request) -> None:
        self._request = request
        self._connection = connection_of(request)
        # Left to answer a Close itself, aiohttp would accept some codes that may not be sent.
        self.client = web.WebSocketResponse(
            protocols=PROTOCOLS,
            max_msg_size=limits.PACKET_BYTES + SLACK_BYTES,
            compress=False,
            timeout=limits.CLOSE_S,
            autoclose=False,
        )
        self.opened_s = time.monotonic()
        self.logged_in = False
        self.closed = asyncio.Event()
        self._close_code = CloseCode.NORMAL
        self._over = asyncio.Event()

    async def run(self, onward: _Broker | _Peer) -> None:
        self._connection.hold(_OBJECT_BYTES)
        with contextlib.closing(onward):
            await self.client.prepare(self._request)
            if transport := self._request.transport:
                transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES)
            await self._pump(onward)
        asyncio.get_running_loop().call_later(limits.CLOSE_S, self.drop)
        # aiohttp waits for the client's answer only if no other task is reading.
        await self.client.close(code=self._close_code, drain=False)

    def end(self) -> None:
        self._over.set()

    def drop(self) -> None:
        self.end()
        if transport := self._request.transport:
            transport.abort()

    async def _pump(self, onward: _Broker | _Peer) -> None:
        tasks = [asyncio.create_task(self._downstream(onward)), asyncio.create_task(self._upstream(onward))]
        for task in tasks:
            task.add_done_callback(lambda _: self.end())
        try:
            await self._over.wait()
        finally:
            for task in tasks:
                task.cancel()
        await asyncio.wait(tasks)

    async def _downstream(self, onward: _Broker | _Peer) -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(OSError):
            while data := await onward.receive():
                self._connection.begin_relay()
                self.logged_in = self.logged_in or _is_welcome(data)
                # Waiting on a client that has stopped reading would hide the broker's goodbye for ever.
                patience = loop.call_later(limits.RELAY_STALL_S, self.drop)
                try:
                    await self.client.send_bytes(data)
                finally:
                    patience.cancel()

    async def _upstream(self, onward: _Broker | _Peer) -> None:
        with contextlib.suppress(OSError):
            while (message := await self.client.receive()).type is WSMsgType.BINARY:
                await onward.send(message.data)
                self._connection.release_input()
            if message.type is WSMsgType.TEXT:
                self._close_code = CloseCode.UNACCEPTABLE_DATA
            elif message.type is WSMsgType.CLOSE and message.data:
                self._close_code = answer_to_code(message.data)


def _is_welcome(data: bytes) -> bool:
    """In MQTT 3 and 5 alike, a short CONNACK's fourth byte is 0 if the login is taken."""
    return data[0] == Head.CONNACK and data[3:4] == b"\0"


SOCKETS = web.AppKey("sockets", set[Relay])


@routes.get("/mqtt")
@routes.get("/mqtt/{seal}/{room}")
async def open_websocket(request: web.Request) -> web.StreamResponse:
    service, relays = request.app[SERVICE], request.app[SOCKETS]
    relay, owner = Relay(request), request.pop(RELAY_TO, None)
    if not relay.client.can_prepare(request).ok:
        raise Refused(400, "/mqtt takes MQTT over WebSocket")
    if not owner and (room := request.match_info.get("room")):
        _go_to_room(request, None if room == MAIN_IN_PATH else room)
    if not owner and await hand_over(request, service.settings):
        return web.Response()
    _oust_a_stranger(relays)
    if len(relays) >= most_relays():
        raise Refused(503, f"the relay has its limit of {most_relays()} connections")
    relays.add(relay)
    try:
        with contextlib.suppress(ConnectionError):
            await (_relay_to_node(request, relay, owner) if owner else _relay_to_broker(service, relay))
    finally:
        relays.discard(relay)
        relay.closed.set()
    return relay.client


def _go_to_room(request: web.Request, room: str | None) -> None:
    service = request.app[SERVICE]
    if not same_secret(request.path, socket_path(service.logins.keys, room)):
        raise Refused(404, NO_SUCH_ROOM)
    if service.node and not service.node.serves(room):
        raise Elsewhere(room)


async def _relay_to_broker(service: Service, relay: Relay) -> None:
    broker = service.settings.broker
    try:
        async with asyncio.timeout(limits.CONNECT_S):
            reader, writer = await asyncio.open_connection(broker.host, broker.port, ssl=service.broker.tls)
    except OSError:
        raise Refused(503, "the broker cannot be reached") from None
    await relay.run(_Broker(reader, writer))


async def _relay_to_node(request: web.Request, relay: Relay, owner: NodeRow) -> None:
    """A released client would take ten seconds to notice a frozen node, so the relay ends with that node's lease."""
    service = request.app[SERVICE]
    membership = node_of(service).membership

    async def end_with_owner() -> None:
        await membership.until_gone(owner)
        relay.drop()

    url, headers = owner.url + request.raw_path, headers_for_peer(request, service)
    try:
        async with membership.while_alive(owner):
            peer = await membership.peers.session.ws_connect(url, protocols=PROTOCOLS, headers=headers)
    except (ClientError, TimeoutError):
        raise NotTaken from None
    watching = asyncio.create_task(end_with_owner())
    try:
        await relay.run(_Peer(peer))
    finally:
        watching.cancel()


def _oust_a_stranger(relays: set[Relay]) -> None:
    """Anyone can open a socket, so the oldest that has not logged in gives way when there are too many."""
    if len(relays) < min(limits.RELAYED_STRANGERS, most_relays()):
        return
    strangers = [relay for relay in relays if not relay.logged_in]
    if strangers and (len(strangers) >= limits.RELAYED_STRANGERS or len(relays) >= most_relays()):
        oldest = min(strangers, key=lambda relay: relay.opened_s)
        relays.remove(oldest)
        oldest.drop()


async def close_all(app: web.Application) -> None:
    """Before aiohttp shuts down. It reads nothing from then on, so a client's answer to the Close would go unheard."""
    relays = list(app[SOCKETS])
    for relay in relays:
        relay.end()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(limits.CLOSE_S):
            await asyncio.gather(*(relay.closed.wait() for relay in relays))
