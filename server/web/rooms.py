"""The routes that open, list, match and close rooms."""

import contextlib
import time
from typing import Any

from aiohttp import web

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.options import Chosen, choose
from rezhorde.protocol.links import code_fragment
from rezhorde.protocol.wire.api import FoundRoom, ListedRoom, Offer, RoomGame, RoomList, Text
from rezhorde.protocol.wire.fields import Message
from rezhorde.server.cluster.membership import Membership
from rezhorde.server.cluster.ownership import MAIN_KEY, UNSTORED
from rezhorde.server.core.identity import ACCOUNT
from rezhorde.server.package import Package
from rezhorde.server.rooms.room import Room
from rezhorde.server.service import Service
from rezhorde.server.storage.store import StorageError
from rezhorde.server.web.addresses import client_address, shared_url
from rezhorde.server.web.node_calls import ask_all, node_call
from rezhorde.server.web.openings import find_match, listed_rooms, open_somewhere
from rezhorde.server.web.requests import SERVICE, find_room, read_body, require_token

routes = web.RouteTableDef()


class Seeking(Message):
    game: Text | None = None
    options: dict[Text, Any] | None = None
    code: Text | None = None
    ticket: Text | None = None


class Opening(Seeking):
    listed: bool = False


class Closing(Message):
    room: Text


def link(request: web.Request, room: str | None) -> str:
    """It holds the join code."""
    code = request.app[SERVICE].settings.join_code
    return page_url(request, room) + (code_fragment(code) if code else "")


def page_url(request: web.Request, room: str | None) -> str:
    return shared_url(request, request.app[SERVICE].settings) + (f"/?room={room}" if room else "/")


@routes.get("/api/rooms")
async def offers(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    games = [package.game for package in service.rooms.offers.games.values() if service.settings.rooms]
    offered = [Offer(game=game.name, title=game.words.title or game.name, options=game.options) for game in games]
    listed = [ListedRoom(**room) for rooms in await ask_all(service, listed_rooms) for room in rooms]
    listed.sort(key=lambda room: -room.players)
    return web.json_response(text=RoomList(games=offered, rooms=listed).model_dump_json())


@routes.post("/api/rooms")
async def open_for_guest(request: web.Request) -> web.Response:
    service, opening = request.app[SERVICE], await read_body(request, Opening)
    _go_to_opener(request)
    asker = await _admit(request, opening)
    package, options = _wanted(request, opening)
    async with service.opening:
        code = await open_somewhere(service, package.game.name, options, opening.listed, asker, is_paid=False)
    return _found(request, code, opening)


@routes.post("/api/admin/rooms")
async def open_for_host(request: web.Request) -> web.Response:
    service, opening = request.app[SERVICE], await read_body(request, Opening)
    package, options = _wanted(request, opening)
    async with service.opening:
        code = await open_somewhere(service, package.game.name, options, opening.listed, None, is_paid=True)
    return _found(request, code, opening)


@routes.post("/api/match")
async def match(request: web.Request) -> web.Response:
    service, seeking = request.app[SERVICE], await read_body(request, Seeking)
    _go_to_opener(request)
    asker = await _admit(request, seeking)
    package, options = _wanted(request, seeking)
    async with service.opening:
        code = await find_match(service, package.game.name, options, asker, is_account=bool(seeking.ticket))
    return _found(request, code, seeking)


def _go_to_opener(request: web.Request) -> None:
    """In a cluster, the node with the main room opens and matches all rooms, one at a time."""
    find_room(request, None)


async def _admit(request: web.Request, seeking: Seeking) -> str:
    """Gives who asks: an account, or else an address."""
    service = request.app[SERVICE]
    if seeking.ticket:
        ticket = await service.tickets.check(seeking.ticket, time.time())
        if ticket.room:
            raise Refused(409, f"ticket: it leads to the room {ticket.room}, and to no other")
        return ACCOUNT + ticket.account
    address = client_address(request, service.settings)
    service.admission.admit(address, seeking.code, time.monotonic())
    return address


def _wanted(request: web.Request, seeking: Seeking) -> tuple[Package, Chosen]:
    package = request.app[SERVICE].rooms.offers.package(seeking.game)
    try:
        return package, choose(package.game.options, seeking.options or {})
    except ValueError as error:
        raise Refused(400, str(error)) from None


def _found(request: web.Request, code: str, seeking: Seeking) -> web.Response:
    """One who came with a ticket was never told the join code."""
    url = page_url(request, code) if seeking.ticket else link(request, code)
    return web.json_response(FoundRoom(room=code, url=url).model_dump())


@routes.get("/api/admin/rooms")
async def listing(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    hosts = await ask_all(service, rooms_in_full)
    rooms = [room for host in hosts for room in host["rooms"]]
    listed = {"rooms": rooms, "most": sum(host["most"] for host in hosts)}
    if service.node:
        # Whichever node is asked, the order is the same.
        rooms.sort(key=lambda room: room["room"])
        listed["away"] = await _away(service.node.membership, {room["room"] for room in rooms})
    return web.json_response(listed)


async def _away(membership: Membership, answered_for: set[str]) -> list[dict[str, Any]]:
    """The rooms that wait for a node, or whose node does not answer."""
    with contextlib.suppress(StorageError):
        await membership.refresh()
    chart = membership.chart
    return [
        {"room": code, "game": placement.game, "node": placement.node if chart.owner(code) else None}
        for code, placement in chart.rooms.items()
        if code != MAIN_KEY and code not in answered_for and placement.game != UNSTORED
    ]


@node_call
async def rooms_in_full(service: Service) -> dict[str, Any]:
    whose = {"node": service.node.membership.id} if service.node else {}
    return {"rooms": [_listed(room) | whose for room in service.rooms.private()], "most": service.settings.rooms}


def _listed(room: Room) -> dict[str, Any]:
    report = room.core.report
    return {
        "room": room.code,
        "game": report.game.name,
        "players": 0 if room.asleep else len(report.listeners()),
        "options": report.venue.options,
        "listed": report.venue.listed,
        "active": report.active,
        "population": report.population,
        "rezzers": report.healthy_rezzers,
        "tick_ms": room.times.history[-1]["tick_ms"] if room.times.history and not room.asleep else 0.0,
        "asleep": room.asleep,
        "script": room.scripts.troubles(),
        "slowed_to": room.share.slowed_to,
    }


@routes.post("/api/admin/rooms/close")
async def close(request: web.Request) -> web.Response:
    room = find_room(request, request.query.get("room") or (await read_body(request, Closing)).room)
    if not room.code:
        raise Refused(400, "room: the main room cannot be closed")
    request.app[SERVICE].rooms.close(room)
    return web.json_response({})


@routes.get(r"/api/rezzer/rooms/{epoch:[0-9]{1,20}}")
async def game_for_rezzer(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    require_token(request, "rezzer", service.settings.rezzer_token, service.settings.admin_token)
    room = service.rooms.router.room_with_epoch(int(request.match_info["epoch"]))
    if room is None or not room.code:
        raise Refused(404, "no room has that epoch")
    report = room.core.report
    game = without_drawing(report.game)
    return web.json_response(text=RoomGame(game=game, roll_call=report.roll_call).model_dump_json())


def without_drawing(game: Game) -> Game:
    """For a rezzer, which has no use for what may be most of the game's bytes."""
    return game.model_copy(update={"map": game.map.model_copy(update={"drawing": None})})
