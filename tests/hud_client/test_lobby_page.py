"""A script's lobby and the ways into a room, on a host that requires tickets."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, browsing
from tests.support.live import LiveStack, eventually, write_game
from tests.support.plain import Player

SMALL = PHONE | {"viewport": {"width": 320, "height": 568}}
GAME = """extends = "garage"
name = "hats"
script = "hats.py"
rules.max_players = 2
rules.protection_s = 600
options.prices.choices = [1, 5]
actions.wave.key = "q"
"""
SCRIPT = """from rezhorde import Script

script = Script()
HATS = [{"value": "cap", "title": "<b>Cap</b>"}, {"value": "crown", "note": "Win first", "locked": True}]
HATS.append({"value": "fez"})


@script.on("join")
def welcome(game, event):
    game.shown["pings"] = True
    game.shown.setdefault("tags", {})
    event.player.shown["menus"] = [{"type": "hat", "title": "Hat", "choices": HATS}, 7, {"choices": "none"}]


@script.message("hat")
def wear(game, event):
    if event.data == "fez":
        event.refusal = "<u>Sold out"
        return
    event.player.shown["menus"][0]["chosen"] = event.data
    game.shown["tags"][str(event.player.id)] = f"<i>{event.data}"


@script.message("ping")
def ping(game, event):
    game.tell("ping", {**event.data, "name": event.player.name})
    game.banner(f"{event.data['x'] - event.player.x:.0f} to the right")


@script.on("entering")
def dress_code(game, event):
    if str(event.player.id) not in game.shown["tags"]:
        event.refusal = "You need a hat"
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lobby")
    (folder / "hats.py").write_text(SCRIPT)
    with LiveStack(folder / "data", "--tickets-only", game=write_game(folder, GAME), rezzers=0) as stack:
        yield stack


@pytest.fixture
def browser(stack, one_chromium):
    with browsing() as browser:
        yield browser
    for listed in stack.try_admin("rooms")[1]["rooms"]:
        stack.admin("rooms/close", room=listed["room"])


def ticket_for(stack, name):
    return stack.admin("tickets", account=name, name=name)


def sign_in(stack, browser, name, **options):
    return browser.open(ticket_for(stack, name)["url"], **options)


def stop_drawing(page):
    """It stays in touch with the server, and leaves the cores to the page that is looked at."""
    page.evaluate("() => { window.requestAnimationFrame = () => 0; }")


def test_a_visitor_without_a_ticket_is_sent_to_sign_in(stack, browser, tmp_path):
    page = browser.open(stack.url, **SMALL)
    expect(page.locator("#signed")).to_contain_text("sign in on the game")
    expect(page.locator("#join :is(input, select, button):visible")).to_have_text(["Help"])
    page.screenshot(path=tmp_path / "signed-out.png")


def test_a_listed_room_is_joined_from_the_list_until_it_is_full(stack, browser, tmp_path):
    ann = sign_in(stack, browser, "Ann")
    ann.select_option("#match-options select", "5")
    ann.click("#front-rooms")
    ann.check("#room-listed")
    ann.click("#start-room")
    expect(ann.locator("#lobby-options")).to_have_text("Prices: 5")
    expect(ann.locator("#waiting")).to_contain_text("Ann")
    assert "ticket" not in ann.get_attribute("#help-home", "href")
    stop_drawing(ann)
    bob = sign_in(stack, browser, "Bob", **SMALL)
    row = bob.locator("#open-rooms button")
    expect(row).to_contain_text("1/2JoinPrices: 5")
    bob.screenshot(path=tmp_path / "signed-in.png")
    cy = sign_in(stack, browser, "Cy")
    stop_drawing(cy)
    row.tap()
    expect(bob.locator("#waiting")).to_contain_text("Ann")
    expect(cy.locator("#open-rooms button")).to_be_disabled()
    bob.reload()
    expect(bob.locator("#waiting")).to_contain_text("Ann")


@pytest.fixture
def full_room(stack):
    """Its players stay connected, since a silent player's seat is soon free for others."""
    room = stack.admin("rooms", game="hats")["room"]
    cy, di = (Player(stack, name, room=room, ticket=ticket_for(stack, name)["ticket"]) for name in ("Cy", "Di"))
    with cy, di:
        yield room


@pytest.mark.parametrize("trouble", ["closed", "full"])
def test_a_match_that_leads_nowhere_is_asked_for_again(stack, browser, full_room, trouble):
    room = full_room
    if trouble == "closed":
        stack.admin("rooms/close", room=room)
    page = sign_in(stack, browser, "Ann")
    page.route("**/api/match", lambda route: route.fulfill(json={"room": room, "url": ""}), times=1)
    page.click("#quick-play")
    expect(page.locator("#waiting")).to_contain_text("Ann")
    assert room not in page.url
    browser.excuse("status of 404" if trouble == "closed" else "status of 503")


def test_a_refused_player_picks_a_hat_by_keyboard_enters_and_pings(stack, browser, tmp_path):
    page = sign_in(stack, browser, "Ann")
    page.click("#quick-play")
    page.click("#enter")
    expect(page.locator("#refusal")).to_have_text("You need a hat")
    assert page.get_by_text("You need a hat").count() == 1
    page.screenshot(path=tmp_path / "refused.png")
    cap, crown, fez = page.locator("#menus button").all()
    expect(crown).to_be_disabled()
    fez.press("Enter")
    expect(page.locator("#refusal")).to_have_text("<u>Sold out")
    cap.press("Enter")
    expect(page.locator("#menus [aria-pressed=true]:focus")).to_have_text("<b>Cap</b>")
    expect(page.locator("#waiting small")).to_have_text("<i>cap")
    expect(page.locator("#refusal")).to_be_hidden()
    page.click("#enter")
    expect(page.locator("#health")).to_be_visible()

    def middle_click():
        page.mouse.click(320 + 148, 300, button="middle")
        return page.text_content("#banner")

    # At this size a metre is 14.8 pixels, once the camera has come to rest on the player.
    eventually(lambda: middle_click() == "10 to the right")
    page.mouse.move(320 - 74, 300)
    page.keyboard.press("f")
    expect(page.locator("#banner")).to_have_text("-5 to the right")
