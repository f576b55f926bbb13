"""An object, with all that it inherits from its template and its tile."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass, replace

from rezhorde.authoring.tiled.appearance import is_visible
from rezhorde.authoring.tiled.files import Node, TiledError, class_of, parse, properties
from rezhorde.authoring.tiled.shapes import FORMS, Shape, placed, shape_of, stretched
from rezhorde.authoring.tiled.tiles import Tile
from rezhorde.authoring.tiled.tilesets import Tilesets
from rezhorde.protocol.errors import RezhordeError

# Where these are empty, an object has its template's.
_INHERITED_IF_EMPTY = ("name", "width", "height", "gid")


class MissingTemplateError(TiledError):
    pass


@dataclass(frozen=True)
class MapObject:
    name: str
    own_label: str
    """Its class, or its template's."""
    own_properties: Node
    """Its own, over its template's."""
    outline: Shape
    visible: bool
    tile: Tile | None = None
    shapes: tuple[Shape, ...] = ()
    """Its tile's collision shapes, where the object puts them."""

    @property
    def label(self) -> str:
        return self.own_label or (self.tile.label if self.tile else "")


class Objects:
    def __init__(self, read: Callable[[str], str], tilesets: Tilesets) -> None:
        self._read = read
        self._tilesets = tilesets
        self._templates: dict[str, Node] = {}

    def resolve(self, node: Node) -> MapObject:
        tileset_entry = None
        if name := node.get("template"):
            template = self._template(name)
            if not node.get("gid") and template.get("tileset"):
                tileset_entry = _beside(name, template["tileset"])
            node = _over_template(node, template["object"])
        plain = MapObject(node.get("name", ""), class_of(node), properties(node), shape_of(node), is_visible(node))
        if not node.get("gid"):
            return plain
        tile = self._tilesets.tile(node["gid"], tileset_entry)
        outline, *shapes = (_on_object(shape, tile, node) for shape in (tile.picture, *tile.shapes))
        return replace(plain, outline=outline, tile=tile, shapes=tuple(shapes))

    def _template(self, name: str) -> Node:
        if name not in self._templates:
            try:
                template = parse(self._read(name))
                if "object" not in template:
                    raise TiledError("it holds no object")
            except RezhordeError as error:
                raise MissingTemplateError(f"its template {name!r} cannot be read ({error})") from error
            self._templates[name] = template
        return self._templates[name]


def _over_template(own: Node, template: Node) -> Node:
    not_inherited = ("x", "y", *FORMS) if any(own.get(form) for form in FORMS) else ("x", "y")
    node = {key: value for key, value in template.items() if key not in not_inherited}
    node |= {key: value for key, value in own.items() if value or key not in _INHERITED_IF_EMPTY}
    return node | {"type": class_of(own) or class_of(template), "properties": properties(template) | properties(own)}


def _beside(template_name: str, entry: Node) -> Node:
    """A template names its tileset from its own folder, and the map from the map's."""
    folder = posixpath.dirname(template_name.replace("\\", "/"))
    return entry | {"source": posixpath.normpath(posixpath.join(folder, entry["source"]))}


def _on_object(shape: Shape, tile: Tile, node: Node) -> Shape:
    frame = complex(node.get("width") or tile.size.real, node.get("height") or tile.size.imag)
    corners = tile.in_frame(shape, frame).corners - stretched(tile.anchor, frame)
    return Shape(placed(corners, node), shape.form)
