"""Loads a game from TOML, and names the file, key and cause of each mistake in it."""

import codecs
import difflib
import functools
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from rezhorde.authoring.art.disk import beside
from rezhorde.authoring.art.dressing import Dresser
from rezhorde.authoring.art.files import ArtFiles
from rezhorde.authoring.art.inheriting import derived_keys, drop_replaced_sprites
from rezhorde.authoring.explanations import NAMED_TABLES, Location, explain
from rezhorde.authoring.schema import Node
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.sections import kind_key, overlay
from rezhorde.protocol.text import closest, suggest

_BUILT_IN = Path(__file__).with_name("games")
BUILT_IN_GAMES = ("garage", "field", "nightshift", "holdout")
# Makers could give their own games these names before they were built in.
_LATER_NAMES = ("holdout",)
_MOST_PARENTS = 16
_DEFAULT_PAD_M = 8.0
_TOO_DEEP = f"has tables or lists nested over {limits.GAME_FILE_DEPTH} deep"
_TOO_LONG = f"has a number of over {limits.GAME_FILE_DIGITS} digits"


class GameFileError(RezhordeError):
    def __init__(self, path: Path | str, *mistakes: str) -> None:
        super().__init__("\n".join(f"{path}: {mistake}" for mistake in mistakes))


@dataclass
class Sources:
    """What was met on the way to a game. It is filled in even if loading fails."""

    files: list[Path] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    script: Path | None = None
    tables: dict[Path, Node] = field(default_factory=dict)
    """What each game file says itself: first the game's own, then those that it extends."""
    art: dict[str, bytes] = field(default_factory=dict)
    """The game's pictures and sounds, by their paths on the server."""


def load_game(source: str | Path, sources: Sources | None = None) -> Game:
    """A built-in game by name, or a game file. Its script is not run."""
    path = path_of(source)
    sources = sources or Sources()
    files = ArtFiles(path.parent, _BUILT_IN, sources.files)
    fields = _read(path, sources, files, ())
    try:
        game = Game.model_validate(fields, strict=True, extra="forbid")
    except ValidationError as error:
        raise GameFileError(path, *explain(error, functools.partial(_whence, path, sources))) from error
    dresser = Dresser(files, lambda location, name: beside(_writer(path, sources, location), name))
    game = dresser.dress(game)
    sources.warnings += dresser.warnings.lines()
    if dresser.mistakes:
        raise GameFileError(path, *dresser.mistakes.lines())
    sources.art = {file.path: file.content for file in files.loaded}
    return game


def _writer(path: Path, sources: Sources, location: Location) -> Path:
    """The file that a key's value comes from."""
    return next((file for file, fields in sources.tables.items() if _has(fields, location)), path)


def _whence(path: Path, sources: Sources, location: Location) -> str:
    writer = _writer(path, sources, location)
    return "" if writer == path or writer.parent == _BUILT_IN else f" (in {writer})"


def _has(value: object, location: Location) -> bool:
    """Lists replace each other whole, so a file that has one has all that is in it."""
    if not location or isinstance(value, list):
        return True
    return isinstance(value, dict) and location[0] in value and _has(value[location[0]], location[1:])


def path_of(source: str | Path) -> Path:
    return built_in_path(str(source)) if _means_built_in(source, Path(source)) else _game_file(Path(source))


def built_in_path(name: str) -> Path:
    return _BUILT_IN / f"{name}.toml"


def built_in_name(source: str | Path) -> str | None:
    path = path_of(source)
    return path.stem if path.parent == _BUILT_IN else None


def _means_built_in(name: str | Path, own: Path) -> bool:
    """`own` is where a maker's game of that name would be."""
    return name in BUILT_IN_GAMES and not (name in _LATER_NAMES and _game_file(own).is_file())


def _game_file(place: Path) -> Path:
    return place / "game.toml" if place.is_dir() else place


def behaviours_place(source: str | Path) -> Path:
    return path_of(source).with_name("behaviours.py")


def behaviours_beside(source: str | Path) -> Path | None:
    beside = behaviours_place(source)
    return beside if beside.exists() else None


def lessons_beside(source: str | Path) -> Path | None:
    """The built-in games share a folder, so their `bots.py` has the game's name in front."""
    name = built_in_name(source)
    beside = path_of(source).with_name(f"{name}_bots.py" if name else "bots.py")
    return beside if beside.is_file() else None


def _text(path: Path, sources: Sources) -> str:
    sources.files.append(path)
    try:
        with path.open("rb") as file:
            data = file.read(limits.GAME_FILE_BYTES + 1)
    except ValueError as error:
        raise GameFileError(repr(str(path)), "is not a file name") from error
    except OSError as error:
        hint = "" if path.suffix else f"; the built-in games are {', '.join(BUILT_IN_GAMES)}"
        raise GameFileError(path, f"cannot be read: {error.strerror}{hint}") from error
    if len(data) > limits.GAME_FILE_BYTES:
        raise GameFileError(path, f"is larger than {limits.GAME_FILE_BYTES >> 20} MiB")
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise GameFileError(path, f"line {line} is not UTF-8; save the file as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _beside(path: Path, key: str, name: object) -> Path:
    if not isinstance(name, str):
        raise GameFileError(path, f"{key}: should be a file name in quotes")
    return beside(path, name)


def _parse(path: Path, text: str) -> Node:
    try:
        fields = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "; put these keys under the earlier heading" if "twice" in str(error) else ""
        raise GameFileError(path, f"not valid TOML: {error}{hint}") from error
    except RecursionError as error:
        raise GameFileError(path, _TOO_DEEP) from error
    except ValueError as error:
        raise GameFileError(path, _TOO_LONG) from error
    _require_modest(path, fields, 0)
    return fields


def _require_modest(path: Path, value: object, depth: int) -> None:
    """Hexadecimal numbers and dotted keys get past the parser at sizes that Python can neither print nor walk."""
    if depth > limits.GAME_FILE_DEPTH:
        raise GameFileError(path, _TOO_DEEP)
    if isinstance(value, int) and abs(value) >= 10**limits.GAME_FILE_DIGITS:
        raise GameFileError(path, _TOO_LONG)
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _require_modest(path, inner, depth + 1)


def _read(path: Path, sources: Sources, files: ArtFiles, children: tuple[Path, ...]) -> Node:
    fields = sources.tables[path] = _parse(path, _text(path, sources))
    if derived := derived_keys(fields):
        raise GameFileError(
            path, *(f"{key}: is worked out from the game's files, and cannot be set" for key in derived)
        )
    for table in NAMED_TABLES:
        if isinstance(fields.get(table), dict):
            fields[table] = _respell(path, table, fields[table])
    base = _parent(path, fields.pop("extends"), sources, files, children) if "extends" in fields else {}
    if isinstance(fields.get("map"), dict):
        fields["map"] = _with_tiled(path, fields["map"], sources, files)
    if "script" in fields:
        name = fields.pop("script")
        sources.script = _beside(path, "script", name) if name != "" else None
    for name, kind in fields["kinds"].items() if isinstance(fields.get("kinds"), dict) else ():
        # Too incomplete to stand alone and nearly an inherited name: a typo, not four missing keys.
        close = difflib.get_close_matches(name, base.get("kinds", ()), n=1, cutoff=0.8)
        if close and close[0] != name and isinstance(kind, dict) and "cooldown_s" not in kind:
            raise GameFileError(path, f"kinds.{name}: is a new kind; did you mean {close[0]!r}?")
    # A map of another size has no use for the old one's walls, pads and props.
    if isinstance(fields.get("map"), dict) and {"width_m", "height_m"} <= fields["map"].keys():
        base.pop("map", None)
    drop_replaced_sprites(base, fields)
    return overlay(base | {"name": path.stem}, fields)


def _parent(path: Path, name: object, sources: Sources, files: ArtFiles, children: tuple[Path, ...]) -> Node:
    word, own = str(name).strip().lower(), _beside(path, "extends", name)
    if _means_built_in(word, own):
        built_in = _read(built_in_path(word), sources, files, children)
        # How often behaviours are called is for each game to choose.
        return overlay(built_in, {"rules": {"step_s": 0.0}}) | {"words": {}}
    parent = path_of(own)
    if not parent.suffix and not parent.exists():
        raise GameFileError(
            path, f"extends: {word!r} is neither a file nor a built-in game{suggest(word, BUILT_IN_GAMES)}"
        )
    line = (*children, path.resolve())
    if parent.resolve() in line or len(line) > _MOST_PARENTS:
        raise GameFileError(path, f"extends: {name!r} leads back to this file, or through over {_MOST_PARENTS} others")
    return _read(parent, sources, files, line)


def _respell(path: Path, table: str, entries: Node) -> Node:
    spellings: dict[str, str] = {}
    for name in entries:
        if (other := spellings.setdefault(kind_key(name), name)) != name:
            raise GameFileError(path, f"{table}: {other!r} and {name!r} name the same {table[:-1]}")
    return {key: entries[name] for key, name in spellings.items()}


def _prop_kinds(sources: Sources) -> list[str]:
    """A map may name the kinds of the files that its own extends, and of those that extend it."""
    tables = (fields.get("props") for fields in sources.tables.values())
    return list(dict.fromkeys(name for table in tables if isinstance(table, dict) for name in table))


def _later_maps(path: Path, sources: Sources) -> list[Node]:
    """The `[map]` tables of the files that extend this one, as they were written, with the game's own first."""
    files = list(sources.tables)
    tables = (sources.tables[file].get("map") for file in files[: files.index(path)])
    return [table for table in tables if isinstance(table, dict)]


def _is_drawn(draw_tiles: bool, later_maps: list[Node]) -> bool:
    """Tiles would mislead once a later file has replaced the walls that they show."""
    if any(table.keys() & {"tiled", "walls"} or {"width_m", "height_m"} <= table.keys() for table in later_maps):
        return False
    return next((bool(table["draw_tiles"]) for table in later_maps if "draw_tiles" in table), draw_tiles)


def _with_tiled(game_path: Path, written: Node, sources: Sources, files: ArtFiles) -> Node:
    """The `[map]` table, with the Tiled map that it names read into it."""
    if not isinstance(draw_tiles := written.pop("draw_tiles", True), bool):
        raise GameFileError(game_path, "map.draw_tiles: should be true or false")
    if "tiled" not in written:
        stray = written.keys() & {"solid", "layers"}
        # A misspelt `tiled` is the mistake to report, and the game's validation will.
        if stray and not closest("tiled", list(written)):
            raise GameFileError(game_path, f"map.{min(stray)}: is for a Tiled map, but `tiled` names none")
        return {key: value for key, value in written.items() if key not in stray}
    from rezhorde.authoring.tiled.files import TiledError
    from rezhorde.authoring.tiled.props import kind_named
    from rezhorde.authoring.tiled.reader import Hints, read_tiled
    from rezhorde.authoring.tiled.roles import ROLES, role_named

    path = _beside(game_path, "map.tiled", written.pop("tiled"))
    solid, layers = written.pop("solid", None), written.pop("layers", {})
    if not isinstance(solid, str | None):
        raise GameFileError(game_path, "map.solid: should be a property's name in quotes")
    if not isinstance(layers, dict):
        raise GameFileError(game_path, 'map.layers: should be a table, such as { World = "wall" }')
    props = _prop_kinds(sources)
    roles = {name: kind_named(str(role), props) or role_named(str(role)) or "" for name, role in layers.items()}
    if unknown := [name for name, role in roles.items() if not role]:
        raise GameFileError(
            game_path, *(f"map.layers.{n}: is no role{suggest(str(layers[n]), [*ROLES, *props])}" for n in unknown)
        )
    later_maps = _later_maps(game_path, sources)
    picture = (lambda name: files.picture(beside(path, name))) if _is_drawn(draw_tiles, later_maps) else None
    hints = Hints(solid, roles, lambda name: _text(_beside(path, "source", name), sources), props, picture)
    try:
        plan, warnings = read_tiled(_text(path, sources), hints)
    except TiledError as error:
        raise GameFileError(path, *error.problems) from error
    if not written.keys() & {"width_m", "height_m"}:
        _require_fitting_size(path, plan["width_m"], plan["height_m"])
    if "drawing" in plan and any("office" in table for table in (written, *later_maps)):
        plan["drawing"] = plan["drawing"].model_copy(update={"office_shown": False})
    for key, value in written.items():
        added = isinstance(value, list) and isinstance(plan.get(key), list)
        plan[key] = plan[key] + value if added else value
    if not plan["pads"] and "pad_grid_m" not in plan:
        sides_m = [side for side in (plan["width_m"], plan["height_m"]) if isinstance(side, int | float)]
        plan["pad_grid_m"] = max(_DEFAULT_PAD_M, max(sides_m, default=0) / 100)
        warnings.append("it has no pads, so monsters are rezzed anywhere. Draw some, or set `pad_grid_m` under [map]")
    sources.warnings += [f"{path.name}: {warning}" for warning in warnings]
    return plan


def _require_fitting_size(path: Path, width_m: float, height_m: float) -> None:
    """A wrong scale would otherwise be reported for each side, and for each thing on the map."""
    least_m, most_m = limits.LEAST_MAP_SIDE_M, limits.MAP_SIDE_M
    if not all(least_m <= side <= most_m for side in (width_m, height_m)):
        raise GameFileError(
            path,
            f"is {width_m:g} x {height_m:g} m, and each side should be {least_m} to {most_m:g} m; "
            "the map property `metres_per_tile` sets its scale",
        )
