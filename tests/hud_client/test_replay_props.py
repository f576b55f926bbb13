"""Props on the replay page and on the console's map."""

import pytest
from playwright.sync_api import expect

from tests.support.boxes import write_package
from tests.support.live import LiveStack, eventually
from tests.support.plain import Player

GAME = """
props.door = { size_m = [2, 4], blocks = "all", look = { shape = "door", color = "#ff00ff" } }
props.crate = { size_m = 2, blocks = "all", health = 40 }
[map]
width_m = 40
height_m = 30
pad_grid_m = 10
entrances = [{ x = 20, y = 15 }]
props = [
    { kind = "door", x = 26, y = 15, name = "<b>east</b>" },
    { kind = "crate", x = 14, y = 12 },
    { kind = "crate", x = 14, y = 18 },
]
"""
SCRIPT = """
@script.on("start")
def begin(game, event):
    game.after(3, "change")

@script.timer
def change(game, event):
    door, hurt, broken = game.props
    door.solid = False
    game.hurt(hurt, 10)
    game.hurt(broken, 40)
"""
DOOR_SHARE = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let i = 0; i < data.length; i += 4) count += Math.min(data[i], data[i + 2]) > data[i + 1] + 100;
  return count / (canvas.width * canvas.height);
}"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("props")
    with LiveStack(folder / "data", game=write_package(folder, GAME, SCRIPT)) as stack:
        yield stack


def test_a_replay_shows_a_door_as_it_was_after_seeking_either_way(stack, browser, tmp_path):
    with Player(stack, "Ann") as ann:
        ann.enter()
        eventually(lambda: ann.me()["run_s"] > 7)
        stack.admin("kick", player=stack.state()["players"][0]["player"])
    (listed,) = eventually(lambda: [one for one in stack.try_admin("replays")[1]["replays"] if not one["live"]])
    page = browser.open(f"{stack.url}{listed['replay']}&t=1", viewport={"width": 900, "height": 600})
    scene = page.locator("#scene")
    shut = eventually(lambda: scene.evaluate(DOOR_SHARE))
    page.screenshot(path=tmp_path / "shut.png")
    page.locator("#seek").fill("6")
    page.select_option("#whose", "all")
    expect(page.locator("#hurts")).to_contain_text("The crate broke")
    eventually(lambda: scene.evaluate(DOOR_SHARE) < shut * 0.2)
    page.screenshot(path=tmp_path / "open.png")
    page.locator("#seek").fill("2.6")
    eventually(lambda: scene.evaluate(DOOR_SHARE) > shut * 0.6)
    page.locator("#seek").fill("3.5")
    eventually(lambda: scene.evaluate(DOOR_SHARE) < shut * 0.2)


def test_the_console_draws_a_door_and_tells_its_state(stack, console, tmp_path):
    arena = console.locator("#map")
    with Player(stack, "Bob") as bob:
        bob.enter()
        stack.admin("pause", on=True)
        shut = eventually(lambda: (share := arena.evaluate(DOOR_SHARE)) > 0.005 and share)
        stack.admin("pause", on=False)
        console.check("#tool-inspect")
        size = arena.bounding_box()
        arena.click(position={"x": size["width"] * 26 / 40, "y": size["height"] / 2})
        expect(console.locator("#inspected")).to_have_text('Prop 1: door "<b>east</b>", open')
        assert arena.evaluate(DOOR_SHARE) < shut / 4
        console.screenshot(path=tmp_path / "console.png", full_page=True)
