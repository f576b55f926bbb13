"""Menus, tags, pings, refusals and Quick play in the terminal HUD."""

import asyncio

import pytest
from click.testing import CliRunner

from rezhorde import Hud
from rezhorde.cli import players
from rezhorde.cli.main import cli
from rezhorde.hud_client.terminal import panels, shown
from rezhorde.hud_client.terminal.app import TerminalHud
from rezhorde.hud_client.terminal.keys import Keys
from rezhorde.hud_client.terminal.menus import Menus
from rezhorde.protocol.errors import RezhordeError
from tests.support.boxes import write_package
from tests.support.live import LiveStack, until
from tests.support.rig import game_with
from tests.support.terminal import shows

SCRIPT = """
@script.on("join")
def offer(game, event):
    hats = [{"value": "crown", "locked": True}, {"value": "x" * 1000}, {"value": "cap", "title": "[b]Cap"}]
    event.player.shown.update(menus=[{"type": "hat", "choices": hats}], picked=[], options=game.room.options)
    game.shown["pings"] = True

@script.message("hat")
def wear(game, event):
    event.player.shown["picked"].append(event.data)
    event.player.shown["menus"][0]["chosen"] = event.data
    game.shown["tags"] = {str(event.player.id): "[i]capped"}

@script.on("entering")
def dress_code(game, event):
    if not event.player.shown["picked"]:
        event.refusal = "[b]You need a hat"

@script.message("ping")
def pass_on(game, event):
    game.tell("ping", "nowhere")
    game.tell("ping", {"x": event.data["x"] + 5, "y": event.data["y"], "name": event.player.name})
    event.refusal = "[u]That was your last ping"
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hats")
    with LiveStack(folder / "data", game=write_package(folder, "options.size.choices = [1, 2]", SCRIPT)) as stack:
        yield stack


def drawn(menus, steps=0):
    panel = Menus()
    panel.follow(shown.menus_in({"menus": menus}))
    if steps:
        panel.move(steps)
    return panel.draw().plain


@pytest.mark.parametrize(
    "menus",
    [None, "hat", {"type": "hat"}, [7], [{"type": "", "choices": [{"value": 1}]}], [{"type": "hat", "choices": 3}]],
)
def test_menus_of_the_wrong_shape_are_left_out(menus):
    assert drawn(menus) == ""


def test_a_menu_keeps_its_good_choices_as_text_and_starts_at_the_chosen():
    choices = [{"title": "no value"}, {"value": 1}, {"value": 2, "title": "[b]\x1b[2J", "note": "a\nb"}, None]
    lines = drawn([7, {"type": "hat", "chosen": 2, "choices": choices}]).splitlines()
    assert lines[:4] == ["hat", "  ( ) 1", "> (*) [b] [2J", "a b"]


def test_a_long_list_scrolls_from_menu_to_menu():
    menus = [{"type": name, "choices": [{"value": number} for number in range(10)]} for name in ("hat", "coat")]
    assert "coat" not in drawn(menus)
    assert all(words in drawn(menus, -1) for words in ("coat\n", "> ( ) 9", "20 of 20"))


@pytest.mark.parametrize(("tags", "tag"), [(["a"], ""), ({"1": 5}, ""), ({"1": "\x1b" + "a" * 99}, "a" * 16)])
def test_a_tag_is_a_short_text_or_nothing(tags, tag):
    assert shown.tag_of({"tags": tags}, 1) == tag


@pytest.mark.parametrize("data", [None, {"x": 1}, {"x": "1", "y": 1}, {"x": 1e308, "y": 1}])
def test_a_ping_of_the_wrong_shape_is_left_out(data):
    assert shown.ping_in(data) is None


def test_a_ping_cannot_borrow_an_accounts_star():
    assert panels.ping_line(shown.ping_in({"x": 1, "y": 1, "name": "★ Ann"})).plain.startswith("guest: ")


def test_an_action_keeps_the_key_for_pings():
    keys = Keys(game_with(actions={"parry": {"key": "p"}}))
    assert keys.help(pings=True).endswith("P parry, Q ping")


async def test_a_player_is_refused_picks_a_hat_enters_and_pings(stack):
    async with asyncio.timeout(60), Hud(stack.url, "[red]Ann", auto_call=False) as hud:
        app = TerminalHud(hud, asyncio.Event())
        async with app.run_test(size=(100, 30)) as keys:
            await shows(app, "#menus", "> ( ) crown, locked")
            await keys.press("space", "enter")
            await shows(app, "#banner", "Not let in: [b]You need a hat")
            await keys.press("down", "space", "down", "space")
            await shows(app, "#log", "Not sent")
            await shows(app, "#menus", "> (*) [b]Cap")
            await shows(app, "#status", "@ You [i]capped")
            await keys.press("enter")
            await shows(app, "#banner", "P ping")
            # On this row no mark of the floor lies between the player and the ping.
            stack.admin("teleport", player=hud.player, x=52, y=52.5)
            await until(lambda: (hud.view.me.x, hud.view.me.y) == (52, 52.5))
            await keys.press("p")
            await shows(app, "#map", "@       ( ! )")
            await shows(app, "#log", "[red]Ann pinged")
            await shows(app, "#log", "[u]That was your last ping")
            assert hud.shown_to_me["picked"] == ["cap"] and not app.query_one("#menus").display


async def test_a_frame_that_is_due_while_the_screen_is_taken_down_does_no_harm(stack):
    async with Hud(stack.url, "Ann", auto_call=False) as hud:
        app = TerminalHud(hud, asyncio.Event())
        close_screens = app._close_all

        async def close_between_frames():
            await app.query_one("#banner").remove()
            app._frame()
            await close_screens()

        app._close_all = close_between_frames
        async with app.run_test():
            await shows(app, "#menus", "crown")
        assert app.return_code is None


@pytest.fixture
def play(stack, monkeypatch):
    # The real one takes over the process's signals.
    monkeypatch.setattr(players, "run_until_stopped", lambda main, **_: asyncio.run(main(asyncio.Event())))
    return lambda *flags: CliRunner().invoke(cli, ["play", "--url", stack.url, "--name", "Ann", *flags])


def test_play_finds_a_match_with_its_options_and_its_ticket(stack, play, monkeypatch):
    async def report(app):
        async for _ in app._hud.views():
            raise RezhordeError(f"{app._hud.name} in {app._hud.room} with {app._hud.shown_to_me['options']}")

    monkeypatch.setattr(TerminalHud, "play", report)
    ticket = stack.admin("tickets", account="user 7", name="Bo")["ticket"]
    said = play("--match", "--option", "size=2", "--ticket", ticket).output
    (room,) = stack.request("/api/rooms")[1]["rooms"]
    assert f"Bo in {room['room']} with {{'size': 2}}" in said


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ("--option size=2", "needs --match"),
        ("--match --room ABCD", "cannot go with --room"),
        ("--match --option size=3", "should be one of 1, 2"),
        ("--match chess", "holdout"),
    ],
)
def test_play_says_why_there_is_no_match(play, flags, told):
    result = play(*flags.split())
    assert result.exit_code and told in result.output
