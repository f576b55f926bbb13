"""What guests can take of the HTTP port: the real listener and middleware, before a few routes of the test's own."""

import asyncio
import contextlib
import socket
from collections import Counter
from types import SimpleNamespace

import pytest
from aiohttp import web

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.web import guests, listener, relay, requests

LARGE = bytes(1 << 20)
TOKEN = "Authorization: Bearer admin\r\n"
UPGRADE = (
    "Upgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)


def ask(path, headers="", method="GET"):
    return f"{method} {path} HTTP/1.1\r\nHost: x\r\n{headers}\r\n".encode()


async def until(condition):
    async with asyncio.timeout(5):
        while not condition():
            await asyncio.sleep(0.005)


class Client:
    """It reads only when it is told to."""

    def __init__(self, port, address):
        self.socket = socket.socket()
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 << 10)
        self.socket.bind((address, 0))
        self.socket.connect(("127.0.0.1", port))
        self.socket.setblocking(False)

    async def send(self, data):
        with contextlib.suppress(ConnectionError):
            await asyncio.get_running_loop().sock_sendall(self.socket, data)

    async def read(self, most=4096):
        return await asyncio.wait_for(asyncio.get_running_loop().sock_recv(self.socket, most), 5)

    async def status(self):
        return int((await self.read()).split()[1])

    def is_cut(self):
        established = b"\x01"
        return self.socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1) != established


class Port:
    def __init__(self, stack):
        self._stack = stack
        self.handled = []
        self.release = asyncio.Event()

    async def start(self):
        broker = await asyncio.start_server(self._echo, "127.0.0.1")
        self._stack.callback(broker.close)
        address = SimpleNamespace(host="127.0.0.1", port=broker.sockets[0].getsockname()[1], tls=True)
        settings = SimpleNamespace(admin_token="admin", rezzer_token="rezzer", trusted_proxies=(), broker=address)
        app = web.Application(middlewares=[guests.middleware, requests.middleware])
        app[requests.SERVICE] = SimpleNamespace(settings=settings, broker=SimpleNamespace(tls=None), node=None)
        app[guests.UNDER_WAY], app[relay.SOCKETS] = Counter(), set()
        app.add_routes(relay.routes)
        for path in ("/small", "/large", "/slow", "/api/join"):
            app.router.add_route("*", path, self._handle)
        runner = web.AppRunner(app, shutdown_timeout=0.01)
        await runner.setup()
        self._stack.push_async_callback(runner.cleanup)
        self.listener = listener.Listener(runner.server)
        server = await self._stack.enter_async_context(self.listener.listening("127.0.0.1", 0))
        self._port = server.sockets[0].getsockname()[1]

    async def _echo(self, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while data := await reader.read(4096):
                writer.write(data)

    async def _handle(self, request):
        self.handled.append(request.path_qs)
        if request.path == "/slow":
            await self.release.wait()
        if "bad" in request.query:
            raise Refused(400, "bad")
        return web.Response(body=LARGE if request.path == "/large" else b"ok")

    async def client(self, data=b"", address="127.0.0.1"):
        client = Client(self._port, address)
        self._stack.callback(client.socket.close)
        await client.send(data)
        await asyncio.sleep(0.01)
        return client

    async def relayed(self):
        client = await self.client(ask("/mqtt", UPGRADE))
        assert await client.status() == 101 and await echoes(client)
        return client

    def spend_share(self, seconds=60):
        self.listener._turns.charge(limits.HTTP_GUEST_BURST_S + seconds * limits.HTTP_GUEST_SHARE)


async def echoes(client):
    await client.send(b"\x82\x81\0\0\0\0x")
    return await client.read() == b"\x82\x01x"


@pytest.fixture
async def start(monkeypatch):
    async with contextlib.AsyncExitStack() as stack:

        async def started(**small_limits):
            for name, value in small_limits.items():
                monkeypatch.setattr(limits, name, value)
            port = Port(stack)
            await port.start()
            return port

        yield started


@pytest.mark.parametrize("data", [b"", b"GET / HT", ask("/large"), ask("/small") * 5000], ids=len)
async def test_a_connection_without_progress_is_cut(start, data):
    port = await start(HTTP_STALL_S=0.2)
    await until((await port.client(data)).is_cut)


async def test_to_send_a_byte_now_and_then_is_no_progress(start):
    client = await (await start(HTTP_STALL_S=0.2)).client(b"GET /")
    async with asyncio.timeout(5):
        while not client.is_cut():
            await client.send(b"x")
            await asyncio.sleep(0.02)


async def test_a_slow_download_a_slow_route_and_a_relay_outlast_the_stall_limit(start):
    port = await start(HTTP_STALL_S=0.5)
    relayed, waiting = await port.relayed(), await port.client(ask("/slow"))
    client, received = await port.client(ask("/large")), 0
    while received < len(LARGE):
        data = await client.read(16 << 10)
        assert data
        received += len(data)
        await asyncio.sleep(0.015)
    port.release.set()
    assert await waiting.status() == 200 and await echoes(relayed)


async def test_the_busiest_address_gives_up_an_idle_connection_for_a_newcomer(start, monkeypatch):
    monkeypatch.setattr(listener, "_NEW_S", 0.005)
    port = await start(HTTP_CONNECTIONS=4)
    relayed, other = await port.relayed(), await port.client(address="127.0.0.2")
    busy, oldest_idle, idle = await port.client(ask("/slow")), await port.client(), await port.client()
    assert await (await port.client(ask("/small"))).status() == 200
    await until(oldest_idle.is_cut)
    assert not any(one.is_cut() for one in (relayed, other, busy, idle))


async def test_a_low_limit_on_open_files_lowers_the_limit_on_connections(start, monkeypatch):
    monkeypatch.setattr("resource.getrlimit", lambda _: (70, 70))
    port = await start()
    clients = [await port.client() for _ in range(4)]
    await until(clients[0].is_cut)


@pytest.mark.parametrize(
    "data", [ask("/large"), ask("/slow") * 2000, b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 100], ids=len
)
async def test_the_address_that_holds_most_bytes_is_cut(start, data):
    port = await start(HTTP_HELD_BYTES=200_000)
    other, small = await port.client(b"GET /", "127.0.0.2"), await port.client(b"GET /")
    holders = [await port.client(data) for _ in range(6)]
    await until(holders[0].is_cut)
    assert not other.is_cut() and not small.is_cut()


async def test_a_reply_larger_than_the_limit_is_still_sent(start):
    client, received = await (await start(HTTP_HELD_BYTES=100_000)).client(ask("/large")), 0
    while received < len(LARGE):
        data = await client.read(1 << 20)
        assert data
        received += len(data)


async def test_answered_requests_and_relayed_messages_are_no_longer_held(start):
    port = await start()
    client = await port.client(ask("/small"))
    assert await client.status() == 200 and await echoes(await port.relayed())
    assert port.listener._held_bytes == 0


async def test_a_relay_that_never_finishes_its_message_is_cut(start):
    port = await start(HTTP_HELD_BYTES=200_000)
    good, bad = await port.relayed(), await port.relayed()
    await bad.send(b"\x82\xff" + (1 << 20).to_bytes(8) + bytes(300_000))
    await until(bad.is_cut)
    assert await echoes(good)


async def test_relays_that_the_broker_has_not_answered_count_as_held(start):
    port = await start(HTTP_HELD_BYTES=100_000)
    silent = [await port.client(ask("/mqtt", UPGRADE)) for _ in range(4)]
    await until(silent[0].is_cut)


async def test_large_headers_are_refused(start):
    client = await (await start(HTTP_HEAD_BYTES=100)).client(ask("/small", f"A: {'b' * 100}\r\n"))
    assert await client.status() == 431


async def test_with_the_share_spent_only_tokens_and_good_joins_are_answered(start):
    port = await start(HTTP_WAIT_S=0.2)
    port.spend_share()
    asked = [ask("/small"), ask("/nowhere"), ask("/api/join?bad"), ask("/api/join"), ask("/small?token", TOKEN)]
    clients = [await port.client(one) for one in asked]
    assert [await client.status() for client in clients] == [503, 503, 503, 200, 200]
    assert "/small" not in port.handled


@pytest.mark.parametrize("headers", [f"A: {'b' * 7000}\r\n", "A: b\r\n" * 100], ids=["bytes", "lines"])
async def test_much_input_waits_for_turns(start, headers):
    port = await start()
    port.spend_share(0.3)
    client = await port.client(ask("/api/join", headers))
    assert not port.handled
    assert await client.status() == 200


async def test_a_request_takes_its_turn_only_once_its_body_is_there(start):
    port = await start()
    client = await port.client(ask("/small", "Content-Length: 2\r\n", "POST"))
    assert not port.handled
    await client.send(b"{}")
    assert await client.status() == 200


async def test_a_newcomer_does_not_queue_behind_those_who_ask_again(start):
    port = await start()
    regulars = [await port.client(ask("/small")) for _ in range(3)]
    port.spend_share(0.3)
    for regular in regulars:
        await regular.send(ask("/small?again"))
    await port.client(ask("/small?new"))
    await until(lambda: len(port.handled) == 7)
    assert port.handled.index("/small?new") <= 4


async def test_a_request_whose_client_has_gone_leaves_the_queue(start):
    port = await start()
    port.spend_share()
    client = await port.client(ask("/small"))
    await until(lambda: port.listener._turns._waiting)
    client.socket.close()
    await until(lambda: not port.listener._turns._waiting)
    assert not port.handled


async def test_requests_under_way_are_limited_for_each_address_and_in_all(start):
    port = await start(HTTP_UNDER_WAY_EACH=1, HTTP_UNDER_WAY=2)
    first, same, _, third = [await port.client(ask("/slow"), f"127.0.0.{last}") for last in (1, 1, 2, 3)]
    assert (await same.status(), await third.status()) == (429, 503)
    port.release.set()
    assert await first.status() == 200
    assert await (await port.client(ask("/slow"))).status() == 200
