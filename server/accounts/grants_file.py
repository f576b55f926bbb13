"""Keeps the broker's file of logins current, and puts it back if it is deleted."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Iterable
from pathlib import Path

from rezhorde.protocol.mqtt.grants import SUFFIX, write_private
from rezhorde.server.accounts.logins import Logins

log = logging.getLogger("rezhorde.server")

_REWRITE_S = 0.25
_RETRY_S = 1.0


async def publish_grants(logins: Logins, folder: Path) -> None:
    path, failing = folder / f"{logins.keys.tag}{SUFFIX}", False

    def write(granted: list[str]) -> None:
        write_private(path, logins.grants(granted).to_json())

    while True:
        logins.changed.clear()
        try:
            await asyncio.to_thread(write, logins.granted())
            failing = False
        except OSError as error:
            if not failing:
                log.warning("the broker's logins cannot be written to %s: %s", folder, error.strerror)
            failing = True
        await asyncio.sleep(_RETRY_S if failing else _REWRITE_S)
        while not failing and not logins.changed.is_set() and os.path.exists(path):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(logins.changed.wait(), _RETRY_S)


def withdraw_grants(logins: Logins, folder: Path, but: Iterable[str]) -> None:
    with contextlib.suppress(OSError):
        write_private(folder / f"{logins.keys.tag}{SUFFIX}", logins.grants(list(but)).to_json())
