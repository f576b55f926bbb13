import asyncio

from rezhorde.server.rooms.downbeat import Downbeat


def tick(log, room, fails=False):
    log.append(f"{room} rules")
    if fails:
        raise ValueError(room)
    asyncio.get_running_loop().call_soon(log.append, "the loop")
    yield
    log.append(f"{room} views")


async def test_rooms_that_are_due_together_go_abreast_and_nothing_comes_between():
    downbeat, log = Downbeat(), []
    await asyncio.gather(downbeat.play(tick(log, "a"), 0.3, 0), downbeat.play(tick(log, "b"), 0.1 + 0.2, 0))
    assert log == ["a rules", "b rules", "a views", "b views", "the loop", "the loop"]


async def test_a_room_that_fails_or_is_halted_holds_up_no_other():
    downbeat, log = Downbeat(), []
    ticks = [tick(log, "failing", fails=True), tick(log, "halted"), tick(log, "good")]
    failing, halted, good = [asyncio.create_task(downbeat.play(steps, 1, 0.01)) for steps in ticks]
    await asyncio.sleep(0)
    halted.cancel()
    await asyncio.wait([failing, halted, good])
    assert str(failing.exception()) == "failing"
    assert log == ["failing rules", "good rules", "good views", "the loop"]
