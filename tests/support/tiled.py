"""Pieces of Tiled's TMX format, and a way to run Tiled."""

import os
import subprocess

from tests.support.live import require

ACROSS, DOWN, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}


def marked(**values):
    entries = (
        f'<property name="{name}" type="{_TYPES[type(value)]}" value="{str(value).lower()}"/>'
        for name, value in values.items()
    )
    return f"<properties>{''.join(entries)}</properties>"


def shaped(*shapes):
    """A tile's collision shapes: each is an object, or a rectangle's x, y, width and height."""
    rectangle = '<object x="{}" y="{}" width="{}" height="{}"/>'
    drawn = (shape if isinstance(shape, str) else rectangle.format(*shape) for shape in shapes)
    return f"<objectgroup>{''.join(drawn)}</objectgroup>"


SOLID = marked(collides=True)


def run_tiled(folder, program, *arguments):
    settings = {name: str(folder) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")}
    environment = os.environ | settings | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([require(program), *arguments], cwd=folder, env=environment, check=True, capture_output=True)
