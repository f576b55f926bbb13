"""Puts one server together and runs it until it is told to stop."""

import asyncio
import logging
from collections import Counter

from aiohttp import web

from rezhorde.protocol import limits
from rezhorde.server.node_service import NodeService
from rezhorde.server.package import Saves
from rezhorde.server.service import Service
from rezhorde.server.settings import Settings
from rezhorde.server.web import (
    accounts,
    admin,
    art,
    guests,
    joining,
    load_tests,
    node_calls,
    nodes,
    public,
    relay,
    replays,
    rooms,
    unknown_fields,
)
from rezhorde.server.web.addresses import NODE_KEY
from rezhorde.server.web.listener import Listener
from rezhorde.server.web.replay_reader import ReplayReader
from rezhorde.server.web.requests import SERVICE, middleware

log = logging.getLogger("rezhorde.server")


async def serve(settings: Settings, stop: asyncio.Event, saves: Saves | None = None) -> None:
    service = await (NodeService.join(settings, settings.database) if settings.database else Service.open(settings))
    app = web.Application(middlewares=[guests.middleware, unknown_fields.middleware, middleware])
    app[SERVICE] = service
    app[NODE_KEY] = service.node.membership.peers.key if service.node else None
    app[guests.UNDER_WAY] = Counter()
    app[relay.SOCKETS] = set()
    app[replays.READER] = ReplayReader()
    for module in (public, art, joining, accounts, admin, load_tests, relay, replays, rooms, nodes, node_calls):
        app.add_routes(module.routes)
    runner = web.AppRunner(
        app,
        access_log=None,
        shutdown_timeout=0.5,
        keepalive_timeout=limits.HTTP_STALL_S,
        auto_decompress=False,
        read_bufsize=limits.HTTP_BODY_BYTES,
    )
    await runner.setup()
    assert runner.server
    try:
        async with Listener(runner.server).listening(settings.host, settings.port):
            log.info("serving %s on %s:%d", settings.package.game.name, settings.host, settings.port)
            await service.run(stop, saves)
    finally:
        await relay.close_all(app)
        await runner.cleanup()
        await service.close()
