"""Who a request comes from, and which addresses to tell them."""

import ipaddress
import re
from typing import Any
from urllib.parse import urlsplit

from aiohttp import web

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.wire.api import BrokerAddress
from rezhorde.server.settings import Settings


def client_address(request: web.Request, settings: Settings) -> str:
    """The last hop that is not a trusted proxy. An IPv6 client counts as its /64."""
    hops = [hop.strip() for line in request.headers.getall("X-Forwarded-For", []) for hop in line.split(",")]
    client = request.remote or ""
    while hops and _trusted(client, settings):
        client = hops.pop()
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
    scheme, host = request.scheme, request.host
    if _trusted(request.remote or "", settings):
        scheme = request.headers.get("X-Forwarded-Proto", scheme).split(",")[0].strip()
        host = request.headers.get("X-Forwarded-Host", host).split(",")[0].strip()
    if scheme not in ("http", "https") or not re.fullmatch(r"[\w.:\[\]-]{1,255}", host, re.ASCII):
        raise Refused(400, "the request names no usable host")
    if host.startswith(("0.0.0.0", "[::]")) and request.transport:
        address, port = request.transport.get_extra_info("sockname")[:2]
        host = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
    return f"{scheme}://{host}"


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
    proxied = url == settings.public_url or parts.scheme == "https" or "X-Forwarded-For" in request.headers
    local = _loopback(host) and _loopback(request.remote or "") and _loopback(settings.broker.host)
    direct = not proxied and not settings.broker.tls and (settings.broker_exposed or local)
    beside_server = BrokerAddress(host=host, port=settings.broker.port, tls=settings.broker.tls)
    return {
        "mqtt": settings.public_mqtt or beside_server,
        "ws_url": settings.public_ws_url or f"ws{url.removeprefix('http')}/mqtt",
        "transport": "tcp" if direct or settings.public_mqtt else "websocket",
    }


def _without_default_port(site: str) -> str:
    return site.lower().removesuffix(":443").removesuffix(":80")


def _trusted(address: str, settings: Settings) -> bool:
    try:
        return any(ipaddress.ip_address(address) in network for network in settings.trusted_proxies)
    except ValueError:
        return False


def _loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
