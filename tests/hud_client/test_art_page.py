"""A game's own sprites and sounds, in play and in a replay. Each frame is one colour, which the tests count."""

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.support.art import write_picture, write_sound
from tests.support.boxes import write_package
from tests.support.browser import PHONE
from tests.support.live import LiveStack, eventually

GAME = """
player.look = { image = "hero.png", width_m = 4 }
gun = { sound = "gun.wav", pellets = 5, spread_deg = 10, shots_per_s = 0.5, damage = 0.01 }
actions.finish.key = "f"
effects.boom = { look = { image = "boom.png", fps = 0.1 }, sound = "boom.wav" }
[kinds.slime]
health = 10
speed_mps = 0
damage = 0
cooldown_s = 1
weight = 0
note = "Sticky"
sound = "slime.wav"
blast = { radius_m = 1, damage = 0, effect = "boom" }
look = { image = "slime.png", frame = [16, 16], width_m = 4, fps = 0.1, animations = { idle = [0], die = [1] } }
[props.door]
blocks = "all"
use = "Open"
sound = "door.wav"
look = { image = "door.png", frame = [16, 16], animations = { idle = [0], open = [1] }, color = "#ff00ff" }
[map]
width_m = 40
height_m = 30
pad_grid_m = 10
entrances = [{ x = 20, y = 15 }]
props = [{ kind = "door", x = 18, y = 16.5, w = 4, h = 4 }]
"""
SCRIPT = """
@script.on("call")
def bring_none(game, event):
    event.kinds = []

@script.on("use")
def open_door(game, event):
    event.prop.solid = False

@script.on("action")
def finish(game, event):
    for monster in game.monsters:
        game.hurt(monster, 100)
"""
BACK, FRONT, SLIME, DYING = (0, 40, 255), (0, 255, 255), (0, 255, 0), (255, 0, 99)
SHUT, OPEN, BOOM, REDRAWN = (255, 128, 0), (99, 0, 255), (255, 255, 0), (0, 128, 99)
SOUND_S = {"gun": 0.2, "door": 0.3, "boom": 0.4, "slime": 20}
# Its area in square metres, of the 1400 that a screen shows, and its mean place as a share of the canvas's width.
PATCH = """(canvas, [colour, slack]) => {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  let count = 0, across = 0;
  for (let i = 0; i < data.length; i += 4) {
    if (colour.some((value, part) => Math.abs(data[i + part] - value) > slack)) continue;
    count++;
    across += (i / 4) % width;
  }
  return { m2: (1400 * count) / (width * height), x: across / count / width };
}"""
LISTEN = """{
  window.heard = [];
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function (...given) {
    if (!this.loop) heard.push(Math.round(this.buffer.duration * 10) / 10);
    start.apply(this, given);
  };
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (to) {
    if (to instanceof AudioDestinationNode) connect.call(this, (window.meter ??= new AnalyserNode(this.context)));
    return connect.call(this, to);
  };
  window.sounding = () => {
    const wave = new Float32Array(meter.fftSize);
    meter.getFloatTimeDomainData(wave);
    return wave.some(Boolean);
  };
}"""


def write_stripes(path, *colors, width=16):
    picture = Image.new("RGB", (width * len(colors), 16))
    for number, color in enumerate(colors):
        picture.paste(color, (width * number, 0, width * (number + 1), 16))
    picture.save(path)


def patch(page, color, slack=0, canvas="#scene"):
    return page.locator(canvas).evaluate(PATCH, [color, slack])


def shows(page, color, m2):
    """Signs cover a little of a sprite."""
    return eventually(lambda: 0.8 * m2 < patch(page, color)["m2"] < 1.1 * m2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("art")


@pytest.fixture(scope="module")
def stack(folder):
    write_stripes(folder / "hero.png", BACK, FRONT, width=8)
    write_stripes(folder / "slime.png", SLIME, DYING)
    write_stripes(folder / "door.png", SHUT, OPEN)
    write_picture(folder / "boom.png", color=BOOM)
    for name, seconds in SOUND_S.items():
        write_sound(folder / f"{name}.wav", seconds)
    with LiveStack(folder / "data", "--watch", game=write_package(folder, GAME, SCRIPT)) as stack:
        yield stack


def test_sprites_and_sounds_follow_what_happens_in_play_and_in_its_replay(stack, browser):
    page = browser.enter(stack.url, "Ann", prepare=lambda page: page.add_init_script(LISTEN))
    expect(page.locator("#loading")).to_be_hidden()
    # The door is lower than the player, and covers half a metre of them.
    shows(page, SHUT, 16)
    shows(page, FRONT, 7)
    page.mouse.move(600, 240)
    eventually(lambda: patch(page, FRONT)["x"] > 0.5)
    page.mouse.move(40, 240)
    eventually(lambda: patch(page, FRONT)["x"] < 0.5)
    page.keyboard.press("Space", delay=100)
    eventually(lambda: page.evaluate("heard"))

    page.keyboard.press("e")
    # Open, it lies under the player.
    shows(page, OPEN, 14)
    stack.rez("slime", 28, 10)
    eventually(lambda: patch(page, SLIME, slack=70)["m2"] > 12)
    assert patch(page, SLIME, canvas="#help-bestiary li:has-text('Sticky') canvas")["m2"] == 1400
    page.keyboard.press("f")
    shows(page, BOOM, 4)
    shows(page, DYING, 12)
    assert sorted(page.evaluate("heard")) == sorted(SOUND_S.values())

    assert page.evaluate("sounding()")
    page.keyboard.press("m")
    eventually(lambda: not page.evaluate("sounding()"), 5)

    stack.admin("kick", player=stack.state()["players"][0]["player"])
    (listed,) = eventually(lambda: [one for one in stack.try_admin("replays")[1]["replays"] if not one["live"]])
    page.goto(f"{stack.url}{listed['replay']}&t=0")
    shows(page, SHUT, 16)
    page.locator("#seek").press("End")
    eventually(lambda: patch(page, OPEN)["m2"] > 10)


def test_shapes_stand_in_while_a_file_loads_and_if_it_fails_until_it_is_saved_anew(stack, folder, browser):
    held = []
    door = stack.request("/api/game")[1]["art"]["door.png"]
    page = browser.enter(
        stack.url,
        "Bob",
        prepare=lambda page: page.route(f"**{door}", lambda route: held.append(route)),
        viewport={"width": 320, "height": 568},
        **PHONE,
    )
    shows(page, FRONT, 8)
    bar = page.locator("#loading")
    expect(bar).to_be_in_viewport()
    expect(bar).to_have_js_property("value", 7 / 8)

    held[0].fulfill(body="no picture")
    expect(bar).to_be_hidden()
    assert patch(page, (255, 0, 255), slack=100)["m2"] > 1 and patch(page, SHUT)["m2"] == 0

    write_stripes(folder / "door.png", REDRAWN, REDRAWN)
    eventually(lambda: patch(page, REDRAWN)["m2"] > 10)
