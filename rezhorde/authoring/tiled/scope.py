"""A layer, with what it takes over from the groups round it."""

from dataclasses import dataclass, field

from rezhorde.authoring.tiled.files import Node
from rezhorde.authoring.tiled.roles import Role


@dataclass(frozen=True)
class Scope:
    path: str = ""
    role: Role | None = None
    prop: str | None = None
    """The kind of prop that its objects are. For them it comes before `role`."""
    offset: complex = 0j
    """In pixels."""
    properties: Node = field(default_factory=dict)
    mark: bool | None = None
    """Whether it is solid, by its own properties or else by those of the nearest group that says."""

    @property
    def where(self) -> str:
        return f"layer {self.path!r}"

    @property
    def role_name(self) -> str | None:
        return self.role.name if self.role else None

    @property
    def is_firm(self) -> bool:
        return self.role is not None and self.role.firm


def layer_path(outer: str, layer: Node) -> str:
    return f"{outer}/{layer['name']}".lstrip("/")


def has_parallax(layer: Node) -> bool:
    return (layer.get("parallaxx", 1), layer.get("parallaxy", 1)) != (1, 1)
