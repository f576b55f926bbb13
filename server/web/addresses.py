"""Who a request comes from, and which addresses to tell them."""

import functools
import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import BrokerAddress
from rezhorde.server.accounts.keyring import Keyring, same_secret
from rezhorde.server.cluster.peers import CLIENT_HEADER, KEY_HEADER, URL_HEADER
from rezhorde.server.settings import Settings

NODE_KEY = web.AppKey[str | None]("node_key")
MAIN_IN_PATH = "main"
_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}
_WILDCARDS = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}
_ADDRESS_CHARS = 64
_SEAL_CHARS = 16


def is_from_node(request: web.Request) -> bool:
    given = request.headers.get(KEY_HEADER)
    return bool(given and (key := request.app[NODE_KEY]) and same_secret(given, key))


def _forwarded(request: web.Request, header: str, parameter: str) -> list[str]:
    """Each hop's value, from an X-Forwarded header or, from a proxy that sends none, from Forwarded (RFC 7239)."""
    if "X-Forwarded-For" in request.headers or header in request.headers:
        values = [value for line in request.headers.getall(header, []) for value in line.split(",")]
    else:
        values = [hop.get(parameter, "") for hop in request.forwarded]
    return [value.strip() for value in values if value.strip()]


def _without_port(hop: str) -> str:
    if hop.startswith("["):
        return hop[1:].partition("]")[0]
    return hop.partition(":")[0] if hop.count(":") == 1 else hop


def client_address(request: web.Request, settings: Settings) -> str:
    """The last hop that is not a trusted proxy."""
    if CLIENT_HEADER in request.headers and is_from_node(request):
        return request.headers[CLIENT_HEADER]
    hops = _forwarded(request, "X-Forwarded-For", "for")
    client = request.remote or ""
    while hops and _trusted(client, settings):
        client = _without_port(hops.pop())
    return counted_as(client[:_ADDRESS_CHARS])


@functools.lru_cache(limits.TRACKED_ADDRESSES)
def counted_as(client: str) -> str:
    """An IPv6 client counts as its /64."""
    try:
        address = ipaddress.ip_address(client)
    except ValueError:
        return "unknown"
    if isinstance(address, ipaddress.IPv4Address):
        return client
    return str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))


def own_url(request: web.Request, settings: Settings) -> str:
    """This server's address as the client knows it."""
    if settings.public_url:
        return settings.public_url
    if URL_HEADER in request.headers and is_from_node(request):
        return request.headers[URL_HEADER]
    scheme, host = request.scheme, request.host
    if _trusted(request.remote or "", settings):
        scheme = next(iter(_forwarded(request, "X-Forwarded-Proto", "proto")), scheme).lower()
        host = next(iter(_forwarded(request, "X-Forwarded-Host", "host")), host)
    if scheme not in _SCHEMES or not re.fullmatch(r"[\w.:\[\]-]{1,255}", host, re.ASCII):
        raise Refused(400, "the request names no usable host")
    # Only the host's own machine reaches it by a wildcard. The socket's address and port may be a container's.
    for wildcard, loopback in _WILDCARDS.items():
        if host.startswith(wildcard):
            host = loopback + host.removeprefix(wildcard)
    return f"{_SCHEMES[scheme]}://{host}"


def shared_url(request: web.Request, settings: Settings) -> str:
    """The address to hand to a friend, for whom the host's own 127.0.0.1 is of no use."""
    url = own_url(request, settings)
    return settings.lan_url if settings.lan_url and _loopback(urlsplit(url).hostname or "") else url


def origin_allowed(request: web.Request, settings: Settings) -> bool:
    origin = request.headers.get("Origin")
    if origin is None or "*" in settings.allowed_origins or origin in settings.allowed_origins:
        return True
    site = _without_default_port(origin.partition("://")[2])
    return site in map(_without_default_port, (request.host, own_url(request, settings).split("/")[2]))


def ways_in(url: str, request: web.Request, settings: Settings) -> dict[str, Any]:
    """The broker addresses for a client that reaches this server at `url`."""
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
    except ValueError:
        raise Refused(400, "the request names no usable host") from None
    proxied = (
        url == settings.public_url or parts.scheme == "https" or bool(_forwarded(request, "X-Forwarded-For", "for"))
    )
    local = _loopback(host) and _loopback(request.remote or "") and _loopback(settings.broker.host)
    direct = not proxied and not settings.broker.tls and (settings.broker_exposed or local)
    beside_server = BrokerAddress(host=host, port=settings.broker.port, tls=settings.broker.tls)
    return {
        "mqtt": settings.public_mqtt or beside_server,
        "ws_url": settings.public_ws_url or f"ws{url.removeprefix('http')}/mqtt",
        "direct_ws_url": None if proxied else _direct_ws_url(host, settings),
        "transport": "tcp" if direct or settings.public_mqtt else "websocket",
    }


def ways_to_room(url: str, request: web.Request, settings: Settings, path: str) -> dict[str, Any]:
    """For a player. In a cluster, the way must lead to the room wherever it goes."""
    ways = ways_in(url, request, settings)
    if not settings.database:
        return ways
    ws_url = f"ws{url.removeprefix('http')}{path}"
    return ways | {"ws_url": ws_url, "direct_ws_url": settings.public_ws_url, "transport": "websocket"}


def socket_path(keys: Keyring, room: str | None) -> str:
    """Released clients drop a query, so the room is in the path. Only a join tells the seal, so it is no guess."""
    name = room or MAIN_IN_PATH
    seal = keys.seal(f"socket {name}")[:_SEAL_CHARS]
    return f"/mqtt/{seal}/{name}"


def _direct_ws_url(host: str, settings: Settings) -> str | None:
    if not settings.ws_port or settings.public_ws_url:
        return None
    return f"ws://{f'[{host}]' if ':' in host else host}:{settings.ws_port}/mqtt"


def _without_default_port(site: str) -> str:
    return site.lower().removesuffix(":443").removesuffix(":80")


def _trusted(address: str, settings: Settings) -> bool:
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return False
    plain = getattr(parsed, "ipv4_mapped", None) or parsed
    return any(plain in network for network in settings.trusted_proxies)


def _loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
