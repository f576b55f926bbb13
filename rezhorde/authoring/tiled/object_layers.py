"""Reads object layers into the plan."""

import numpy as np

from rezhorde.authoring.tiled.boxes import PARTS, cover
from rezhorde.authoring.tiled.files import Node, TiledError
from rezhorde.authoring.tiled.marks import CLAIM_WINS, Marks
from rezhorde.authoring.tiled.objects import MapObject, MissingTemplateError, Objects
from rezhorde.authoring.tiled.plan import Plan
from rezhorde.authoring.tiled.props import PropObjects
from rezhorde.authoring.tiled.remarks import Remarks
from rezhorde.authoring.tiled.roles import (
    SOLID_ROLES,
    class_role,
    describe_class,
    nearest_role,
    role_named,
    role_within,
)
from rezhorde.authoring.tiled.scope import Scope
from rezhorde.authoring.tiled.settings import tile_trap_settings, trap_settings
from rezhorde.authoring.tiled.shapes import Box, bounds


class ObjectLayers:
    def __init__(self, plan: Plan, objects: Objects, props: PropObjects, marks: Marks, remarks: Remarks) -> None:
        self._plan = plan
        self._objects = objects
        self._props = props
        self._marks = marks
        self._remarks = remarks
        self.props: set[int] = set()
        """The `id` of each object's node that became a prop."""

    def read(self, layer: Node, scope: Scope) -> None:
        for node in layer["objects"]:
            where = f"{scope.where}, object {node.get('id')}"
            with self._remarks.at(where):
                thing = self._resolve(node, scope, where)
                if kind := self._props.kind_of(thing, scope, where):
                    self._add_prop(kind, thing, scope, where)
                    self.props.add(id(node))
                else:
                    self._add(node, thing, scope, where)

    def _resolve(self, node: Node, scope: Scope, where: str) -> MapObject:
        try:
            return self._objects.resolve(node)
        except MissingTemplateError as error:
            if scope.prop or scope.role_name not in (None, "decor"):
                raise
            self._remarks.warnings.add(where, str(error))
            return self._objects.resolve(node | {"template": None})

    def _add_prop(self, kind: str, thing: MapObject, scope: Scope, where: str) -> None:
        if thing.outline.form == "text":
            self._remarks.warnings.add(where, "left out, as text cannot be a prop")
            return
        corner, size = self._props.box(thing, where)
        self._plan.add("prop", (corner + scope.offset, size), where, self._props.settings(kind, thing, scope, where))

    def _add(self, node: Node, thing: MapObject, scope: Scope, where: str) -> None:
        role = self._role(thing, scope, where)
        if role is None:
            self._remarks.leave_out(node, f"objects in {scope.path!r}", thing.label and describe_class(thing.label))
            return
        if role == "decor" or thing.outline.form == "text":
            return
        if not role_named(thing.label) and nearest_role(thing.label) not in (None, role):
            self._remarks.warnings.add(where, f"read as {role}, since its class is {describe_class(thing.label)}")
        if role in SOLID_ROLES and scope.role is None and scope.mark is False and self._only_its_tile_says(thing):
            self._remarks.warnings.add(where, f"read as {role} as its tile says, in a layer marked as not solid")
        settings = self._trap_settings(thing, scope, where) if role == "trap" else {}
        for corner, size in self._boxes(thing, role):
            self._plan.add(role, (corner + scope.offset, size), where, settings)

    def _role(self, thing: MapObject, scope: Scope, where: str) -> str | None:
        role = role_named(thing.label) if scope.role_name == "decor" else class_role(thing.label)
        if role is None and (guess := role_within(scope.role, thing.label, thing.name)):
            role = guess.name
        mark = self._mark(thing)
        if role is None:
            solid_by_shape = mark is None and thing.shapes and scope.mark is not False
            return "wall" if mark or solid_by_shape else None
        if mark is not False or role not in SOLID_ROLES:
            return role
        if scope.is_firm:
            self._remarks.warnings.add(where, f"a property marks it as not solid, but {CLAIM_WINS}")
            return role
        return "decor"

    def _mark(self, thing: MapObject) -> bool | None:
        """What the object says itself, by a property or by its class, comes before what its tile says."""
        tile_mark = self._marks.on_tile(thing.tile) if thing.tile else None
        mark = self._marks.on_thing(thing.own_properties)
        return tile_mark if mark is None and not role_named(thing.own_label) else mark

    def _only_its_tile_says(self, thing: MapObject) -> bool:
        by_name = role_named(thing.own_label) or role_within(None, thing.own_label, thing.name)
        return not by_name and not self._marks.on_thing(thing.own_properties)

    def _trap_settings(self, thing: MapObject, scope: Scope, where: str) -> Node:
        of_tile = tile_trap_settings(thing.tile, where, self._remarks) if thing.tile else {}
        return trap_settings(scope.properties | of_tile | thing.own_properties)

    def _boxes(self, thing: MapObject, role: str) -> list[Box]:
        outline, tile_width = thing.outline, self._plan.cell.real
        if role in SOLID_ROLES:
            shaped = [box for shape in thing.shapes for box in cover(shape, tile_width / PARTS)]
            return shaped or cover(outline, tile_width / 2)
        if role == "entrance":
            return [outline.box]
        if outline.form not in ("rectangle", "point"):
            raise TiledError(f"{outline.form} objects can be walls, but a {role} must be a rectangle")
        if not outline.upright:
            raise TiledError(f"a rotation of {outline.degrees:g} degrees is not supported for a {role}")
        return [bounds(np.concatenate([shape.corners for shape in thing.shapes or [outline]]).round(6))]
