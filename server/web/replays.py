"""The routes that list and play recordings."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from aiohttp import web

from rezhorde.protocol.errors import Malformed, Refused
from rezhorde.server.replays.recordings import NAME_PATTERN
from rezhorde.server.web import replay_reader
from rezhorde.server.web.addresses import client_address
from rezhorde.server.web.requests import SERVICE, require_token

routes = web.RouteTableDef()
READER = web.AppKey("replay_reader", replay_reader.ReplayReader)
_GONE = "there is no such recording; old ones make room for new"


@routes.get(f"/api/replays/{{name:{NAME_PATTERN}}}")
async def contents(request: web.Request) -> web.Response:
    return web.json_response(body=await _read(request, replay_reader.contents))


@routes.get(f"/api/replays/{{name:{NAME_PATTERN}}}/{{part:[0-9]{{1,6}}}}")
async def part(request: web.Request) -> web.Response:
    body = await _read(request, functools.partial(replay_reader.part, int(request.match_info["part"])))
    return web.Response(body=body, content_type="application/vnd.msgpack")


@routes.get(f"/api/replays/{{name:{NAME_PATTERN}}}/games/{{game:[0-9]{{1,6}}}}")
async def game(request: web.Request) -> web.Response:
    body = await _read(request, functools.partial(replay_reader.game, int(request.match_info["game"])))
    return web.json_response(body=body)


@routes.get("/api/admin/replays")
async def listing(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    before = request.query.get("before")
    if before and not re.fullmatch(NAME_PATTERN, before):
        raise Refused(400, "before: should be a recording's id, such as an earlier reply's `next`")
    sought = request.query.get("name", "")
    in_turn = functools.partial(request.app[READER].read, client_address(request, service.settings))
    found = await service.replays.search(sought, before or None, in_turn)
    return web.json_response({"replays": found.recordings, "next": found.next})


async def _read(request: web.Request, reader: Callable[[Path, int], bytes]) -> bytes:
    service, name = request.app[SERVICE], request.match_info["name"]
    address = client_address(request, service.settings)
    is_live = await service.replays.is_live(name, address)
    if is_live is None:
        raise Refused(404, _GONE)
    if is_live:
        try:
            require_token(request, "admin", service.settings.admin_token)
        except Refused:
            raise Refused(409, "this fight is still going on; it can be watched as soon as it is over") from None
    path, size = await service.replays.recording(name, address)
    try:
        return await request.app[READER].read(address, lambda: reader(path, size))
    except Malformed as error:
        raise Refused(422, str(error)) from None
    except OSError:
        raise Refused(404, _GONE) from None
