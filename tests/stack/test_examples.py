import re
import shutil
import subprocess
import sys

from tests.support.live import ROOT, SHORT_GAME, Process, eventually, require, run, write_game
from tests.support.plain import Player

EXAMPLES = ROOT / "examples"


def test_the_python_bot_and_the_node_client_each_play_a_run(launch, tmp_path):
    node, stack = require("node"), launch(game=write_game(tmp_path, SHORT_GAME))
    shutil.copy(EXAMPLES / "node/client.mjs", tmp_path)
    (tmp_path / "node_modules").symlink_to(ROOT / "hud_client/web/node_modules")
    for program, script in ((sys.executable, EXAMPLES / "bot.py"), (node, tmp_path / "client.mjs")):
        stack.admin("clear")
        with Process(script, stack.url, command=[program]) as example:
            assert example.popen.wait(60) == 0 and re.search(r"lasted [34] s, kills: [1-9]", example.output)
    eventually(lambda: {row["name"] for row in stack.scores()} == {"example bot", "node example"})
    assert len((EXAMPLES / "bot.py").read_text().splitlines()) <= 30


def test_the_custom_game_runs_its_behaviour_and_refuses_a_rezzer_without_it(launch):
    stack = launch("--behaviours", EXAMPLES / "crypt/behaviours.py", game=EXAMPLES / "crypt/game.toml")
    refused = run("rezzer", "--url", stack.url, "--rezzer-token", stack.token)
    assert refused.returncode == 1 and "lacks the behaviour spiral" in refused.stderr
    with Player(stack, "Ann") as ann:
        assert (ann.enter().me()["x"], ann.me()["y"]) == (30, 20)
        moth = stack.rez("grave_moth", 36, 20)
        eventually(lambda: abs(stack.monsters()[moth]["y"] - 20) > 2)
        eventually(lambda: ann.me()["hp"] < 100)


def test_a_users_own_modules_named_like_ours_are_harmless(tmp_path):
    for name in ("protocol", "server", "rezzer", "hud_client"):
        (tmp_path / f"{name}.py").write_text("OWN = True")
    program = "from rezhorde import Hud, Pack; import protocol, server; print(protocol.OWN and server.OWN)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "True\n"
