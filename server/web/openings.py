"""Opens a room on the right node, and finds a match among all nodes' rooms. Callers hold `Service.opening`."""

import time
from typing import Any

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.game.options import Chosen
from rezhorde.server.cluster.ownership import NodeRow, least_busy, willing_nodes
from rezhorde.server.core import commands
from rezhorde.server.rooms.room import Room
from rezhorde.server.rooms.seats import free_for_a_match
from rezhorde.server.service import Service
from rezhorde.server.web.node_calls import ask, ask_all, node_call


async def open_somewhere(
    service: Service, game: str, options: Chosen, listed: bool, asker: str | None, is_paid: bool
) -> str:
    """Gives its code. Unless it `is_paid`, it counts towards the asker's limit."""
    node = await _node_for(service, game, asker)
    payer = None if is_paid else asker
    if payer:
        service.admission.admit_room(payer, time.monotonic())
    code = await ask(service, node, open_room, game=game, options=options, listed=listed, asker=asker)
    if payer:
        service.admission.note_room(payer, time.monotonic())
    return code


async def find_match(service: Service, game: str, options: Chosen, asker: str, is_account: bool) -> str:
    """Gives the code of the fullest room with a seat, which is now held. Of equally full ones, the oldest."""
    # An account needs only one seat. An address may stand for many players.
    answers = await ask_all(service, listed_rooms, giving_up=asker if is_account else None)
    alike = [room for rooms in answers for room in rooms if (room["game"], room["options"]) == (game, options)]
    for room in sorted((room for room in alike if room["free"]), key=lambda room: room["free"]):
        if await _hold(service, room["room"], asker):
            return str(room["room"])
    # A room that is needed because the others are full has been paid for in joins.
    code = await open_somewhere(service, game, options, True, asker, is_paid=bool(alike))
    await _hold(service, code, asker)
    return code


async def _node_for(service: Service, game: str, asker: str | None) -> NodeRow | None:
    """Where all nodes are full, one whose room would give way."""
    if service.node is None:
        await require_vacancy(service, asker)
        return None
    await service.node.membership.refresh()
    chart = service.node.membership.chart
    nodes = willing_nodes(chart, game)
    if node := least_busy(nodes, chart.room_counts()):
        return node
    refusal = Refused(503, f"no node takes rooms of {game} just now; try again later")
    for node in nodes:
        try:
            await ask(service, node, require_vacancy, asker=asker)
        except Refused as full:
            refusal = full
        else:
            return node
    raise refusal


async def _hold(service: Service, code: str, asker: str) -> bool:
    if service.node and code not in service.node.membership.chart.rooms:
        await service.node.membership.refresh()
    owner = service.node.membership.chart.owner(code) if service.node else None
    return await ask(service, owner, hold_seat, code=code, asker=asker)


@node_call
async def require_vacancy(service: Service, asker: str | None) -> None:
    service.rooms.require_vacancy(asker)


@node_call
async def open_room(service: Service, game: str, options: Chosen, listed: bool, asker: str | None) -> str:
    rooms, package = service.rooms, service.rooms.offers.package(game)
    if service.node is None:
        return str(rooms.create(package, asker, options, listed).code)
    stored = rooms.new_room(package, asker, options, listed)
    await service.node.open(stored, lambda: rooms.add_stored(stored, asker))
    return stored.code


@node_call
async def listed_rooms(service: Service, giving_up: str | None = None) -> list[dict[str, Any]]:
    """`giving_up` is a holder whose seats are freed first."""
    for room in service.rooms.private() if giving_up else ():
        room.holds.claim([str(giving_up)], time.monotonic())
    return [_for_strangers(room) for room in service.rooms.private() if room.core.report.venue.listed]


@node_call
async def hold_seat(service: Service, code: str, asker: str) -> bool:
    """Someone may have joined since the seats were counted."""
    room, now_s = service.rooms.open.get(code), time.monotonic()
    if room is None or not free_for_a_match(room, now_s):
        return False
    room.holds.add(asker, now_s)
    room.apply(commands.vacate_seats, len(room.holds.holders(now_s)))
    room.used_s = now_s
    return True


def _for_strangers(room: Room) -> dict[str, Any]:
    report = room.core.report
    return {
        "room": room.code,
        "game": report.game.name,
        "options": dict(report.venue.options),
        "players": report.present(),
        "seats": report.venue.seats,
        "free": free_for_a_match(room, time.monotonic()),
    }
