"""Turns a Tiled map into the `[map]` table of a game, by walking its layers."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

import numpy as np

from rezhorde.authoring.mistakes import some_of
from rezhorde.authoring.tiled.drawing import DrawingReader
from rezhorde.authoring.tiled.files import Node, TiledError, pair, parse, properties
from rezhorde.authoring.tiled.marks import CLAIM_WINS, Marks
from rezhorde.authoring.tiled.object_layers import ObjectLayers
from rezhorde.authoring.tiled.objects import Objects
from rezhorde.authoring.tiled.plan import Plan
from rezhorde.authoring.tiled.props import PropObjects, kind_named
from rezhorde.authoring.tiled.remarks import NO_PARALLAX, Remarks
from rezhorde.authoring.tiled.roles import ROLES, SOLID_ROLES, Role, class_role, role_named, role_within
from rezhorde.authoring.tiled.scope import Scope, has_parallax, layer_path
from rezhorde.authoring.tiled.stamps import PictureFinder
from rezhorde.authoring.tiled.tile_layers import TileLayers
from rezhorde.authoring.tiled.tilesets import Tilesets
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.text import suggest

_NAMED_IN_A_WARNING = 8


def _no_files(name: str) -> str:
    raise RezhordeError("it is not at hand")


@dataclass(frozen=True)
class Hints:
    """What the game file says of the map."""

    solid: str | None = None
    layers: dict[str, str] = field(default_factory=dict)
    read: Callable[[str], str] = _no_files
    """Gives the text of a file that the map names."""
    props: Collection[str] = ()
    """The game's kinds of prop."""
    picture: PictureFinder | None = None
    """Without it, the map has no drawing."""


def read_tiled(text: str, hints: Hints | None = None) -> tuple[Node, list[str]]:
    """The table, and warnings."""
    tiled, hints = parse(text), hints or Hints()
    table, warnings = _read(tiled, hints, rough=False)
    if (count := len(table["walls"])) <= limits.WALLS:
        return table, warnings
    table, warnings = _read(tiled, hints, rough=True)
    if len(table["walls"]) <= limits.WALLS:
        warnings.append(
            f"following its tiles' collision shapes takes {count} walls, and the limit is {limits.WALLS}, "
            "so each shape is taken as the rectangle round it"
        )
    return table, warnings


def _read(tiled: Node, hints: Hints, rough: bool) -> tuple[Node, list[str]]:
    remarks = Remarks()
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            table = _MapReader(tiled, hints, remarks, rough).read()
    except KeyError as error:
        raise TiledError(f"not a whole Tiled map: the key {error} is missing") from error
    except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, RecursionError) as error:
        raise TiledError(f"not a map as Tiled saves it: {error}") from error
    if remarks.problems:
        raise TiledError(*remarks.problems.lines())
    return table, remarks.warnings.lines()


def _key(name: str) -> str:
    return name.strip().lower()


def _layer_names(layers: list[Node], outer: str = "") -> Iterator[str]:
    for layer in layers:
        path = layer_path(outer, layer)
        yield from (path, layer["name"], *_layer_names(layer.get("layers", []), path))


class _MapReader:
    def __init__(self, tiled: Node, hints: Hints, remarks: Remarks, rough: bool) -> None:
        if tiled["orientation"] != "orthogonal":
            raise TiledError(f"{tiled['orientation']} maps are not supported, only orthogonal ones")
        self._tiled = tiled
        self._layers = tiled["layers"]
        self._hints = hints
        self._claimed = {_key(name): role for name, role in hints.layers.items()}
        self._remarks = remarks
        self._plan = Plan(tiled, remarks)
        self._marks = Marks(_key(hints.solid) if hints.solid else None, remarks)
        self._tilesets = Tilesets(tiled.get("tilesets", []), hints.read, self._plan.cell, remarks, rough)
        self._tile_layers = TileLayers(self._plan, self._tilesets, hints.props, self._marks, remarks)
        objects, props = Objects(hints.read, self._tilesets), PropObjects(hints.props, remarks)
        self._object_layers = ObjectLayers(self._plan, objects, props, self._marks, remarks)

    def read(self) -> Node:
        for layer in self._layers:
            self._layer(layer, Scope())
        self._tile_layers.add_marked_walls()
        table = self._plan.table()
        self._check_solid()
        self._check_claimed_layers()
        self._add_drawing(table)
        self._warn_of_left_out(has_walls=bool(table["walls"]))
        return table

    def _add_drawing(self, table: Node) -> None:
        if self._hints.picture is None or self._remarks.problems:
            return
        reader = DrawingReader(
            self._tiled, self._plan, self._hints.read, self._hints.picture, self._object_layers.props
        )
        if drawing := reader.read(table, self._remarks):
            table["drawing"] = drawing

    def _layer(self, layer: Node, outer: Scope) -> None:
        path = layer_path(outer.path, layer)
        with self._remarks.at(f"layer {path!r}"):
            scope = self._scope(layer, path, outer)
            found_before = self._found()
            match layer["type"]:
                case "group":
                    for inner in layer["layers"]:
                        self._layer(inner, scope)
                case "objectgroup":
                    self._object_layers.read(layer, scope)
                case "tilelayer":
                    self._tile_layers.read(layer, scope, has_own_role=scope.role != outer.role)
                case "imagelayer" if scope.role_name in (None, "decor"):
                    pass
                case other:
                    self._remarks.warnings.add(scope.where, f"left out, as a layer of the type {other!r} is not read")
            if has_parallax(layer) and self._found() > found_before:
                self._remarks.warnings.add(scope.where, NO_PARALLAX)

    def _found(self) -> int:
        return len(self._plan) + self._tile_layers.marked_count()

    def _scope(self, layer: Node, path: str, outer: Scope) -> Scope:
        mark = self._marks.on_thing(properties(layer))
        claimed = self._claimed.get(_key(path)) or self._claimed.get(_key(layer["name"]))
        return Scope(
            path=path,
            role=self._role(layer, path, claimed, mark, outer),
            prop=self._prop(layer, claimed, outer),
            offset=outer.offset + pair(layer, "offsetx", "offsety"),
            properties=outer.properties | properties(layer),
            mark=outer.mark if mark is None else mark,
        )

    def _prop(self, layer: Node, claimed: str | None, outer: Scope) -> str | None:
        for label in (claimed, layer.get("class")):
            if kind := kind_named(label, self._hints.props):
                return kind
            if role_named(label):
                return None
        # A layer called Walls holds the map's own, even in a game where players build a `wall`.
        return None if role_named(layer["name"]) else kind_named(layer["name"], self._hints.props) or outer.prop

    def _role(self, layer: Node, path: str, claimed: str | None, mark: bool | None, outer: Scope) -> Role | None:
        if claimed:
            return Role(claimed, firm=claimed in SOLID_ROLES and not self._hints.solid) if claimed in ROLES else None
        label = layer.get("class")
        of_class = role_named(label) if kind_named(label, self._hints.props) else class_role(label)
        stated = of_class or role_named(layer["name"])
        guessed = role_within(None, layer.get("class"), layer["name"])
        role = Role(stated, firm=outer.is_firm) if stated else outer.role or guessed
        if role is None:
            return Role("wall") if mark else None
        if mark is not False or role.name not in SOLID_ROLES:
            return role
        if role.firm:
            self._remarks.warnings.add(f"layer {path!r}", f"a property marks it as not solid, but {CLAIM_WINS}")
            return role
        self._remarks.warnings.add(f"layer {path!r}", f"a property marks it as not solid, so it is no {role.name}")
        return None

    def _check_claimed_layers(self) -> None:
        names = dict.fromkeys(_layer_names(self._layers))
        for name in self._hints.layers:
            if _key(name) not in map(_key, names):
                self._remarks.problems.add("map.layers", f"there is no layer {name!r}{suggest(name, names)}")

    def _check_solid(self) -> None:
        solid = self._hints.solid
        # The property may well be in a part of the map that could not be read.
        if not solid or self._marks.solid_was_met or self._remarks.problems:
            return
        flags = self._tilesets.flags()
        cause = f"no tile in use has the property {solid!r}"
        if _key(solid) in flags or self._tile_layers.marked_count():
            self._remarks.warnings.add("map.solid", cause)
        elif self._tilesets.unread:
            self._remarks.problems.add("map.solid", self._tilesets.unread[0])
        else:
            self._remarks.problems.add("map.solid", cause + suggest(solid, sorted(flags)))

    def _warn_of_left_out(self, has_walls: bool) -> None:
        # What a missing tileset would have marked is no second mistake.
        if not self._remarks.meaningless or self._tilesets.unread:
            return
        meanings = ", ".join(dict.fromkeys((*ROLES, *self._hints.props)))
        if left_out := self._remarks.left_out():
            self._remarks.warnings.add(
                "",
                f"left out, as they mean nothing to the game: {some_of(left_out, _NAMED_IN_A_WARNING)}. "
                f'To claim a layer, write layers = {{ "NAME" = "wall" }} under [map]; a layer can be {meanings}',
            )
        if not has_walls:
            flags = ", ".join(sorted(self._tilesets.flags()))
            self._remarks.warnings.add(
                "",
                'nothing marks a wall. Under [map], name the tile property that does with solid = "NAME"'
                f"{f' (these tiles have: {flags})' if flags else ''}, or claim a layer with `layers`",
            )
