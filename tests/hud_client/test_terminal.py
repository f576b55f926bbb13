"""The terminal HUD against a real stack."""

import asyncio
import os
import signal
import subprocess
import sys

from rezhorde import Hud, Sandbox
from rezhorde.hud_client.sdk.view import View
from rezhorde.hud_client.terminal import chart, panels
from rezhorde.hud_client.terminal.app import TerminalHud
from rezhorde.protocol.wire.codec import Decoder
from rezhorde.protocol.wire.messages import ToHud
from tests.support.live import write_game
from tests.support.terminal import shows

GAME = """extends = "garage"
words.office = "office"
kinds.moth = { health = 5000, speed_mps = 0, damage = 0, cooldown_s = 1, weight = 0, look.glyph = "Ж" }
pickups.medkit.every_s = 0.2
"""


async def test_a_player_sees_the_garage_fights_and_finds_the_run_in_the_scores(launch, tmp_path):
    stack = launch(game=write_game(tmp_path, GAME))
    async with asyncio.timeout(60), Hud(stack.url, "[red]Ann[/]") as hud, Hud(stack.url, "[b]Bob[/b]"):
        app = TerminalHud(hud, asyncio.Event())
        async with app.run_test(size=(130, 50)) as keys:
            await shows(app, "#banner", "safe in the office")
            await keys.press("enter")
            await shows(app, "#banner", "WASD")
            stack.admin("teleport", player=hud.player, x=60, y=46)
            await asyncio.to_thread(lambda: (stack.rez("moth", 63, 46), stack.rez("slab_warden", 70, 44)))
            for panel, text in [
                *(("#map", glyph) for glyph in "@Ж█▒+"),
                *(("#status", text) for text in ("Health", "Ammo", "New monsters wake in", "[b]Bob[/b]")),
                ("#log", "Guarded: moth 6, warden 6"),
            ]:
                await shows(app, panel, text)
            await keys.press("a")
            async for view in hud.views():
                if view.me.x < 58:
                    break
            os.kill(pid := stack.state()["pid"], signal.SIGSTOP)
            await shows(app, "#banner", "Connecting")
            os.kill(pid, signal.SIGCONT)
            await hud.leave()
            await shows(app, "#banner", "Rank 1")
            await keys.press("tab")
            await shows(app, "#map", "kills  [red]Ann[/]")
    assert [row["name"] for row in stack.scores()] == ["[red]Ann[/]"]


def test_a_scripts_board_and_a_downed_friend_show_as_text():
    box = Sandbox("nightshift")
    ann, bob = box.player("Ann", 20, 24), box.player("[red]Bob", 24, 24)
    box.game.hurt(bob, 500)
    box.game.choose(ann, "Take one", ["Shotgun", "Railgun"])
    box.advance(0.5)
    game = box._core.report.game
    view = View(Decoder(ToHud)(next(box._core.views())[1]), game, [])
    assert panels.banner(game, view, True).plain == "[red]Bob is down. Stand by them"
    assert all(words in panels.status(game, view, True).plain for words in ("Round 1 of 6", "2  Railgun", "Pistol"))
    assert "@       _" in chart.draw(game, view, [], 40, 10).plain


DRAW_ON_A_CLOSED_TERMINAL = """
import os, pty, sys
from rezhorde.hosting.process import surviving_a_closed_terminal

far_end, terminal = pty.openpty()
os.dup2(terminal, 2)
with surviving_a_closed_terminal():
    os.close(far_end)
    print("a frame", file=sys.__stderr__, flush=True)
"""


def test_drawing_on_a_terminal_that_has_closed_raises_nothing():
    assert subprocess.run([sys.executable, "-c", DRAW_ON_A_CLOSED_TERMINAL]).returncode == 0
