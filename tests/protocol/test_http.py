import asyncio
import base64
import contextlib
import re
import socket
import ssl
import subprocess

import pytest

from rezhorde.protocol import http, limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.http import Unreachable, request
from tests.support.live import require

OK = b'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n4\r\n{"a"\r\n3\r\n:1}\r\n0\r\n\r\n'


@contextlib.asynccontextmanager
async def answering(*replies, tls=None):
    """Gives its port, and the requests that it has had."""
    asked = []

    async def answer(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        asked.append(head + await reader.readexactly(int(header(head, "Content-Length") or 0)))
        writer.write(replies[min(len(asked), len(replies)) - 1].replace(b"PORT", b"%d" % port))
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls) as server:
        port = server.sockets[0].getsockname()[1]
        yield port, asked


def header(asked, name):
    found = re.search(f"\r\n{name}: (.*)\r\n", asked.decode())
    return found and found[1]


def moved_to(location, status=308):
    return f"HTTP/1.1 {status} Moved\r\nContent-Length: 0\r\nLocation: {location}\r\n\r\n".encode()


async def test_an_unknown_route_is_named_with_its_address():
    reply = b'HTTP/1.1 404 Not Found\r\nContent-Length: 22\r\n\r\n{"error": "not found"}'
    async with answering(reply) as (port, _):
        with pytest.raises(RezhordeError, match=f"127.0.0.1:{port}/nope has no /api/game; check the address"):
            await request(f"http://127.0.0.1:{port}/nope", "/api/game")


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context, whose certificate SSL_CERT_FILE names."""
    key, cert = tmp_path / "key.pem", tmp_path / "cert.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    new = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    subprocess.run([require("openssl"), *new, *subject, "-keyout", key, "-out", cert], check=True, capture_output=True)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(cert, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(cert))
    http._trust.cache_clear()
    yield context
    http._trust.cache_clear()


async def test_a_request_names_rezhorde_as_its_agent():
    async with answering(OK) as (port, asked):
        await request(f"127.0.0.1:{port}", "/")
    assert header(asked[0], "User-Agent") == "rezhorde"


@pytest.mark.parametrize(
    ("typed", "encoded"), [("straße.test", "xn--strae-oqa.test"), ("spiel.bücher", "spiel.xn--bcher-kva")]
)
async def test_a_non_ascii_host_is_looked_up_and_named_in_its_ascii_form(typed, encoded, monkeypatch):
    looked_up = []

    def resolve(host, port, *_, **__):
        looked_up.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", ("127.0.0.1", port))]

    async with answering(moved_to(f"http://{encoded}:PORT/new"), OK) as (port, asked):
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        assert await request(f"{typed}:{port}", "/old", token="secret") == {"a": 1}
    assert looked_up == [encoded, encoded]
    assert header(asked[0], "Host") == f"{encoded}:{port}"
    assert header(asked[1], "Authorization") == "Bearer secret"


@pytest.mark.parametrize(
    ("token", "sent"), [(None, "Basic " + base64.b64encode("ann:p@ß€".encode()).decode()), ("secret", "Bearer secret")]
)
async def test_a_user_and_password_in_the_address_are_sent_unless_there_is_a_token(token, sent):
    async with answering(OK) as (port, asked):
        await request(f"ann:p%40ß€@127.0.0.1:{port}", "/", token=token)
    assert header(asked[0], "Authorization") == sent


async def test_a_proxy_in_the_environment_is_not_used(monkeypatch):
    async with answering(OK) as (proxy_port, proxied), answering(OK) as (port, asked):
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy_port}")
        monkeypatch.setenv("no_proxy", "")
        await request(f"127.0.0.1:{port}", "/", token="secret")
    assert asked and not proxied


async def test_an_untrusted_certificate_names_the_remedy(tls, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    async with answering(OK, tls=tls) as (port, _):
        with pytest.raises(Unreachable, match=r"is not trusted \(.*self.signed.*SSL_CERT_FILE"):
            await request(f"https://127.0.0.1:{port}", "/")


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_a_post_sent_on_to_https_keeps_its_body_and_token(status, tls):
    async with (
        answering(OK, tls=tls) as (tls_port, asked),
        answering(moved_to(f"https://127.0.0.1:{tls_port}/new", status)) as (port, _),
    ):
        assert await request(f"127.0.0.1:{port}", "/old", {"b": 2}, token="secret") == {"a": 1}
    assert asked[0].startswith(b"POST /new ") and asked[0].endswith(b'{"b": 2}')
    assert header(asked[0], "Authorization") == "Bearer secret"


async def test_the_token_goes_neither_to_another_port_nor_from_https_to_http(tls):
    async with answering(OK) as (last_port, asked):
        for scheme, context in (("http", None), ("https", tls)):
            async with answering(moved_to(f"http://127.0.0.1:{last_port}/"), tls=context) as (port, _):
                await request(f"{scheme}://127.0.0.1:{port}", "/", token="secret")
    assert [header(one, "Authorization") for one in asked] == [None, None]


async def test_a_post_that_is_told_to_see_another_route_gets_it():
    async with answering(moved_to("/new", 303), OK) as (port, asked):
        await request(f"127.0.0.1:{port}", "/old", {"b": 2})
    assert asked[1].startswith(b"GET /new ") and asked[1].endswith(b"\r\n\r\n")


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
        (b"HTTP/1.1 200 OK\r\n\r\n" + b"[" * 100_000, "not as a rezhorde server"),
    ],
    ids=["nothing", "not HTTP", "cut short", "a circle", "no address", "too long", "too deep"],
)
async def test_what_is_no_server_of_ours_is_named(reply, cause, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_REPLY_BYTES", 1 << 20)
    async with answering(reply) as (port, _):
        with pytest.raises(Unreachable, match=cause):
            await request(f"127.0.0.1:{port}", "/")


BASIC = {"Authorization": "Basic " + base64.b64encode(b"ann:sesame").decode()}


async def test_the_password_follows_to_https_and_to_no_other_host(tls):
    async with answering(OK, tls=tls) as (tls_port, asked):
        for host in ("127.0.0.1", "localhost"):
            async with answering(moved_to(f"https://{host}:{tls_port}/")) as (port, _):
                await request(f"ann:sesame@127.0.0.1:{port}", "/")
    assert [header(one, "Authorization") for one in asked] == [BASIC["Authorization"], None]


@pytest.mark.parametrize(
    ("ws_url", "sent"),
    [("wss://a.test/mqtt", BASIC), ("ws://a.test/mqtt", {}), ("wss://a.test:8/mqtt", {}), ("wss://b.test/mqtt", {})],
)
def test_the_password_goes_only_to_the_same_servers_websocket(ws_url, sent):
    assert http.login_header("https://ann:sesame@a.test", ws_url) == sent


ASKS_FOR_A_PASSWORD = b'HTTP/1.1 401 No\r\nWWW-Authenticate: Basic realm="x"\r\n\r\n'


@pytest.mark.parametrize(
    ("reply", "token", "cause"),
    [
        (b"", None, "cannot reach"),
        (b"HTTP/1.1 502 No\r\n\r\n", None, "status 502"),
        (ASKS_FOR_A_PASSWORD, None, "another user or password"),
        (ASKS_FOR_A_PASSWORD, "secret", "let that route through"),
    ],
)
async def test_a_failure_names_the_server_but_not_the_password(reply, token, cause):
    async with answering(reply) as (port, _):
        with pytest.raises(RezhordeError, match=cause) as failure:
            await request(f"http://ann:sesame@127.0.0.1:{port}", "/", token=token)
    assert f"http://127.0.0.1:{port}" in str(failure.value) and "sesame" not in str(failure.value)


@pytest.mark.parametrize(
    "url", ["ftp://ann:sesame@a.test", "ann:sesame@a.test:x", "https://ann:sesame/@a.test", "ann:1#sesame@a.test"]
)
def test_an_unusable_address_is_shown_without_its_password(url):
    with pytest.raises(RezhordeError, match=r"a\.test.*%2F") as failure:
        http.base_url(url)
    assert "sesame" not in str(failure.value)


async def test_a_server_is_located_where_its_address_leads_and_keeps_its_password(tls):
    async with (
        answering(OK, tls=tls) as (tls_port, _),
        answering(moved_to(f"https://127.0.0.1:{tls_port}/game/api/rooms", 301)) as (port, _),
    ):
        found = await http.locate(f"http://ann:p%40%25@127.0.0.1:{port}")
    assert found == f"https://ann:p%40%25@127.0.0.1:{tls_port}/game"


async def test_a_redirection_that_a_token_may_not_follow_is_named():
    async with answering(moved_to("http://localhost:PORT/api/rooms"), OK) as (port, _):
        with pytest.raises(RezhordeError, match=f"redirects to http://localhost:{port}, .* give its address"):
            await http.locate(f"127.0.0.1:{port}")
