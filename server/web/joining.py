"""The routes that hand out logins: to players, rezzers and bots."""

import contextlib
import logging
import time

import segno
from aiohttp import web
from pydantic import BaseModel

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.game.models import PROPS
from rezhorde.protocol.wire.api import (
    BotCredentials,
    BotsJoin,
    Join,
    PlayerCredentials,
    Resumable,
    RezzerCredentials,
    RezzerJoin,
)
from rezhorde.server.accounts.keyring import Series
from rezhorde.server.accounts.tickets import Ticket
from rezhorde.server.core.denials import Denied
from rezhorde.server.core.identity import Identity
from rezhorde.server.rooms.directory import make_ready, plain_code
from rezhorde.server.rooms.room import Room
from rezhorde.server.service import Service
from rezhorde.server.storage.store import StorageError
from rezhorde.server.web.addresses import client_address, own_url, socket_path, ways_in, ways_to_room
from rezhorde.server.web.forwarding import Elsewhere
from rezhorde.server.web.guests import wait_turn
from rezhorde.server.web.requests import (
    SERVICE,
    find_room,
    read_body,
    requested_room,
    require_still_here,
    require_token,
)
from rezhorde.server.web.rooms import link, page_url, without_drawing
from rezhorde.server.web.travellers import absent_login, end_other_logins, fetch_login, go_home, go_to_holder, holds

log = logging.getLogger("rezhorde.server")
routes = web.RouteTableDef()


def reply(model: BaseModel) -> web.Response:
    return web.json_response(text=model.model_dump_json())


@routes.post("/api/join")
async def join_player(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    address = client_address(request, service.settings)
    try:
        join = await read_body(request, Join)
    except Refused:
        service.admission.note_mistake(address, time.monotonic())
        raise
    if not join.ticket and service.logins.is_genuine(join):
        # Nothing else limits how often a good login joins.
        await wait_turn(request, join.login)
    if not join.ticket:
        return reply(await _admit(request, join, None))
    _room_for(request, join, await service.tickets.check(join.ticket, time.time()), None)
    ticket = await service.tickets.take(join.ticket, time.time())
    try:
        return reply(await _admit(request, join, ticket))
    except (Refused, Denied, StorageError, Elsewhere):
        with contextlib.suppress(StorageError):
            await service.tickets.give_back(join.ticket, ticket)
        raise


async def _admit(request: web.Request, join: Join, ticket: Ticket | None) -> PlayerCredentials:
    service = request.app[SERVICE]
    logins, url = service.logins, own_url(request, service.settings)
    address = client_address(request, service.settings)
    if service.node and not ticket:
        await _bring_login_here(request, join)
    login = None if ticket else logins.resumed(join, Series.PLAYER)
    if login is None:
        _require_broker(service)
    if login is None and ticket is None:
        service.admission.admit(address, join.code, time.monotonic())
    room = _room_for(request, join, ticket, login)
    await make_ready(room)
    require_still_here(request, room)
    arrivals = service.rooms.arrivals
    if login is None:
        name, account, data = (ticket.name, ticket.account, ticket.data) if ticket else (join.name, None, None)
        arrivals.require_seat(room, None, account, address)
        in_use = {player for one in service.rooms.open.values() for player in one.core.report.players}
        probe = service.broker.probe
        login = await logins.issue(Series.PLAYER, name, join.encoding, in_use, probe, room.code, account, address, data)
        if account:
            # After this login is stored, so that of two nodes at least one sees the other's.
            await end_other_logins(service, account, but=login)
        require_still_here(request, room)
    if service.node and service.node.membership.has_database():
        arrivals.forget_profile(_identify(service, login).owner)
    stored = await arrivals.prepare(room, _identify(service, login))
    require_still_here(request, room)
    known = _identify(service, login)
    arrivals.require_seat(room, login, known.account, address)
    logins.update(login, known.name if known.account else join.name, join.encoding, room.code)
    who = _identify(service, login)
    arrivals.admit(room, who, stored, address)
    return _credentials(request, who, url)


async def _bring_login_here(request: web.Request, join: Join) -> None:
    """A player leaves their old room only for one that is here, and has a seat."""
    service = request.app[SERVICE]
    if holds(service, join.login) and service.logins.resumed(join, Series.PLAYER):
        return
    address = client_address(request, service.settings)
    # Only then, since a return must otherwise work without the database.
    if join.room and not service.admission.may_guess(address, time.monotonic()):
        await go_home(service, join, plain_code(join.room))
    room = find_room(request, join.room)
    if row := await absent_login(service, join):
        service.rooms.arrivals.require_seat(room, row.login, row.account, address)
        await fetch_login(service, row, room.code)


def _identify(service: Service, login: str) -> Identity:
    who = service.logins.identify(login)
    if who is None:
        raise Refused(403, "this login has just been revoked")
    return who


def _room_for(request: web.Request, join: Join, ticket: Ticket | None, login: str | None) -> Room:
    """Someone who returns to their own room is not guessing its code."""
    service = request.app[SERVICE]
    home = service.rooms.home_of(login) if login else None
    if home and join.room and home.code == plain_code(join.room):
        return home
    return find_room(request, ticket.room if ticket and ticket.room else join.room)


@routes.post("/api/invitation")
async def invitation(request: web.Request) -> web.Response:
    """It holds the join code, so it is for players alone. One who came with a ticket was never told that code."""
    service = request.app[SERVICE]
    shown = await read_body(request, Resumable)
    if await absent_login(service, shown):
        await go_to_holder(service, shown.login)
    login = service.logins.resumed(shown, Series.PLAYER)
    who = service.logins.identify(login) if login else None
    if not who:
        raise Refused(403, "only a player can invite others")
    room = service.logins.room_of(who.login)
    url = page_url(request, room) if who.account else link(request, room)
    # Any mask can be read. Trying all eight would take up to a whole tick, for a long Host header.
    qr = segno.make(url, micro=False, mask=2)
    return web.json_response({"url": url, "qr": qr.svg_data_uri(light="#fff", border=3)})


@routes.post("/api/rezzer/join")
async def join_rezzer(request: web.Request) -> web.Response:
    service = request.app[SERVICE]
    settings, logins = service.settings, service.logins
    require_token(request, "rezzer", settings.rezzer_token, settings.admin_token)
    join = await read_body(request, RezzerJoin)
    if join.protocol != limits.PROTOCOL_VERSION:
        raise Refused(409, f"this server speaks protocol {limits.PROTOCOL_VERSION}, the rezzer {join.protocol}")
    game = service.rooms.offers.package().game
    if game.props and not join.props:
        raise Refused(
            409, "this game has props, and this rezzer is too old to know them; upgrade rezhorde on its machine"
        )
    if missing := sorted(game.behaviours() - set(join.behaviours)):
        raise Refused(
            409, f"this rezzer lacks the behaviour {', '.join(missing)}; start it with --behaviours FILE.py that has it"
        )
    _require_broker(service)
    pool, login = service.rooms.pool, logins.resumed(join, Series.REZZER)
    # Before a login is spent on it, since it will try again and again.
    pool.require_place(login)
    login = login or await logins.issue(Series.REZZER, "", "msgpack", pool.members, service.broker.probe)
    if not join.props:
        log.warning("rezzer %s is too old to serve rooms whose games have props; upgrade it", login)
    abilities = frozenset([*join.behaviours, PROPS] if join.props else join.behaviours)
    pool.join(login, join.pid, abilities if join.rooms else None)
    report = service.rooms.main.core.report
    return reply(
        RezzerCredentials(
            login=login,
            password=logins.keys.password(login),
            arena=settings.arena,
            epoch=report.epoch,
            game=without_drawing(report.game),
            roll_call=report.roll_call,
            **ways_in(join.url, request, settings),
        )
    )


@routes.post("/api/admin/bots")
async def join_bots(request: web.Request) -> web.Response:
    join = await read_body(request, BotsJoin)
    room = requested_room(request)
    if (room.code or room.package.game.rules.max_players) and join.count > (free := room.core.report.free_seats()):
        raise Refused(409, f"count: the room has seats for {free} more")
    bots = await lend_bots(request.app[SERVICE], join.count, room)
    return reply(BotCredentials(bots=bot_credentials(request, bots, join.url)))


async def lend_bots(service: Service, count: int, room: Room) -> list[str]:
    _require_broker(service)
    in_use = {who.login for one in service.rooms.open.values() for who in one.core.report.listeners()}
    lent = await service.logins.lend_bots(count, in_use, service.broker.probe)
    for login in lent:
        service.rooms.arrivals.move_out(login, but=room)
        service.logins.assign_bot(login, room.code)
    return lent


def bot_credentials(request: web.Request, bots: list[str], url: str) -> list[PlayerCredentials]:
    logins = request.app[SERVICE].logins
    return [_credentials(request, identity, url) for login in bots if (identity := logins.identify(login))]


def _credentials(request: web.Request, who: Identity, url: str) -> PlayerCredentials:
    return credentials_in(request, who, url, request.app[SERVICE].logins.room_of(who.login))


def credentials_in(request: web.Request, who: Identity, url: str, room: str | None) -> PlayerCredentials:
    service = request.app[SERVICE]
    return PlayerCredentials(
        login=who.login,
        password=service.logins.keys.password(who.login),
        name=who.name,
        room=room,
        topics=service.rooms.router.topics_for(who, room),
        **ways_to_room(url, request, service.settings, socket_path(service.logins.keys, room)),
    )


def _require_broker(service: Service) -> None:
    if not service.broker.link.up.is_set():
        raise Refused(503, "the server has no link to its broker yet; try again in a moment.")
