"""The TypeScript client, as someone else's game uses it."""

import functools
import http.server
import json
import re
import shutil
import subprocess
import threading

import pytest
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
  // Node exits only if this opens no new connection. The wait is the input: an open client would replace a
  // connection after 1.5 s of silence.
  setInterval(() => client.input({ fire: true }), 50).unref();
  setTimeout(() => {}, 2500);
});
"""
TOUR = """import { connect, openRoom } from "rezhorde";
const url = process.argv[2];
const until = (client, done) => new Promise((resolve) => client.on("view", () => done() && resolve()));
const whereIs = ({ ticket, view }) => [ticket.room, ticket.name, view.me.state, view.me.run];
const { room } = await openRoom(url, { game: "nightshift" });
const [ann, bob] = await Promise.all(["Ann", "Bob"].map((name) => connect(url, { name, room })));
const found = {};
try {
  ann.on("unknown", () => {});
} catch (error) {
  found.unknown = error.message;
}

ann.enter();
await until(ann, () => ann.ready);
ann.leave();
await until(ann, () => !ann.ready);
bob.enter();
await until(bob, () => bob.ready || bob.active);
found.readyAfterLeave = bob.view.muster?.ready.map((id) => (id === bob.view.me.id ? "Bob" : "Ann"));

ann.enter();
await until(ann, () => ann.active);
const full = ann.view.me.ammo;
ann.input({ fire: true });
await until(ann, () => ann.view.me.ammo < full);
ann.input({ fire: false });
ann.reload();
await until(ann, () => ann.view.me.ammo === full || ann.view.me.run_s > 10);
found.reloaded = ann.view.me.ammo === full;

found.before = whereIs(ann);
ann.close();
const again = await connect(url, { resume: ann.ticket });
await until(again, () => true);
found.resumed = whereIs(again);
for (const client of [again, bob]) client.close();
console.log(JSON.stringify(found));
"""
# If the types were lost, the mistake would pass, and the compiler would say so.
TYPED = """import { connect } from "rezhorde";
const client = await connect("http://127.0.0.1", { name: "Ann" });
// @ts-expect-error
client.input({ way: [1, 0] });
"""


def test_the_pages_use_the_library_and_nothing_beneath_it():
    imports = [found for path in (WEB / "src").rglob("*.ts") for found in re.findall(r'/lib[^"]*"', path.read_text())]
    assert set(imports) == {'/lib"'}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder in which the packed library is installed."""
    folder = tmp_path_factory.mktemp("project")
    subprocess.run([require("npm"), "pack", "--pack-destination", folder], cwd=WEB, check=True, capture_output=True)
    modules = folder / "node_modules"
    shutil.unpack_archive(next(folder.glob("*.tgz")), modules)
    (modules / "package").rename(modules / "rezhorde")
    for name in ("mqtt", "@msgpack"):
        (modules / name).symlink_to(WEB / "node_modules" / name)
    return folder


@pytest.fixture(scope="module")
def bot_output(stack, project):
    (project / "bot.mjs").write_text(BOT)
    return subprocess.check_output([require("node"), "bot.mjs", stack.url], cwd=project, timeout=40)


@pytest.mark.parametrize(("module", "resolution"), [("nodenext", "nodenext"), ("esnext", "bundler")])
def test_the_packages_types_load(project, module, resolution):
    (project / "typed.mts").write_text(TYPED)
    options = ["--module", module, "--moduleResolution", resolution, "--target", "es2022", "--strict", "--noEmit"]
    checked = subprocess.run([WEB / "node_modules/.bin/tsc", *options, "typed.mts"], cwd=project, capture_output=True)
    assert (checked.returncode, checked.stdout) == (0, b"")


@pytest.fixture(scope="module")
def tour(stack, project, bot_output):
    """What a program finds that tries the client's other members."""
    (project / "tour.mjs").write_text(TOUR)
    return json.loads(subprocess.check_output([require("node"), "tour.mjs", stack.url], cwd=project, timeout=40))


def test_an_unknown_event_is_named(tour):
    assert re.fullmatch(r'event should be one of view, event, restart, shutOut, .*, not "unknown"', tour["unknown"])


def test_leave_takes_back_a_ready(tour):
    assert tour["readyAfterLeave"] == ["Bob"]


def test_reload_refills_a_part_empty_gun(tour):
    assert tour["reloaded"] is True


def test_resume_keeps_the_room_the_name_and_the_run(tour):
    assert tour["resumed"] == tour["before"]


def test_the_package_plays_in_node(bot_output):
    assert json.loads(bot_output) == ["Round", True]


def test_a_leave_just_before_closing_reaches_the_server(stack, bot_output):
    assert stack.try_admin("rooms")[1]["rooms"][0]["active"] == 0


def test_the_phaser_example_plays_from_another_origin_until_it_is_kicked(stack, browser, tmp_path):
    site = shutil.copytree(ROOT / "examples/phaser", tmp_path / "site", ignore=shutil.ignore_patterns("node_modules"))
    (site / "node_modules").symlink_to(WEB / "node_modules")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        try:
            page = browser.open(f"{origin}/?server={stack.url}/")
            expect(page.locator("#status")).to_contain_text("Press Enter")
        finally:
            server.shutdown()
    page.keyboard.press("Enter", delay=100)
    expect(page.locator("#status")).to_contain_text("100 health")
    place(stack, "Phaser", 52, 44)
    stack.rez("lawn_gnome", 56, 44)
    page.mouse.move(500, 240)
    page.mouse.down()
    expect(page.locator("#status")).to_contain_text("kills: 1")
    page.screenshot(path=tmp_path / "phaser.png")
    page.keyboard.down("a")
    eventually(lambda: player(stack, "Phaser")["x"] < 50)
    stack.admin("kick", player=player(stack, "Phaser")["player"])
    expect(page.locator("#status")).to_contain_text("shut you out (kicked)")
    browser.requests[:] = [url for url in browser.requests if not url.startswith(origin)]
