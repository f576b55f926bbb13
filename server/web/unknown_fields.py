"""Names, in a reply's `warning`, the fields of a request that were ignored. Released clients may send such fields."""

import json
from collections.abc import Collection, Iterable

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel
from pydantic_core import from_json

from rezhorde.protocol import limits
from rezhorde.protocol.text import suggest
from rezhorde.server.web.bodies import PASSED_ON, SHARED_BODY

_WARNINGS = web.RequestKey[list[str]]("warnings")
_SCORES_QUERY = ("period", "best", "game", "room")
_QUERY_FIELDS = {
    "/api/game": ("room",),
    "/api/scores": _SCORES_QUERY,
    "/api/admin/scores": _SCORES_QUERY,
    "/api/admin/profiles": ("game", "account", "player", "room"),
    "/api/admin/replays": ("name", "before"),
}
_ADMIN_FIELDS = ("room",)


def note_body(request: web.Request, body: bytes, model: type[BaseModel]) -> None:
    try:
        given = from_json(body, cache_strings=False)
    except ValueError:
        return
    if not isinstance(given, dict):
        return
    known = [str(field.validation_alias or name) for name, field in model.model_fields.items()]
    if request.path.startswith("/api/admin/"):
        known += _ADMIN_FIELDS
    also_read = model.model_fields if model.model_config.get("validate_by_name") else ()
    request[_WARNINGS] = _describe("body", (name for name in given if name not in also_read), known)


@web.middleware
async def middleware(request: web.Request, handler: Handler) -> web.StreamResponse:
    response = await handler(request)
    if not isinstance(response, web.Response) or response.content_type != "application/json":
        return response
    # The node that passed it on has made no use of it, and the one that did has warned of it.
    if response.get(PASSED_ON):
        return response
    warnings = request.get(_WARNINGS, [])
    if not request.match_info.http_exception:
        warnings = warnings + _describe("query", request.query, _query_fields(request.path))
    if warnings and isinstance(response.body, bytes):
        response[SHARED_BODY] = False
        response.body = _with_warning(response.body, "\n".join(warnings))
    return response


def _query_fields(path: str) -> Collection[str]:
    return _QUERY_FIELDS.get(path, _ADMIN_FIELDS if path.startswith("/api/admin/") else ())


def _describe(where: str, given: Iterable[str], known: Collection[str]) -> list[str]:
    unknown = [name for name in dict.fromkeys(given) if name not in known]
    named = [name[: limits.HTTP_WARNED_CHARS] for name in unknown[: limits.HTTP_WARNED_FIELDS]]
    lines = [f"the {where}'s field {name!r} is unknown and was ignored{suggest(name, known)}" for name in named]
    if len(unknown) > len(named):
        lines.append(f"the {where} has {len(unknown) - len(named)} more unknown fields")
    return lines


def _with_warning(reply: bytes, warning: str) -> bytes:
    """Every JSON reply is an object. It may be megabytes long, so it is not decoded again."""
    comma = b"" if reply == b"{}" else b", "
    return reply[:-1] + comma + b'"warning": ' + json.dumps(warning).encode() + b"}"
