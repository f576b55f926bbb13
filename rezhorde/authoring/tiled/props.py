"""Which objects are props, and what each says of itself."""

import difflib
from collections.abc import Collection

from pydantic import ValidationError

from rezhorde.authoring.explanations import explain
from rezhorde.authoring.tiled.files import Node, TiledError
from rezhorde.authoring.tiled.marks import marks_solid
from rezhorde.authoring.tiled.objects import MapObject
from rezhorde.authoring.tiled.remarks import Remarks
from rezhorde.authoring.tiled.roles import class_role
from rezhorde.authoring.tiled.scope import Scope
from rezhorde.authoring.tiled.shapes import Box
from rezhorde.protocol.game.maps import MapProp
from rezhorde.protocol.game.sections import kind_key

_SET_BY_THE_KIND = ("size_m", "health", "hurt_by", "hunted")


def kind_named(label: str | None, kinds: Collection[str]) -> str | None:
    """Singular or plural, as roles are."""
    key = kind_key(label or "")
    return next((name for name in (key, key.removesuffix("s"), key.removesuffix("es")) if name and name in kinds), None)


class PropObjects:
    def __init__(self, kinds: Collection[str], remarks: Remarks) -> None:
        self._kinds = kinds
        self._remarks = remarks

    def kind_of(self, thing: MapObject, scope: Scope, where: str) -> str | None:
        """An object's own class comes before its layer's, whether it names a kind or a role."""
        if kind := kind_named(thing.label, self._kinds):
            return kind
        for close in difflib.get_close_matches(kind_key(thing.label), self._kinds, n=1, cutoff=0.85):
            self._remarks.warnings.add(where, f"the class {thing.label!r} is no kind of prop; did you mean {close!r}?")
        return scope.prop if scope.prop and not class_role(thing.label) else None

    def box(self, thing: MapObject, where: str) -> Box:
        """A box without a size is a centre."""
        corner, size = thing.outline.box
        if size and not (size.real and size.imag):
            self._remarks.warnings.add(where, "it has no area, so it is read as a prop of its kind's size")
            return corner + size / 2, 0j
        if not thing.outline.upright:
            self._remarks.warnings.add(where, "a prop is an upright rectangle, so it is read as the one round it")
        return corner, size

    def settings(self, kind: str, thing: MapObject, scope: Scope, where: str) -> Node:
        """Its entry in `map.props`, but for its place."""
        self._warn_of_overrides(thing, where)
        given = scope.properties | (thing.tile.properties if thing.tile else {}) | thing.own_properties
        data = self._without_lists(given, where)
        fields = {"kind": kind, "name": thing.name.strip(), "use": data.pop("use", ""), "data": data}
        settings = {key: value for key, value in fields.items() if value not in ("", {})}
        try:
            MapProp.model_validate({"x": 0, "y": 0} | settings, strict=True)
        except ValidationError as error:
            raise TiledError(explain(error)[0]) from error
        return settings

    def _warn_of_overrides(self, thing: MapObject, where: str) -> None:
        for name, value in thing.own_properties.items():
            if name in _SET_BY_THE_KIND or marks_solid({name: value}) is not None:
                cause = f"the property {name!r} only goes into `data`; what a prop is like is set under [props]"
                self._remarks.warnings.add(where, cause)

    def _without_lists(self, given: Node, where: str) -> Node:
        lists = [name for name, value in given.items() if isinstance(value, list)]
        for name in lists:
            self._remarks.warnings.add(where, f"the property {name!r} is left out, as lists are not read")
        return {name: value for name, value in given.items() if name not in lists}
