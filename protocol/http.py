"""The client side of the server's JSON routes."""

import json
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from rezhorde.protocol.errors import Refused, RezhordeError

_TIMEOUT_S = 15.0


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
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    method = "GET" if body is None else "POST"
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_TIMEOUT_S)) as session,
            session.request(method, base_url(url) + path, json=body, headers=headers) as reply,
        ):
            status, text = reply.status, await reply.read()
    except aiohttp.ClientConnectorCertificateError as error:
        remedy = "To trust a private one, name its file in SSL_CERT_FILE."
        raise Unreachable(f"the certificate of {url} is not trusted ({error.certificate_error}). {remedy}") from error
    except (aiohttp.ClientError, TimeoutError) as error:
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
