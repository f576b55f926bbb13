"""Installs a release from git history, with its own dependencies and nothing of the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.live import ROOT, require

# Prints the files of the SDK, the rezzer and the command.
_WHERE = """import rezhorde, rezhorde.__main__, inspect
print(inspect.getfile(rezhorde.Hud), inspect.getfile(rezhorde.Pack), rezhorde.__main__.__file__, sep="\\n")
"""


def install(commit, folder):
    """Gives the command that runs its Python. That ignores PYTHONPATH and the current folder."""
    source = _export(commit, folder)
    home = folder / "venv"
    python = home / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    subprocess.run([sys.executable, "-I", "-m", "pip", "-q", "--python", python, "install", source], check=True)
    command = [python, "-I"]
    _require_own_code(command, home)
    return command


def _export(commit, folder):
    git = [require("git"), "-C", ROOT]
    if subprocess.run([*git, "cat-file", "-e", f"{commit}^{{commit}}"], capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"git history lacks the release {commit}")
    subprocess.run([*git, "archive", "--output", folder / "source.tar", commit], check=True)
    shutil.unpack_archive(folder / "source.tar", folder / "source")
    return folder / "source"


def _require_own_code(command, home):
    """Asked from inside the checkout, where a leak would show."""
    files = subprocess.check_output([*command, "-c", _WHERE], cwd=ROOT, text=True).splitlines()
    strays = [file for file in files if not Path(file).resolve().is_relative_to(home.resolve())]
    assert strays == [], "the release's Python runs code from elsewhere"
