"""Receives a request's body and unpacks it, within a limit. aiohttp is told to unpack nothing itself."""

import asyncio
import zlib

from aiohttp import web

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused

SHARED_BODY = web.ResponseKey[bool]("shared_body")
"""Set on a reply whose body is in memory anyway, once for all who ask."""
PASSED_ON = web.ResponseKey[bool]("passed_on")
"""Set on a reply that another node made."""
_RECEIVED = web.RequestKey[bytes | Refused]("received")
_BROKEN = "the body is cut short or wrongly encoded"


async def receive(request: web.Request, most_bytes: int) -> None:
    """Wait for the body. If it is refused, only a route that wants it says so."""
    if _RECEIVED in request:
        return
    data = bytearray()
    try:
        async with asyncio.timeout(limits.HTTP_BODY_S):
            while len(data) <= most_bytes and (chunk := await request.content.readany()):
                data += chunk
    except TimeoutError:
        request[_RECEIVED] = Refused(408, f"the body did not arrive within {limits.HTTP_BODY_S:.0f} s")
    except (web.RequestPayloadError, ConnectionError):
        request[_RECEIVED] = Refused(400, _BROKEN)
    else:
        request[_RECEIVED] = bytes(data)


async def unpacked_body(request: web.Request, most_bytes: int) -> bytes:
    await receive(request, most_bytes)
    data = request[_RECEIVED]
    if isinstance(data, Refused):
        raise Refused(data.status, str(data))
    encoding = request.headers.get("Content-Encoding", "").lower()
    if encoding in ("br", "zstd"):
        raise Refused(415, f"a body cannot be packed with {encoding}; use gzip, deflate or nothing")
    if encoding in ("gzip", "deflate") and len(data) <= most_bytes:
        data = _inflate(data, encoding, most_bytes)
    if len(data) > most_bytes:
        raise Refused(413, f"the body is larger than {most_bytes} bytes")
    return data


def _inflate(packed: bytes, encoding: str, most_bytes: int) -> bytes:
    """Stops one byte past the limit."""
    plain = b""
    members = 0
    while packed and len(plain) <= most_bytes:
        members += 1
        if members > limits.HTTP_BODY_MEMBERS:
            raise Refused(400, f"the body is packed in more than {limits.HTTP_BODY_MEMBERS} parts")
        inflater = zlib.decompressobj(_window_bits(packed, encoding))
        try:
            plain += inflater.decompress(packed, most_bytes + 1 - len(plain))
        except zlib.error:
            raise Refused(400, _BROKEN) from None
        packed = inflater.unused_data
    return plain


def _window_bits(packed: bytes, encoding: str) -> int:
    """How zlib is told which header to expect. Some clients send deflate with none."""
    if encoding == "gzip":
        return 16 + zlib.MAX_WBITS
    has_header = packed[0] & 0x0F == zlib.DEFLATED
    return zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS
