"""Props and actions in the terminal HUD."""

import asyncio
import math

import numpy as np
import pytest

from rezhorde import Hud, Sandbox
from rezhorde.hud_client.sdk.view import Event, View
from rezhorde.hud_client.terminal import chart, panels
from rezhorde.hud_client.terminal.aim import AutoAim
from rezhorde.hud_client.terminal.app import TerminalHud
from rezhorde.hud_client.terminal.keys import Keys
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.wire import arrays
from rezhorde.protocol.wire.codec import Decoder
from rezhorde.protocol.wire.messages import PropNews, ToHud
from tests.support.boxes import write_package
from tests.support.rig import game_with
from tests.support.terminal import shows

GAME = """
props.door = { size_m = [1, 2], blocks = "all", health = 50, use = "[b]Open", look = { glyph = "H", color = "#aa5500" }}
map.props = [{ kind = "door", x = 101.5, y = 100 }]
actions.dash = { key = "shift", cooldown_s = 30 }
weapons.bomb = { color = "#123456", projectile.speed_mps = 9 }
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """Ann stands west of a door. One post is just behind it, and another is farther off to the south."""
    box = Sandbox(write_package(tmp_path_factory.mktemp("game"), GAME))
    box.player("Ann", 100, 100), box.spawn("post", 104, 100), box.spawn("post", 100, 108)
    box.advance(0.2)
    game, message = box._core.report.game, Decoder(ToHud)(next(box._core.views())[1])

    def view_with(door=None, **fields):
        props = Props(game)
        props.take(PropNews(since=0, revision=1, changed=[props.slots[0].model_copy(update=door)], emptied=[]))
        return game, View(message.model_copy(update=fields), game, [], props)

    return view_with


@pytest.mark.parametrize(
    ("door", "drawn"), [({}, "@ HH"), ({"solid": False}, "@ ''"), ({"solid": False, "hp": 0}, "@ ,,")]
)
def test_a_prop_is_drawn_as_closed_opened_or_broken(seen, door, drawn):
    assert drawn in chart.draw(*seen(door), [], 40, 10).plain


def test_a_prop_has_its_kinds_colour(seen):
    assert any("#aa5500" in span.style for span in chart.draw(*seen(), [], 40, 10).spans)


def test_a_weapons_projectile_has_its_colour(seen):
    flying = np.array([(1, 97, 100, 0, 0, arrays.GUN_KIND + 1)], arrays.PROJECTILE).tobytes()
    assert any("#123456" in span.style for span in chart.draw(*seen(projectiles=flying), [], 40, 10).spans)


def test_a_prompt_is_only_text(seen):
    assert " E  [b]Go  [2J now" in panels.status(*seen({"use": "[b]Go \x1b[2J\nnow"}), True).plain


@pytest.mark.parametrize(("cooldowns", "line"), [(None, "Q  dash: ready"), ({"dash": 2.2}, "Q  dash: 3 s")])
def test_an_action_shows_its_key_and_its_cooldown(seen, cooldowns, line):
    assert line in panels.status(*seen(cooldowns=cooldowns), True).plain


def test_the_help_line_lists_use_and_the_actions(seen):
    assert panels.banner(*seen(), True).plain.endswith("\nE use, Q dash")


@pytest.mark.parametrize(("what", "line"), [("prop_hit", None), ("prop_break", "The door broke")])
def test_the_log_tells_of_a_break_but_not_of_each_blow(seen, what, line):
    said = panels.log_line(*seen(), Event(1, what, 0, 0, 0, 0, 5, 0, 0, 3, "door"))
    assert (said and said.plain) == line


def test_auto_aim_passes_over_a_monster_only_while_a_prop_hides_it(seen):
    aim = AutoAim(seen()[0])
    angles = [aim.angle(seen(door)[1]) for door in ({}, {"solid": False}, {"blocks": "players"})]
    assert angles == pytest.approx([math.pi / 2, 0, 0], abs=0.01)


def test_an_action_keeps_its_key_unless_the_terminal_uses_it_or_cannot_see_it():
    wanted = {"dash": "shift", "throw": "q", "roll": "space", "heal": "f", "build": "1", "wave": "7"}
    keys = Keys(game_with(actions={name: {"key": key} for name, key in wanted.items()}))
    assert keys.actions == {"c": "dash", "q": "throw", "v": "roll", "g": "heal", "z": "build", "7": "wave"}


def test_a_game_without_props_or_actions_keeps_its_diagonals():
    assert Keys(game_with()).ways["e"] == 1 - 1j


SCRIPT = """
@script.on("use")
def open_door(game, event):
    event.prop.solid = False
"""


async def test_a_player_opens_a_door_and_dashes(launch, tmp_path):
    stack = launch(game=write_package(tmp_path, GAME + "map.entrances = [{ x = 100, y = 100 }]", SCRIPT))
    async with asyncio.timeout(60), Hud(stack.url, "Ann", auto_call=False) as hud:
        app = TerminalHud(hud, asyncio.Event())
        async with app.run_test(size=(100, 30)) as keys:
            await keys.press("enter")
            await shows(app, "#status", "E  [b]Open")
            await keys.press("e")
            await shows(app, "#map", "''")
            await keys.press("q")
            await shows(app, "#status", "dash: 2")
