import textwrap

import pytest
from click.testing import CliRunner

from rezhorde.authoring.game_file import load_game
from rezhorde.authoring.lessons import built_in_lessons, load_lessons
from rezhorde.authoring.packages import load_package
from rezhorde.authoring.simulation import Cluster
from rezhorde.cli.main import cli
from rezhorde.server.core import commands
from tests.support.boxes import write_package
from tests.support.live import ROOT, LiveStack, Process, eventually

# A wall with a door at its far end, and a bell behind it.
GAME = """
actions.wave = {}
props.door = { blocks = "all", use = "Open" }
props.bell = { blocks = "all", use = "Ring" }
[map]
width_m = 40
height_m = 30
entrances = [{ x = 5, y = 5 }]
pads = [{ x = 1, y = 27, w = 2, h = 2 }]
walls = [{ x = 20, y = 0, w = 1, h = 27 }]
props = [{ kind = "door", x = 20, y = 27, w = 1, h = 3 }, { kind = "bell", x = 23, y = 5 }]
"""
SCRIPT = """
@script.on("call")
def nothing(game, event):
    event.kinds = []

@script.on("use")
def use(game, event):
    game.state[event.prop.kind] = True
    game.award(event.player, 7)
    game.remove(event.prop)

@script.on("action")
def act(game, event):
    game.state[event.action] = True
"""
RING = """
def play(bot):
    for prop in reversed(bot.view.props):
        if bot.go_to(prop):
            if bot.view.usable == prop:
                bot.use()
            return
"""


def taught_game(folder, lessons):
    (folder / "bots.py").write_text(textwrap.dedent(lessons).lstrip("\n"))
    return write_package(folder, GAME, SCRIPT)


def played(path, seconds, bots=1, still=False):
    package = load_package(path)
    cluster = Cluster(package.game, 1, script=package.script, lessons=load_lessons(path))
    cluster.add_rezzer()
    for _ in range(bots):
        cluster.add_bot(still)
    while cluster.now_s < seconds:
        cluster.step()
    return cluster.main.apply(commands.game_handle)


def simulate(path, *more):
    return CliRunner().invoke(cli, ["simulate", str(path), "--runs", "1", "--limit", "15", *map(str, more)])


def test_a_bot_goes_to_what_it_can_reach_and_through_the_door_that_it_opens(tmp_path):
    assert list(played(taught_game(tmp_path, RING), 15).state) == ["door", "bell"]


def test_a_bot_goes_to_a_place(tmp_path):
    (bot,) = played(taught_game(tmp_path, "def play(bot):\n    bot.go_to(3, 20)"), 5).players
    assert (bot.x, bot.y) == pytest.approx((3, 20), abs=1)


@pytest.mark.parametrize(("place", "reached"), [("19, 5", True), ("21.5, 5", False), ("-9, 5", False)])
def test_a_bot_knows_what_it_can_reach(tmp_path, place, reached):
    lessons = f"def play(bot):\n    if bot.can_reach({place}):\n        bot.act('wave')"
    assert ("wave" in played(taught_game(tmp_path, lessons), 1).state) == reached


def test_a_bots_memory_lasts_from_think_to_think(tmp_path):
    lessons = "def play(bot):\n    if bot.memory.get('seen'):\n        bot.act('wave')\n    bot.memory['seen'] = True"
    assert "wave" in played(taught_game(tmp_path, lessons), 1).state


def test_a_still_bot_is_not_taught(tmp_path):
    assert played(taught_game(tmp_path, "def play(bot):\n    bot.act('wave')"), 1, still=True).state == {}


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("bot.act('wav')", "did you mean 'wave'?"),
        ("bot.go_to(None)", "a place should be"),
        ("bot.go_to(float('nan'), 2)", "a place should be"),
        ("raise KeyError(bot.view.me.id)", "KeyError"),
        ("if", "SyntaxError"),
    ],
)
def test_a_mistake_is_told_once_with_its_line_and_the_bots_play_on(tmp_path, caplog, line, told):
    bots = played(taught_game(tmp_path, f"def play(bot):\n    {line}"), 2, bots=2).players
    (message,) = caplog.messages
    assert message.startswith(f"{tmp_path / 'bots.py'}:2: ") and told in message
    assert all(abs(bot.x - 5) > 1 for bot in bots)


def test_a_bots_py_that_is_a_program_of_its_own_is_not_run(tmp_path, caplog):
    assert simulate(taught_game(tmp_path, "raise SystemExit('run')\nasync def play(hud): ...")).exit_code == 0
    assert "has no `def play(bot):`" in caplog.text


def test_a_program_with_a_play_of_its_own_is_not_run(tmp_path):
    (tmp_path / "bots.py").write_text("def play(url, name):\n    pass\nraise SystemExit(3)\n")
    assert not load_lessons(tmp_path / "game.toml").failures


def test_simulate_finds_the_lessons_beside_the_game(tmp_path):
    assert "points            14" in simulate(taught_game(tmp_path, RING)).output


def test_simulate_fails_for_a_mistake_in_the_lessons_that_it_is_given(tmp_path):
    (tmp_path / "other.py").write_text("def play(bot):\n    1 / 0")
    assert simulate(taught_game(tmp_path, RING), "--lessons", tmp_path / "other.py").exit_code == 1


def test_a_served_game_gets_built_in_lessons_only_if_it_is_that_game(tmp_path):
    own = load_game(write_package(tmp_path, 'name = "holdout"\n' + GAME))
    assert built_in_lessons(load_game("holdout")) and not built_in_lessons(own)


def test_holdouts_bots_buy_a_door_without_a_mistake(caplog):
    game = played("holdout", 60, bots=2)
    assert sum(prop.kind == "door" for prop in game.props) < 5 and not caplog.messages


def test_holdouts_bots_take_different_classes():
    game = played("holdout", 1, bots=3)
    assert len(game.players) == 3 and set(game.shown["tags"].values()) == {"Soldier", "Medic", "Scout"}


def test_the_worked_case_in_the_docs_rings_the_bell(tmp_path):
    lessons = (ROOT / "docs/bots.md").read_text().split("```python\n")[1].split("```")[0]
    assert "bell" in played(taught_game(tmp_path, lessons), 15).state


def has_scored(stack):
    return any(player.get("points") for player in stack.state()["players"])


def test_up_teaches_its_bots(tmp_path):
    with LiveStack(tmp_path / "data", "--bots", 1, game=taught_game(tmp_path, RING)) as stack:
        eventually(lambda: has_scored(stack))


def test_the_bots_command_takes_a_file_of_lessons(tmp_path):
    with (
        LiveStack(tmp_path / "data", game=taught_game(tmp_path, RING)) as stack,
        Process("bots", "--url", stack.url, "--lessons", tmp_path / "bots.py"),
    ):
        eventually(lambda: has_scored(stack))
