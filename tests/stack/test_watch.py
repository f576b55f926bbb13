"""`up --watch`: what a save does to the running fight."""

import itertools

import pytest

from rezhorde import Hud
from tests.support.boxes import write_package
from tests.support.live import LiveStack, until

GREET_EVERY_S = 0.2
_greetings = (f"greeting {number}" for number in itertools.count())


def greeter(greeting):
    return f"""
        @script.on("start")
        def start(game, event):
            game.every({GREET_EVERY_S}, "greet")

        @script.timer
        def greet(game, event):
            game.banner({greeting!r})
    """


def banner(hud):
    return hud.view.board and hud.view.board.banner


async def save_and_see(folder, hud, game=""):
    """Saves a script with a new greeting, and returns the greeting once the HUD shows it."""
    greeting = next(_greetings)
    write_package(folder, game, greeter(greeting))
    await until(lambda: banner(hud) == greeting)
    return greeting


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("watch")


@pytest.fixture(scope="module")
def offered(tmp_path_factory):
    return tmp_path_factory.mktemp("offered")


@pytest.fixture(scope="module")
def stack(folder, offered):
    game, other = write_package(folder, "", greeter("hello")), write_package(offered, 'name = "other"', greeter("hi"))
    with LiveStack(folder / "data", "--watch", "--offer", str(other), game=game) as stack:
        yield stack


@pytest.fixture
async def hud(stack):
    stack.admin("clear")
    async with Hud(stack.url, "Ann") as hud:
        await hud.enter()
        await until(lambda: banner(hud))
        yield hud


async def test_a_saved_script_is_played_at_once(folder, hud):
    write_package(folder, "", greeter("saved"))
    await until(lambda: banner(hud) == "saved")


async def test_a_saved_game_file_is_played_at_once(folder, hud):
    await save_and_see(folder, hud, "gun.damage = 77")
    await until(lambda: hud.game.gun.damage == 77)


async def test_a_save_keeps_the_run_and_the_monsters(stack, folder, hud):
    post = stack.rez("post", 50, 50)
    run = hud.view.me.run
    await save_and_see(folder, hud, "gun.damage = 55")
    assert (hud.view.active, hud.view.me.run) == (True, run)
    assert post in stack.monsters()


async def test_a_broken_game_file_is_reported_with_its_key(stack, folder):
    logged = len(stack.up.output)
    write_package(folder, "gun.damage = 'much'", greeter("hello"))
    await until(lambda: "gun.damage" in stack.up.output[logged:])


async def test_a_broken_script_is_reported_with_its_line(stack, folder):
    logged = len(stack.up.output)
    (folder / "script.py").write_text("def broken(:")
    write_package(folder, 'script = "script.py"')
    await until(lambda: "script.py:1" in stack.up.output[logged:])


async def test_a_broken_save_leaves_the_last_good_one_in_play(stack, folder, hud):
    greeting = await save_and_see(folder, hud)
    post = stack.rez("post", 50, 50)
    run = hud.view.me.run
    logged = len(stack.up.output)
    write_package(folder, "gun.damage = 'much'", greeter("not to be seen"))
    await until(lambda: "gun.damage" in stack.up.output[logged:])
    # By this game time the new script would have greeted, had it been put in play.
    later_s = stack.state()["time_s"] + 2 * GREET_EVERY_S
    await until(lambda: hud.view.time_s > later_s)
    assert (hud.view.active, hud.view.me.run, banner(hud)) == (True, run, greeting)
    assert post in stack.monsters()


async def test_a_broken_save_is_in_the_consoles_state_until_it_is_mended(stack, folder, hud):
    write_package(folder, "gun.range_m = 'far'", greeter("hello"))
    await until(lambda: any("gun.range_m" in save["error"] for save in stack.state()["broken_saves"]))
    await save_and_see(folder, hud)
    assert stack.state()["broken_saves"] == []


async def test_an_offered_game_is_reloaded_in_its_rooms(stack, offered):
    room = stack.admin("rooms", game="other")["room"]
    async with Hud(stack.url, "Bob", room=room) as hud:
        await hud.enter()
        await save_and_see(offered, hud, 'name = "other"')


async def test_what_a_saved_script_opens_at_its_top_works_in_its_handlers(folder, hud):
    script = """
        import sqlite3
        database = sqlite3.connect(":memory:")

        @script.timer
        def greet(game, event):
            game.banner(database.execute("select 'from the database'").fetchone()[0])
    """
    write_package(folder, "", script)
    await until(lambda: banner(hud) == "from the database")
