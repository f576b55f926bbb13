"""A server that carries out one operation, and sends itself SIGKILL at the step with a given number.

A step is the moment before a file is opened for writing, renamed or deleted, and the moment after a transaction or
after someone has been told something.
"""

import asyncio
import itertools
import logging
import os
import resource
import signal
import sqlite3
import sys
import time

from rezhorde.protocol import limits
from rezhorde.server.core import commands
from rezhorde.server.rooms.archive import Archive
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.profiles import ProfileStore
from rezhorde.server.storage.sqlite import FILE_NAME, SqliteStore
from tests.kills.server import Server, until

_LINGER_S = 0.1
_held = []


def _slow(data):
    transact = SqliteStore._transact
    SqliteStore._transact = lambda store, query: time.sleep(_LINGER_S / 4) or transact(store, query)


def _locked(data):
    _held.append(sqlite3.connect(data / FILE_NAME))
    _held[0].execute("BEGIN IMMEDIATE")


def _full(data):
    """`data` is on a small disk of its own."""
    with (data / "filler").open("wb", 0) as filler:
        try:
            while filler.write(bytes(1 << 16)):
                pass
        except OSError:
            return


def _unwritable(data):
    """Like a full disk that copies on write, where even the journal's own room is of no use."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


STORES = {"working": lambda data: None, "slow": _slow, "locked": _locked, "full": _full, "unwritable": _unwritable}


def forget_the_journal():
    Journal.keep = Journal.queue


def store_before_the_snapshot():
    take = Archive._take

    def hasty(archive, *arguments):
        data = take(archive, *arguments)
        archive._hand_over(archive._core, archive._core.apply(commands.unkept))
        archive.secure_profiles()
        return data

    Archive._take = hasty


def leave_profiles_in_memory():
    ProfileStore.secure = lambda store, game, owners: None


def live(data, port, fight, operation, store, last_step, pipe, plant=None):
    """Sends down the pipe what people are told. It dies in the end, having said if it ran out of steps."""
    logging.disable()
    limits.SNAPSHOT_EVERY_S = _LINGER_S * 0.75
    if plant:
        plant()
    asyncio.run(_live(data, port, fight, operation, STORES[store], last_step, pipe))


async def _live(data, port, fight, operation, spoil, last_step, pipe):
    def step():
        if next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_audit(event, details):
        changes = event in ("os.rename", "os.remove") or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        if changes and str(details[0]).startswith(str(data)) and "grants" not in str(details[0]):
            step()

    def stepping(store, query):
        before = store._db.total_changes
        result = transact(store, query)
        if store._db.total_changes != before:
            step()
        return result

    def note_told(status=None):
        if (now := operation.told(server, fight, status)) and now not in told:
            told.append(now)
            pipe.send(now)
            step()

    steps, told = itertools.count(), []
    async with Server().serving(data, port) as server:
        server.say(fight.ann, "watch")
        await until(lambda: server.latest(fight.ann, "view"))
        spoil(data)
        transact, SqliteStore._transact = SqliteStore._transact, stepping
        sys.addaudithook(on_audit)
        server.on_message = note_told
        note_told(await operation.do(server, fight))
        await until(lambda: told)
        await asyncio.sleep(_LINGER_S)
        pipe.send("out of steps")
        os.kill(os.getpid(), signal.SIGKILL)
