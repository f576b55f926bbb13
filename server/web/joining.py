"""The routes that hand out logins: to players, rezzers and bots."""

import time
from urllib.parse import quote

import segno
from aiohttp import web
from pydantic import BaseModel

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import (
    BotsJoin,
    BotTickets,
    HudTopics,
    Join,
    Resumable,
    RezzerJoin,
    RezzerTicket,
    Ticket,
)
from rezhorde.server.accounts.keyring import Series
from rezhorde.server.core.commands import AdmitPlayer, AdmitRezzer
from rezhorde.server.core.identity import Identity
from rezhorde.server.service import Service
from rezhorde.server.web.addresses import client_address, own_url, shared_url, ways_in
from rezhorde.server.web.requests import SERVICE, read_body, require_token

routes = web.RouteTableDef()


def reply(model: BaseModel) -> web.Response:
    return web.json_response(text=model.model_dump_json())


@routes.post("/api/join")
async def join_player(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    settings, logins = service.settings, service.logins
    address = client_address(request, settings)
    try:
        join = await read_body(request, Join)
    except Refused:
        service.gate.note_mistake(address, time.monotonic())
        raise
    as_json, url = join.encoding == "json", own_url(request, settings)
    if login := logins.resumed(join, Series.PLAYER):
        logins.rename(login, join.name, as_json)
    else:
        _require_broker(service)
        service.gate.admit(address, join.code, time.monotonic())
        if len(service.main.arena.report.players) >= limits.PLAYERS:
            raise Refused(503, f"the arena is full: it holds {limits.PLAYERS} players")
        login = await logins.issue(
            Series.PLAYER, join.name, as_json, service.main.arena.report.players, service.broker.probe
        )
    identity = Identity(login, join.name, json=as_json)
    service.main.arena.apply(AdmitPlayer(identity))
    return reply(_ticket(request, identity, url))


@routes.post("/api/invitation")
async def invitation(request: web.Request) -> web.Response:
    """It holds the join code, so it is for players alone."""
    service = request.app[SERVICE]
    if not service.logins.resumed(await read_body(request, Resumable), Series.PLAYER):
        raise Refused(403, "only a player can invite others")
    code = service.settings.join_code
    url = shared_url(request, service.settings) + (f"/#code={quote(code.strip(), safe='')}" if code else "/")
    return web.json_response({"url": url, "qr": segno.make(url, micro=False).svg_data_uri(light="#fff", border=3)})


@routes.post("/api/rezzer/join")
async def join_rezzer(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    settings, logins = service.settings, service.logins
    require_token(request, "rezzer", settings.rezzer_token, settings.admin_token)
    join = await read_body(request, RezzerJoin)
    if join.protocol != limits.PROTOCOL_VERSION:
        raise Refused(409, f"this server speaks protocol {limits.PROTOCOL_VERSION}, the rezzer {join.protocol}")
    if missing := sorted(service.package.game.behaviours() - set(join.behaviours)):
        raise Refused(
            409, f"this rezzer lacks the behaviour {', '.join(missing)}; start it with --behaviours FILE.py that has it"
        )
    _require_broker(service)
    login = logins.resumed(join, Series.REZZER) or await logins.issue(
        Series.REZZER, "", False, service.main.arena.report.rezzers, service.broker.probe
    )
    arena = service.main.arena
    arena.apply(AdmitRezzer(login, join.pid))
    return reply(
        RezzerTicket(
            login=login,
            password=logins.keys.password(login),
            arena=settings.arena,
            epoch=arena.report.epoch,
            game=arena.report.game,
            roll_call=arena.report.roll_call,
            **ways_in(join.url, request, settings),
        )
    )


@routes.post("/api/admin/bots")
async def join_bots(request: web.Request) -> web.Response:
    return reply(BotTickets(bots=await lend_bots(request, await read_body(request, BotsJoin))))


async def lend_bots(request: web.Request, join: BotsJoin) -> list[Ticket]:
    service = request.app[SERVICE]
    _require_broker(service)
    in_use = {who.login for who in service.main.arena.report.listeners()}
    in_use.update(service.load_test.bots if service.load_test else ())
    lent = await service.logins.lend_bots(join.count, in_use, service.broker.probe)
    return [_ticket(request, identity, join.url) for login in lent if (identity := service.logins.identify(login))]


def _ticket(request: web.Request, who: Identity, url: str) -> Ticket:
    service = request.app[SERVICE]
    topics = service.topics
    roll_call = topics.roll_call_json if who.json else topics.roll_call
    return Ticket(
        login=who.login,
        password=service.logins.keys.password(who.login),
        name=who.name,
        topics=HudTopics(send=topics.send(who.login), receive=topics.receive(who.login), roll_call=roll_call),
        **ways_in(url, request, service.settings),
    )


def _require_broker(service: Service) -> None:
    if not service.broker.link.up.is_set():
        raise Refused(503, "the server has no link to its broker yet; try again in a moment.")
