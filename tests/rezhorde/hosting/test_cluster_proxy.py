"""deploy/nginx.conf in front of three mock nodes."""

import asyncio
import contextlib
import sys
import time
from types import SimpleNamespace

import aiohttp
import pytest

from tests.support.cluster_proxy import cluster_proxy
from tests.support.live import Api, Process, eventually, free_ports, frozen, listening

NODE = """
import asyncio, os, sys, threading
from aiohttp import web

health = 200

async def handle(request):
    global health
    if request.path == "/healthz":
        return web.Response(status=health)
    if request.path.startswith("/mqtt"):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        while True:
            await socket.send_json(os.getpid())
            await asyncio.sleep(2)
    body = await request.text()
    print(request.method, request.path, flush=True)
    if request.path == "/sicken":
        health = 503
    if request.path == "/die":
        os._exit(1)
    if request.path == "/slow":
        await asyncio.sleep(3.5)
    seen = {"pid": os.getpid(), "path": request.raw_path, "body": body, "headers": dict(request.headers)}
    return web.json_response(seen, status=int(request.query.get("status", 200)))

threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
app = web.Application()
app.router.add_route("*", "/{path:.*}", handle)
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), handle_signals=False)
"""


@pytest.fixture
def cluster(tmp_path):
    port, *ports = free_ports(4)
    with contextlib.ExitStack() as stack:
        stack.enter_context(cluster_proxy(tmp_path, port, ports))
        nodes = [stack.enter_context(Process(one, command=[sys.executable, "-c", NODE])) for one in ports]
        eventually(lambda: all(map(listening, ports)))
        yield SimpleNamespace(
            proxy=Api(f"http://127.0.0.1:{port}"),
            direct=[Api(f"http://127.0.0.1:{one}") for one in ports],
            nodes=nodes,
            pids=[node.popen.pid for node in nodes],
        )


def served_by(cluster, path="/api/game", body=None):
    replies = [cluster.proxy.request(path, body) for _ in range(9)]
    assert {status for status, _ in replies} == {200}
    return {reply["pid"] for _, reply in replies}


def test_requests_reach_every_node_as_they_were_sent_but_the_nodes_own_routes_do_not(cluster):
    assert served_by(cluster) == set(cluster.pids)
    status, seen = cluster.proxy.request("/api/join?status=503&a=%2F", b"{}", {"X-Forwarded-Host": "elsewhere"})
    assert (status, seen["path"], seen["body"]) == (503, "/api/join?status=503&a=%2F", "{}")
    assert seen["headers"]["X-Forwarded-For"] == "127.0.0.1" and "X-Forwarded-Host" not in seen["headers"]
    assert cluster.proxy.url.endswith(seen["headers"]["Host"])
    assert cluster.proxy.request("/api/node/rooms")[0] == 404


@pytest.mark.parametrize(("path", "body"), [("/api/game", None), ("/api/join", {})])
def test_a_frozen_node_delays_one_request_and_is_then_left_out(cluster, path, body):
    with frozen(cluster.pids[0]):
        start = time.monotonic()
        assert served_by(cluster, path, body) == set(cluster.pids[1:])
        assert time.monotonic() - start < 2.5
    eventually(lambda: cluster.pids[0] in served_by(cluster))


def test_a_post_that_kills_its_node_is_not_sent_again_and_the_others_carry_on(cluster):
    assert cluster.proxy.request("/die", {})[0] == 503
    assert sum(node.output.count("POST /die") for node in cluster.nodes) == 1
    assert len(served_by(cluster, "/api/join", {})) == 2


def test_a_slow_request_is_answered_and_does_not_mark_its_node_as_down(cluster):
    assert cluster.proxy.request("/slow", {})[0] == 200
    assert served_by(cluster) == set(cluster.pids)


def test_an_unhealthy_node_can_still_be_asked(cluster):
    for node in cluster.direct:
        node.request("/sicken")
    assert served_by(cluster) == set(cluster.pids)


def test_after_all_nodes_were_silent_the_first_request_is_served(cluster):
    with frozen(*cluster.pids):
        assert cluster.proxy.request("/api/game") == (503, {"error": "no node answers; try again in a moment"})
    assert served_by(cluster)


async def test_a_socket_outlasts_short_silences_and_is_closed_when_its_node_freezes(cluster):
    url = f"{cluster.proxy.url}/mqtt/SEAL/ROOM"
    async with aiohttp.ClientSession() as session, session.ws_connect(url) as socket:
        pid, *_ = [await socket.receive_json() for _ in range(3)]
        with frozen(pid):
            async with asyncio.timeout(4.5):
                assert (await socket.receive()).type != aiohttp.WSMsgType.TEXT
            for _ in range(3):
                async with asyncio.timeout(2.5), session.ws_connect(url) as again:
                    assert await again.receive_json() != pid
                    again._response.close()
