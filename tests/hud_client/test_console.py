"""The operator's console in Chromium, against a real stack."""

import pytest
from playwright.sync_api import expect

from tests.support.live import TOKEN, eventually

MARKUP = "<img src=x onerror=a()>"


@pytest.fixture(scope="module")
def rezzers():
    """One to drain, and one to be the last."""
    return 2


def log_in(page, token):
    page.fill("#token", token)
    page.keyboard.press("Enter")


def press(page, button):
    page.get_by_role("button", name=button).first.click()


def names(stack):
    return {someone["name"] for someone in stack.state()["players"]}


def spot_at(console, x, y):
    size = console.locator("#map").bounding_box()
    return {"x": size["width"] * x / 120, "y": size["height"] * y / 80}


@pytest.fixture
def room(stack, console):
    """The code of a private room, whose console is then open."""
    code = stack.admin("rooms")["room"]
    console.goto(f"{stack.url}/admin/?room={code}")
    expect(console.locator("#headline")).to_contain_text(f"in room {code}")
    yield code
    console.close()
    stack.try_admin("rooms/close", {"room": code})


@pytest.mark.parametrize(
    ("path", "token"), [("/admin", "wrong"), ("/admin/", f"“{TOKEN}”")], ids=["wrong", "curly quotes"]
)
def test_a_bad_token_is_refused_and_the_right_one_then_works(stack, browser, path, token):
    page = browser.open(stack.url + path)
    log_in(page, token)
    expect(page.locator("#login-error")).to_be_visible()
    expect(page.locator("#login-error")).to_contain_text("not the admin token")
    log_in(page, TOKEN)
    expect(page.locator("#map")).to_be_visible()
    if token == "wrong":
        browser.excuse("status of 401")


def test_a_click_on_the_map_rezzes_the_chosen_kind_there(stack, console):
    spot = spot_at(console, 52, 44)
    for kind in ("mummy", "slab_warden"):
        console.select_option("#kind", kind)
        console.click("#map", position=spot)
        expect(console.locator("#outcome")).to_contain_text(f"Rezzed {kind}")
    monsters = stack.monsters().values()
    assert [monster["kind"] for monster in monsters] == ["mummy", "slab_warden"]
    assert all(abs(monster["x"] - 52) < 1 and abs(monster["y"] - 44) < 1 for monster in monsters)


def test_a_click_hits_a_monster_and_shows_the_wardens_share_without_moving_the_map(stack, console):
    size = console.locator("#map").bounding_box()
    stack.rez("mummy", 52, 44)
    stack.rez("slab_warden", 52, 47)
    expect(console.locator("#headline")).to_contain_text("2 of 240 monsters")
    console.check("#tool-hit")
    console.click("#map", position=spot_at(console, 52, 44))
    expect(console.locator("#outcome")).to_contain_text("took 6. Monster")
    expect(console.locator("#inspected")).to_contain_text("mummy, 102 of 108 health")
    assert console.locator("#map").bounding_box() == size


def test_a_rezzer_is_drained_and_restored(stack, console):
    press(console, "Drain")
    eventually(lambda: [rezzer["state"] for rezzer in stack.state()["rezzers"]].count("drained") == 1)
    press(console, "Restore")
    eventually(lambda: all(rezzer["healthy"] for rezzer in stack.state()["rezzers"]))


def test_a_rooms_console_asks_before_the_last_drain_and_then_shows_it(stack, console, room):
    press(console, "Drain")
    expect(console.get_by_role("button", name="Restore")).to_be_visible()
    press(console, "Drain")
    expect(console.locator("#question-text")).to_contain_text("last healthy rezzer")
    console.click("#yes")
    expect(console.locator("#rezzers td:nth-child(2)")).to_have_text(["drained", "drained"])
    expect(console.locator("#trouble")).to_contain_text("No rezzer is ready")


def test_the_console_of_a_room_that_closes_says_so_and_offers_no_action(stack, browser, console, room):
    stack.admin("rooms/close", room=room)
    expect(console.locator("#closed")).to_contain_text(f"Room {room} has closed")
    expect(console.get_by_role("button")).to_have_count(0)
    browser.excuse("status of 404")


def test_a_double_tap_on_an_answer_does_not_reach_the_map(stack, console):
    stack.join("Ann")
    posts = []
    console.on("request", lambda request: request.method == "POST" and posts.append(request.url.split("/")[-1]))
    press(console, "Kick")
    expect(console.locator("#yes")).to_be_enabled()
    # Not every browser counts taps, so these come as two single clicks. Made in the page, no stall can part them.
    console.locator("#yes").evaluate("""(yes) => {
      const { x, y } = yes.getBoundingClientRect();
      const at = { clientX: x + 5, clientY: y + 5, detail: 1, bubbles: true };
      for (const _ of [1, 2]) document.elementFromPoint(x + 5, y + 5).dispatchEvent(new MouseEvent("click", at));
    }""")
    expect(console.locator("#outcome")).to_have_text("Kicked Ann")
    assert posts == ["kick"]


def test_a_double_click_on_the_login_button_does_not_reach_the_map(stack, browser):
    page = browser.open(f"{stack.url}/admin", viewport={"width": 1100, "height": 700})
    page.fill("#token", TOKEN)
    page.click("#login button")
    expect(page.locator("#map")).to_be_visible()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    press(page, "Clear monsters")
    expect(page.locator("#outcome")).to_have_text("Cleared")
    assert not [url for url in browser.requests if url.endswith("/rez")]


def test_the_game_is_paused_and_resumed(stack, console):
    press(console, "Pause")
    eventually(lambda: stack.state()["paused"])
    press(console, "Resume")
    eventually(lambda: not stack.state()["paused"])


def test_the_monsters_are_cleared(stack, console):
    stack.rez("mummy", 52, 44)
    press(console, "Clear monsters")
    eventually(lambda: not stack.monsters())


def test_a_player_is_kicked_only_after_a_yes_even_on_a_double_click(stack, console):
    stack.join(MARKUP)
    console.dblclick("#players button")
    expect(console.locator("#question-text")).to_contain_text(f"Kick {MARKUP}")
    # The page's own list shows a later join, and so would show a kick that the clicks had sent.
    stack.join("Later")
    expect(console.locator("#players")).to_contain_text("Later")
    assert names(stack) == {MARKUP, "Later"}
    console.click("#yes")
    eventually(lambda: names(stack) == {"Later"})


def test_a_player_beyond_the_first_hundred_is_found_for_a_kick(stack, console):
    for number in range(103):
        stack.join(f"guest {number}")
    expect(console.locator("#player-count")).to_contain_text("Showing 100 of 103 players")
    console.fill("#search", "GUEST 102")
    expect(console.locator("#players tr")).to_have_count(1)
    press(console, "Kick")
    console.click("#yes")
    eventually(lambda: names(stack) == {f"guest {number}" for number in range(102)})


def test_it_charts_the_ticks(console):
    expect(console.locator("#tick-title")).to_contain_text("Slowest tick")
