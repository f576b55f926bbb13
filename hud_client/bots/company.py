"""Bots that keep a live game company."""

import asyncio
import contextlib
from collections.abc import Callable

from rezhorde.hud_client.bots.lessons import Lessons
from rezhorde.hud_client.bots.pilot import REST_S, Pilot
from rezhorde.hud_client.sdk.hud import Hud
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.http import locate, request, without_login
from rezhorde.protocol.wire.api import BotCredentials, PlayerCredentials

_THINK_S = 0.1
LessonsFor = Callable[[Game], Lessons | None]


async def run_bots(
    url: str, token: str, count: int, stop: asyncio.Event, room: str | None, lessons_for: LessonsFor
) -> None:
    url = await locate(url)
    wanted = {"url": without_login(url), "count": count, "room": room}
    lent = BotCredentials.model_validate(await request(url, "/api/admin/bots", wanted, token=token))
    playing = (_play(url, credentials, lessons_for) for credentials in lent.bots)
    everyone = asyncio.gather(*playing, return_exceptions=True)
    everyone.add_done_callback(lambda _: stop.set())
    await stop.wait()
    if everyone.done():
        raise RezhordeError(f"every bot has dropped out: {everyone.result()[0]}")
    everyone.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await everyone


async def _play(url: str, credentials: PlayerCredentials, lessons_for: LessonsFor) -> None:
    async with Hud._holding(url, credentials) as hud:
        pilot: Pilot | None = None
        async for view in hud.views():
            if pilot is None or pilot.game is not hud.game:
                pilot = Pilot(hud._session, lessons=lessons_for(hud.game))
            if not view.active:
                await asyncio.sleep(REST_S if view.summary or view.refusal else 0)
                pilot.prepare((hud.view or view)._message)
                with contextlib.suppress(RezhordeError):
                    await hud.enter()
                continue
            pilot.think(view._message)
            hud._urgent.set()
            await asyncio.sleep(_THINK_S)
