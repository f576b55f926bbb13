"""The pages say what happened when something goes wrong."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from tests.support.browser import browsing, flaky, place, player
from tests.support.live import LiveStack, eventually, frozen, write_game
from tests.support.plain import Player


def seconds_in(page, selector):
    minutes, seconds = page.text_content(selector).split(":")
    return 60 * int(minutes) + int(seconds)


@pytest.fixture(scope="module", autouse=True)
def departed(tmp_path_factory, one_chromium):
    """A stack, and a page that went away a second into its run.

    The server takes over a minute to forget the player, so this happens first, and the other tests run meanwhile.
    """
    folder = tmp_path_factory.mktemp("departed")
    game = write_game(folder, 'extends = "field"\nplayer.health = 1e6')
    with LiveStack(folder / "data", game=game) as stack, browsing() as browser:
        page = browser.enter(stack.url, "Ann")
        expect(page.locator("#clock")).to_have_text(re.compile("^0:(?!00)"))
        left_s = seconds_in(page, "#clock")
        page.goto("about:blank")
        yield stack, page, left_s


def test_a_silently_dead_socket_is_replaced_and_the_run_goes_on(stack, browser):
    page = browser.enter(stack.url, "Ann", prepare=flaky)
    runs = stack.state()["counts"]["runs"]
    page.evaluate("cut()")
    expect(page.locator("#connection")).to_have_text("Reconnecting…")
    eventually(lambda: page.evaluate("sockets.length") >= 3)
    page.evaluate("dead = false")
    expect(page.locator("#connection")).to_be_hidden()
    assert player(stack, "Ann")["active"] and stack.state()["counts"]["runs"] == runs


def test_a_restart_is_explained_and_a_leave_pressed_meanwhile_holds(stack, browser):
    page = browser.enter(stack.url, "Steady")
    pid = stack.state()["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        expect(page.locator("#connection")).to_have_text("Reconnecting…")
        page.click("#leave")
        page.click("#confirm-leave")
    finally:
        os.kill(pid, signal.SIGKILL)
    expect(page.locator("#toast")).to_have_text("Back in touch with the server")
    expect(page.locator("#summary")).to_be_visible()
    expect(page.locator("#connection")).to_be_hidden()
    assert not player(stack, "Steady")["active"]
    browser.excuse("WebSocket connection to")
    browser.excuse("ERR_CONNECTION")


def test_a_watched_friends_fall_is_told(stack, browser):
    with Player(stack, "Bob") as bob:
        bob.enter()
        page = browser.open(stack.url)
        page.fill("#name", "Ann")
        page.keyboard.press("Enter")
        page.click("#watch")
        expect(page.locator("#lobby-title")).to_have_text("Watching Bob")
        place(stack, "Bob", 52, 44)
        stack.rez("ripper", 53, 44)
        expect(page.locator("#lobby-title")).to_have_text("Bob is down")


def test_a_request_that_hangs_gets_a_message(stack, browser):
    def hang_once(page):
        page.route("**/api/scores*", lambda route: None, times=1)

    page = browser.open(f"{stack.url}/scores", prepare=hang_once)
    expect(page.locator("#error")).to_contain_text("did not answer within 5 s")


def test_a_join_that_is_put_off_gets_a_message_and_another_try(stack, browser):
    page = browser.open(stack.url)
    page.route("**/api/join", lambda route: route.fulfill(status=429, json={"error": "too many"}))
    page.fill("#name", "Ann")
    page.keyboard.press("Enter")
    expect(page.locator("#join-error")).to_have_text("Too many. Trying again…")
    page.unroute("**/api/join")
    expect(page.locator("#enter")).to_be_visible()
    browser.excuse("status of 429")


def test_a_game_speaks_its_own_words(launch, tmp_path):
    own = 'extends = "field"\nname = "Webs"\nkinds.zombie.title = "The Weaver"\npickups.medkit.every_s = 9'
    with browsing() as browser:
        page = browser.open(launch(game=write_game(tmp_path, own), rezzers=0).url)
        expect(page.locator("#title")).to_have_text("Webs")
        page.fill("#name", "Ann")
        page.keyboard.press("Enter")
        expect(page.locator("#enter")).to_have_text("Start a run")
        listed = page.locator("#bestiary b").all_text_contents()
        assert listed[0] == "The Weaver" and listed[7:] == ["medkit"]
        assert "garage" not in page.locator("body").text_content()


@pytest.mark.parametrize(("process", "warning"), [("broker", "The broker passes no"), ("server", "does not answer")])
def test_the_console_warns_of_a_frozen_process_and_dims_the_map(stack, console, process, warning):
    state = stack.state()
    with frozen(state["broker"]["pid"] if process == "broker" else state["pid"]):
        expect(console.locator("#trouble")).to_contain_text(warning)
        expect(console.locator("#map")).to_have_class("stale")
    expect(console.locator("#map")).not_to_have_class("stale")


def test_the_console_tells_of_a_restart(stack, browser, console):
    stack.restart_server()
    expect(console.locator("#trouble")).to_contain_text("The server restarted at")
    browser.excuse("net::ERR")


def test_a_player_who_returns_after_being_forgotten_gets_the_summary_and_the_reason(departed):
    stack, page, left_s = departed
    eventually(lambda: not stack.state()["players"], 100)
    page.goto(stack.url)
    expect(page.locator("#lobby-title")).to_have_text("Your run ended while you were offline")
    expect(page.locator("#summary-rank")).to_have_text("#1")
    # The 15 s of silence that ended the run are no part of it.
    assert seconds_in(page, "#summary-time") < left_s + 5
