"""The TypeScript client, as someone else's game uses it."""

import functools
import http.server
import json
import re
import shutil
import subprocess
import tarfile
import threading

from playwright.sync_api import expect

from tests.support.browser import place, player
from tests.support.live import ROOT, eventually, require

FLAGS = ("--allow-origin", "*")
WEB = ROOT / "hud_client/web"
BOT = """import { connect, EventType, openRoom } from "rezhorde";
const url = process.argv[2];
const { room } = await openRoom(url, { game: "nightshift" });
const client = await connect(url, { name: "Node", room });
let done = false;
client.enter();
client.input({ fire: true });
client.on("event", (event) => {
  if (event.type !== EventType.shot || done) return;
  done = true;
  const { me, view } = client.frame();
  console.log(JSON.stringify([view.board.counters[0].label, Math.hypot(event.x - me.x, event.y - me.y) < 1]));
  client.leave();
  client.close();
  // Node exits only if this opens no new connection.
  setInterval(() => client.input({ fire: true }), 50).unref();
  setTimeout(() => {}, 2500);
});
"""


def test_the_pages_use_the_library_and_nothing_beneath_it():
    imports = [found for path in (WEB / "src").rglob("*.ts") for found in re.findall(r'/lib[^"]*"', path.read_text())]
    assert set(imports) == {'/lib"'}


def test_the_package_has_types_and_plays_in_node(stack, tmp_path):
    subprocess.run([require("npm"), "pack", "--pack-destination", tmp_path], cwd=WEB, check=True, capture_output=True)
    modules = tmp_path / "node_modules"
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as package:
        assert "package/dist/index.d.ts" in package.getnames()
        package.extractall(modules, filter="data")
    (modules / "package").rename(modules / "rezhorde")
    for name in ("mqtt", "@msgpack"):
        (modules / name).symlink_to(WEB / "node_modules" / name)
    (tmp_path / "bot.mjs").write_text(BOT)
    told = subprocess.check_output([require("node"), "bot.mjs", stack.url], cwd=tmp_path, timeout=40)
    assert json.loads(told) == ["Round", True]
    assert [room["active"] for room in stack.try_admin("rooms")[1]["rooms"]] == [0]


def test_the_phaser_example_plays_from_another_origin(stack, browser, tmp_path):
    site = shutil.copytree(ROOT / "examples/phaser", tmp_path / "site", ignore=shutil.ignore_patterns("node_modules"))
    (site / "node_modules").symlink_to(WEB / "node_modules")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        try:
            page = browser.open(f"{origin}/?server={stack.url}")
            expect(page.locator("#status")).to_contain_text("Press Enter")
        finally:
            server.shutdown()
    page.keyboard.press("Enter", delay=100)
    expect(page.locator("#status")).to_contain_text("100 health")
    place(stack, "Phaser", 52, 44)
    stack.rez("lawn_gnome", 56, 44)
    page.mouse.move(500, 240), page.mouse.down()
    expect(page.locator("#status")).to_contain_text("kills: 1")
    page.screenshot(path=tmp_path / "phaser.png")
    page.keyboard.down("a")
    eventually(lambda: player(stack, "Phaser")["x"] < 50)
    browser.requests[:] = [url for url in browser.requests if not url.startswith(origin)]
