import asyncio
import contextlib

import pytest

from rezhorde.protocol import limits
from rezhorde.protocol.http import Unreachable, request

OK = b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n{"a"\r\n3\r\n:1}\r\n0\r\n\r\n'


@contextlib.asynccontextmanager
async def answering(*replies):
    """Gives its port, and the requests that it has had."""
    asked = []

    async def answer(reader, writer):
        asked.append(await reader.read(1 << 16))
        writer.write(replies[min(len(asked), len(replies)) - 1].replace(b"PORT", b"%d" % port))
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        yield port, asked


@pytest.mark.parametrize(("host", "token_follows"), [("127.0.0.1", True), ("localhost", False)])
async def test_a_redirection_is_followed_and_the_token_goes_to_no_other_host(host, token_follows):
    moved = b"HTTP/1.1 308 Moved\r\nContent-Length: 0\r\nLocation: http://%s:PORT/new\r\n\r\n" % host.encode()
    async with answering(moved, OK) as (port, asked):
        assert await request(f"127.0.0.1:{port}", "/old", {"b": 2}, token="secret") == {"a": 1}
    assert asked[1].startswith(b"POST /new ") and asked[1].endswith(b'{"b": 2}')
    assert b"secret" in asked[0] and (b"secret" in asked[1]) == token_follows


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (b"", "closed the connection"),
        (b"SSH-2.0-OpenSSH\r\n\r\n", "cannot reach"),
        (OK[:-9], "cannot reach"),
        (b"HTTP/1.1 307 Again\r\nLocation: /\r\n\r\n", "status 307, but not as a rezhorde server"),
        (b"HTTP/1.1 307 Away\r\nLocation: mailto:x\r\n\r\n", "cannot reach"),
        (b"HTTP/1.1 200 OK\r\n\r\n" + bytes(2 << 20), "over 1 MB"),
    ],
    ids=["nothing", "not HTTP", "cut short", "a circle", "no address", "too long"],
)
async def test_what_is_no_server_of_ours_is_named(reply, cause, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_REPLY_BYTES", 1 << 20)
    async with answering(reply) as (port, _):
        with pytest.raises(Unreachable, match=cause):
            await request(f"127.0.0.1:{port}", "/")
