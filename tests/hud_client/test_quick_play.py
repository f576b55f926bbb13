"""Strangers in holdout, from the front page to an unlock that outlasts the server."""

import signal

from playwright.sync_api import expect

from tests.support.browser import PHONE, browsing
from tests.support.live import LiveStack, write_game

SMALL = PHONE | {"viewport": {"width": 320, "height": 568}}
GAME = """extends = "holdout"
name = "depot"
rules.protection_s = 600
map.props = [{ kind = "generator", x = 31, y = 14, data = { price = 0 } }]
"""


def quick_play(page, name, difficulty):
    page.fill("#name", name)
    page.select_option("#match-options select", difficulty)
    page.click("#quick-play")
    expect(page.locator("#lobby-options")).to_have_text(f"Difficulty: {difficulty.title()}")


def choice(page, title):
    return page.locator("#menus button", has_text=title)


def test_two_strangers_meet_choose_classes_and_keep_their_unlock(tmp_path):
    with LiveStack(tmp_path / "data", game=write_game(tmp_path, GAME)) as stack, browsing() as browser:
        ann, bob = browser.open(stack.url), browser.open(stack.url, **SMALL)
        quick_play(ann, "Ann", "hard")
        expect(bob.locator("#open-rooms")).to_contain_text("1/4")
        quick_play(bob, "Bob", "hard")
        choice(ann, "Medic").click()
        choice(bob, "Scout").tap()
        expect(choice(ann, "Engineer")).to_be_disabled()
        expect(ann.locator("#waiting .named", has_text="Bob")).to_contain_text("Scout")
        expect(choice(bob, "Engineer")).to_be_in_viewport(ratio=1)
        bob.screenshot(path=tmp_path / "lobby.png")

        ann.click("#enter")
        bob.tap("#enter")
        expect(bob.locator("#health")).to_have_text("70")
        expect(bob.locator("#team")).to_contain_text("Medic")
        room = ann.url.split("room=")[1]
        (medic,) = (one for one in stack.try_admin(f"state?room={room}")[1]["players"] if one["name"] == "Ann")
        stack.admin("teleport", room=room, player=medic["player"], x=31, y=16)
        expect(ann.locator("#use-text")).to_contain_text("Start the generator")
        ann.keyboard.press("e")
        expect(bob.locator("#banner")).to_contain_text("unlocked the Engineer")

        tabs = ann.context
        ann.close()
        stack.restart_server(signal.SIGTERM)
        ann = tabs.new_page()
        ann.goto(stack.url)
        quick_play(ann, "Ann", "easy")
        bob.tap("#open-help")
        bob.tap("#help-matches")
        bob.locator("#open-rooms button", has_text="Easy").tap()
        choice(ann, "Engineer").click()
        choice(bob, "Engineer").tap()
        expect(ann.locator("#waiting small")).to_have_text(["Engineer", "Engineer"])
        for trouble in ("WebSocket", "ERR_CONNECTION"):
            browser.excuse(trouble)
