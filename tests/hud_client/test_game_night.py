"""Rooms, links and the ready check as a group meets them, on a host with a join code."""

import contextlib
import re

import pytest
from playwright.sync_api import Error, expect

from rezhorde.protocol import limits
from tests.support.browser import FLAKY_NETWORK, PHONE
from tests.support.live import eventually
from tests.support.other_browsers import webkit
from tests.support.plain import Player

FLAGS = ("--join-code", "sesame", "--rooms", "16")
UPRIGHT = PHONE | {"viewport": {"width": 360, "height": 640}}
SIDEWAYS = PHONE | {"viewport": {"width": 640, "height": 360}}
# Chromium for Linux has no share sheet.
SHARE_SHEET = "navigator.share = async ({ url }) => { window.shared = url; }"
FOCUSED = "(one => one.id || one.textContent)(document.activeElement)"
# The page taps for itself, since a busy machine can leave a long gap between two taps from outside.
UNDER_THE_SECOND_TAP = """(button) => {
  const { x, y, width, height } = button.getBoundingClientRect();
  const at = { clientX: x + width / 2, clientY: y + height / 2, detail: 1, bubbles: true };
  button.dispatchEvent(new MouseEvent("click", at));
  return document.elementFromPoint(at.clientX, at.clientY).className;
}"""


def open_room(stack):
    return stack.admin("rooms", game="nightshift")


def players_in(stack, room):
    return stack.try_admin(f"state?room={room or ''}")[1]["players"]


def shows(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, use_inner_text=True)


def join(page, name):
    page.fill("#name", name)
    page.click("#join-button")
    expect(page.locator("#enter")).to_be_visible()


def test_a_group_on_phones_plays_twice_with_a_lost_connection_and_a_look_at_the_scores(stack, browser):
    ann = browser.open(f"{stack.url}/#code=sesame", lambda page: page.add_init_script(SHARE_SHEET), **UPRIGHT)
    ann.add_init_script(FLAKY_NETWORK)
    ann.fill("#name", "Ann")
    ann.tap("#front-rooms")
    ann.select_option("#room-game", "nightshift")
    ann.tap("#start-room")
    shows(ann, "#front-room", "Room")
    ann.tap("#join-button")
    ann.tap("#share")
    link = ann.evaluate("shared")
    (room,) = re.findall(r"room=(\w+)", link)
    ann.tap("#invitation .primary")

    bob = browser.open(link, **SIDEWAYS)
    bob.fill("#name", "Bob")
    bob.tap("#join-button")
    bob.tap("#enter")
    shows(ann, "#waiting", "Bob ✓")
    bob.tap("#not-ready")
    expect(ann.locator("#waiting")).not_to_contain_text("✓")

    ann.tap("#enter")
    shows(bob, "#waiting", "Ann ✓")
    ann.evaluate("cut()")
    shows(bob, "#waiting", "Ann (away)")
    bob.tap("#enter")
    shows(bob, "#waiting", "Bob ✓")
    ann.evaluate("dead = false")
    for page in (ann, bob):
        expect(page.locator("#health")).to_be_visible()
    logins = {one["player"] for one in players_in(stack, room)}

    for page in (ann, bob):
        page.tap("#leave")
        page.tap("#confirm-leave")
    expect(bob.locator("#summary")).to_be_visible()
    ann.tap("#enter")
    bob.tap("#scores")
    shows(bob, "#title", "NIGHTSHIFT")
    shows(ann, "#waiting", "Bob (away)")
    bob.tap("#play")
    bob.tap("#enter")
    for page in (ann, bob):
        expect(page.locator("#health")).to_be_visible()
    assert {one["player"] for one in players_in(stack, room) if one["active"]} == logins


def test_a_double_tap_opens_one_room(stack, browser):
    page = browser.open(f"{stack.url}/#code=sesame", **UPRIGHT)
    page.tap("#front-rooms")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    # As on a slow network, this page stays on show after the room has opened.
    page.route("**/?room=*", lambda route: route.fulfill(status=204))
    button = page.locator("#start-room").bounding_box()
    with page.expect_request("**/?room=*"):
        page.tap("#start-room")
    page.touchscreen.tap(button["x"] + 20, button["y"] + 20)
    page.tap("#rooms [data-sheet]")
    assert posts == [f"{stack.url}/api/rooms"]


def test_the_second_half_of_a_double_tap_does_not_reach_the_new_sheet(stack, browser):
    page = browser.open(stack.url, **SIDEWAYS)
    expect(page.locator("#front-rooms")).to_be_visible()
    assert page.locator("#front-rooms").evaluate(UNDER_THE_SECOND_TAP) == "shield"


def test_a_link_that_is_pasted_as_the_rooms_code_joins_and_can_be_copied_again(stack, browser):
    link = open_room(stack)["url"]
    page = browser.open(stack.url, permissions=["clipboard-read", "clipboard-write"])
    page.click("#front-rooms")
    page.fill("#room-code", link)
    page.click("#find-room")
    shows(page, "#front-room", "Room")
    join(page, "Ann")
    page.click("#lobby [data-sheet=invitation]")
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == link


def test_a_linked_room_and_code_outlast_a_tour_of_the_score_tables(stack, browser):
    room = open_room(stack)
    page = browser.open(room["url"])
    page.click("#front-scores")
    shows(page, "#title", "NIGHTSHIFT")
    page.click("#games a:has-text('Garage')")
    shows(page, "#games [aria-current]", "Garage")
    page.click("#play")
    join(page, "Ann")
    assert [one["name"] for one in players_in(stack, room["room"])] == ["Ann"]


def test_a_stale_link_does_not_cost_the_join_code_that_works(stack, browser):
    page = browser.open(f"{stack.url}/#code=sesame")
    join(page, "Ann")
    page.goto(f"{stack.url}/?room={open_room(stack)['room']}#code=old")
    shows(page, "#waiting", "Ann")
    # As in a new tab, the next player is a new one, whose code is looked at.
    page.evaluate("sessionStorage.clear()")
    page.reload()
    join(page, "Bob")
    assert page.evaluate("localStorage['rezhorde.code']") == "sesame"
    browser.excuse("status of 403")


def test_an_invitation_that_is_pasted_as_the_join_code_leads_to_its_room(stack, browser):
    room = open_room(stack)
    page = browser.open(stack.url)
    page.fill("#code", f"Come play: {room['url']}.")
    page.click("#join-button")
    expect(page).to_have_url(room["url"])


def test_the_scores_of_a_room_that_has_closed_lead_to_the_front_page(stack, browser):
    page = browser.open(f"{stack.url}/scores?room=BBBBBB&game=nightshift")
    shows(page, "#title", "NIGHTSHIFT")
    expect(page.locator("#play")).to_have_attribute("href", "./")
    browser.excuse("status of 404")


def test_the_scores_keep_their_room_through_a_proxys_404(stack, browser):
    room = open_room(stack)["room"]
    page = browser.open(
        f"{stack.url}/scores?room={room}", lambda page: page.route("**/api/**", lambda route: route.fulfill(status=404))
    )
    shows(page, "#error", "status 404")
    assert page.get_attribute("#play", "href") == f"./?room={room}"
    browser.excuse("status of 404")


def test_the_scores_of_an_unknown_game_link_to_the_real_tables(stack, browser):
    page = browser.open(f"{stack.url}/scores?game=nope")
    page.click("#games a:has-text('Nightshift')")
    shows(page, "#title", "NIGHTSHIFT")
    browser.excuse("status of 40")


def test_a_full_rooms_link_gives_the_reason_and_a_way_back(stack, browser):
    room = open_room(stack)
    page = browser.open(f"{stack.url}/#code=sesame")
    join(page, "Ann")
    with contextlib.ExitStack() as crowd:
        for _ in range(limits.ROOM_PLAYERS):
            crowd.enter_context(Player(stack, "Guest", code="sesame", room=room["room"]))
        page.goto(room["url"])
        shows(page, "#join-error", "The room is full")
        page.click("#home")
        expect(page.locator("#enter")).to_have_text("Enter the garage")
    assert [one["name"] for one in players_in(stack, None)] == ["Ann"]
    browser.excuse("status of 503")


def test_the_keyboards_focus_goes_into_each_card_through_it_and_back(stack, browser):
    page = browser.open(f"{stack.url}/#code=sesame", viewport={"width": 560, "height": 760})
    page.fill("#name", "Ann")
    page.keyboard.press("Enter")
    expect(page.locator("#lobby")).to_be_focused()

    def focus_after(*keys):
        return [page.keyboard.press(key) or page.evaluate(FOCUSED) for key in keys]

    assert focus_after("Tab", "Tab", "Enter") == ["enter", "Invite", "invitation"]
    expect(page.locator("#copy")).to_be_visible()
    assert focus_after("Tab", "Tab", "Enter", "Tab") == ["copy", "Close", "Invite", "scores"]
    assert focus_after("h", "Tab", "Escape") == ["help", "Close", "scores"]


@pytest.fixture(scope="module")
def webkit_page(tmp_path_factory):
    with webkit(tmp_path_factory.mktemp("webkit")) as page:
        yield page


@pytest.fixture(params=["chromium", "webkit"])
def tab(request, stack, vacant):
    """A tab of Ann's in the main room. It is worked by scripts, which both drivers can run."""
    if request.param == "chromium":
        page = request.getfixturevalue("browser").open("about:blank")
    else:
        page = request.getfixturevalue("webkit_page")
    page.goto(f"{stack.url}/#code=sesame")
    await_text(page, "#join", "Join")
    page.evaluate("(name => { name.value = 'Ann'; name.form.requestSubmit(); })(document.getElementById('name'))")
    await_text(page, "#lobby", "Enter the garage")
    yield page
    page.evaluate("sessionStorage.clear()")
    page.goto("about:blank")


def await_text(page, selector, text):
    def shown():
        # Playwright's, while one page gives way to the next.
        with contextlib.suppress(Error):
            return page.evaluate(f"document.querySelector('{selector}:not([hidden])')?.innerText")

    eventually(lambda: text in (shown() or ""))


def test_back_and_forward_take_the_player_along(stack, tab):
    room = open_room(stack)
    tab.goto(room["url"])
    await_text(tab, "#waiting", "Ann")
    for step, code, link in ((tab.go_back, None, f"{stack.url}/#code=sesame"), (tab.go_forward, *room.values())):
        step()
        eventually(lambda code=code: players_in(stack, code))
        await_text(tab, "#lobby", "Room" if code else "Enter the garage")
        tab.evaluate("document.querySelector('#lobby [data-sheet=invitation]').click()")
        await_text(tab, "#invitation-link", link)
        assert tab.evaluate("location.href") == link


def test_ready_shows_after_a_reload_and_can_be_taken_back(stack, tab):
    room = open_room(stack)
    with Player(stack, "Bob", code="sesame", room=room["room"]) as bob:
        tab.goto(room["url"])
        await_text(tab, "#waiting", "Bob")
        tab.evaluate("enter.click()")
        await_text(tab, "#waiting", "Ann ✓")
        tab.reload()
        await_text(tab, "#enter", "Waiting for friends")
        tab.evaluate("document.getElementById('not-ready').click()")
        eventually(lambda: "muster" not in bob.next_view())
