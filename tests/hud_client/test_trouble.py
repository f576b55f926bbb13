"""The pages say what happened when something goes wrong."""

import contextlib
import os
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browser import browsing, place, player
from tests.support.live import TOKEN, eventually, write_game
from tests.support.plain import Player

# Open sockets go silent without closing, and new ones do too for as long as `dead` is true.
FLAKY_NETWORK = """{
  const Real = WebSocket;
  window.sockets = [];
  window.WebSocket = class extends Real {
    constructor(...given) {
      super(...given);
      sockets.push(this);
      this.deaf = window.dead;
      this.addEventListener("message", (event) => this.deaf && event.stopImmediatePropagation());
    }
    send(data) { if (!this.deaf) super.send(data); }
  };
  window.cut = () => { window.dead = true; for (const socket of sockets) socket.deaf = true; };
}"""


def flaky(page):
    page.add_init_script(FLAKY_NETWORK)


@contextlib.contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def console(stack, browser):
    page = browser.open(f"{stack.url}/admin/", viewport={"width": 1100, "height": 700})
    page.fill("#token", f"“{TOKEN}”"), page.keyboard.press("Enter")
    expect(page.locator("#login-error")).to_contain_text("not the admin token")
    page.fill("#token", TOKEN), page.keyboard.press("Enter")
    expect(page.locator("#map")).to_be_visible()
    return page


def test_a_silently_dead_socket_is_replaced_and_the_run_goes_on(stack, browser):
    page = browser.enter(stack.url, "Ann", prepare=flaky)
    runs = stack.state()["counts"]["runs"]
    page.evaluate("cut()")
    expect(page.locator("#connection")).to_have_text("Reconnecting…")
    eventually(lambda: page.evaluate("sockets.length") >= 3)
    page.evaluate("dead = false")
    expect(page.locator("#connection")).to_be_hidden()
    assert player(stack, "Ann")["active"] and stack.state()["counts"]["runs"] == runs


def test_a_player_who_returns_after_seventy_seconds_gets_the_summary_and_the_reason(launch, tmp_path):
    stack = launch(game=write_game(tmp_path, 'extends = "field"\nplayer.health = 1e6'))
    with browsing() as browser:
        page = browser.enter(stack.url, "Ann")
        expect(page.locator("#clock")).to_have_text("0:01")
        page.goto("about:blank")
        eventually(lambda: not stack.state()["players"], 100)
        page.goto(stack.url)
        expect(page.locator("#lobby-title")).to_have_text("Your run ended while you were offline")
        expect(page.locator("#summary-rank")).to_have_text("#1")
        assert page.locator("#summary-time").text_content() < "0:06"


def test_a_restart_is_explained_and_a_leave_pressed_meanwhile_holds(stack, browser):
    page = browser.enter(stack.url, "Steady")
    pid = stack.state()["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        expect(page.locator("#connection")).to_have_text("Reconnecting…")
        page.click("#leave"), page.click("#confirm-leave")
    finally:
        os.kill(pid, signal.SIGKILL)
    expect(page.locator("#toast")).to_have_text("Back in touch with the server")
    expect(page.locator("#summary")).to_be_visible()
    expect(page.locator("#connection")).to_be_hidden()
    assert not player(stack, "Steady")["active"]
    browser.excuse("WebSocket connection to"), browser.excuse("ERR_CONNECTION")
    stack.await_rezzers(2)


def test_a_watched_friends_fall_is_told(stack, browser):
    with Player(stack, "Bob") as bob:
        bob.enter()
        page = browser.open(stack.url)
        page.fill("#name", "Ann"), page.keyboard.press("Enter"), page.click("#watch")
        expect(page.locator("#lobby-title")).to_have_text("Watching Bob")
        place(stack, "Bob", 52, 44), stack.rez("ripper", 53, 44)
        expect(page.locator("#lobby-title")).to_have_text("Bob is down")


def test_a_request_that_hangs_or_is_put_off_gets_a_message_and_another_try(stack, browser):
    def hang_once(page):
        page.route("**/api/scores*", lambda route: None, times=1)
        page.route("**/api/join", lambda route: route.fulfill(status=429, json={"error": "too many"}), times=1)

    page = browser.open(f"{stack.url}/scores", prepare=hang_once)
    expect(page.locator("#error")).to_contain_text("did not answer within 5 s")
    page.click("text=Play"), page.fill("#name", "Ann"), page.keyboard.press("Enter")
    expect(page.locator("#join-error")).to_have_text("Too many. Trying again…")
    expect(page.locator("#enter")).to_be_visible()
    browser.excuse("status of 429")


def test_a_game_speaks_its_own_words(launch, tmp_path):
    own = 'extends = "field"\nname = "Webs"\nkinds.zombie.title = "The Weaver"\npickups.medkit.every_s = 9'
    with browsing() as browser:
        page = browser.open(launch(game=write_game(tmp_path, own), rezzers=0).url)
        expect(page.locator("#title")).to_have_text("Webs")
        page.fill("#name", "Ann"), page.keyboard.press("Enter")
        expect(page.locator("#enter")).to_have_text("Start a run")
        listed = page.locator("#bestiary b").all_text_contents()
        assert listed[0] == "The Weaver" and listed[7:] == ["medkit"]
        assert "garage" not in page.locator("body").text_content()


@pytest.mark.parametrize(("process", "warning"), [("broker", "The broker passes no"), ("server", "does not answer")])
def test_the_console_warns_of_a_frozen_process_and_dims_the_map(stack, browser, process, warning):
    page, state = console(stack, browser), stack.state()
    with frozen(state["broker"]["pid"] if process == "broker" else state["pid"]):
        expect(page.locator("#trouble")).to_contain_text(warning)
        expect(page.locator("#map")).to_have_class("stale")
    expect(page.locator("#map")).not_to_have_class("stale")


def test_the_console_finds_any_player_and_asks_before_a_kick_or_the_last_drain(stack, browser):
    for number in range(103):
        stack.join(f"guest {number}")
    page = console(stack, browser)
    expect(page.locator("#player-count")).to_contain_text("Showing 100 of 103 players")
    page.fill("#search", "GUEST 102")
    expect(page.locator("#players tr")).to_have_count(1)
    page.dblclick("#players button")
    assert len(stack.state()["players"]) == 103
    page.click("#yes")
    eventually(lambda: {p["name"] for p in stack.state()["players"]} == {f"guest {n}" for n in range(102)})
    page.get_by_role("button", name="Drain").first.click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    page.get_by_role("button", name="Drain").first.click()
    expect(page.locator("#question-text")).to_contain_text("last healthy rezzer")
    os.kill(stack.state()["pid"], signal.SIGKILL)
    expect(page.locator("#trouble")).to_contain_text("The server restarted at")
    browser.excuse("net::ERR")
