"""Firefox and WebKit, as Debian builds them. Playwright drives neither."""

import asyncio
import contextlib
import json

import aiohttp

from tests.support.live import KEPT, Api, Process, eventually, free_ports, listening, require


class Firefox:
    """Through WebDriver BiDi, which Firefox serves itself."""

    def __init__(self, ask):
        self._ask = ask
        ask("session.new", capabilities={})
        self._context = ask("browsingContext.create", type="tab")["context"]

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, script):
        reply = self._ask("script.evaluate", expression=script, target={"context": self._context}, awaitPromise=False)
        return reply["result"].get("value")


class WebKit:
    """Its methods are named as those of Playwright's page, so that a test can take either."""

    def __init__(self, driver):
        self._driver = driver
        self._session = "/session/" + driver.request("/session", {"capabilities": {}})[1]["value"]["sessionId"]

    def goto(self, url):
        self._ask("url", url=url)

    def evaluate(self, script):
        """None while one page gives way to the next."""
        return self._ask("execute/sync", script=f"return {script}", args=[])

    def go_back(self):
        self._ask("back")

    def go_forward(self):
        self._ask("forward")

    def reload(self):
        self._ask("refresh")

    def _ask(self, command, **body):
        status, reply = self._driver.request(f"{self._session}/{command}", body)
        return reply["value"] if status == 200 else None


@contextlib.contextmanager
def firefox(folder):
    (port,) = free_ports(1)
    flags = ["--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", port]
    quiet = {"MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1", "HOME": str(folder)}
    # With a proxy that is not there, its calls home go nowhere. Loopback is never proxied.
    prefs = {"type": 1, "http": "127.0.0.1", "http_port": 1, "ssl": "127.0.0.1", "ssl_port": 1}
    lines = (f'user_pref("network.proxy.{key}", {json.dumps(value)});' for key, value in prefs.items())
    (folder / "user.js").write_text("\n".join(lines))
    with Process(*flags, command=[*KEPT, require("firefox-esr")], env=quiet), asyncio.Runner() as runner:
        eventually(lambda: listening(port), 60)
        http = runner.run(_session())
        socket = runner.run(_connect(http, f"ws://127.0.0.1:{port}/session"))

        def ask(method, **params):
            runner.run(socket.send_json({"id": 1, "method": method, "params": params}))
            return runner.run(socket.receive_json())["result"]

        yield Firefox(ask)
        runner.run(http.close())


async def _session():
    return aiohttp.ClientSession()


async def _connect(http, url):
    return await http.ws_connect(url)


@contextlib.contextmanager
def webkit(folder):
    (port,) = free_ports(1)
    command = [*KEPT, require("xvfb-run"), "-a", require("WebKitWebDriver")]
    # Without a GPU, compositing costs more than the page itself.
    settings = {"HOME": str(folder), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with Process(f"--port={port}", "--host=127.0.0.1", command=command, env=settings):
        eventually(lambda: listening(port))
        yield WebKit(Api(f"http://127.0.0.1:{port}"))
