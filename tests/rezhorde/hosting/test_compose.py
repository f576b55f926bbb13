"""The compose file, and its services' own commands and health checks run as local processes."""

import os
import re
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
import yaml

from tests.support.browser import browsing
from tests.support.live import ROOT, Api, Process, eventually, free_ports, listening, require
from tests.support.plain import Player

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
CHECKED = ("broker", "server", "rezzer")
NODES = ("node1", "node2", "node3")
CLUSTER = (*NODES, "postgres", "proxy")


class Compose(Api):
    """Runs the services on free ports, with their volumes in a folder."""

    def __init__(self, folder):
        self.folder = folder
        self.port, self.ws_port, self.mqtt_port = free_ports(3)
        super().__init__(f"http://127.0.0.1:{self.port}")

    def start(self, service, **env):
        program, *arguments = self._localised(service, SERVICES[service]["command"])
        assert program == "rezhorde"
        return Process(*arguments, env={"REZHORDE_ADMIN_TOKEN": ""} | env, cwd=self.folder)

    def healthy(self, service):
        _, _, *arguments = self._localised(service, SERVICES[service]["healthcheck"]["test"])
        return subprocess.run([sys.executable, *arguments], capture_output=True).returncode == 0

    def _localised(self, service, words):
        """Only the volumes that a service mounts are moved, so a path that it could not see fails here too."""
        mounts = {volume.split(":")[1]: volume.split(":")[0] for volume in SERVICES[service]["volumes"]}
        swaps = {"0.0.0.0": "127.0.0.1", "//broker:": "//127.0.0.1:", "//server:": "//127.0.0.1:"}
        swaps |= {"8080": str(self.port), "8081": str(self.ws_port), "1883": str(self.mqtt_port)}
        for word in words:
            word = re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], word)
            yield re.sub(r"^/\w+", lambda found: str(self.folder / mounts[found[0]]), word)


@pytest.fixture(scope="module")
def resolved(tmp_path_factory):
    """With no settings at all, so the cluster's secrets must not be needed to read the file."""
    empty = tmp_path_factory.mktemp("settings") / ".env"
    empty.touch()
    command = [require("docker-compose"), "--env-file", empty, "--profile", "load", "--profile", "cluster"]
    config = subprocess.check_output([*command, "config"], cwd=ROOT, env={"PATH": os.environ["PATH"]})
    return yaml.safe_load(config)["services"]


def test_compose_accepts_the_file(resolved):
    assert set(resolved) == {*CHECKED, "load", *CLUSTER}


def test_the_cluster_starts_only_when_asked_for(resolved):
    assert {name for name, service in resolved.items() if "profiles" not in service} == set(CHECKED)


def test_the_cluster_publishes_only_its_proxy(resolved):
    assert [name for name in CLUSTER if "ports" in resolved[name]] == ["proxy"]
    assert "127.0.0.1" in str(resolved["proxy"]["ports"])


def test_the_cluster_has_no_default_secret(resolved):
    assert not resolved["postgres"]["environment"]["POSTGRES_PASSWORD"]
    for node in NODES:
        assert not resolved[node]["environment"]["REZHORDE_ADMIN_TOKEN"]
        assert not urlsplit(resolved[node]["environment"]["REZHORDE_DATABASE"]).password


def test_each_node_is_known_to_the_proxy_and_to_its_peers_by_its_name(resolved):
    assert set(re.findall(r"server (\w+):8080", (ROOT / "deploy/nginx.conf").read_text())) == set(NODES)
    for node in NODES:
        assert resolved[node]["command"][-2:] == ["--node-url", f"http://{node}:8080"]


def test_the_rezzer_can_be_scaled(resolved):
    assert not {"ports", "container_name"} & resolved["rezzer"].keys()


def test_the_image_does_not_run_as_root():
    assert re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["rezhorde"]


@pytest.mark.parametrize("service", CHECKED)
def test_a_health_check_fails_while_nothing_runs(service, tmp_path):
    assert not Compose(tmp_path).healthy(service)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    require("mosquitto")
    compose = Compose(tmp_path_factory.mktemp("compose"))
    # Each is started before what it needs, and must wait for it.
    with (
        compose.start("rezzer"),
        compose.start("rezzer"),
        compose.start("server", REZHORDE_TRUSTED_PROXY="127.0.0.1"),
        compose.start("broker"),
    ):
        eventually(lambda: listening(compose.port))
        compose.token = (compose.folder / "data/admin.token").read_text().strip()
        yield compose


@pytest.fixture
def compose(running):
    running.await_rezzers(2)
    return running


@pytest.fixture
def broker_process(compose):
    return psutil.Process(compose.state()["broker"]["pid"])


@pytest.mark.parametrize("service", CHECKED)
def test_a_health_check_passes_while_the_services_run(compose, service):
    assert compose.healthy(service)


def test_the_broker_is_mosquitto(broker_process):
    assert broker_process.name() == "mosquitto"


def test_the_broker_listens_only_on_the_address_that_it_is_given(broker_process):
    assert {c.laddr.ip for c in broker_process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}


def test_the_load_service_runs_a_test(compose):
    # It would refuse to disturb the players that other tests have left.
    for someone in compose.state()["players"]:
        compose.admin("kick", player=someone["player"])
    with compose.start("load", REZHORDE_RATE="20", REZHORDE_DURATION="1", REZHORDE_WARMUP="0") as load:
        load.popen.wait(60)
        assert re.search(r"(\d+) of \1 rezzed", load.output)
    compose.await_rezzers(2)


def test_the_login_pool_refills(compose):
    for number in range(135):
        assert compose.request("/api/join", {"name": "N"}, {"X-Forwarded-For": f"192.0.2.{number}"})[0] == 200
    with Player(compose, "Ann") as ann:
        assert ann.enter().call()["monsters"]


def test_a_page_connects_to_the_brokers_own_websocket_port(compose):
    with browsing(ports=2) as browser:
        browser.enter(compose.url, "Bob")
        assert {url for url in browser.requests if url.startswith("ws")} == {f"ws://127.0.0.1:{compose.ws_port}/mqtt"}
