"""The ways to host: compose's services, an existing broker with TLS, and a TLS proxy."""

import asyncio
import contextlib
import json
import os
import pty
import re
import ssl
import subprocess
import sys
import urllib.request

import psutil
import pytest
import yaml

from rezhorde import Hud, RezhordeError
from rezhorde.protocol.mqtt.grants import write_private
from tests.support.browser import browsing
from tests.support.live import COMMAND, KEPT, ROOT, TOKEN, Api, Process, eventually, free_ports, listening, require, run
from tests.support.plain import Client, Player


@pytest.fixture
def certificate(tmp_path):
    key, cert = tmp_path / "key.pem", tmp_path / "cert.pem"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    new = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-days", "2"]
    subprocess.run([require("openssl"), *new, *subject, "-keyout", key, "-out", cert], check=True, capture_output=True)
    return key, cert


def test_compose_accepts_the_file():
    resolved = subprocess.check_output([require("docker-compose"), "--profile", "load", "config"], cwd=ROOT)
    services = yaml.safe_load(resolved)["services"]
    assert set(services) == {"broker", "server", "rezzer", "load"}
    assert not {"ports", "container_name"} & services["rezzer"].keys()
    assert re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["rezhorde"]


def test_composes_own_commands_make_a_game_whose_login_pool_refills(tmp_path):
    require("mosquitto")
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    port, ws_port, mqtt_port = free_ports(3)

    def localised(service, words):
        """Only the volumes that a service mounts are moved, so a path that it could not see fails here too."""
        mounts = {volume.split(":")[1]: volume.split(":")[0] for volume in services[service]["volumes"]}
        swaps = {"0.0.0.0": "127.0.0.1", "//broker:": "//127.0.0.1:", "//server:": "//127.0.0.1:"}
        swaps |= {"8080": str(port), "8081": str(ws_port), "1883": str(mqtt_port)}
        for word in words:
            word = re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], word)
            yield re.sub(r"^/\w+", lambda found: str(tmp_path / mounts[found[0]]), word)

    def start(service, **env):
        program, *arguments = localised(service, services[service]["command"])
        assert program == "rezhorde"
        return Process(*arguments, env={"REZHORDE_ADMIN_TOKEN": ""} | env, cwd=tmp_path)

    def healthy(service):
        _, _, *arguments = localised(service, services[service]["healthcheck"]["test"])
        return subprocess.run([sys.executable, *arguments], capture_output=True).returncode == 0

    assert not any(map(healthy, ("broker", "server", "rezzer")))
    with start("rezzer"), start("rezzer"), start("server", REZHORDE_TRUSTED_PROXY="127.0.0.1"), start("broker"):
        eventually(lambda: listening(port))
        api = Api(f"http://127.0.0.1:{port}", (tmp_path / "data/admin.token").read_text().strip())
        api.await_rezzers(2)
        assert all(map(healthy, ("broker", "server", "rezzer")))
        assert psutil.Process(api.state()["broker"]["pid"]).name() == "mosquitto"
        with start("load", REZHORDE_RATE="20", REZHORDE_DURATION="1", REZHORDE_WARMUP="0") as load:
            load.popen.wait(60)
            assert re.search(r"(\d+) of \1 rezzed", load.output)
        api.await_rezzers(2)
        for number in range(135):
            assert api.request("/api/join", {"name": "N"}, {"X-Forwarded-For": f"192.0.2.{number}"})[0] == 200
        with Player(api, "Ann") as ann:
            assert ann.enter().call()["monsters"]
        with browsing(ports=2) as browser:
            browser.enter(api.url, "Bob")
            assert {url for url in browser.requests if url.startswith("ws")} == {f"ws://127.0.0.1:{ws_port}/mqtt"}
        mosquitto = psutil.Process(api.state()["broker"]["pid"])
        assert {c.laddr.ip for c in mosquitto.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}


def test_a_page_falls_back_to_the_http_port_where_the_brokers_own_is_barred(tmp_path):
    port, mqtt_port, barred = free_ports(3)
    server = ("--port", port, "--broker-url", f"mqtt://127.0.0.1:{mqtt_port}", "--ws-port", barred)
    with (
        Process("broker", "--mqtt-port", mqtt_port, "--data", tmp_path),
        Process("server", *server, "--data", tmp_path),
        browsing(ports=2) as browser,
    ):
        eventually(lambda: listening(port))
        browser.enter(f"http://127.0.0.1:{port}", "Ann")
        tried = [url for url in browser.requests if url.startswith("ws")]
        assert tried[:2] == [f"ws://127.0.0.1:{barred}/mqtt", f"ws://127.0.0.1:{port}/mqtt"]
        browser.excuse(f":{barred}/mqtt")


def test_two_arenas_share_an_existing_tls_broker_and_a_rival_server_is_refused(tmp_path, certificate):
    mosquitto, (key, cert), out = require("mosquitto"), certificate, tmp_path / "mosquitto"
    tls_port, plain_port, *ports = free_ports(5)
    folders = [("red", tmp_path / "red"), ("blue", tmp_path / "blue"), ("red", tmp_path / "rival")]
    spare = ("--spare-players", 2, "--bot-logins", 0)
    assert run("broker-files", *(f"{a}={f}" for a, f in folders), "--out", out, *spare).returncode == 0
    settings = (out / "mosquitto.conf").read_text().replace("listener 1883", f"listener {plain_port}")
    tls = f"listener {tls_port} 127.0.0.1\ncertfile {cert}\nkeyfile {key}\nuse_username_as_clientid true\nuser root\n"
    (out / "mosquitto.conf").write_text(settings + tls)

    def server(number):
        (arena, data), broker = folders[number], ("--broker-url", f"mqtts://127.0.0.1:{tls_port}", "--broker-ca", cert)
        return Process("server", "--port", ports[number], "--arena", arena, "--data", data, "--game", "field", *broker)

    red, blue = (Api(f"http://127.0.0.1:{port}") for port in ports[:2])
    with (
        Process("-c", out / "mosquitto.conf", command=[*KEPT, mosquitto]),
        server(0),
        server(1),
        Process("rezzer", "--url", red.url),
    ):
        red.await_rezzers(1)
        eventually(lambda: blue.request("/healthz")[1] == {"error": "no rezzer is ready"})
        ticket = blue.join("Spy")
        assert ticket["mqtt"]["tls"] and ticket["transport"] == "websocket"
        with Player(red, "Ann", websocket=True) as ann, Client(plain_port, ticket["player"], ticket["password"]) as spy:
            spy.subscribe("#")
            assert ann.enter().call()["monsters"]
            with server(2) as rival:
                assert rival.popen.wait(60) == 1 and "another server is running the arena 'red'" in rival.output
            eventually(lambda: ann.latest("roll_call") and spy.heard)
            assert all(topic.startswith("rezhorde/blue/") for topic, _ in spy.heard) and not ann.drops
        assert not blue.monsters() and [p["name"] for p in blue.state()["players"]] == ["Spy"]

        async def kicked():
            async with asyncio.timeout(30), Hud(red.url, "Pest") as pest:
                await pest.enter()
                red.admin("kick", player=pest.player)
                async for _ in pest.views():
                    pass

        with pytest.raises(RezhordeError, match="shut this player out"):
            asyncio.run(kicked())


def test_a_server_says_when_the_brokers_rules_are_for_another_arena(tmp_path):
    (port, mqtt_port), data, settings = free_ports(2), tmp_path / "blue", tmp_path / "mosquitto.conf"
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


def test_every_client_works_through_one_https_port(launch, tmp_path, certificate):
    nginx, (key, cert), (https_port, ws_port) = require("nginx"), certificate, free_ports(2)
    require("mosquitto")
    url, trust = f"https://localhost:{https_port}", {"SSL_CERT_FILE": str(cert), "REZHORDE_JOIN_CODE": "open sesame"}
    stack = launch(
        "--broker",
        "mosquitto",
        "--ws-port",
        ws_port,
        rezzers=0,
        env=trust | {"REZHORDE_PUBLIC_URL": url, "REZHORDE_TRUSTED_PROXY": "127.0.0.0/8 ::1"},
    )
    blocks = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.DOTALL)
    locations = "".join(blocks).replace(":8080", f":{stack.port}").replace(":8081", f":{ws_port}")
    scratch = "".join(f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {tmp_path}/pid; error_log stderr;"
        f"events {{}} http {{ access_log off; {scratch}"
        f"server {{ listen 127.0.0.1:{https_port} ssl; ssl_certificate {cert}; ssl_certificate_key {key};"
        f"{locations} }} }}"
    )
    sdk = f"""import asyncio, rezhorde
async def main():
    async with rezhorde.Hud({url!r}, "sdk", code="open sesame") as hud:
        await hud.enter()
        await asyncio.sleep(60)
asyncio.run(main())"""
    with contextlib.ExitStack() as running:
        running.enter_context(Process("-c", tmp_path / "nginx.conf", command=[*KEPT, nginx]))
        eventually(lambda: listening(https_port))
        assert "SSL_CERT_FILE" in run("play", "--url", url, "--name", "Ann").stderr
        assert stack.request("/api/join", {"name": "Ann", "code": "guess"}) == (
            403,
            {"error": "that join code is wrong"},
        )
        request = urllib.request.Request(f"{url}/api/join", b'{"name": "Ann", "code": "open sesame"}')
        with urllib.request.urlopen(request, context=ssl.create_default_context(cafile=cert)) as reply:
            assert json.load(reply)["ws_url"] == f"wss://localhost:{https_port}/mqtt"
        rezzer = running.enter_context(Process("rezzer", "--url", url, "--rezzer-token", TOKEN, env=trust))
        bot = running.enter_context(Process("-c", sdk, command=[sys.executable], env=trust))
        keyboard, screen = pty.openpty()
        os.set_blocking(keyboard, False)
        play = [*COMMAND, "play", "--url", url, "--name", "terminal"]
        terminal = running.enter_context(
            subprocess.Popen(play, stdin=screen, stdout=screen, stderr=screen, env=os.environ | trust)
        )
        running.callback(terminal.kill)
        stack.await_rezzers(1)

        def all_playing():
            with contextlib.suppress(BlockingIOError):
                os.read(keyboard, 1 << 20)
                os.write(keyboard, b"\r")
            return {p["name"] for p in stack.state()["players"] if p["active"]} == {"sdk", "terminal", "browser"}

        with browsing() as browser:
            browser.enter(f"{url}/#code=open%20sesame", "browser", ignore_https_errors=True)
            eventually(lambda: all_playing() and stack.monsters())
        for client in (rezzer.popen, bot.popen, terminal):
            assert {c.raddr.port for c in psutil.Process(client.pid).net_connections() if c.raddr} == {https_port}
        mosquitto = psutil.Process(stack.state()["broker"]["pid"])
        assert sum(c.laddr.port == ws_port and c.status == "ESTABLISHED" for c in mosquitto.net_connections()) >= 3


def test_a_browser_and_the_sdk_play_through_caddy_without_a_public_url(launch, tmp_path, certificate):
    caddy, (key, cert), (port,) = require("caddy"), certificate, free_ports(1)
    stack, url = launch("--trusted-proxy", "127.0.0.1"), f"https://localhost:{port}"
    (line,) = re.findall(r"^ *(reverse_proxy 127.*)", (ROOT / "docs/hosting.md").read_text(), re.MULTILINE)
    site = f"{url} {{\nbind 127.0.0.1\ntls {cert} {key}\n{line.replace('8080', str(stack.port))}\n}}"
    (tmp_path / "Caddyfile").write_text(f"{{\nadmin off\nauto_https off\n}}\n{site}\n")
    sdk = f"""import asyncio, rezhorde
async def main():
    async with rezhorde.Hud({url!r}, "sdk") as hud:
        await hud.enter()
asyncio.run(main())"""
    with Process("run", command=[*KEPT, caddy], cwd=tmp_path, env={"HOME": str(tmp_path)}), browsing() as browser:
        eventually(lambda: listening(port))
        browser.enter(url, "browser", ignore_https_errors=True)
        assert f"wss://localhost:{port}/mqtt" in browser.requests
        subprocess.run([sys.executable, "-c", sdk], env=os.environ | {"SSL_CERT_FILE": str(cert)}, check=True)
