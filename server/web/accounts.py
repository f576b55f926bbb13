"""The routes for the host's own back end: tickets and profiles."""

import time
from typing import Annotated, Any

from aiohttp import web
from pydantic import Field

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import Name, Text
from rezhorde.protocol.wire.fields import Message
from rezhorde.protocol.wire.plain import as_text, from_text
from rezhorde.server.core.identity import ACCOUNT, Identity
from rezhorde.server.web.requests import SERVICE, names_room, read_body, requested_room
from rezhorde.server.web.rooms import page_url
from rezhorde.server.web.travellers import go_to_holder

routes = web.RouteTableDef()
# A body may be laid out with spaces and escapes, which a profile's limit does not count.
_PROFILE_BODY_BYTES = 8 * limits.PROFILE_BYTES


class Vouching(Message):
    account: Annotated[str, Field(min_length=1, max_length=256)]
    name: Name
    room: Text | None = None
    data: dict[str, Any] | None = None


class Replacing(Message):
    profile: dict[str, Any] | None
    game: Text | None = None
    account: Text | None = None
    player: Text | None = None


@routes.post("/api/admin/tickets")
async def issue_ticket(request: web.Request) -> web.Response:
    wanted = await read_body(request, Vouching)
    room = requested_room(request).code if names_room(request) else None
    data = _checked(wanted.data, "data", limits.TICKET_DATA_BYTES).decode() if wanted.data else None
    ticket = await request.app[SERVICE].tickets.issue(wanted.account, wanted.name, room, time.time(), data)
    url = f"{page_url(request, room)}#ticket={ticket}"
    return web.json_response({"ticket": ticket, "url": url, "expires_in_s": limits.TICKET_S})


@routes.get("/api/admin/profiles")
async def read_profile(request: web.Request) -> web.Response:
    profile = await request.app[SERVICE].rooms.arrivals.profile(*await _whose(request, {}))
    return web.json_response({"profile": from_text(profile.text)})


@routes.post("/api/admin/profiles")
async def replace_profile(request: web.Request) -> web.Response:
    wanted = await read_body(request, Replacing, _PROFILE_BODY_BYTES)
    text = _checked(wanted.profile, "profile", limits.PROFILE_BYTES)
    await request.app[SERVICE].rooms.arrivals.replace_profile(*await _whose(request, dict(wanted)), text)
    return web.json_response({"profile": wanted.profile})


async def _whose(request: web.Request, body: dict[str, Any]) -> tuple[str, str]:
    """The game and the owner that the query or the body names."""
    service = request.app[SERVICE]
    game, account, login = (_given(request, body, name) for name in ("game", "account", "player"))
    if bool(account) == bool(login):
        raise Refused(400, "account: give either that, or a guest's login as `player`")
    offers = service.rooms.offers
    package = requested_room(request).package if names_room(request) and not game else offers.package(game)
    unheld = await go_to_holder(service, login, account)
    who = service.logins.identify(login) if login else None
    if login and unheld:
        who = Identity(unheld.login, unheld.name, account=unheld.account)
    if login and (who is None or who.bot):
        raise Refused(404, f"player: there is no login {login!r:.60}")
    owner = who.owner if who else ACCOUNT + str(account)
    if service.node:
        service.rooms.arrivals.forget_profile(owner)
    return package.game.name, owner


def _given(request: web.Request, body: dict[str, Any], name: str) -> str | None:
    values = {value for value in (*request.query.getall(name, []), body.get(name)) if value}
    if len(values) > 1:
        raise Refused(400, f"{name}: the request names more than one")
    return next(iter(values), None)


def _checked(value: object, name: str, most_bytes: int) -> bytes:
    try:
        return as_text(value, f"{name}: it", most_bytes)
    except ValueError as error:
        raise Refused(400, str(error)) from None
