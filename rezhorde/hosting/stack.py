"""A whole game on one machine: a broker, a server, rezzers and bots, each its own process."""

import asyncio
import contextlib
import os
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from rezhorde.broker.mosquitto import find_mosquitto
from rezhorde.hosting.data_folder import ADMIN_TOKEN_FILE, REZZER_TOKEN_FILE, kept_token, sole_use
from rezhorde.hosting.ports import require_free_port
from rezhorde.hosting.settings import VARIABLE_PREFIX, HostingSettings
from rezhorde.hosting.supervisor import Child
from rezhorde.protocol.errors import Refused, RezhordeError
from rezhorde.protocol.http import Unreachable, request

_START_S = 60.0


@dataclass
class Stack:
    host: str
    port: int
    mqtt_port: int
    data: Path
    broker: str = "embedded"
    rezzers: int = 3
    bots: int = 0
    lessons: Path | None = None
    seed: int | None = None
    admin_token: str = field(default="", repr=False)
    rezzer_token: str = field(default="", repr=False)
    settings: HostingSettings = field(default_factory=HostingSettings)
    isolated: bool = False
    """Whether the REZHORDE_ variables of this process are kept from the children."""
    say: Callable[[str], None] = print

    @property
    def own_host(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"[{host}]" if ":" in host else host

    @property
    def url(self) -> str:
        return f"http://{self.own_host}:{self.port}"

    @property
    def _broker_url(self) -> str:
        return f"mqtt://{self.own_host}:{self.mqtt_port}"

    async def summary(self) -> dict[str, Any] | None:
        route = "/api/admin/node" if self.settings.database else "/api/admin/summary"
        try:
            reply: dict[str, Any] = await request(self.url, route, token=self.admin_token)
        except (Unreachable, Refused):
            return None
        return reply

    @contextlib.asynccontextmanager
    async def running(self, stop: asyncio.Event) -> AsyncIterator[None]:
        """Enters once every rezzer is ready, or `stop` is set."""
        self._prepare()
        groups: list[list[Child]] = []
        supervision = None
        try:
            self._start_server(groups)
            # The rezzers load while the server listens for a rival, and do not slow its own loading.
            await self._await(lambda state: True, groups, stop)
            self._start_rezzers(groups)
            await self._await(self._ready, groups, stop)
            if self.bots:
                lessons = ["--lessons", str(self.lessons)] if self.lessons else []
                groups.append([self._child("bots", "bots", "--url", self.url, "--count", str(self.bots), *lessons)])
            supervision = asyncio.create_task(_keep_alive(groups))
            # Better to stop, and say why, than to run on with nothing being restarted.
            supervision.add_done_callback(lambda task: None if task.cancelled() else stop.set())
            yield
            if supervision.done():
                raise RezhordeError(f"the stack can no longer be supervised: {supervision.exception()!r}")
        finally:
            if supervision:
                supervision.cancel()
            for group in self._in_stopping_order(groups):
                for child in group:
                    child.ask_to_stop()
                for child in group:
                    child.finish()

    def _in_stopping_order(self, groups: list[list[Child]]) -> list[list[Child]]:
        """A node's rooms go on elsewhere, so they leave while they have rezzers. Nothing else is then worth a wait."""
        broker_and_server, others = groups[:2], groups[2:]
        if self.settings.database:
            server, rest = groups[1:2], [*reversed(others), *groups[:1]]
            return [*server, [child for group in rest for child in group]]
        return [*reversed(others), *reversed(broker_and_server)]

    def _prepare(self) -> None:
        if self.broker == "mosquitto":
            find_mosquitto()
        require_free_port(self.host, self.port, "--port")
        require_free_port(self.host, self.mqtt_port, "--mqtt-port")
        with sole_use(self.data):
            self.admin_token = self.admin_token or kept_token(self.data / ADMIN_TOKEN_FILE)
            self.rezzer_token = self.rezzer_token or kept_token(self.data / REZZER_TOKEN_FILE)

    def _start_server(self, groups: list[list[Child]]) -> None:
        common = ["--host", self.host, "--data", str(self.data)]
        seed = [] if self.seed is None else ["--seed", str(self.seed)]
        broker = self._child(
            "the broker", "broker", *common, "--broker", self.broker, "--mqtt-port", str(self.mqtt_port)
        )
        groups.append([broker])
        server = ["--port", str(self.port), "--broker-url", self._broker_url, "--broker-exposed", *seed]
        groups.append([self._child("the server", "server", *common, *server)])

    def _start_rezzers(self, groups: list[list[Child]]) -> None:
        groups.append([])
        for number in range(1, self.rezzers + 1):
            seed = [] if self.seed is None else ["--seed", str(self.seed + number)]
            groups[-1].append(
                self._child(f"rezzer {number}", "rezzer", "--url", self.url, "--broker-url", self._broker_url, *seed)
            )

    def _child(self, name: str, *arguments: str) -> Child:
        hidden = {key: "" for key in os.environ if key.startswith(VARIABLE_PREFIX)} if self.isolated else {}
        tokens = {"REZHORDE_ADMIN_TOKEN": self.admin_token, "REZHORDE_REZZER_TOKEN": self.rezzer_token}
        return Child(name, list(arguments), hidden | self.settings.environment() | tokens, self.say)

    def _ready(self, state: dict[str, Any]) -> bool:
        return bool(state["ticks"] and sum(rezzer["healthy"] for rezzer in state["rezzers"]) >= self.rezzers)

    async def _await(
        self, done: Callable[[dict[str, Any]], bool], groups: list[list[Child]], stop: asyncio.Event
    ) -> None:
        deadline_s = time.monotonic() + _START_S
        while not stop.is_set():
            for child in chain(*groups):
                if child.process.poll() is not None:
                    raise RezhordeError(f"{child.name} could not start; the reason is above")
            state = await self.summary()
            if state and done(state):
                return
            if time.monotonic() > deadline_s:
                raise RezhordeError(f"the stack was not ready within {_START_S:.0f} s")
            await asyncio.sleep(0.05)


async def _keep_alive(groups: list[list[Child]]) -> None:
    while True:
        await asyncio.sleep(0.1)
        for group in groups:
            for child in group:
                child.keep_alive()
