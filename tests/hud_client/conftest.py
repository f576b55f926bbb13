import pytest

from tests.support.browser import browsing
from tests.support.live import LiveStack, write_game

# Calls yield only a harmless new kind, which leaves each test in charge of what happens.
GAME = """extends = "garage"
words.enter = "Enter the garage"
rules.protection_s = 0
rules.roll_call_s = 1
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
def stack(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    stack = LiveStack(folder / "data", *getattr(request.module, "FLAGS", ()), game=write_game(folder, GAME), rezzers=2)
    yield stack.start()
    stack.stop()


@pytest.fixture
def browser(stack):
    for someone in stack.state()["players"]:
        stack.admin("kick", player=someone["player"])
    stack.admin("clear")
    with browsing() as browser:
        yield browser
