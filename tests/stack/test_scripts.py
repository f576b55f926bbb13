import asyncio

from rezhorde import Hud
from tests.support.boxes import write_package
from tests.support.live import TOKEN, LiveStack, eventually

GREETING = """
@script.on("start")
def start(game, event):
    game.every(0.2, "greet")

@script.timer
def greet(game, event):
    game.banner("{}")
"""
TROUBLE = """
import pathlib, time

@script.on("enter")
def dawdle(game, event):
    game.send("report", {"name": event.player.name})
    time.sleep(0.02)

@script.on("enter")
def spin(game, event):
    while True:
        pass

@script.job
async def report(result):
    pathlib.Path(__file__).with_name("report.txt").write_text(result["name"])
"""


async def until(condition):
    return await asyncio.to_thread(eventually, condition)


async def test_a_save_is_played_at_once_and_a_broken_one_is_reported(tmp_path):
    game = write_package(tmp_path, "", GREETING.format("one"))
    stack = LiveStack(tmp_path / "data", "--watch", game=game).start()
    try:
        async with Hud(stack.url, "Ann") as hud:
            await hud.enter()
            post, run = stack.rez("post", 50, 50), hud.view.me.run
            await until(lambda: hud.view.board and hud.view.board.banner == "one")
            write_package(tmp_path, "gun.damage = 77", GREETING.format("two"))
            await until(lambda: hud.view.board and hud.view.board.banner == "two" and hud.game.gun.damage == 77)
            write_package(tmp_path, "gun.damage = 'much'", GREETING.format("three"))
            await until(lambda: "gun.damage" in stack.up.output)
            assert (hud.view.active, hud.view.me.run, hud.view.board.banner) == (True, run, "two")
            assert post in stack.monsters()

            script = tmp_path / "script.py"
            script.write_text("def broken(:")
            write_package(tmp_path, 'script = "script.py"')
            await until(lambda: "script.py:1" in stack.up.output)
    finally:
        stack.stop()


async def test_a_slow_or_endless_handler_shows_and_a_job_runs_off_the_tick(tmp_path):
    stack = LiveStack(tmp_path / "data", game=write_package(tmp_path, "", TROUBLE)).start()
    try:
        async with Hud(stack.url, "Ann") as hud:
            await hud.enter()
            await until((tmp_path / "report.txt").exists)
            troubles = stack.state()["script"]
            assert troubles["slow"]["handler"] == "spin" and "switched off" in troubles["error"]
            metrics = stack.request("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})[1]
            assert 'slow_handlers_total{game="game"} 2' in metrics
            assert hud.view.active
    finally:
        stack.stop()
