"""The package as users get it: built from the tracked files alone, and installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support.browser import browsing
from tests.support.live import ROOT, eventually, require

PIP = [sys.executable, "-m", "pip", "-q"]
PARTS = ("protocol", "server", "rezzer", "hud_client")


@pytest.fixture
def checkout(tmp_path):
    copy = tmp_path / "a checkout"
    listing = subprocess.check_output([require("git"), "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listing.splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    return copy


def link_parts(checkout):
    """As an editable install leaves them, which must not confuse a later build."""
    for part in PARTS:
        (checkout / "rezhorde" / part).symlink_to(f"../{part}")


def wheel(checkout):
    link_parts(checkout)
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", checkout.parent, checkout], check=True)
    (package,) = checkout.parent.glob("*.whl")
    with zipfile.ZipFile(package) as archive:
        tops = {name.split("/")[0] for name in archive.namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"rezhorde"}
    return [package]


def sdist(checkout):
    link_parts(checkout)
    build = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", checkout.parent]
    subprocess.run(build, cwd=checkout, check=True)
    return list(checkout.parent.glob("*.tar.gz"))


def git_url(checkout):
    author = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    for step in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "."]):
        subprocess.run(["git", *step], cwd=checkout, check=True)
    return [f"git+{checkout.as_uri()}"]


def editable_without_links(checkout):
    return ["-e", checkout]


SOURCES = [wheel, *(pytest.param(one, marks=pytest.mark.release) for one in (editable_without_links, sdist, git_url))]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.__name__)
def test_an_installed_copy_runs_a_game_whose_page_needs_no_other_host(source, checkout, launch, tmp_path):
    home = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    subprocess.run([*PIP, "--python", home / "bin/python", "install", "--no-deps", *source(checkout)], check=True)
    if source is editable_without_links:
        for part in PARTS:
            (checkout / "rezhorde" / part).unlink()
    else:
        shutil.rmtree(checkout)
    # The dependencies are borrowed, which saves a minute. A path added this way does not bring the checkout along.
    (site,) = home.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    stack = launch(game="garage", command=[home / "bin/rezhorde"], cwd=tmp_path)
    assert all(child.cmdline()[0].startswith(str(home)) for child in stack.up.family())
    if source is not wheel:
        assert [stack.request(f"/static/{name}.js")[0] for name in ("hud", "rezhorde")] == [200, 200]
        return
    with browsing() as browser:
        browser.enter(stack.url, "Ann")
        eventually(stack.monsters)
