from playwright.sync_api import expect

from tests.support.browser import PHONE
from tests.support.live import TOKEN, eventually

SMALL = PHONE | {"viewport": {"width": 320, "height": 568}}


def start_room(browser, stack, name, game, shots, **device):
    page = browser.open(stack.url, **device)
    page.fill("#name", name)
    expect(page.locator("#front-rooms")).to_be_visible()
    page.screenshot(path=shots / f"{game}-front.png")
    page.click("#front-rooms")
    page.select_option("#room-game", game)
    page.screenshot(path=shots / f"{game}-sheet.png")
    page.click("#start-room")
    expect(page.locator("#front-room")).to_contain_text("Room")
    page.click("#join-button")
    expect(page.locator("#qr img")).to_be_visible()
    page.screenshot(path=shots / f"{game}-invitation.png")
    page.click("#invitation .primary")
    return page, page.text_content("#invitation-room").removeprefix("Room ")


def test_two_groups_open_rooms_and_play_different_games_until_the_operator_closes_one(stack, browser, tmp_path):
    ann, code = start_room(browser, stack, "Ann", "nightshift", tmp_path, **SMALL)
    bob = browser.open(stack.url, viewport={"width": 400, "height": 400})
    bob.fill("#name", "Bob")
    bob.click("#front-rooms")
    bob.fill("#room-code", "nonesuch")
    bob.click("#find-room")
    expect(bob.locator("#rooms-error")).to_contain_text("no room with that code")
    bob.fill("#room-code", code.lower())
    bob.click("#find-room")
    expect(bob.locator("#title")).to_have_text("Nightshift")
    bob.click("#join-button")
    expect(ann.locator("#waiting")).to_contain_text("Bob")
    ann.tap("#enter")
    expect(bob.locator("#waiting")).to_contain_text("Ann ✓")
    expect(ann.locator("#enter")).to_contain_text("Waiting for friends")
    ann.screenshot(path=tmp_path / "waiting.png")
    bob.click("#enter")
    expect(ann.locator("#counters")).to_contain_text("1 of 6")
    ann.screenshot(path=tmp_path / "playing.png")
    bob.close()

    cy, _ = start_room(browser, stack, "Cy", "garage", tmp_path, viewport={"width": 568, "height": 320})
    cy.click("#enter")
    expect(cy.locator("#health")).to_be_visible()
    assert not cy.text_content("#team") and not stack.state()["active"]
    cy.close()

    console = browser.open(f"{stack.url}/admin", viewport={"width": 1000, "height": 900})
    console.fill("#token", TOKEN)
    console.keyboard.press("Enter")
    console.locator("#rooms tr", has_text="nightshift").locator("button").click()
    expect(console.locator("#players")).to_contain_text("Ann")
    console.screenshot(path=tmp_path / "console.png")
    console.click("#close-room")
    console.click("#yes")
    expect(ann.locator("#join-error")).to_have_text("This room has closed.")
    browser.excuse("404")


def test_a_private_holdout_room_shows_a_prompt_and_the_action_buttons(stack, browser, tmp_path):
    ann, code = start_room(browser, stack, "Ann", "holdout", tmp_path, **SMALL)
    room = code.replace(" ", "")
    ann.tap("#enter")
    expect(ann.locator("#counters")).to_contain_text("Cash")
    (me,) = stack.try_admin(f"state?room={room}")[1]["players"]
    stack.admin("teleport", room=room, player=me["player"], x=23, y=28.5)
    expect(ann.locator("#use-text")).to_have_text("Open the canteen: $500")
    expect(ann.locator("#action-bar button:visible")).to_contain_text(["grenade", "dash", "Use"])
    # The banner is brief, and the first round's can replace it.
    eventually(lambda: ann.tap("#use") or ann.text_content("#banner") == "You need $500 more")
