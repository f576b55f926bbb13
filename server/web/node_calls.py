"""What one node asks of another. A single server asks the same of itself, so a route is written once for both."""

import time
from collections.abc import Awaitable, Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from aiohttp import web
from pydantic_core import from_json

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.cluster.node import Node
from rezhorde.server.cluster.ownership import NodeRow
from rezhorde.server.service import Service
from rezhorde.server.web.addresses import is_from_node
from rezhorde.server.web.bodies import unpacked_body
from rezhorde.server.web.requests import SERVICE

routes = web.RouteTableDef()
P = ParamSpec("P")
T = TypeVar("T")
Call = Callable[Concatenate[Service, P], Awaitable[T]]
"""Its arguments go by keyword, and they and its result are plain data. Its name is promised to later releases."""
_calls: dict[str, Call[..., Any]] = {}


def node_call(call: Call[P, T]) -> Call[P, T]:
    _calls[call.__name__] = call
    return call


async def ask(service: Service, node: NodeRow | None, call: Call[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """None is this server itself."""
    if node is None or service.node is None or node.id == service.node.membership.id:
        return await call(service, *args, **kwargs)
    result: T = await service.node.membership.peers.call(node, call.__name__, kwargs, limits.DATABASE_WAIT_S)
    return result


async def ask_all(service: Service, call: Call[P, T], /, *args: P.args, **kwargs: P.kwargs) -> list[T]:
    """This server's own answer comes first. Nodes that do not answer soon are left out."""
    own = await call(service, *args, **kwargs)
    others = await service.node.membership.tell_others(call.__name__, **kwargs) if service.node else []
    return [own, *(answer for answer in others if answer is not None)]


def node_of(service: Service) -> Node:
    if service.node is None:
        raise Refused(409, "this is a single server; --database makes it a node")
    return service.node


@routes.post("/api/node/{name}")
async def answer(request: web.Request) -> web.Response:
    if not is_from_node(request):
        raise Refused(401, "this is for the cluster's own nodes")
    call = _calls.get(request.match_info["name"])
    if call is None:
        raise Refused(404, "this node has no such call; it may be of another version")
    arguments = from_json(await unpacked_body(request, limits.GAME_FILE_BYTES))
    return web.json_response({"result": await call(request.app[SERVICE], **arguments)})


@node_call
async def own_id(service: Service) -> str:
    return node_of(service).membership.id


@node_call
async def has_database(service: Service) -> bool:
    return node_of(service).membership.has_database()


@node_call
async def read_chart(service: Service) -> None:
    await node_of(service).membership.refresh()


@node_call
async def note_spendings(service: Service, spent: list[tuple[str, str, int]]) -> None:
    service.admission.note_spendings(spent, time.monotonic())
