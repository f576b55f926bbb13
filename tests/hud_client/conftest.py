import pytest
from playwright.sync_api import expect

from tests.support.browser import browsing, chromium
from tests.support.live import TOKEN, LiveStack, write_game

# Calls yield only a harmless new kind, and the arena never clears itself, so each test is in charge of what happens.
GAME = """extends = "garage"
words.enter = "Enter the garage"
rules.protection_s = 0
rules.roll_call_s = 1
rules.reset_s = 0
ramp.health_per_min = 0
[kinds]
zombie.weight = 0
skeleton.weight = 0
mummy.weight = 0
ripper = { weight = 0, damage = 500 }
wraith.weight = 0
vampire.weight = 0
slab_warden.weight = 0
lawn_gnome = { health = 24, speed_mps = 0, damage = 0, cooldown_s = 1, look = { shape = "star", color = "#ff00ff" } }
"""


@pytest.fixture(scope="module")
def rezzers():
    return 1


@pytest.fixture(scope="module")
def stack(request, tmp_path_factory, rezzers):
    folder = tmp_path_factory.mktemp("pages")
    flags = getattr(request.module, "FLAGS", ())
    with LiveStack(folder / "data", *flags, game=write_game(folder, GAME), rezzers=rezzers) as stack:
        yield stack


@pytest.fixture(scope="module")
def one_chromium():
    """Saves each test a launch. Its pages still share nothing with another test's."""
    with chromium():
        yield


@pytest.fixture
def vacant(stack, rezzers):
    """Rids the stack of an earlier test's players, monsters, drains and pause."""
    state = stack.state()
    for someone in state["players"]:
        stack.admin("kick", player=someone["player"])
    for rezzer in state["rezzers"]:
        if rezzer["state"] == "drained":
            stack.admin("drain", rezzer=rezzer["id"], on=False)
    if state["paused"]:
        stack.admin("pause", on=False)
    stack.admin("clear")
    stack.await_rezzers(rezzers)


@pytest.fixture
def browser(vacant, one_chromium):
    with browsing() as browser:
        yield browser


@pytest.fixture
def console(stack, browser):
    page = browser.open(f"{stack.url}/admin", viewport={"width": 1100, "height": 700})
    page.fill("#token", TOKEN)
    page.keyboard.press("Enter")
    expect(page.locator("#map")).to_be_visible()
    return page
