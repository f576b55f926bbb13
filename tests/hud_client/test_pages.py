"""The pages in Chromium, against a real stack."""

from playwright.sync_api import expect

from tests.support.browser import place, player
from tests.support.live import TOKEN, eventually

MARKUP = "<img src=x onerror=a()>"
MAGENTA_PIXELS = """() => {
  const { width, height } = scene, { data } = scene.getContext("2d").getImageData(0, 0, width, height);
  return data.filter((red, i) => i % 4 === 0 && red > 240 && data[i + 1] < 20 && data[i + 2] > 240).length;
}"""


def test_two_players_meet_kill_resume_die_watch_and_reach_the_table(stack, browser):
    ann, bob = browser.enter(stack.url, MARKUP), browser.enter(stack.url, "李小龍")
    expect(ann.locator("#team")).to_contain_text("李小龍")
    expect(bob.locator("#team")).to_contain_text(MARKUP)
    place(stack, MARKUP, 52, 44), place(stack, "李小龍", 100, 12)
    stack.admin("clear")
    gnome = stack.rez("lawn_gnome", 56, 44)
    eventually(lambda: ann.evaluate(MAGENTA_PIXELS) > 50)
    ann.mouse.move(600, 240)
    ann.mouse.down()
    eventually(lambda: gnome not in stack.monsters())
    ann.mouse.up()
    expect(ann.locator("#kills")).not_to_have_text("0 kills")

    before = player(stack, MARKUP)
    ann.reload()
    expect(ann.locator("#health")).to_have_text("100")
    assert before["kills"] >= 1 and player(stack, MARKUP) == before | {"kills": player(stack, MARKUP)["kills"]}
    ann.mouse.click(320, 400)
    expect(ann.locator("#ammo")).not_to_have_text("12 / 12")
    ann.keyboard.down("KeyA")
    eventually(lambda: player(stack, MARKUP)["x"] < 51)
    ann.keyboard.up("KeyA")
    ann.click("#mute")
    expect(ann.locator("#mute")).to_have_text("Unmute")

    place(stack, MARKUP, 52, 44)
    ripper = stack.rez("ripper", 53, 44)
    expect(ann.locator("#lobby-title")).to_have_text("Killed by a ripper")
    stack.admin("hit", monster=ripper, damage=999)
    expect(ann.locator("#summary-rank")).to_have_text("#1")
    ann.click("#watch")
    expect(ann.locator("#lobby-title")).to_have_text("Watching 李小龍")
    ann.click("#enter")
    expect(ann.locator("#health")).to_be_visible()
    ann.goto(f"{stack.url}/scores")
    for table in ("#today", "#all"):
        expect(ann.locator(f"{table} bdi").first).to_have_text(MARKUP)
    assert ann.locator("img").count() == bob.locator("img").count() == 0


def test_a_phone_plays_with_two_thumbs_and_aim_assist(stack, browser):
    phone = browser.enter(stack.url, "Thumbs", viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    screen = phone.context.new_cdp_session(phone)

    def touch(kind, *points):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]})

    place(stack, "Thumbs", 52, 44)
    gnome = stack.rez("lawn_gnome", 60, 46.5)
    touch("touchStart", (290, 560)), touch("touchMove", (340, 560))
    eventually(lambda: gnome not in stack.monsters())
    touch("touchEnd"), touch("touchStart", (90, 560)), touch("touchMove", (90, 620))
    eventually(lambda: player(stack, "Thumbs")["y"] > 46)
    assert phone.evaluate("document.documentElement.scrollWidth") == 375


def test_a_bad_name_gets_a_clear_message(stack, browser):
    page = browser.open(stack.url)
    for name, message in (("", "must not be empty"), ("x" * 25, "at most 24"), ("a\u202eb", "control characters")):
        page.fill("#name", name)
        page.keyboard.press("Enter")
        expect(page.locator("#join-error")).to_contain_text(message)
    browser.excuse("status of 400")


def test_a_duplicated_tab_takes_over_and_a_kicked_player_is_told_and_can_join_again(stack, browser):
    first = browser.enter(stack.url, "Pest")
    with first.expect_popup() as opened:
        first.evaluate("void window.open(location.href)")
    page = opened.value
    expect(first.locator("#join-error")).to_contain_text("another tab")
    expect(page.locator("#health")).to_be_visible()
    stack.admin("kick", player=player(stack, "Pest")["player"])
    expect(page.locator("#join-error")).to_contain_text("The operator has removed you")
    page.keyboard.press("Enter")
    expect(page.locator("#enter")).to_be_visible()


def test_the_console_shows_the_arena_and_works_it(stack, browser):
    # The arena is cleared a while after the last test's runs, which would take this test's monsters too.
    cleared_s = stack.state()["time_s"] + stack.request("/api/game")[1]["rules"]["reset_s"]
    eventually(lambda: stack.state()["time_s"] > cleared_s)
    login = stack.join(MARKUP)["player"]
    page = browser.open(f"{stack.url}/admin", viewport={"width": 1100, "height": 700})
    for token in ("wrong", TOKEN):
        page.fill("#token", token)
        page.keyboard.press("Enter")
        expect(page.locator("#login-error" if token == "wrong" else "#map")).to_be_visible()
    browser.excuse("status of 401")
    size = page.locator("#map").bounding_box()
    spot = {"x": size["width"] * 52 / 120, "y": size["height"] * 44 / 80}
    for kind in ("mummy", "slab_warden"):
        page.select_option("#kind", kind)
        page.click("#map", position=spot)
        expect(page.locator("#outcome")).to_contain_text(f"Rezzed {kind}")
    assert all(abs(m["x"] - 52) < 1 and abs(m["y"] - 44) < 1 for m in stack.monsters().values())
    page.check("#tool-hit")
    page.click("#map", position=spot)
    expect(page.locator("#outcome")).to_contain_text("took 6. Monster")
    expect(page.locator("#inspected")).to_contain_text("mummy, 102 of 108 health")
    assert page.locator("#map").bounding_box() == size
    for button, done in [
        ("Drain", lambda state: [r["state"] for r in state["rezzers"]].count("drained") == 1),
        ("Restore", lambda state: all(r["healthy"] for r in state["rezzers"])),
        ("Pause", lambda state: state["paused"]),
        ("Resume", lambda state: not state["paused"]),
        ("Clear monsters", lambda state: not state["monsters"]),
        ("Kick", lambda state: login not in [p["player"] for p in state["players"]]),
    ]:
        page.get_by_role("button", name=button).first.click()
        if button == "Kick":
            page.click("#yes")
        eventually(lambda done=done: done(stack.state()))
    expect(page.locator("#tick-title")).to_contain_text("Slowest tick")
