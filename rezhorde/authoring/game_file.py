"""Loads a game from TOML, and names the file, key and cause of each mistake in it."""

import codecs
import difflib
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.models import Game, kind_key

_BUILT_IN = Path(__file__).with_name("games")
BUILT_IN_GAMES = ("garage", "field")
Node = dict[str, Any]


class GameFileError(RezhordeError):
    def __init__(self, path: Path | str, *mistakes: str) -> None:
        super().__init__("\n".join(f"{path}: {mistake}" for mistake in mistakes))


def load_game(source: str | Path) -> Game:
    """A built-in game by name, or a game file."""
    path = _path_of(source)
    fields = _read(path)
    try:
        return Game.model_validate(fields, strict=True, extra="forbid")
    except ValidationError as error:
        raise GameFileError(path, *(_explain(detail) for detail in error.errors())) from error


def file_schema() -> Node:
    """The JSON Schema of a game file. Tables require no key, since `extends` may supply any."""
    schema = Game.model_json_schema()
    for name, table in [("Game", schema), *schema["$defs"].items()]:
        table["additionalProperties"] = False
        if name not in ("Spot", "Rect", "Wall", "Trap"):
            table.pop("required", None)
    schema["properties"]["extends"] = {"enum": list(BUILT_IN_GAMES), "description": "The built-in game to start from."}
    schema["$defs"]["Map"]["properties"]["tiled"] = {
        "type": "string",
        "description": "A map saved by Tiled as JSON, relative to this file.",
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _path_of(source: str | Path) -> Path:
    if source in BUILT_IN_GAMES:
        return _BUILT_IN / f"{source}.toml"
    return Path(source) / "game.toml" if Path(source).is_dir() else Path(source)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.GAME_FILE_BYTES + 1)
    except OSError as error:
        hint = "" if path.suffix else f"; the built-in games are {' and '.join(BUILT_IN_GAMES)}"
        raise GameFileError(path, f"cannot be read: {error.strerror}{hint}") from error
    if len(data) > limits.GAME_FILE_BYTES:
        raise GameFileError(path, f"is larger than {limits.GAME_FILE_BYTES >> 20} MiB")
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GameFileError(path, f"line {line} is not UTF-8; save the file as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _read(path: Path) -> Node:
    try:
        fields = tomllib.loads(_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise GameFileError(path, f"not valid TOML: {error}") from error
    if isinstance(fields.get("kinds"), dict):
        fields["kinds"] = _respell(path, fields["kinds"])
    if isinstance(fields.get("map"), dict) and "tiled" in fields["map"]:
        tiled = _tiled(path, fields["map"].pop("tiled"))
        for key, value in fields["map"].items():
            added = isinstance(value, list) and isinstance(tiled.get(key), list)
            tiled[key] = tiled[key] + value if added else value
        fields["map"] = tiled
    if "extends" not in fields:
        return {"name": path.stem} | fields
    parent = str(fields.pop("extends")).strip().lower()
    if parent not in BUILT_IN_GAMES:
        raise GameFileError(path, f"extends: {parent!r} is no built-in game{_suggest(parent, BUILT_IN_GAMES)}")
    base = _read(_path_of(parent)) | {"name": path.stem, "words": {}}
    for name, kind in fields["kinds"].items() if isinstance(fields.get("kinds"), dict) else ():
        # Too incomplete to stand alone and nearly an inherited name: a typo, not four missing keys.
        close = difflib.get_close_matches(name, base["kinds"], n=1, cutoff=0.8)
        if close and close[0] != name and isinstance(kind, dict) and "cooldown_s" not in kind:
            raise GameFileError(path, f"kinds.{name}: is a new kind; did you mean {close[0]!r}?")
    # A map of another size has no use for the old one's walls and pads.
    if isinstance(fields.get("map"), dict) and {"width_m", "height_m"} <= fields["map"].keys():
        del base["map"]
    return _overlay(base, fields)


def _respell(path: Path, kinds: Node) -> Node:
    spellings: dict[str, str] = {}
    for name in kinds:
        if (other := spellings.setdefault(kind_key(name), name)) != name:
            raise GameFileError(path, f"kinds: {other!r} and {name!r} name the same kind")
    return {key: kinds[name] for key, name in spellings.items()}


def _tiled(game_path: Path, name: object) -> Node:
    from rezhorde.authoring.tiled import TiledError, read_tiled

    if not isinstance(name, str):
        raise GameFileError(game_path, "map.tiled: should be a file name in quotes")
    path = game_path.parent / name.replace("\\", "/")
    try:
        return read_tiled(_text(path))
    except TiledError as error:
        raise GameFileError(path, str(error)) from error


def _overlay(base: Node, changes: Node) -> Node:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _overlay(base[key], value) if both_tables else value
    return merged


def _suggest(word: str, choices: Iterable[str]) -> str:
    listed = list(choices)
    close = difflib.get_close_matches(word.lower(), listed, n=1, cutoff=0.5)
    return f"; did you mean {close[0]!r}?" if close else f"; choose from {', '.join(listed)}"


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    schema = node = file_schema()
    for step in location:
        node = node["items"] if isinstance(step, int) else node.get("properties", {}).get(step) or _any_value(node)
        node = node.get("anyOf", [node])[0]
        node = schema["$defs"][node["$ref"].rsplit("/", 1)[1]] if "$ref" in node else node
    return list(node["properties"])


def _home_of(location: tuple[int | str, ...]) -> str:
    """In TOML a key written below a [table] line falls into that table, which is easily missed."""
    if location[-1] in (*Game.model_fields, "extends"):
        return "; it belongs at the top of the file, above the first [table]"
    tables = [name for name in ("rules", "player", "gun", "ramp", "map") if location[-1] in _keys_at((name,))]
    return f"; it belongs under [{tables[0]}]" if len(tables) == 1 and len(location) <= 2 else ""


def _any_value(table: Node) -> Node:
    value: Node = table["additionalProperties"]
    return value


def _explain(detail: Any) -> str:
    location = detail["loc"]
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).lstrip(".")
    key = key if key.isprintable() else repr(key)
    if detail["type"] == "extra_forbidden":
        cause = f"unknown key{_home_of(location) or _suggest(location[-1], _keys_at(location[:-1]))}"
    elif detail["type"] == "string_pattern_mismatch" and location[-1] == "color":
        cause = f"should look like '#ff8800', not {detail['input']!r:.60}"
    elif detail["type"] == "missing":
        cause = "is missing"
    elif detail["type"] in ("model_type", "dict_type"):
        cause = "should be a table"
    else:
        cause = detail["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if isinstance(detail["input"], str | int | float):
            cause += f", not {detail['input']!r:.60}"
    return f"{key}: {cause}" if key else cause
