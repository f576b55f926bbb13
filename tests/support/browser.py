"""Chromium pages that fail a test on any console error or any request to another host."""

import contextlib
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

from tests.support.live import require

expect.set_options(timeout=30_000)
PHONE = {"has_touch": True, "is_mobile": True}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Without a GPU, a page that draws 60 frames a second takes a whole core from the stack under test.
FEW_FRAMES = """{
  const next = window.requestAnimationFrame.bind(window);
  window.requestAnimationFrame = (draw) => setTimeout(() => next(draw), 70);
}"""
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
_launched = []


class Browser:
    def __init__(self, chromium):
        self._chromium = chromium
        self._contexts = []
        self.errors = []
        self.requests = []

    def open(self, url, prepare=None, **options):
        context = self._chromium.new_context(**{"viewport": {"width": 640, "height": 480}} | options)
        self._contexts.append(context)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda socket: self.requests.append(socket.url))
        page.context.add_init_script(FEW_FRAMES)
        if prepare:
            prepare(page)
        page.goto(url)
        return page

    def enter(self, url, name, **options):
        page = self.open(url, **options)
        page.fill("#name", name)
        page.keyboard.press("Enter")
        page.click("#enter")
        expect(page.locator("#health")).to_be_visible()
        return page

    def excuse(self, text):
        """Chromium logs each refused request as an error, including those that a test asks for."""
        self.errors[:] = [error for error in self.errors if text not in error]

    def close(self):
        for context in self._contexts:
            context.close()


@contextlib.contextmanager
def chromium():
    """Nested uses share one Chromium. No asyncio loop can be started meanwhile, since Playwright runs its own."""
    if _launched:
        yield _launched[0]
        return
    with sync_playwright() as playwright:
        # The shell is Chromium without its windows, tabs and address bar, which cost more than the page under test.
        _launched.append(playwright.chromium.launch(executable_path=require("chromium-headless-shell"), args=QUIET))
        try:
            yield _launched[0]
        finally:
            _launched.clear()


@contextlib.contextmanager
def browsing(ports=1):
    with chromium() as shared, contextlib.closing(Browser(shared)) as browser:
        yield browser
    assert browser.errors == [], browser.errors
    assert len({urlsplit(url).netloc for url in browser.requests if url.startswith(("http", "ws"))}) == ports


def flaky(page):
    page.add_init_script(FLAKY_NETWORK)


def player(stack, name):
    (found,) = (someone for someone in stack.state()["players"] if someone["name"] == name)
    return found


def place(stack, name, x, y):
    stack.admin("teleport", player=player(stack, name)["player"], x=x, y=y)
