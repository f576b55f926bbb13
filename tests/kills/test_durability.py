"""What someone was told has happened outlasts a kill at any step, or they were told that it failed."""

import asyncio
import contextlib
import itertools
import multiprocessing
import shutil
import signal
import socket

import pytest

from tests.kills import victim
from tests.kills.grants import GRANTS
from tests.kills.operations import OPERATIONS
from tests.kills.server import Server

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload([victim.__name__])
# Every run tries these pairs. `-m release` tries the others.
QUICK = {"result": "locked", "closing": "full", "message": "working"}
# A grant is tied to its cause by a snapshot, which needs room on the disk.
STORES_WITH_ROOM = ("working", "slow", "locked")


def cases(operations, stores):
    return [
        pytest.param(operation, store, marks=() if QUICK.get(operation) == store else pytest.mark.release)
        for operation, store in itertools.product(operations, stores)
        # No new login is given out while the database is locked.
        if (operation, store) != ("rejoining", "locked")
    ]


@pytest.fixture(scope="module")
def port():
    """It stays bound without listening, so that no other worker is given it between two servers."""
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def kill_at_each_step(tmp_path, port, request):
    """Gives what people had last been told, at each kill."""

    async def run(operation, store, **faults):
        async with Server().serving(tmp_path / "before", port) as server:
            fight = await operation.set_up(server)
        disk = request.getfixturevalue("small_disk") if store == "full" else tmp_path
        told_at_each, finished = [], False
        while not finished:
            step = len(told_at_each)
            data = shutil.copytree(tmp_path / "before", disk / f"{tmp_path.name}-step-{step}")
            told, finished = killed(data, port, fight, operation, store, step, **faults)
            (data / "filler").unlink(missing_ok=True)
            operation.check_files(data)
            async with restarted(data, port) as server:
                await operation.check(server, fight, told)
            shutil.rmtree(data, ignore_errors=True)
            told_at_each.append(told)
        return told_at_each

    return run


def killed(*arguments, **faults):
    reader, writer = _forks.Pipe(duplex=False)
    process = _forks.Process(target=victim.live, args=(*arguments, writer), kwargs=faults)
    process.start()
    writer.close()
    said = [None]
    with reader, contextlib.suppress(EOFError):
        while True:
            said.append(reader.recv())
    process.join()
    assert process.exitcode == -signal.SIGKILL
    finished = said[-1] == "out of steps"
    return said[-2 if finished else -1], finished


@contextlib.asynccontextmanager
async def restarted(data, port):
    async with Server().serving(data, port) as server:
        while "\nrezhorde_unwritten_runs 0" not in await server.metrics():
            await asyncio.sleep(0.005)
        yield server


@pytest.mark.parametrize(("operation", "store"), cases(OPERATIONS, victim.STORES))
async def test_what_was_told_holds_after_a_kill_at_each_step(kill_at_each_step, operation, store):
    first, *_, last = await kill_at_each_step(OPERATIONS[operation], store)
    succeeded = last["kept"] if isinstance(last, dict) else last == 200
    assert first is None and succeeded == (store != "unwritable")


async def test_a_journal_that_keeps_nothing_is_caught(kill_at_each_step):
    with pytest.raises(ExceptionGroup) as caught:
        await kill_at_each_step(OPERATIONS["kick"], "locked", plant=victim.forget_the_journal)
    assert caught.group_contains(AssertionError, match="they were told 200")


@pytest.mark.parametrize(("grant", "store"), cases(GRANTS, STORES_WITH_ROOM))
async def test_a_grant_is_neither_lost_nor_doubled_by_a_kill_at_any_step(kill_at_each_step, grant, store):
    first, *_, last = await kill_at_each_step(GRANTS[grant], store)
    assert first is None and last in (200, "kept")


@pytest.mark.release
async def test_a_profile_that_is_stored_before_its_snapshot_is_caught(kill_at_each_step):
    with pytest.raises(ExceptionGroup) as caught:
        await kill_at_each_step(GRANTS["message"], "working", plant=victim.store_before_the_snapshot)
    assert caught.group_contains(AssertionError, match="'bought': 2")


@pytest.mark.release
async def test_a_result_that_is_stored_without_its_profile_is_caught(kill_at_each_step):
    with pytest.raises(AssertionError, match="without its profile"):
        await kill_at_each_step(GRANTS["leaving"], "locked", plant=victim.leave_profiles_in_memory)
