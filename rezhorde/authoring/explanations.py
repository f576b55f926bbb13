"""Says what does not fit in a game file: each mistake once, in the words of the file and not of its validator."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from pydantic import ValidationError

from rezhorde.authoring.mistakes import Mistakes
from rezhorde.authoring.schema import keys_at
from rezhorde.protocol import limits
from rezhorde.protocol.text import closest, suggest

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

Location = tuple[int | str, ...]
# Keys, by the table that they are in or are missing from.
_Keys = dict[Location, list[str]]

_TABLES = ("rules", "player", "gun", "ramp", "map", "words", "bots")
NAMED_TABLES = ("kinds", "weapons", "pickups", "props", "actions", "effects")
# The tables within each entry, whose keys are easily written in the entry itself.
_LOOKS = dict.fromkeys(("kinds", "pickups", "props", "effects"), ("look",))
_INNER_TABLES = _LOOKS | {"weapons": ("blast", "projectile")}
_SIZE = f"should be a number of metres, over 0 and at most {limits.MAP_SIDE_M:,.0f}, or two of them as in [2, 1]"
_CAUSES = {
    "model_type": "should be a table",
    "dict_type": "should be a table",
    "list_type": "should be a list in square brackets",
    "string_type": "should be text in quotes",
    "float_type": "should be a valid number",
    "int_type": "should be a whole number",
    "bool_type": "should be true or false",
    "greater_than_equal": "should be at least {ge:,.10g}",
    "less_than_equal": "should be at most {le:,.10g}",
    "invalid-json-value": "should hold only text, numbers, true, false, lists and tables; put a date or time in quotes",
    "string_too_short": "should not be empty",
    "string_too_long": "should have at most {max_length} characters",
    "too_short": "should not be empty",
    "too_long": "has {actual_length:,} entries, and the limit is {max_length:,}",
}
_PATTERNS = {"color": "should look like '#ff8800'", "behaviour": "should be a function's name, such as 'keep_away'"}


def explain(error: ValidationError, whence: Callable[[Location], str] = lambda _: "") -> list[str]:
    """`whence` gives the words to put after a key that was written in another file."""
    mistakes = Mistakes()
    unknown: _Keys = defaultdict(list)
    missing: _Keys = defaultdict(list)
    for detail in error.errors():
        location = detail["loc"]
        if detail["type"] == "extra_forbidden":
            unknown[location[:-1]].append(str(location[-1]))
        elif detail["type"] == "missing":
            missing[location[:-1]].append(str(location[-1]))
        elif location[:1] == ("props",) and location[2:3] == ("size_m",):
            # Each of its two forms has a complaint of its own.
            mistakes.add(_written(location[:3]) + whence(location[:3]), _SIZE)
        else:
            key, cause = _wrong_value(detail)
            mistakes.add(key + whence(location), cause)
    meant = set()
    for table, keys in unknown.items():
        for key, intended, advice in _unknown_keys(table, keys, missing.get(table, [])):
            mistakes.add(_written((*table, key)) + whence((*table, key)), f"unknown key{advice}")
            meant.add(intended)
    # A key that is misspelt or misplaced is not missing as well, and nor is all that `extends` would have brought.
    for table, keys in missing.items() if "extends" not in meant else ():
        if absent := [key for key in keys if key not in meant]:
            mistakes.add(*_missing_keys(table, absent))
    return mistakes.lines()


def _written(location: Location) -> str:
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    return key if key.isprintable() else repr(key)


def _wrong_value(detail: "ErrorDetails") -> tuple[str, str]:
    location, value, kind = detail["loc"], detail["input"], detail["type"]
    cause = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if kind in _CAUSES:
        cause = _CAUSES[kind].format(**detail.get("ctx", {}))
    elif kind == "string_pattern_mismatch":
        cause = _PATTERNS.get(str(location[-1]), cause)
    if location[-1:] == ("[key]",):
        return _written(location[:-2]), f"the name {value!r:.60} {cause}"
    if kind == "invalid-json-value":
        # Below the key in `data`, the validator's own steps are mixed with the file's.
        return _written(location[: location.index("data") + 2]), cause
    if location == ("props",) and isinstance(value, list):
        return "props", f"{cause} of kinds, as in [props.NAME]; the list of those on the map belongs under [map]"
    if kind == "model_type":
        return _written(location), cause + _table_advice(location)
    if isinstance(value, bool):
        cause += f", not {str(value).lower()}"
    elif isinstance(value, str | int | float) and value != "" and not cause.startswith(repr(value).lower()):
        cause += f", not {value!r:.60}"
    return _written(location), cause


def _table_advice(location: Location) -> str:
    if len(location) == 2 and location[0] in NAMED_TABLES:
        return f"; each of the {location[0]} has its own, as in [{location[0]}.NAME]"
    keys = keys_at(location)
    return f" with the keys {', '.join(keys)}" if location[0] != "map" or len(location) > 1 else ", as in [map]"


def _unknown_keys(table: Location, keys: list[str], missing: list[str]) -> Iterator[tuple[str, str | None, str]]:
    """Each key, the one that was meant by it, and advice."""
    known = keys_at(table)
    # Several keys that fit one other table have lost that table's heading.
    shared_home = _home_of(table, keys)
    for key in keys:
        if table[:2] == ("map", "props") and not closest(key, known) and not missing:
            yield key, None, _advice_on_a_prop(key)
        elif home := shared_home or _home_of(table, [key]):
            yield key, key, home
        elif not closest(key, known) and len(keys) == len(missing) == 1:
            yield key, missing[0], f"; did you mean {missing[0]!r}?"
        else:
            yield key, closest(key, known), suggest(key, known)


def _advice_on_a_prop(key: str) -> str:
    if key in keys_at(("props", "NAME")):
        return "; it belongs to the prop's kind, under [props.NAME]"
    return f"; a prop has {', '.join(keys_at(('map', 'props', 0)))}, and values of your own go in `data`"


def _home_of(table: Location, keys: list[str]) -> str:
    """In TOML a key written below a [table] line falls into that table, which is easily missed."""
    if set(keys) <= set(keys_at(())):
        return "; it belongs at the top of the file, above the first [table]"
    for inner in _INNER_TABLES.get(str(table[0]), ()) if len(table) == 2 else ():
        if set(keys) <= set(keys_at((*table, inner))):
            return f"; it belongs under [{_written(table)}.{inner}]"
    if len(table) > 1:
        return ""
    for homes in ([(name,) for name in _TABLES], [(name, "NAME") for name in NAMED_TABLES]):
        if fitting := [home for home in homes if set(keys) <= set(keys_at(home))]:
            return f"; it belongs under [{_written(fitting[0])}]" if len(fitting) == 1 else ""
    return ""


def _missing_keys(table: Location, keys: list[str]) -> tuple[str, str]:
    if len(keys) == 1:
        return _written((*table, keys[0])), "is missing"
    advice = "" if table else '. To start from a built-in game, begin the file with extends = "garage"'
    return _written(table), f"{', '.join(keys[:-1])} and {keys[-1]} are missing{advice}"
