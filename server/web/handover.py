"""Hands a WebSocket to the embedded broker, where that runs on this machine."""

import socket

from aiohttp import web

from rezhorde.protocol.mqtt.grants import BROKER_DOOR_FILE
from rezhorde.protocol.mqtt.websocket import PROTOCOLS, accept_key
from rezhorde.server.settings import Settings


def hand_over(request: web.Request, settings: Settings) -> bool:
    """For a request that is a good handshake. If this gives True, the connection is no longer the server's."""
    transport = request.transport
    if transport is None or settings.broker.tls or not hasattr(socket, "send_fds"):
        return False
    try:
        port, _, path = (settings.grants / BROKER_DOOR_FILE).read_text().partition(" ")
        if port != str(settings.broker.port):
            return False
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as door:
            # The kernel queues only a few, and the broker takes each at once.
            door.settimeout(0.02)
            door.connect(path)
            socket.send_fds(door, [_reply(request)], [transport.get_extra_info("socket").fileno()])
    except (OSError, ValueError):
        return False
    transport.abort()
    return True


def _reply(request: web.Request) -> bytes:
    lines = ["HTTP/1.1 101 Switching Protocols", "Upgrade: websocket", "Connection: Upgrade"]
    lines.append(f"Sec-WebSocket-Accept: {accept_key(request.headers['Sec-WebSocket-Key'])}")
    offered = [name.strip() for name in request.headers.get("Sec-WebSocket-Protocol", "").split(",")]
    lines += [f"Sec-WebSocket-Protocol: {name}" for name in offered if name in PROTOCOLS][:1]
    return "\r\n".join((*lines, "", "")).encode()
