"""A folder for the parsers that read files. It lasts as long as the process."""

import tempfile
from pathlib import Path

_folder = tempfile.TemporaryDirectory(prefix="rezhorde-scratch-")


def scratch(name):
    folder = Path(_folder.name, name)
    folder.mkdir()
    return folder
