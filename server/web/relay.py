"""Lets one HTTP port serve a whole game: hands each WebSocket to the broker, or else relays its bytes."""

import asyncio
import contextlib
import socket

from aiohttp import WSMsgType, web

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.mqtt.websocket import PROTOCOLS, SLACK_BYTES
from rezhorde.server.web.handover import hand_over
from rezhorde.server.web.requests import SERVICE

routes = web.RouteTableDef()
SOCKETS = web.AppKey("sockets", set[web.WebSocketResponse])
# Small buffers pass a slow reader's delay on to the broker, which sheds its stale views.
_BUFFER_BYTES = 32 << 10
_SOCKET_BYTES = 128 << 10
_GOODBYE_S = 2.0


@routes.get("/mqtt")
async def relay(request: web.Request) -> web.StreamResponse:
    service, sockets = request.app[SERVICE], request.app[SOCKETS]
    client = web.WebSocketResponse(
        protocols=PROTOCOLS, max_msg_size=limits.PACKET_BYTES + SLACK_BYTES, compress=False, timeout=1.0
    )
    if not client.can_prepare(request).ok:
        raise Refused(400, "/mqtt takes MQTT over WebSocket")
    if await hand_over(request, service.settings):
        return web.Response()
    if len(sockets) >= limits.CONNECTIONS:
        raise Refused(503, f"the relay has its limit of {limits.CONNECTIONS} connections")
    broker = service.settings.broker
    sockets.add(client)
    try:
        try:
            async with asyncio.timeout(limits.CONNECT_S):
                reader, writer = await asyncio.open_connection(broker.host, broker.port, ssl=service.broker.tls)
        except OSError:
            raise Refused(503, "the broker cannot be reached") from None
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            await client.prepare(request)
            if request.transport:
                request.transport.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_SNDBUF, _SOCKET_BYTES
                )
            await _pump(client, reader, writer, request.transport)
    finally:
        sockets.discard(client)
    return client


async def _pump(
    client: web.WebSocketResponse,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    transport: asyncio.Transport | None,
) -> None:
    def give_up() -> None:
        if transport:
            transport.abort()

    async def downstream() -> None:
        loop = asyncio.get_running_loop()
        with contextlib.suppress(OSError):
            while data := await reader.read(_BUFFER_BYTES):
                # Waiting on a client that has stopped reading would hide the broker's goodbye for ever.
                patience = loop.call_later(limits.RELAY_STALL_S, give_up)
                await client.send_bytes(data)
                patience.cancel()
        loop.call_later(_GOODBYE_S, give_up)
        await client.close()

    task = asyncio.create_task(downstream())
    try:
        async for message in client:
            if message.type is not WSMsgType.BINARY or writer.is_closing():
                break
            writer.write(message.data)
            await writer.drain()
    finally:
        task.cancel()


async def close_all(app: web.Application) -> None:
    await asyncio.gather(*(client.close(drain=False) for client in list(app[SOCKETS])))
