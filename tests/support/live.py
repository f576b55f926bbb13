"""Real processes on free loopback ports."""

import asyncio
import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

import psutil
import pytest

from rezhorde.hosting.process import LIFELINE

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, "-P", "-m", "rezhorde"]
TOKEN = "test-admin-token"
BRISK_SILENCE_S = 3
# One shot kills, and the floor, which the monsters outlast, ends every run after a few seconds.
SHORT_GAME = """extends = "field"
gun = { damage = 1e6, range_m = 100 }
kinds.dummy = { health = 1e6, speed_mps = 0, damage = 0, cooldown_s = 1, weight = 1e6 }
map.traps = [{ x = 0, y = 0, w = 400, h = 400, damage = 1000, every_s = 0.5 }]
rules.protection_s = 3
"""
# Runs another's program, and ends it and its children when the test run ends, however that happens.
_KEEPER = """import os, signal, subprocess, sys
server = subprocess.Popen(sys.argv[1:], start_new_session=True)
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
try:
    sys.stdin.read()
finally:
    os.killpg(server.pid, signal.SIGTERM)"""
KEPT = [sys.executable, "-c", _KEEPER]
# The commands reach only loopback, and each would spend a tenth of its start on reading the machine's certificates.
_TRUST_NOBODY = {"SSL_CERT_FILE": os.devnull}
_opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
# Below the range that the kernel gives to outgoing connections. Each of a run's workers starts at its own thousand.
_worker = os.environ.get("PYTEST_XDIST_WORKER")
_thousand = os.getppid() + int(_worker.removeprefix("gw")) if _worker else os.getpid()
_ports = iter(range(20_000 + 1000 * (_thousand % 12), 32_000))


def free_ports(count):
    found = []
    while len(found) < count:
        port = next(_ports)
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            found.append(port)
    return found


def require(program):
    """The program's path. Without it the test is skipped, or in CI fails."""
    path = shutil.which(program, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin"]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return path


def require_broker(kind):
    if kind == "mosquitto":
        require("mosquitto")


def eventually(condition, seconds=30):
    """The condition's first true value. The limit is for a hung test, not a measure of speed."""
    start = time.monotonic()
    while not (value := condition()):
        waited_s = time.monotonic() - start
        assert waited_s < seconds, "the condition never came true"
        # Asking a server 30 times a second takes a tenth of a core, so a long wait asks less often.
        time.sleep(min(max(waited_s / 15, 0.03), 0.1))
    return value


async def until(condition):
    return await asyncio.to_thread(eventually, condition)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@contextlib.contextmanager
def frozen(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def run(*arguments, env=None, **options):
    environment = os.environ | _TRUST_NOBODY | {"COLUMNS": "200"} | (env or {})
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment, **options)


class Process:
    """A command that ends by itself if the test run dies."""

    def __init__(self, *arguments, env=None, command=COMMAND, **options):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.popen = subprocess.Popen(
            [*command, *map(str, arguments)],
            env=os.environ | _TRUST_NOBODY | {LIFELINE: "1", "REZHORDE_ADMIN_TOKEN": TOKEN} | (env or {}),
            stdin=subprocess.PIPE,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            **options,
        )

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def family(self):
        return psutil.Process(self.popen.pid).children(recursive=True)

    def stop(self):
        if self.popen.poll() is None:
            for child in self.family():
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.send_signal(signal.SIGCONT)
            self.popen.send_signal(signal.SIGCONT)
            self.popen.terminate()
        self.popen.wait(30)
        self.popen.stdin.close()
        print(self.output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Api:
    def __init__(self, url):
        self.url, self.token = url, TOKEN

    def request(self, path, body=None, headers=None):
        """The status and the reply, as JSON where it is. Status 0 means that nothing answered."""
        data = body if isinstance(body, bytes) or body is None else json.dumps(body).encode()
        try:
            reply = _opener.open(urllib.request.Request(self.url + path, data, headers or {}), timeout=20)
        except urllib.error.HTTPError as error:
            reply = error
        except OSError:
            return 0, None
        with reply:
            self.headers, text = reply.headers, reply.read().decode()
        return reply.status, json.loads(text) if "json" in reply.headers.get("Content-Type", "") else text

    def try_admin(self, route, body=None):
        return self.request(f"/api/admin/{route}", body, {"Authorization": f"Bearer {self.token}"})

    def admin(self, route, **body):
        status, reply = self.try_admin(route, body)
        assert status == 200, reply
        return reply

    def state(self):
        return self.try_admin("state")[1]

    def monsters(self):
        return {monster["id"]: monster for monster in self.state()["monsters"]}

    def rez(self, kind, x, y):
        return self.admin("rez", kind=kind, x=x, y=y)["id"]

    def join(self, name, **fields):
        status, ticket = self.request("/api/join", {"name": name, **fields})
        assert status == 200, ticket
        return ticket

    def scores(self, period="all"):
        return (self.request(f"/api/scores?period={period}")[1] or {}).get("scores", [])

    def metrics(self):
        return self.request("/metrics", headers={"Authorization": f"Bearer {self.token}"})[1]

    def await_game_time(self, seconds):
        until_s = self.state()["time_s"] + seconds
        eventually(lambda: self.state()["time_s"] > until_s)

    def await_new_server(self, old_pid):
        eventually(lambda: (state := self.state()) and state["pid"] != old_pid)

    def restart_server(self, how=signal.SIGKILL):
        """Ends the server and waits for `up` to replace it. Returns the old server's last state."""
        old = self.state()
        os.kill(old["pid"], how)
        self.await_new_server(old["pid"])
        return old

    def await_rezzers(self, count):
        def ready():
            healthy = sum(rezzer["healthy"] for rezzer in (self.state() or {"rezzers": []})["rezzers"])
            return healthy == count and self.request("/healthz")[0] == 200

        eventually(ready)


class LiveStack(Api):
    def __init__(self, data, *flags, game="field", rezzers=1, broker="embedded", **options):
        self.port, self.mqtt_port = free_ports(2)
        super().__init__(f"http://127.0.0.1:{self.port}")
        self.data, self._options = data, options
        ports = ["--port", self.port, "--mqtt-port", self.mqtt_port]
        self._arguments = [
            "up",
            *ports,
            "--data",
            data,
            "--game",
            game,
            "--rezzers",
            rezzers,
            "--broker",
            broker,
            *flags,
        ]

    def start(self):
        self.up = Process(*self._arguments, **self._options)
        eventually(lambda: "is ready" in self.up.output or self.up.popen.poll() is not None, 90)
        assert "is ready" in self.up.output, self.up.output
        return self

    def stop(self):
        self.up.stop()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


def write_game(folder, text):
    path = folder / "game.toml"
    path.write_text(text, encoding="utf-8")
    return path


def brisk_game(folder, more=""):
    """The field with a quick roll call, so that tests need not wait six seconds for a hunt."""
    return write_game(folder, f'extends = "field"\n{more}\n[rules]\nroll_call_s = 0.5\nsilence_s = {BRISK_SILENCE_S}\n')
