"""The package as users get it: built from the tracked files alone, and installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.support.browser import browsing
from tests.support.live import ROOT, eventually, require


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_a_game_whose_page_needs_no_other_host(source, launch, tmp_path):
    git, copy, home = require("git"), tmp_path / "copy", tmp_path / "venv"
    listing = subprocess.check_output([git, "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listing.splitlines():
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    pip = [sys.executable, "-m", "pip", "-q"]
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, copy], check=True)
        (package,) = tmp_path.glob("*.whl")
    else:
        for step in (
            ["init", "-q"],
            ["add", "."],
            ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "."],
        ):
            subprocess.run([git, *step], cwd=copy, check=True)
        package = f"git+{copy.as_uri()}"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    subprocess.run([*pip, "--python", home / "bin/python", "install", "--no-deps", package], check=True)
    shutil.rmtree(copy)
    # The dependencies are borrowed, which saves a minute. A path added this way does not bring the checkout along.
    (site,) = home.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    stack = launch(game="garage", command=[home / "bin/rezhorde"], cwd=tmp_path)
    assert all(child.cmdline()[0].startswith(str(home)) for child in stack.up.family())
    with browsing() as browser:
        browser.enter(stack.url, "Ann")
        eventually(stack.monsters)
