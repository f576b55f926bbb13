"""The operator's routes for a cluster's nodes."""

import contextlib
from typing import Any

from aiohttp import web

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import Text
from rezhorde.protocol.wire.fields import Message
from rezhorde.server.cluster.ownership import MAIN_KEY, Chart, NodeRow
from rezhorde.server.service import Service
from rezhorde.server.storage.store import StorageError
from rezhorde.server.web.node_calls import ask, ask_all, node_call, node_of
from rezhorde.server.web.requests import SERVICE, read_body

routes = web.RouteTableDef()


class Draining(Message):
    node: Text
    on: bool = True


@routes.get("/api/admin/nodes")
async def listing(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    if service.node is None:
        return web.json_response({"nodes": [], "waiting": []})
    membership = service.node.membership
    # The last chart would still hold, since nothing moves without the database.
    with contextlib.suppress(StorageError):
        await membership.refresh()
    chart = membership.chart
    reports = {report["id"]: report for report in await ask_all(service, report_node)}
    nodes = [_listed(chart, node) | reports.get(node.id, {"answers": False}) for node in chart.nodes.values()]
    waiting = [room for room in chart.rooms if chart.owner(room) is None]
    return web.json_response({"nodes": nodes, "waiting": waiting})


def _listed(chart: Chart, node: NodeRow) -> dict[str, Any]:
    rooms = chart.rooms_of(node.id)
    return {
        "id": node.id,
        "url": node.url,
        "rooms": sorted(room for room in rooms if room != MAIN_KEY),
        "main": MAIN_KEY in rooms,
        "most_rooms": node.most_rooms,
        "games": list(node.games),
        "busy": round(node.busy, 3),
        "draining": node.draining,
    }


@node_call
async def report_node(service: Service) -> dict[str, Any]:
    node = node_of(service)
    return {
        "id": node.membership.id,
        "answers": True,
        "has_database": node.membership.has_database(),
        "rezzers": len(service.rooms.pool.ready()),
        "rooms_taken": node.moves["taken"],
        "rooms_given": node.moves["given"],
    }


@routes.post("/api/admin/nodes/drain")
async def drain(request: web.Request) -> web.Response:
    service, wanted = request.app[SERVICE], await read_body(request, Draining)
    membership = node_of(service).membership
    await membership.refresh()
    if wanted.node not in membership.chart.nodes:
        raise Refused(404, f"node: there is no node {wanted.node!r}")
    await ask(service, membership.chart.nodes[wanted.node], drain_node, on=wanted.on)
    await membership.refresh()
    return web.json_response({"left": membership.chart.rooms_of(wanted.node)})


@node_call
async def drain_node(service: Service, on: bool) -> None:
    await node_of(service).drain(on)
