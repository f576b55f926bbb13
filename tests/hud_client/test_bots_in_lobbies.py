"""Bots in a game that demands a hat, and `simulate` with its options."""

import pytest

from tests.hud_client.test_lessons import has_scored, played, simulate
from tests.support.boxes import write_package
from tests.support.live import ROOT, LiveStack, eventually

GAME = """
rules.max_players = 2
options.prize.choices = [7, 11, "12", "gold", true]
"""
SCRIPT = """
@script.on("join")
def offer(game, event):
    game.shown["word"] = "hello"
    event.player.shown["menus"] = [{"type": "hat", "choices": [{"value": "crown", "locked": True}, {"value": "cap"}]}]

@script.message("hat")
def wear(game, event):
    event.player.shown["hat"] = event.data

@script.message("say")
def hear(game, event):
    game.state["said"] = event.data

@script.on("entering")
def dress_code(game, event):
    if event.player.shown.get("hat") != "cap":
        event.refusal = "You need a cap"

@script.on("enter")
def reward(game, event):
    game.award(event.player, {7: 7, 11: 11, "12": 12, "gold": 13, True: 14}[game.room.options["prize"]])
"""
FROM_THE_DOCS = (ROOT / "docs/bots.md").read_text().split("```python\n")[2].split("```")[0]


def hat_game(folder, lessons=None):
    if lessons:
        (folder / "bots.py").write_text(lessons)
    return write_package(folder, GAME, SCRIPT)


@pytest.mark.parametrize("still", [False, True])
def test_a_bot_chooses_before_it_enters(tmp_path, still):
    assert len(played(hat_game(tmp_path, FROM_THE_DOCS), 1, still=still).players) == 1


def test_a_live_bot_chooses_before_it_enters(tmp_path):
    with LiveStack(tmp_path / "data", "--bots", 1, game=hat_game(tmp_path, FROM_THE_DOCS)) as stack:
        eventually(lambda: has_scored(stack))


def test_a_refused_bot_prepares_again_and_takes_its_memory_into_the_run(tmp_path):
    lessons = """
def prepare(bot):
    bot.memory["tries"] = bot.memory.get("tries", 0) + 1
    bot.send("hat", "cap" if bot.shown_to_me.get("hat") else "crown")

def play(bot):
    bot.send("say", [bot.shown["word"], bot.memory["tries"]])
"""
    assert played(hat_game(tmp_path, lessons), 4).state["said"] == ["hello", 2]


def test_simulate_soon_says_why_no_bot_got_a_run(tmp_path):
    result = simulate(hat_game(tmp_path, "def prepare(bot):\n    bot.send('hats')"), "--limit", 86_400, "--players", 2)
    assert result.exit_code == 1
    assert all(words in result.output for words in ("You need a cap", "did you mean 'hat'?", "no bot got a run"))


def test_simulate_reports_those_that_were_let_in(tmp_path):
    lessons = "def prepare(bot):\n    bot.send('hat', 'cap' if bot.view.me.id % 2 else 'crown')"
    result = simulate(hat_game(tmp_path, lessons), "--limit", 2, "--players", 2)
    assert result.exit_code == 0 and "1 runs" in result.output and "You need a cap" in result.output


@pytest.mark.parametrize(("value", "points"), [("11", 11), ('"12"', 12), ("gold", 13), ("true", 14)])
def test_simulate_takes_the_rooms_options(tmp_path, value, points):
    result = simulate(hat_game(tmp_path, FROM_THE_DOCS), "--limit", 1, "--option", f"prize={value}")
    assert f"points            {points}" in result.output


@pytest.mark.parametrize(
    ("flag", "value", "told"),
    [
        ("--option", "prize", "should be NAME=VALUE"),
        ("--option", "prise=7", "did you mean 'prize'?"),
        ("--option", "prize=NaN", "should be one of 7, 11"),
        ("--players", 3, "max_players = 2"),
    ],
)
def test_simulate_refuses_what_the_game_does_not_offer(tmp_path, flag, value, told):
    result = simulate(hat_game(tmp_path), flag, value)
    assert result.exit_code == 2 and told in result.output
