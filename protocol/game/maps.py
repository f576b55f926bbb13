"""The game file's map."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from rezhorde.protocol import limits
from rezhorde.protocol.game.drawing import Drawing
from rezhorde.protocol.game.sections import (
    DERIVED,
    Amount,
    Color,
    Coordinate,
    Data,
    Label,
    Metres,
    Section,
    Sentence,
    kind_key,
)


class Spot(Section):
    x: Coordinate
    y: Coordinate


class Rect(Spot):
    """`x` and `y` are the top left corner, in metres; y grows downward."""

    w: Metres
    h: Metres


class Wall(Rect):
    look: Literal["wall", "pillar", "car"] = "wall"


class Trap(Rect):
    damage: Amount = 15.0
    every_s: Annotated[float, Field(ge=0.2, le=3600)] = 2.0
    """The trap hurts everything on it this often."""


class Flooring(Rect):
    look: Literal["paint", "tiles", "planks", "plates", "grass"] = "paint"
    color: Color = "#4a4e57"
    title: Label | None = None
    """Painted on it, near the top."""


class MapProp(Section):
    kind: Annotated[Label, AfterValidator(kind_key)]
    """A key of the game's `props`."""
    x: Coordinate
    """Its centre or, if `w` and `h` are given, its top left corner."""
    y: Coordinate
    w: Metres | None = None
    """By default, its kind's size."""
    h: Metres | None = None
    name: Label | None = None
    """For a script to know it by."""
    use: Sentence | None = None
    """A prompt in place of its kind's."""
    data: Data = Field(default={})
    """What `prop.data` starts as. Like the rest of the map, any client can read it."""

    @model_validator(mode="after")
    def _has_both_sides(self) -> Self:
        if (self.w is None) != (self.h is None):
            raise ValueError("give both `w` and `h`, or neither")
        return self


class Map(Section):
    width_m: Annotated[float, Field(ge=limits.LEAST_MAP_SIDE_M, le=limits.MAP_SIDE_M)]
    height_m: Annotated[float, Field(ge=limits.LEAST_MAP_SIDE_M, le=limits.MAP_SIDE_M)]
    walls: list[Wall] = Field(default=[], max_length=limits.WALLS)
    pads: list[Rect] = Field(default=[], max_length=limits.PADS)
    """Where monsters are rezzed."""
    pad_grid_m: Annotated[float, Field(ge=0, le=limits.MAP_SIDE_M)] = 0.0
    """Covers the whole map with square pads of this side; 0 for none."""
    traps: list[Trap] = Field(default=[], max_length=limits.TRAPS)
    props: list[MapProp] = Field(default=[], max_length=limits.PROPS)
    """Each game begins with these."""
    entrances: list[Spot] = Field(default=[], max_length=256)
    """Where runs begin; without any, anywhere free."""
    office: Rect | None = None
    """The closed room where players wait."""
    scenery: Literal["garage", "yard"] = "garage"
    """How browsers draw the floor, the walls and the lights. It changes no rule."""
    floors: list[Flooring] = Field(default=[], max_length=256)
    """What browsers lay over the scenery's floor, in this order. They change no rule."""
    lights: bool | None = None
    """Whether browsers darken what no lamp or torch lights. By default they do, except over a Tiled map's tiles."""
    drawing: Annotated[Drawing | None, DERIVED] = None
    """A Tiled map's own tiles, which browsers draw in place of the scenery."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not self.pads and not self.pad_grid_m:
            raise ValueError("has no pads: list some under `pads`, or set `pad_grid_m`")
        side = self.pad_grid_m
        if side and (side < 1 or math.ceil(self.width_m / side) * math.ceil(self.height_m / side) > limits.PADS):
            raise ValueError(f"`pad_grid_m` is too fine: pads are at least 1 m wide and at most {limits.PADS}")
        if (self.walls or self.office) and self.width_m * self.height_m > limits.WALLED_AREA_M2:
            raise ValueError(f"a map with walls covers at most {limits.WALLED_AREA_M2:.0f} square metres")
        return self
