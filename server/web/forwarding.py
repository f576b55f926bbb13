"""Passes a request for another node's room on to that node, and waits for a room that is between nodes."""

import asyncio
import contextlib
import time
from http import HTTPStatus

import aiohttp
from aiohttp import web
from aiohttp.typedefs import Handler
from yarl import URL

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.cluster.node import Node
from rezhorde.server.cluster.ownership import MAIN_KEY, NodeRow
from rezhorde.server.cluster.peers import CLIENT_HEADER, URL_HEADER, NoAnswer
from rezhorde.server.service import Service
from rezhorde.server.storage.store import StorageError
from rezhorde.server.web.addresses import client_address, is_from_node, own_url
from rezhorde.server.web.bodies import PASSED_ON, unpacked_body

RELAY_TO = web.RequestKey[NodeRow]("relay_to")
"""Set for a handler that relays a WebSocket itself, with the node that has the room."""
NO_SUCH_ROOM = "there is no room with that code; it may have closed"
_KEPT_HEADERS = ("Authorization", "Content-Type")
_LOOK_AGAIN_S = 0.1


class Elsewhere(Exception):
    """The request is for a room that this node does not serve. A handler raises it before it changes anything."""

    def __init__(self, code: str | None, is_guess: bool = False) -> None:
        self.code = code
        self.is_guess = is_guess
        """Whether a guest has merely named the room, which counts towards their address's limit."""


class NotTaken(Exception):
    """The other node has done nothing, so the request can be tried again."""


async def follow(request: web.Request, service: Service, node: Node, handler: Handler) -> web.StreamResponse:
    """Runs the handler here, or else wherever its room is."""
    deadline_s = time.monotonic() + limits.MOVING_ROOM_S
    while True:
        try:
            return await handler(request)
        except Elsewhere as elsewhere:
            with contextlib.suppress(NotTaken):
                return await _pass_on(request, service, node, handler, elsewhere)
        if time.monotonic() > deadline_s:
            raise Refused(503, "that room is between nodes; try again in a moment")
        await asyncio.sleep(_LOOK_AGAIN_S)
        with contextlib.suppress(StorageError):
            await node.membership.refresh()


def headers_for_peer(request: web.Request, service: Service) -> dict[str, str]:
    kept = {name: request.headers[name] for name in _KEPT_HEADERS if name in request.headers}
    settings = service.settings
    return kept | {CLIENT_HEADER: client_address(request, settings), URL_HEADER: own_url(request, settings)}


async def _pass_on(
    request: web.Request, service: Service, node: Node, handler: Handler, elsewhere: Elsewhere
) -> web.StreamResponse:
    membership, key = node.membership, elsewhere.code or MAIN_KEY
    if key not in membership.chart.rooms or is_from_node(request):
        await _refresh(node, unless_known=key)
    if elsewhere.is_guess and not is_from_node(request):
        address = client_address(request, service.settings)
        service.admission.guess_room(address, key, key in membership.chart.rooms, time.monotonic())
    if key not in membership.chart.rooms:
        raise Refused(404, NO_SUCH_ROOM)
    owner = membership.chart.owner(key)
    if owner is None or owner.id == membership.id:
        raise NotTaken
    if is_from_node(request):
        raise Refused(HTTPStatus.MISDIRECTED_REQUEST, "another node has that room")
    if request.path.startswith("/mqtt"):
        request[RELAY_TO] = owner
        return await handler(request)
    return await _ask(request, service, node, owner)


async def _refresh(node: Node, unless_known: str) -> None:
    try:
        await node.membership.refresh()
    except StorageError:
        if unless_known not in node.membership.chart.rooms:
            raise


async def _ask(request: web.Request, service: Service, node: Node, owner: NodeRow) -> web.Response:
    # The operator's token has been checked by now.
    most_bytes = limits.GAME_FILE_BYTES if request.path.startswith("/api/admin/") else limits.HTTP_BODY_BYTES
    body = await unpacked_body(request, most_bytes) if request.method == "POST" else None
    url, headers = URL(owner.url + request.raw_path, encoded=True), headers_for_peer(request, service)
    try:
        async with (
            node.membership.while_alive(owner),
            node.membership.peers.session.request(request.method, url, data=body, headers=headers) as reply,
        ):
            content = await reply.read()
    except aiohttp.ClientConnectorError:
        raise NotTaken from None
    except (aiohttp.ClientError, TimeoutError):
        # It may have been done.
        raise NotTaken if request.method == "GET" else NoAnswer() from None
    if reply.status == HTTPStatus.MISDIRECTED_REQUEST:
        raise NotTaken
    response = web.Response(status=reply.status, body=content, content_type=reply.content_type, charset=reply.charset)
    response[PASSED_ON] = True
    return response
