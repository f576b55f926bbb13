"""The operator's routes. The middleware has checked the admin token."""

import asyncio
import functools
import inspect
import logging
import time
from collections.abc import Callable
from typing import Any

from aiohttp import web
from pydantic import create_model

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.fields import Message
from rezhorde.server.core import commands
from rezhorde.server.web.load_totals import main_summary
from rezhorde.server.web.requests import SERVICE, read_body, requested_room
from rezhorde.server.web.usage import usage

log = logging.getLogger("rezhorde.server")
routes = web.RouteTableDef()

# Each of these routes reads its body as the command's arguments, and replies with nothing.
_PLAIN_COMMANDS: dict[str, Callable[..., None]] = {
    "clear": commands.clear,
    "stun": commands.stun,
    "suspend": commands.suspend,
    "teleport": commands.teleport,
}


@routes.get("/api/admin/state")
async def state(request: web.Request) -> web.Response:
    # Every rezzer serves the main room.
    rezzers = request.app[SERVICE].rooms.main.core.report.rezzers
    shared = {"all_rezzers": {login: rezzer.state.value for login, rezzer in rezzers.items()}}
    room = requested_room(request)
    return web.json_response(usage(request.app[SERVICE], room) | room.core.report.state() | shared)


@routes.get("/api/admin/summary")
async def summary(request: web.Request) -> web.Response:
    room = requested_room(request)
    if not room.code and "room" not in request.query:
        return web.json_response(await main_summary(request.app[SERVICE]))
    return web.json_response(usage(request.app[SERVICE], room) | room.core.report.summary())


@routes.get("/api/admin/node")
async def own_summary(request: web.Request) -> web.Response:
    """Of the server that is asked, wherever the main room is."""
    room = request.app[SERVICE].rooms.main
    return web.json_response(usage(request.app[SERVICE], room) | room.core.report.summary())


@routes.get("/api/admin/history")
async def history(request: web.Request) -> web.Response:
    return web.json_response({"history": list(requested_room(request).times.history)})


@routes.post(f"/api/admin/{{name:{'|'.join(_PLAIN_COMMANDS)}}}")
async def plain_command(request: web.Request) -> web.Response:
    command = _PLAIN_COMMANDS[request.match_info["name"]]
    arguments = await _read_arguments(request, command)
    requested_room(request).apply(command, **arguments)
    return web.json_response({})


@routes.post("/api/admin/drain")
async def drain(request: web.Request) -> web.Response:
    arguments = await _read_arguments(request, commands.drain)
    request.app[SERVICE].rooms.pool.drain(arguments["rezzer"], arguments["on"])
    return web.json_response({})


@routes.post("/api/admin/rez")
async def rez(request: web.Request) -> web.Response:
    arguments = await _read_arguments(request, commands.rez)
    core = requested_room(request).core
    monster = core.apply(commands.rez, **arguments)
    deadline_s = time.monotonic() + core.report.game.rules.order_timeout_s
    while core.report.is_ordered(monster) and time.monotonic() < deadline_s:
        await asyncio.sleep(0.005)
    if not core.report.is_standing(monster):
        core.apply(commands.cancel_order, monster)
        raise Refused(503, "no rezzer rezzed the monster in time")
    return web.json_response({"id": monster})


@routes.post("/api/admin/hit")
async def hit(request: web.Request) -> web.Response:
    arguments = await _read_arguments(request, commands.hit)
    wounds = requested_room(request).apply(commands.hit, **arguments)
    return web.json_response({"hits": [wound._asdict() for wound in wounds]})


@routes.post("/api/admin/pause")
async def pause(request: web.Request) -> web.Response:
    on = (await _read_arguments(request, commands.pause))["on"]
    room = requested_room(request)
    room.apply(commands.pause, on)
    log.info("the operator %s the game in %s", "paused" if on else "resumed", room.name)
    return web.json_response({})


@routes.post("/api/admin/kick")
async def kick(request: web.Request) -> web.Response:
    login = (await _read_arguments(request, commands.dismiss))["player"]
    service, room = request.app[SERVICE], requested_room(request)
    who = room.core.report.identity(login)
    service.logins.revoke(login)
    room.apply(commands.dismiss, login)
    # The broker hears of the revoked login later, and so still passes this on.
    service.rooms.router.shut_out(who, "kicked")
    log.info("the operator kicked %r", who.name)
    return web.json_response({})


async def _read_arguments(request: web.Request, command: Callable[..., object]) -> dict[str, Any]:
    return dict(await read_body(request, _body_of(command)))


@functools.cache
def _body_of(command: Callable[..., object]) -> type[Message]:
    _parts, *arguments = inspect.signature(command).parameters.values()
    fields: Any = {one.name: (one.annotation, ... if one.default is one.empty else one.default) for one in arguments}
    return create_model(command.__name__, __base__=Message, **fields)
