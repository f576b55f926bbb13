"""The routes that open, list and close private rooms, and that issue tickets."""

import time
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.links import code_fragment
from rezhorde.protocol.wire.api import Name, RoomGame, Text
from rezhorde.protocol.wire.fields import Message
from rezhorde.server.package import Package
from rezhorde.server.rooms.room import Room
from rezhorde.server.web.addresses import client_address, shared_url
from rezhorde.server.web.requests import SERVICE, find_room, read_body, requested_room, require_token

routes = web.RouteTableDef()


class Opening(Message):
    game: Text | None = None
    code: Text | None = None


class Closing(Message):
    room: Text


class Vouching(Message):
    account: Annotated[str, Field(min_length=1, max_length=256)]
    name: Name
    room: Text | None = None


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
    return web.json_response({"games": [{"game": game.name, "title": game.words.title or game.name} for game in games]})


@routes.post("/api/rooms")
async def open_for_guest(request: web.Request) -> web.Response:
    service, opening = request.app[SERVICE], await read_body(request, Opening)
    address = client_address(request, service.settings)
    service.admission.admit(address, opening.code, time.monotonic())
    package = service.rooms.offers.package(opening.game)
    service.rooms.require_vacancy(address)
    service.admission.admit_room(address, time.monotonic())
    return await _open(request, package, address)


@routes.post("/api/admin/rooms")
async def open_for_host(request: web.Request) -> web.Response:
    return await _open(request, request.app[SERVICE].rooms.offers.package((await read_body(request, Opening)).game))


async def _open(request: web.Request, package: Package, opener: str | None = None) -> web.Response:
    room = await request.app[SERVICE].rooms.create(package, opener)
    return web.json_response({"room": room.code, "url": link(request, room.code)})


@routes.get("/api/admin/rooms")
async def listing(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    return web.json_response({"rooms": list(map(_listed, service.rooms.private())), "most": service.settings.rooms})


def _listed(room: Room) -> dict[str, Any]:
    report = room.core.report
    return {
        "room": room.code,
        "game": report.game.name,
        "players": 0 if room.asleep else len(report.listeners()),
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


@routes.post("/api/admin/tickets")
async def issue_ticket(request: web.Request) -> web.Response:
    wanted = await read_body(request, Vouching)
    room = requested_room(request).code
    ticket = request.app[SERVICE].tickets.issue(wanted.account, wanted.name, room, time.monotonic())
    url = f"{page_url(request, room)}#ticket={ticket}"
    return web.json_response({"ticket": ticket, "url": url, "expires_in_s": limits.TICKET_S})


@routes.get(r"/api/rezzer/rooms/{epoch:[0-9]{1,20}}")
async def game_for_rezzer(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    require_token(request, "rezzer", service.settings.rezzer_token, service.settings.admin_token)
    room = service.rooms.router.room_with_epoch(int(request.match_info["epoch"]))
    if room is None or not room.code:
        raise Refused(404, "no room has that epoch")
    report = room.core.report
    return web.json_response(text=RoomGame(game=report.game, roll_call=report.roll_call).model_dump_json())
