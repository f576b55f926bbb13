"""The routes of a load test. The server with the main room leads it, and spreads its rooms over the nodes."""

from typing import Any, NamedTuple

from aiohttp import web
from pydantic_core import to_json

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import LoadLease, LoadSettings, PlayerCredentials
from rezhorde.protocol.wire.fields import Message
from rezhorde.server.cluster.ownership import NodeRow, willing_nodes
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.service import Service
from rezhorde.server.storage.store import StorageError
from rezhorde.server.web.joining import credentials_in, lend_bots, reply
from rezhorde.server.web.node_calls import ask, ask_all, node_call
from rezhorde.server.web.requests import SERVICE, read_body

routes = web.RouteTableDef()


class Holder(Message):
    epoch: int


class Part(NamedTuple):
    """What one server runs of a test."""

    node: NodeRow | None
    """None for the one that leads."""
    rooms: int
    bots: int


@routes.post("/api/admin/load")
async def start(request: web.Request) -> web.Response:
    service, wanted = request.app[SERVICE], await read_body(request, LoadSettings, limits.GAME_FILE_BYTES)
    if unknown := wanted.game.behaviours() - service.rooms.offers.package().game.behaviours():
        names = ", ".join(sorted(unknown))
        raise Refused(409, f"the behaviour {names} can be tested only on a server whose own game uses it")
    servers = await ask_all(service, load_readiness)
    _require_vacant(servers, wanted.force)
    own, *others = divide(wanted, _nodes_for_rooms(service, servers))
    settings = wanted.model_dump(mode="json")

    async def begin(part: Part, test: int | None) -> dict[str, Any]:
        return await ask(service, part.node, begin_load, settings=settings, rooms=part.rooms, bots=part.bots, test=test)

    first = await begin(own, None)
    try:
        # One by one, or the end could overtake a node's beginning.
        rest = [await begin(part, first["test"]) for part in others]
    except Refused:
        await ask_all(service, end_load, test=first["test"])
        raise
    service.load_test.other_nodes = {part.node.id: part.node.url for part in others if part.node}
    bots = [bot for begun in (first, *rest) for bot in _credentials(request, begun, wanted.url)]
    return reply(LoadLease(bots=bots, epoch=first["test"]))


@routes.post("/api/admin/load/{verb:renew|fill}")
async def renew(request: web.Request) -> web.Response:
    holder, fill = await read_body(request, Holder), request.match_info["verb"] == "fill"
    _require_held(request.app[SERVICE].load_test.leads and request.app[SERVICE].load_test.test == holder.epoch)
    await ask_all(request.app[SERVICE], renew_load, test=holder.epoch, fill=fill)
    return web.json_response({})


@routes.post("/api/admin/load/stop")
async def stop(request: web.Request) -> web.Response:
    """Other nodes may still hold a test whose leader has gone."""
    holder = await read_body(request, Holder)
    _require_held(any(await ask_all(request.app[SERVICE], end_load, test=holder.epoch)))
    return web.json_response({})


def divide(wanted: LoadSettings, nodes: list[NodeRow | None]) -> list[Part]:
    """Bots are dealt to the rooms, and rooms to the nodes. The leader's part is first, even if it is empty."""
    if not wanted.rooms:
        return [Part(None, 0, wanted.count)]
    bots_by_room = [len(range(room, wanted.count, wanted.rooms)) for room in range(wanted.rooms)]
    nodes = nodes[: wanted.rooms]
    hands = [bots_by_room[turn :: len(nodes)] for turn in range(len(nodes))]
    parts = [Part(node, len(hand), sum(hand)) for node, hand in zip(nodes, hands, strict=True)]
    return parts if nodes[0] is None else [Part(None, 0, 0), *parts]


def _nodes_for_rooms(service: Service, servers: list[dict[str, Any]]) -> list[NodeRow | None]:
    """Those that take ordinary rooms and have a rezzer. None is this server, which comes first."""
    if service.node is None:
        return [None]
    membership = service.node.membership
    willing = willing_nodes(membership.chart, service.rooms.offers.package().game.name)
    taking = {node.id: node for node in willing if node.most_rooms}
    able = [server["node"] for server in servers if server["rezzers"] and server["node"] in taking]
    return [None if node == membership.id else taking[node] for node in able] or [None]


def _credentials(request: web.Request, begun: dict[str, Any], url: str) -> list[PlayerCredentials]:
    bots = [credentials_in(request, Identity(login, name, bot=True), url, room) for login, name, room in begun["bots"]]
    if request.app[SERVICE].node:
        for bot in bots:
            bot.direct_ws_url = begun["direct_ws_url"]
    return bots


def _require_held(is_held: bool) -> None:
    if not is_held:
        raise Refused(409, "the load settings have lapsed, or the server has restarted")


def _require_vacant(servers: list[dict[str, Any]], force: bool) -> None:
    if any(server["is_testing"] for server in servers):
        raise Refused(409, f"another load test holds the arena; if it died, wait {limits.LOAD_LEASE_S:.0f} s")
    people = sum(server["people"] for server in servers)
    if people and not force:
        raise Refused(409, f"people are in this arena ({people}); a load test ends their runs. Add --force to go on")


@node_call
async def load_readiness(service: Service) -> dict[str, Any]:
    rooms = service.rooms.open.values()
    return {
        "node": service.node.membership.id if service.node else None,
        "is_testing": service.load_test.test is not None,
        "people": sum(not who.bot for room in rooms for who in room.core.report.listeners()),
        "rezzers": len(service.rooms.pool.ready()),
    }


@node_call
async def begin_load(
    service: Service, settings: dict[str, Any], rooms: int, bots: int, test: int | None
) -> dict[str, Any]:
    """Without a `test` to take part in, this server leads a new one."""
    wanted, lease, logins = LoadSettings.model_validate_json(to_json(settings)), service.load_test, service.logins
    lent = await lend_bots(service, bots, service.rooms.main) if bots else []
    _require_vacant([await load_readiness(service)], wanted.force)
    if test is None and service.node and not service.node.serves(None):
        raise Refused(503, "the main room is between nodes; try again in a moment")
    test = lease.start(wanted, rooms, lent, test)
    if service.node and rooms:
        try:
            await service.node.chart_unstored([str(room.code) for room in lease.rooms])
        except StorageError:
            await end_load(service, test)
            raise
    named = [(login, who.name, logins.room_of(login)) for login in lent if (who := logins.identify(login))]
    return {"test": test, "bots": named, "direct_ws_url": service.settings.public_ws_url}


@node_call
async def renew_load(service: Service, test: int, fill: bool) -> None:
    lease = service.load_test
    if lease.test == test:
        lease.renew()
        for room in lease.rooms if fill else ():
            room.core.apply(commands.fill)


@node_call
async def end_load(service: Service, test: int) -> bool:
    """Gives whether this server took part."""
    if takes_part := service.load_test.test == test:
        service.load_test.end()
    return takes_part
