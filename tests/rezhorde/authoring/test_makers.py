"""What a game's maker does at the command line."""

import re
import subprocess
import sys

import pytest

from rezhorde.authoring.game_file import GameFileError, load_game
from tests.support.boxes import write_package
from tests.support.live import ROOT, run, write_game


def run_pytest(folder):
    return subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, capture_output=True, text=True)


def test_the_tutorial_leads_from_init_to_a_tested_splitting_monster(tmp_path):
    assert run("init", tmp_path).returncode == 0
    page = (ROOT / "docs/games.md").read_text(encoding="utf-8")
    samples = re.findall(r"^```\w+\n# Add to (\S+)\n(.*?)```", page, re.DOTALL | re.MULTILINE)
    assert [name for name, _ in samples] == ["game.toml", "script.py", "test_game.py"]
    for name, text in samples:
        with (tmp_path / name).open("a") as file:
            file.write("\n" + text)
    checked = run("check", tmp_path / "game.toml")
    assert (checked.returncode, checked.stderr) == (0, "")
    assert "2 passed" in run_pytest(tmp_path).stdout


def test_init_starts_with_a_tiled_map_and_a_sprite(tmp_path):
    assert run("init", tmp_path).returncode == 0
    game = load_game(tmp_path)
    assert game.map.walls and game.map.pads
    assert game.kinds["cave_spider"].look.image in game.art


@pytest.mark.parametrize("name", ["spider.png", "game.schema.json"])
def test_init_writes_nothing_if_one_of_its_files_is_there(tmp_path, name):
    (tmp_path / name).write_text("mine")
    refused = run("init", tmp_path)
    assert refused.returncode == 2 and name in refused.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "mine"}


def test_the_script_manuals_samples_load(tmp_path):
    """The recipes need their own game files, and tests/docs plays them."""
    manual = (ROOT / "docs/scripts.md").read_text(encoding="utf-8")
    samples = re.findall(r"```python\n(.*?)```", re.sub(r"(?s)\n## Recipes.*?(?=\n## )", "", manual), re.DOTALL)
    assert len(samples) == 2
    checked = run("check", write_package(tmp_path, "", "\n".join(samples)))
    assert checked.returncode == 0, checked.stderr


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("def broken(:", "script.py:3"),
        ('@script.timer("dawn")\ndef f(game, event): pass', "without brackets"),
        ('@script.on("kil")\ndef f(game, event): pass', "'kill'"),
        ('@script.on("kill")\ndef f(game): pass', "two arguments"),
        ('@script.on("kill")\ndef f(game, event):\n    game.spawn("zombi")', "'zombie'"),
    ],
)
def test_check_names_a_scripts_mistake(tmp_path, script, complaint):
    checked = run("check", write_package(tmp_path, "", script))
    assert checked.returncode == 2 and complaint in checked.stderr and "Traceback" not in checked.stderr


def test_check_says_a_wrong_name_once_however_many_lines_have_it(tmp_path):
    script = '@script.on("kill")\ndef f(game, event):\n    game.spawn("zombi")\n    game.spawn("zombi")'
    (line,) = run("check", write_package(tmp_path, "", script)).stderr.splitlines()
    assert "script.py:5" in line and "script.py:6" in line


def test_simulate_gives_a_scripts_warning_once(tmp_path):
    game = write_package(tmp_path, "", '@script.on("start")\ndef f(game, event):\n    game.state["at"] = (1, 2)')
    played = run("simulate", game, "--runs", 2, "--limit", 1)
    assert (played.returncode, played.stderr.count("is a tuple")) == (0, 1)


def test_simulate_fails_if_a_handler_raised(tmp_path):
    game = write_package(tmp_path, "", '@script.on("call")\ndef f(game, event):\n    1 / 0')
    played = run("simulate", game, "--runs", 1, "--limit", 5)
    assert played.returncode == 1 and "script.py:5" in played.stderr


def test_a_game_extends_its_makers_own_file_but_not_itself(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "field"\ncap = 7\ngun.damage = 3')
    game = load_game(write_game(tmp_path, 'extends = "base.toml"\ngun.damage = 5'))
    assert (game.cap, game.gun.damage) == (7, 5)
    with pytest.raises(GameFileError, match="extends"):
        load_game(write_game(tmp_path, 'extends = "game.toml"'))


@pytest.mark.parametrize(("key", "suggested"), [("damge", True), ("pellet_colour_name", False), ("zoom", False)])
def test_a_key_is_suggested_only_when_it_is_near(tmp_path, key, suggested):
    with pytest.raises(GameFileError) as refusal:
        load_game(write_game(tmp_path, f'extends = "field"\ngun.{key} = 5'))
    assert ("did you mean" in str(refusal.value).lower()) == suggested
