"""What every route shares: bodies, tokens, origins and the shape of an error."""

import codecs
import functools
import time
from collections.abc import Callable
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import from_json

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.codec import first_mistake
from rezhorde.server.accounts.keyring import same_secret
from rezhorde.server.core import denials
from rezhorde.server.rooms.directory import make_ready, plain_code
from rezhorde.server.rooms.room import Room
from rezhorde.server.service import Service
from rezhorde.server.storage.store import StorageError
from rezhorde.server.web.addresses import client_address, origin_allowed
from rezhorde.server.web.bodies import unpacked_body
from rezhorde.server.web.forwarding import NO_SUCH_ROOM, Elsewhere, follow
from rezhorde.server.web.unknown_fields import note_body

SERVICE = web.AppKey("service", Service)
_NAMED_ROOM = web.RequestKey[str | None]("named_room")
B = TypeVar("B", bound=BaseModel)
_FOR_NO_ROOM = ("/api/admin/nodes", "/api/admin/tickets", "/api/admin/profiles")
_STATUSES = {denials.Invalid: 400, denials.NotFound: 404, denials.Conflict: 409, denials.Unavailable: 503}
_adapter: Callable[[type], TypeAdapter[Any]] = functools.cache(TypeAdapter)


async def read_body(request: web.Request, model: type[B], most_bytes: int = limits.HTTP_BODY_BYTES) -> B:
    data = await _json_text(request, most_bytes)
    note_body(request, data, model)
    try:
        body: B = _adapter(model).validate_json(data)
    except ValidationError as error:
        raise Refused(400, first_mistake(error, "the body")) from None
    return body


async def _json_text(request: web.Request, most_bytes: int) -> bytes:
    data = await unpacked_body(request, most_bytes)
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\0") or b"{}"


def requested_room(request: web.Request) -> Room:
    """The one that the query or an operator's body names, or else the main room."""
    return find_room(request, request.get(_NAMED_ROOM, request.query.get("room")))


def names_room(request: web.Request) -> bool:
    return bool(request.get(_NAMED_ROOM))


async def _named_room(request: web.Request) -> str | None:
    """None for the main room. An operator's request that leaves any doubt is refused."""
    given = [*request.query.getall("room", []), await _room_in_body(request)]
    codes = [code for code in given if code]
    if len({plain_code(code) for code in codes}) > 1:
        raise Refused(400, "room: the request names more than one room")
    if codes and request.path.startswith("/api/admin/load"):
        raise Refused(400, "room: a load test takes over the main room, and cannot run in another")
    return codes[0] if codes else None


async def _room_in_body(request: web.Request) -> str | None:
    """A body that is not an object is left for its route to refuse."""
    data = await _json_text(request, limits.GAME_FILE_BYTES)
    try:
        fields = from_json(data, cache_strings=False)
    except ValueError:
        return None
    room = fields.get("room") if isinstance(fields, dict) else None
    if not isinstance(room, str | None):
        raise Refused(400, "room: should be a room's code")
    return room


def find_room(request: web.Request, code: str | None) -> Room:
    service = request.app[SERVICE]
    wanted = plain_code(code) if code else None
    is_guess = bool(code) and not request.path.startswith("/api/admin/")
    if service.node and wanted != "" and not service.node.serves(wanted):
        raise Elsewhere(wanted, is_guess)
    if not code:
        return service.rooms.main
    room = service.rooms.open.get(plain_code(code))
    if is_guess:
        address = client_address(request, service.settings)
        service.admission.guess_room(address, plain_code(code), room is not None, time.monotonic())
    if room is None:
        raise Refused(404, NO_SUCH_ROOM)
    return room


def require_still_here(request: web.Request, room: Room) -> None:
    """For a handler that has awaited something since it found its room."""
    service = request.app[SERVICE]
    if service.node and service.rooms.open.get(room.code) is not room:
        raise Elsewhere(room.code)
    service.rooms.require_open(room)


def has_token(request: web.Request, *tokens: str) -> bool:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    return scheme.lower() == "bearer" and any(same_secret(given.strip(), token) for token in tokens)


def require_token(request: web.Request, name: str, *tokens: str) -> None:
    if not request.headers.get("Authorization", "").lower().startswith("bearer"):
        raise Refused(401, f"this needs the {name} token, sent as 'Authorization: Bearer <token>'")
    if not has_token(request, *tokens):
        raise Refused(401, f"that {name} token is wrong")


async def _handle(request: web.Request, handler: Handler) -> web.StreamResponse:
    async def in_ready_room(request: web.Request) -> web.StreamResponse:
        is_command = _NAMED_ROOM in request and request.method == "POST"
        if is_command and (request[_NAMED_ROOM] or not request.path.startswith(_FOR_NO_ROOM)):
            await make_ready(requested_room(request))
        return await handler(request)

    service = request.app[SERVICE]
    if service.node is None:
        return await in_ready_room(request)
    response = await follow(request, service, service.node, in_ready_room)
    if request.method == "POST" and not request.path.startswith("/api/node/"):
        await service.journal.keep_promises()
    return response


@web.middleware
async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
    settings = request.app[SERVICE].settings
    allowed = False
    try:
        allowed = origin_allowed(request, settings)
        if not allowed:
            raise Refused(403, "this page's origin is not allowed; the host can add it with --allow-origin")
        if request.method == "OPTIONS":
            allow = {"Access-Control-Allow-Headers": "Content-Type", "Access-Control-Allow-Methods": "GET, POST"}
            response: web.StreamResponse = web.Response(status=204, headers=allow)
        else:
            if request.path.startswith("/api/admin/"):
                require_token(request, "admin", settings.admin_token)
                request[_NAMED_ROOM] = await _named_room(request)
            response = await _handle(request, handler)
    except Refused as refusal:
        response = web.json_response({"error": str(refusal)}, status=refusal.status)
    except denials.Denied as denial:
        response = web.json_response({"error": str(denial)}, status=_STATUSES[type(denial)])
    except StorageError as error:
        failed = f"nothing was done, since the disk or the database fails: {error}"
        response = web.json_response({"error": failed}, status=503)
    except web.HTTPClientError as error:
        response = web.json_response({"error": error.reason.lower()}, status=error.status)
    if not response.prepared:
        response.headers.update({"X-Content-Type-Options": "nosniff", "Vary": "Origin"})
        response.headers.setdefault("Cache-Control", "no-cache")
        if allowed and "Origin" in request.headers:
            response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
    return response
