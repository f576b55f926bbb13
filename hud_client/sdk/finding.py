"""Finding a room to join: a match, a new room, or the listed ones."""

from collections.abc import Mapping

from rezhorde.protocol.http import base_url, request
from rezhorde.protocol.wire.api import FoundRoom, ListedRoom, RoomList


async def match(
    url: str,
    game: str | None = None,
    *,
    options: Mapping[str, object] | None = None,
    code: str | None = None,
    ticket: str | None = None,
) -> FoundRoom:
    """The fullest listed room of that game with a seat, or a new one. Join it within ten seconds."""
    wanted = {"game": game, "options": dict(options or {}), "code": code, "ticket": ticket}
    return FoundRoom.model_validate(await request(base_url(url), "/api/match", wanted))


async def open_room(
    url: str,
    game: str | None = None,
    *,
    options: Mapping[str, object] | None = None,
    listed: bool = False,
    code: str | None = None,
    ticket: str | None = None,
) -> FoundRoom:
    wanted = {"game": game, "options": dict(options or {}), "listed": listed, "code": code, "ticket": ticket}
    return FoundRoom.model_validate(await request(base_url(url), "/api/rooms", wanted))


async def list_rooms(url: str) -> list[ListedRoom]:
    """The listed ones, fullest first."""
    return RoomList.model_validate(await request(base_url(url), "/api/rooms")).rooms
