"""The client side of the server's JSON routes. It uses h11, since aiohttp would add 9 MB to every rezzer."""

import asyncio
import base64
import functools
import json
import ssl
import string
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit

import h11

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused, RezhordeError

_TIMEOUT_S = 15.0
_READ_BYTES = 64 << 10
_SEE_OTHER = 303
_MOVED = (301, 302, _SEE_OTHER, 307, 308)


class Unreachable(RezhordeError):
    """No rezhorde server answered."""


def base_url(url: str) -> str:
    """A server's address as a person may type it, made whole."""
    whole = url.strip() if "://" in url else f"http://{url.strip()}"
    try:
        parts = urlsplit(whole)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise RezhordeError(f"{url!r} is not a server address; it should look like http://127.0.0.1:8080")
    return f"{parts.scheme}://{parts.netloc}{parts.path}".rstrip("/")


async def request(url: str, path: str, body: object = None, *, token: str | None = None) -> Any:
    """GET a route, or POST to it where there is a body."""
    try:
        async with asyncio.timeout(_TIMEOUT_S):
            status, text = await _follow(base_url(url) + path, body, token)
    except ssl.SSLCertVerificationError as error:
        remedy = "To trust a private one, name its file in SSL_CERT_FILE."
        raise Unreachable(f"the certificate of {url} is not trusted ({error}). {remedy}") from error
    except (OSError, ValueError, h11.ProtocolError) as error:
        raise Unreachable(f"cannot reach {url} ({str(error) or 'no answer'}). Is the server running?") from error
    try:
        fields = json.loads(text)
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise Unreachable(f"{url} answered with status {status}, but not as a rezhorde server does")
    if status >= 400:
        raise Refused(status, str(fields.get("error", f"status {status}")))
    return fields


async def _follow(url: str, body: object, token: str | None) -> tuple[int, bytes]:
    """Follows redirections, as from http to https. The token goes to no other server."""
    first = at = urlsplit(url)
    for _ in range(limits.HTTP_REDIRECTIONS):
        secured = (first.scheme, at.scheme) == ("http", "https") and at.hostname == first.hostname
        same = (at.scheme, at.netloc) == (first.scheme, first.netloc)
        reply, text = await _exchange(at, body, token if same or secured else None)
        location = dict(reply.headers).get(b"location")
        if reply.status_code not in _MOVED or not location:
            break
        at = urlsplit(urljoin(at.geturl(), location.decode()))
        if reply.status_code == _SEE_OTHER:
            body = None
    return reply.status_code, text


async def _exchange(url: SplitResult, body: object, token: str | None) -> tuple[h11.Response, bytes]:
    if url.scheme not in ("http", "https") or not url.hostname:
        raise ValueError("it sent us on to no HTTP address")
    content = b"" if body is None else json.dumps(body).encode()
    headers = {"Host": url.netloc.rpartition("@")[2].encode("idna").decode(), "Connection": "close"}
    if content:
        headers |= {"Content-Type": "application/json", "Content-Length": str(len(content))}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    elif url.username:
        login = unquote(f"{url.username}:{url.password or ''}")
        headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
    target = quote(url.path + (f"?{url.query}" if url.query else ""), safe=string.punctuation)
    asked = h11.Request(method="POST" if content else "GET", target=target, headers=list(headers.items()))
    tls = _trust() if url.scheme == "https" else None
    reader, writer = await asyncio.open_connection(url.hostname, url.port or (443 if tls else 80), ssl=tls)
    try:
        talk = h11.Connection(h11.CLIENT)
        writer.write(b"".join(talk.send(part) or b"" for part in (asked, h11.Data(content), h11.EndOfMessage())))
        return await _read_reply(talk, reader)
    finally:
        writer.transport.abort()


async def _read_reply(talk: h11.Connection, reader: asyncio.StreamReader) -> tuple[h11.Response, bytes]:
    reply: h11.Response | None = None
    text = bytearray()
    while len(text) <= limits.HTTP_REPLY_BYTES:
        match talk.next_event():
            case h11.NEED_DATA:
                data = await reader.read(_READ_BYTES)
                if not data and reply is None:
                    raise ConnectionError("it closed the connection")
                talk.receive_data(data)
            case h11.Response() as head:
                reply = head
            case h11.Data(data=part):
                text += part
            case h11.EndOfMessage() if reply:
                return reply, bytes(text)
    raise ConnectionError(f"its reply is over {limits.HTTP_REPLY_BYTES >> 20} MB")


@functools.cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()
