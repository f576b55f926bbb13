"""Checks what a script passes. Each error names the argument, and the dispatcher adds the line."""

from collections.abc import Collection
from numbers import Real

from rezhorde.protocol import limits
from rezhorde.protocol.game.sections import kind_key
from rezhorde.protocol.text import clean_text, cut_text, suggest

MOST = 1e9


def number(name: str, value: object, least: float = -MOST, most: float = MOST) -> float:
    if not isinstance(value, Real) or not least <= float(value) <= most:
        raise ValueError(f"{name} should be a number from {least:g} to {most:g}, not {value!r}")
    return float(value)


def place(x: object, y: object) -> complex:
    return complex(number("x", x), number("y", y))


def shown_text(text: object) -> str:
    return clean_text(cut_text(str(text), limits.SCRIPT_TEXT_CHARS))


def known(what: str, name: object, names: Collection[str]) -> str:
    """A name from the game file, in its one spelling."""
    if not isinstance(name, str) or kind_key(name) not in names:
        raise ValueError(f"this game has no {what} {name!r}{suggest(str(name), names)}")
    return kind_key(name)


def registered(what: str, name: object, names: Collection[str]) -> str:
    if not isinstance(name, str) and not callable(name):
        raise ValueError(f"{what} should be the name of a function that has @script.{what}, not {name!r}")
    name = str(getattr(name, "__name__", name))
    if name not in names:
        raise ValueError(f"no function called {name!r} has @script.{what}{suggest(name, names)}")
    return name


def notes(name: str, value: object) -> dict[object, object]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} should be a dict, not {value!r}")
    return value


def refusal_text(text: object) -> str:
    """It is read after its handler has returned, and may quote a player, so no text can make this fail."""
    printable = "".join(character if character.isprintable() else " " for character in str(text))
    return cut_text(printable, limits.SCRIPT_TEXT_CHARS) or "refused"
