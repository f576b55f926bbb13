"""Makes each request without a token wait for its turn, and charges guests for the time that it takes."""

from collections import Counter
from collections.abc import AsyncIterator, Hashable

from aiohttp import web
from aiohttp.typedefs import Handler

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.web import bodies, requests
from rezhorde.server.web.addresses import client_address, is_from_node
from rezhorde.server.web.bodies import SHARED_BODY
from rezhorde.server.web.connection import Connection, connection_of
from rezhorde.server.web.requests import SERVICE, has_token
from rezhorde.server.web.turns import timed

UNDER_WAY = web.AppKey("under_way", Counter[tuple[str, str]])
"""The guests' requests that have had their turn and wait for something else, by address and route."""
_SEPARATOR_BYTES = 12
_FILE_S = 0.002
_BYTE_S = 2e-9
# Connections that have had more turns than this share one queue.
_MANY_TURNS = 32


@web.middleware
async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        connection = connection_of(request)
    except Refused as refusal:
        return await _refuse(request, refusal)
    settings = request.app[SERVICE].settings
    head_bytes = len(request.raw_path) + sum(len(name) + len(value) for name, value in request.raw_headers)
    connection.handling = True
    connection.trusted = has_token(request, settings.admin_token, settings.rezzer_token) or is_from_node(request)
    reply_bytes = 0
    try:
        try:
            if head_bytes > limits.HTTP_HEAD_BYTES:
                raise Refused(431, f"the headers are larger than {limits.HTTP_HEAD_BYTES} bytes")
            connection.address = client_address(request, settings)
            response = await (handler(request) if connection.trusted else _serve(request, handler, connection))
        except Refused as refusal:
            response = await _refuse(request, refusal)
        reply_bytes, reply_s = _cost_of(response)
        _send_in_chunks(response)
        if not connection.trusted:
            connection.spend(reply_s)
        return response
    finally:
        # With the request line and the empty line.
        lines = len(request.raw_headers) + 2
        request_bytes = head_bytes + lines * _SEPARATOR_BYTES + request.content.total_bytes
        connection.begin_reply(request_bytes, lines, reply_bytes)


def _cost_of(response: web.StreamResponse) -> tuple[int, float]:
    """The memory and the time that sending takes. They are estimated, since it comes after the middleware."""
    if isinstance(response, web.FileResponse):
        return limits.HTTP_FILE_CHUNK_BYTES, _FILE_S
    body = response.body if isinstance(response, web.Response) else None
    size = len(body) if isinstance(body, bytes) else 0
    own = 0 if response.get(SHARED_BODY) else size
    return own + min(size, limits.HTTP_FILE_CHUNK_BYTES), size * _BYTE_S


def _send_in_chunks(response: web.StreamResponse) -> None:
    """Given a large body whole, aiohttp would copy it, and keep the copy until all of it is sent."""

    async def chunks(body: bytes) -> AsyncIterator[bytes]:
        for start in range(0, len(body), limits.HTTP_FILE_CHUNK_BYTES):
            yield body[start : start + limits.HTTP_FILE_CHUNK_BYTES]

    if not isinstance(response, web.Response) or not isinstance(body := response.body, bytes):
        return
    if len(body) > limits.HTTP_FILE_CHUNK_BYTES:
        response.body = chunks(body)
        response.headers["Content-Length"] = str(len(body))


async def wait_turn(request: web.Request, kind: Hashable) -> None:
    connection = connection_of(request)
    if not connection.trusted:
        await connection.wait_turn(kind)


async def _serve(request: web.Request, handler: Handler, connection: Connection) -> web.StreamResponse:
    resource = request.match_info.route.resource
    route = resource.canonical if resource else ""
    if route and request.method == "POST":
        # Before the turn, or many requests could have theirs and then all finish their bodies at once.
        await timed(bodies.receive(request, limits.HTTP_BODY_BYTES), connection.spend)
    if route == "/api/join":
        return await _join(request, handler, connection)
    if route == "/api/game" and not connection.turns_taken:
        return await _first_look_at_game(request, handler, connection)
    # A newcomer does not queue behind connections that ask again and again.
    await connection.wait_turn((route, min(connection.turns_taken, _MANY_TURNS).bit_length()))
    if route.startswith("/mqtt"):
        return await timed(handler(request), lambda spent_s: None if connection.relayed else connection.spend(spent_s))
    under_way, key = request.app[UNDER_WAY], (connection.address, route)
    if under_way[key] >= limits.HTTP_UNDER_WAY_EACH:
        raise Refused(429, "too many such requests from this address are under way; try again in a moment")
    if under_way.total() >= limits.HTTP_UNDER_WAY:
        raise Refused(503, "too many requests are under way; try again in a moment")
    under_way[key] += 1
    try:
        return await timed(handler(request), connection.spend)
    finally:
        under_way[key] -= 1
        if not under_way[key]:
            del under_way[key]


async def _join(request: web.Request, handler: Handler, connection: Connection) -> web.StreamResponse:
    """New players are limited by `--joins`. So only a refusal waits, and a good join never queues behind bad ones."""
    response = await timed(handler(request), connection.spend)
    if response.status >= 400:
        await connection.wait_turn("refused join")
    return response


async def _first_look_at_game(request: web.Request, handler: Handler, connection: Connection) -> web.StreamResponse:
    """The second half of a join. A small game is at hand, and costs less than the connection that asks for it."""
    connection.turns_taken += 1
    response = await timed(handler(request), connection.spend)
    if (response.content_length or 0) > limits.HTTP_FILE_CHUNK_BYTES:
        await connection.wait_turn("large game")
    return response


async def _refuse(request: web.Request, refusal: Refused) -> web.StreamResponse:
    """With the shape and the headers of any other refusal."""

    async def refusing(_: web.Request) -> web.StreamResponse:
        raise refusal

    return await requests.middleware(request, refusing)
