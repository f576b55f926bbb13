"""The client side of the server's JSON routes."""

import asyncio
import functools
import json
import re
import ssl
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import aiohttp
from yarl import URL

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused, RezhordeError

_TIMEOUT_S = 15.0
_SEE_OTHER = 303
_UNAUTHORIZED = 401
# Not /healthz, which a proxy often spares its redirection.
_ANY_ROUTE = "/api/rooms"
_SECURE = ("https", "wss")
_MOVED = (301, 302, _SEE_OTHER, 307, 308)
# A compressed reply could swell past the limit on its size before any of it was counted.
_HEADERS = {"User-Agent": "rezhorde", "Accept-Encoding": "identity"}


class Unreachable(RezhordeError):
    """No rezhorde server answered."""


class WrongToken(Refused):
    """The server itself, and no proxy before it, turned down the token."""


class _Reply(NamedTuple):
    url: URL
    status: int
    headers: Mapping[str, str]
    text: bytes


def base_url(url: str) -> str:
    """A server's address as a person may type it, made whole."""
    whole = url.strip() if "://" in url else f"http://{url.strip()}"
    try:
        parts = urlsplit(whole)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        # A password with a bare # or ? in it would be cut there, and its first half taken for the port.
        usable = usable and "@" not in parts.query + parts.fragment
    except ValueError:
        usable = False
    if not usable:
        hint = ", with any / ? or # in a password written as %2F, %3F or %23" if "@" in url else ""
        raise RezhordeError(f"{shown(url)!r} is not a server address; it should look like http://127.0.0.1:8080{hint}")
    return f"{parts.scheme}://{parts.netloc}{parts.path}".rstrip("/")


def shown(url: str) -> str:
    """An address for a message. It hides all that could be a password, even where the address cannot be parsed."""
    return re.sub(r"^(\s*\w+://)?.*@", r"\1", url, flags=re.DOTALL)


def without_login(url: str) -> str:
    """A whole address, for others to use."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def login_header(url: str, target: str) -> dict[str, str]:
    """What carries the user and password in a server's address to `target`, if that is the same server."""
    return _authorization(URL(url), URL(target), None)


async def request(url: str, path: str, body: object = None, *, token: str | None = None) -> Any:
    """GET a route, or POST to it where there is a body."""
    reply = await _ask(url, path, body, token)
    if reply.status == _UNAUTHORIZED and reply.headers.get("WWW-Authenticate", "").lower().startswith("basic"):
        raise Refused(reply.status, f"the proxy at {shown(url)} {_what_a_proxy_wants(path, token)}")
    try:
        fields = json.loads(reply.text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise Unreachable(f"{shown(url)} answered with status {reply.status}, but not as a rezhorde server does")
    if fields.get("error") == "not found":
        raise Refused(reply.status, f"{shown(url)} has no {path}; check the address")
    if reply.status >= 400:
        refusal = WrongToken if token and reply.status == _UNAUTHORIZED else Refused
        raise refusal(reply.status, str(fields.get("error", f"status {reply.status}")))
    return fields


async def locate(url: str) -> str:
    """A server's address after any redirection, for a client with a token.

    Such a client tells the server where it reached it, and is given a WebSocket there, which follows no redirection.
    """
    first = URL(base_url(url))
    reached = (await _ask(url, _ANY_ROUTE, None, None)).url
    if not reached.raw_path.endswith(_ANY_ROUTE):
        return url
    home = reached.with_path(reached.raw_path.removesuffix(_ANY_ROUTE), encoded=True)
    if not _same_server(first, home):
        raise RezhordeError(
            f"{shown(url)} redirects to {shown(str(home))}, and a token is sent to no other server. "
            "If that is the right one, give its address."
        )
    return base_url(str(home.with_user(first.user).with_password(first.password)))


def _what_a_proxy_wants(path: str, token: str | None) -> str:
    if token:
        return f"asks for a password for {path}, whose token takes the same header. Have it let that route through."
    return "asks for another user or password. Give them in the address, as in https://user:password@host"


async def _ask(url: str, path: str, body: object, token: str | None) -> _Reply:
    try:
        async with asyncio.timeout(_TIMEOUT_S):
            return await _follow(URL(base_url(url) + path), body, token)
    except aiohttp.ClientConnectorCertificateError as error:
        problem = f"the certificate of {shown(url)} is not trusted ({error.certificate_error})"
        raise Unreachable(f"{problem}. To trust a private one, name its file in SSL_CERT_FILE.") from error
    except (OSError, ValueError, aiohttp.ClientError) as error:
        raise Unreachable(f"cannot reach {shown(url)} ({_cause(error)}). Is the server running?") from error


def _cause(error: Exception) -> str:
    """aiohttp's own texts repeat the address, and give a broken reply a status of 400 that no server sent."""
    match error:
        case aiohttp.ClientConnectorError():
            return str(error.os_error)
        case aiohttp.ServerDisconnectedError():
            return "it closed the connection"
        case aiohttp.ClientPayloadError():
            return "its reply was cut short"
        case aiohttp.ClientResponseError():
            return "its reply is not HTTP"
    return str(error) or "no answer"


async def _follow(first: URL, body: object, token: str | None) -> _Reply:
    """Follows redirections. Left to itself, aiohttp drops the body on a 301 or 302, and the token on going to https."""
    at = first
    for _ in range(limits.HTTP_REDIRECTIONS):
        if at.scheme not in ("http", "https") or not at.host:
            raise ValueError("it sent us on to no HTTP address")
        reply = await _exchange(at, body, _authorization(first, at, token))
        if reply.status not in _MOVED or not reply.headers.get("Location"):
            break
        at = at.join(URL(reply.headers["Location"]))
        if reply.status == _SEE_OTHER:
            body = None
    return reply


def _same_server(first: URL, later: URL) -> bool:
    was_secure, is_secure = first.scheme in _SECURE, later.scheme in _SECURE
    unmoved = (was_secure, first.port) == (is_secure, later.port)
    secured = is_secure and not was_secure
    return first.raw_host == later.raw_host and (unmoved or secured)


async def _exchange(url: URL, body: object, authorization: dict[str, str]) -> _Reply:
    async with aiohttp.request(
        "GET" if body is None else "POST",
        url.with_user(None),
        json=body,
        headers=_HEADERS | authorization,
        ssl=_trust() if url.scheme == "https" else True,
        allow_redirects=False,
        auto_decompress=False,
    ) as response:
        text = bytearray()
        async for part in response.content.iter_any():
            text += part
            if len(text) > limits.HTTP_REPLY_BYTES:
                raise ConnectionError(f"its reply is over {limits.HTTP_REPLY_BYTES >> 20} MB")
        return _Reply(url, response.status, response.headers, bytes(text))


def _authorization(first: URL, later: URL, token: str | None) -> dict[str, str]:
    """Given a URL's user and password, aiohttp would refuse a token beside them, and send them as Latin-1."""
    if not _same_server(first, later):
        return {}
    if token:
        return {"Authorization": f"Bearer {token}"}
    if first.user or first.password:
        return {"Authorization": aiohttp.encode_basic_auth(first.user or "", first.password or "")}
    return {}


@functools.cache
def _trust() -> ssl.SSLContext:
    """aiohttp's own reads SSL_CERT_FILE on import, before a program that uses the SDK can set it."""
    return ssl.create_default_context()
