"""The operator's routes. The front door has checked the admin token."""

import asyncio
import logging
import os
import time
from typing import Annotated, Any

import psutil
from aiohttp import web
from pydantic import Field

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.mqtt.grants import BROKER_PID_FILE
from rezhorde.protocol.wire.api import Text
from rezhorde.protocol.wire.messages import Count, Message, Real
from rezhorde.server.core.monsters.director import OrderState
from rezhorde.server.core.operator import Operator
from rezhorde.server.web.requests import SERVICE, read_body

log = logging.getLogger("rezhorde.server")
routes = web.RouteTableDef()


class Place(Message):
    x: Real
    y: Real


class Rez(Place):
    kind: Text


class Teleport(Place):
    player: Text


class Hit(Message):
    monster: Count
    damage: Annotated[float, Field(gt=0, le=1e9)]


class Stun(Message):
    monster: Count
    seconds: Annotated[float, Field(ge=0, le=1e6)]


class Switch(Message):
    on: bool = True


class Suspend(Switch):
    monster: Count


class Drain(Switch):
    rezzer: Text


class Kick(Message):
    player: Text


def _operator(request: web.Request) -> Operator:
    return Operator(request.app[SERVICE].arena)


def _usage(request: web.Request) -> dict[str, Any]:
    service = request.app[SERVICE]
    return {
        "pid": os.getpid(),
        "clock": time.time(),
        "cpu_s": time.process_time(),
        "memory_bytes": psutil.Process().memory_info().rss,
        "ticks": service.metrics.ticks,
        "tick_busy_s": service.metrics.busy_s,
        "broker": _broker_usage(request),
    }


def _broker_usage(request: web.Request) -> dict[str, float] | None:
    """Known only where `rezhorde broker` runs on this machine. Under Mosquitto, `pid` is Mosquitto's own."""
    try:
        started, *pids = (request.app[SERVICE].settings.grants / BROKER_PID_FILE).read_text().split()
        family = [psutil.Process(int(pid)) for pid in pids]
        if not family or abs(family[0].create_time() - float(started)) > 0.001:
            return None
        return {
            "pid": family[-1].pid,
            "cpu_s": sum(sum(process.cpu_times()[:2]) for process in family),
            "memory_bytes": sum(process.memory_info().rss for process in family),
        }
    except (OSError, ValueError, psutil.Error):
        return None


@routes.get("/api/admin/state")
async def state(request: web.Request) -> web.Response:
    return web.json_response(_usage(request) | _operator(request).state())


@routes.get("/api/admin/summary")
async def summary(request: web.Request) -> web.Response:
    return web.json_response(_usage(request) | _operator(request).summary())


@routes.get("/api/admin/history")
async def history(request: web.Request) -> web.Response:
    return web.json_response({"history": list(request.app[SERVICE].metrics.history)})


@routes.post("/api/admin/rez")
async def rez(request: web.Request) -> web.Response:
    body = await read_body(request, Rez)
    arena = request.app[SERVICE].arena
    monster = Operator(arena).rez(body.kind, complex(body.x, body.y))
    deadline_s = time.monotonic() + arena.world.rules.order_timeout_s
    while arena.director.state_of(monster) is OrderState.PENDING and time.monotonic() < deadline_s:
        await asyncio.sleep(0.005)
    if arena.director.state_of(monster) is not OrderState.STANDING:
        arena.director.cancel(monster)
        raise Refused(503, "no rezzer rezzed the monster in time")
    return web.json_response({"id": monster})


@routes.post("/api/admin/hit")
async def hit(request: web.Request) -> web.Response:
    body = await read_body(request, Hit)
    return web.json_response({"hits": [part._asdict() for part in _operator(request).hit(body.monster, body.damage)]})


@routes.post("/api/admin/stun")
async def stun(request: web.Request) -> web.Response:
    body = await read_body(request, Stun)
    _operator(request).stun(body.monster, body.seconds)
    return web.json_response({})


@routes.post("/api/admin/suspend")
async def suspend(request: web.Request) -> web.Response:
    body = await read_body(request, Suspend)
    _operator(request).suspend(body.monster, body.on)
    return web.json_response({})


@routes.post("/api/admin/teleport")
async def teleport(request: web.Request) -> web.Response:
    body = await read_body(request, Teleport)
    _operator(request).teleport(body.player, complex(body.x, body.y))
    return web.json_response({})


@routes.post("/api/admin/clear")
async def clear(request: web.Request) -> web.Response:
    request.app[SERVICE].arena.director.clear()
    return web.json_response({})


@routes.post("/api/admin/pause")
async def pause(request: web.Request) -> web.Response:
    body = await read_body(request, Switch)
    request.app[SERVICE].arena.world.paused = body.on
    log.info("the operator %s the game", "paused" if body.on else "resumed")
    return web.json_response({})


@routes.post("/api/admin/kick")
async def kick(request: web.Request) -> web.Response:
    body, service = await read_body(request, Kick), request.app[SERVICE]
    name = _operator(request).player(body.player).identity.name
    await service.logins.revoke(body.player)
    service.arena.roster.dismiss(body.player, "the operator")
    log.info("the operator kicked %r", name)
    return web.json_response({})


@routes.post("/api/admin/drain")
async def drain(request: web.Request) -> web.Response:
    body = await read_body(request, Drain)
    _operator(request).drain(body.rezzer, body.on)
    return web.json_response({})
