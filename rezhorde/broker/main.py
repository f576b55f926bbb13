"""Runs either broker, and passes it each change to the servers' grants."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import psutil

from rezhorde.broker.accounts import Account, GrantsFolder
from rezhorde.broker.door import open_door
from rezhorde.broker.embedded import Broker, Session
from rezhorde.broker.mosquitto import Mosquitto
from rezhorde.hosting.ports import require_free_port
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.mqtt.grants import BROKER_DOOR_FILE, BROKER_PID_FILE, write_private

_POLL_S = 0.1
# SIGHUP ends a Mosquitto that has not yet set its handlers.
_MOSQUITTO_START_S = 0.3


async def run_broker(kind: str, host: str, port: int, grants: Path, stop: asyncio.Event) -> None:
    require_free_port(host, port, "--mqtt-port")
    folder = GrantsFolder(grants)
    accounts = folder.changes() or {}

    async def follow(
        apply: Callable[[dict[str, Account]], None], running: Callable[[], bool], *pids: int, door: str | None = None
    ) -> None:
        own = (psutil.Process().create_time(), os.getpid(), *pids)
        noted, unapplied = False, None
        while not stop.is_set():
            if not running():
                raise RezhordeError("the broker has stopped")
            changed = folder.changes()
            unapplied = unapplied if changed is None else changed
            # On a full disk both of these are tried again, and the broker carries on meanwhile.
            with contextlib.suppress(OSError):
                if unapplied is not None:
                    apply(unapplied)
                unapplied = None
                if not noted or not (grants / BROKER_PID_FILE).exists():
                    write_private(grants / BROKER_PID_FILE, " ".join(map(str, own)))
                    if door:
                        write_private(grants / BROKER_DOOR_FILE, f"{port} {door}")
                    noted = True
            await asyncio.sleep(_POLL_S)

    if kind == "mosquitto":
        with contextlib.closing(Mosquitto(host, port, accounts)) as mosquitto:
            await asyncio.sleep(_MOSQUITTO_START_S)
            await follow(mosquitto.set_accounts, lambda: mosquitto.process.poll() is None, mosquitto.process.pid)
        return
    broker = Broker(asyncio.get_running_loop().call_soon)
    broker.set_accounts(accounts)
    listener = await asyncio.get_running_loop().create_server(lambda: Session(broker), host, port, backlog=2048)
    sweeper = asyncio.create_task(broker.sweep())
    with contextlib.closing(listener), open_door(broker) as door:
        await follow(broker.set_accounts, lambda: not sweeper.done(), door=door)
    sweeper.cancel()
