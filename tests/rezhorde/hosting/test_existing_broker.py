"""Servers on a broker that they did not start."""

import asyncio
import os
from types import SimpleNamespace

import msgpack
import pytest

from rezhorde import Hud, RezhordeError
from rezhorde.protocol.mqtt.grants import write_private
from tests.support.browser import browsing
from tests.support.live import KEPT, Api, Process, brisk_game, eventually, free_ports, require, run
from tests.support.plain import Client, Player


def test_a_page_falls_back_to_the_http_port_where_the_brokers_own_is_barred(tmp_path):
    port, mqtt_port, barred = free_ports(3)
    server = ("--port", port, "--broker-url", f"mqtt://127.0.0.1:{mqtt_port}", "--ws-port", barred)
    with (
        Process("broker", "--mqtt-port", mqtt_port, "--data", tmp_path),
        Process("server", *server, "--data", tmp_path),
        browsing(ports=2) as browser,
    ):
        eventually(lambda: "no rezzer" in str(Api(f"http://127.0.0.1:{port}").request("/healthz")))
        browser.enter(f"http://127.0.0.1:{port}", "Ann")
        tried = [url for url in browser.requests if url.startswith("ws")]
        assert tried[:2] == [f"ws://127.0.0.1:{barred}/mqtt", f"ws://127.0.0.1:{port}/mqtt"]
        browser.excuse(f":{barred}/mqtt")


def test_a_server_says_when_the_brokers_rules_are_for_another_arena(tmp_path):
    port, mqtt_port = free_ports(2)
    data = tmp_path / "blue"
    settings = tmp_path / "mosquitto.conf"
    assert run("broker-files", f"blue={data}", "--out", tmp_path).returncode == 0
    settings.write_text(settings.read_text().replace("listener 1883", f"listener {mqtt_port}") + "user root\n")
    with (
        Process("-c", settings, command=[*KEPT, require("mosquitto")]),
        Process("server", "--port", port, "--data", data, "--broker-url", f"mqtt://127.0.0.1:{mqtt_port}") as server,
    ):
        eventually(lambda: "do not cover the arena 'main'" in server.output)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_rewritten_broker_files_keep_their_owner(tmp_path):
    write_private(tmp_path / "acl", "old")
    os.chown(tmp_path / "acl", 4321, 4321)
    write_private(tmp_path / "acl", "new")
    kept = (tmp_path / "acl").stat()
    assert (kept.st_uid, kept.st_gid, kept.st_mode & 0o777) == (4321, 4321, 0o600)


@pytest.fixture(scope="module")
def shared(tmp_path_factory, certificate):
    """The arenas red and blue on one Mosquitto with TLS. Only red has a rezzer, and a rival for red may be started."""
    mosquitto = require("mosquitto")
    key, cert = certificate
    folder = tmp_path_factory.mktemp("shared")
    game = brisk_game(folder)
    tls_port, plain_port, *ports = free_ports(5)
    folders = [("red", folder / "red"), ("blue", folder / "blue"), ("red", folder / "rival")]
    spare = ("--spare-players", 8, "--bot-logins", 0)
    assert run("broker-files", *(f"{a}={f}" for a, f in folders), "--out", folder / "broker", *spare).returncode == 0
    settings = folder / "broker/mosquitto.conf"
    tls = f"listener {tls_port} 127.0.0.1\ncertfile {cert}\nkeyfile {key}\nuse_username_as_clientid true\nuser root\n"
    settings.write_text(settings.read_text().replace("listener 1883", f"listener {plain_port}") + tls)

    def server(number):
        arena, data = folders[number]
        broker = ("--broker-url", f"mqtts://127.0.0.1:{tls_port}", "--broker-ca", cert)
        return Process("server", "--port", ports[number], "--arena", arena, "--data", data, "--game", game, *broker)

    red, blue = (Api(f"http://127.0.0.1:{port}") for port in ports[:2])
    with Process("-c", settings, command=[*KEPT, mosquitto]), server(0), server(1), Process("rezzer", "--url", red.url):
        red.await_rezzers(1)
        eventually(lambda: blue.request("/healthz")[1] == {"error": "no rezzer is ready"})
        yield SimpleNamespace(red=red, blue=blue, plain_port=plain_port, start_rival=lambda: server(2))


@pytest.fixture
def ann(shared):
    """In a run in red, with monsters."""
    with Player(shared.red, "Ann", websocket=True) as ann:
        assert ann.enter().call()["monsters"]
        yield ann
        ann.leave()


@pytest.fixture
def spy_ticket(shared):
    ticket = shared.blue.join("Spy")
    yield ticket
    shared.blue.admin("kick", player=ticket["player"])


def test_players_are_told_of_the_brokers_tls_and_sent_through_the_server(spy_ticket):
    assert spy_ticket["mqtt"]["tls"]
    assert spy_ticket["transport"] == "websocket"


def test_a_player_hears_nothing_of_another_arena(shared, spy_ticket, ann):
    with Client(shared.plain_port, spy_ticket["player"], spy_ticket["password"]) as spy:
        spy.subscribe("#")
        ann.heard.clear()
        ann.call()
        eventually(lambda: ann.latest("roll_call"))
        # The answer passes the broker after all that Ann has heard.
        spy.publish(spy_ticket["topics"]["send"], msgpack.packb({"t": "call", "seq": 1}))
        eventually(lambda: any(b"answer" in payload for _, payload in spy.heard))
        assert all(topic.startswith("rezhorde/blue/") for topic, _ in spy.heard)


def test_an_arena_holds_nothing_of_another(shared, spy_ticket, ann):
    eventually(shared.red.monsters)
    assert not shared.blue.monsters()
    assert [player["name"] for player in shared.blue.state()["players"]] == ["Spy"]


def test_a_rival_server_is_refused_and_disturbs_nobody(shared, ann):
    with shared.start_rival() as rival:
        assert rival.popen.wait(60) == 1
        assert "another server is running the arena 'red'" in rival.output
    ann.next_view()
    assert not ann.drops


async def test_a_kicked_player_is_told_although_the_broker_keeps_the_connection(shared):
    with pytest.raises(RezhordeError, match="shut this player out"):
        async with asyncio.timeout(30), Hud(shared.red.url, "Pest") as pest:
            await pest.enter()
            shared.red.admin("kick", player=pest.player)
            async for _ in pest.views():
                pass
