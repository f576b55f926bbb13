import asyncio

import pytest

from rezhorde.server.rooms.downbeat import Downbeat


def tick(log, room, failure=None):
    log.append(f"{room} rules")
    if failure:
        raise failure(room)
    asyncio.get_running_loop().call_soon(log.append, "the loop")
    yield
    log.append(f"{room} views")


async def test_rooms_that_are_due_together_go_abreast_and_nothing_comes_between():
    downbeat, log = Downbeat(), []
    await asyncio.gather(downbeat.play(tick(log, "a"), 0.3, 0), downbeat.play(tick(log, "b"), 0.1 + 0.2, 0))
    assert [entry.split()[1] for entry in log] == ["rules", "rules", "views", "views", "loop", "loop"]


@pytest.mark.parametrize("failure", [ValueError, asyncio.CancelledError, KeyboardInterrupt])
async def test_a_room_that_fails_or_is_halted_holds_up_no_other(failure):
    downbeat, log = Downbeat(), []
    ticks = [tick(log, "failing", failure), tick(log, "halted"), tick(log, "good")]
    failing, halted, good = [asyncio.create_task(downbeat.play(steps, 1, 0.01)) for steps in ticks]
    await asyncio.sleep(0)
    halted.cancel()
    await asyncio.wait([failing, halted, good])
    assert "failing" in str(failing.exception())
    assert sorted(log) == ["failing rules", "good rules", "good views", "the loop"]


async def test_a_room_that_is_halted_in_its_own_tick_holds_up_no_other():
    def halting():
        halted.cancel()
        yield from ()

    downbeat, log = Downbeat(), []
    halted = asyncio.create_task(downbeat.play(halting(), 1, 0))
    await downbeat.play(tick(log, "good"), 1, 0.01)
    assert "good views" in log
