"""Sandboxes on an open field, with the rules and the script that a test writes."""

import textwrap

from rezhorde import Sandbox
from tests.support.live import write_game

FIELD = """extends = "field"
rules.roll_call_s = 1
kinds.post = { health = 100, speed_mps = 0, damage = 0, cooldown_s = 1, weight = 0 }
"""
PREAMBLE = "from rezhorde import Script\nscript = Script()\n"


def write_package(folder, game="", script=None):
    if script is not None:
        (folder / "script.py").write_text(PREAMBLE + textwrap.dedent(script).lstrip("\n"))
        game = 'script = "script.py"\n' + game
    return write_game(folder, FIELD + textwrap.dedent(game))


def box_with(folder, game="", script=None):
    return Sandbox(write_package(folder, game, script))


def fire_once(box, player, aim=0):
    player.input(aim=aim, fire=True)
    box.advance(0.05)
    player.input()


def counters(player):
    return {counter.label: counter.value for counter in player.board.counters}
