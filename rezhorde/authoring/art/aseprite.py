"""Aseprite's JSON export, in its Hash or its Array layout. TexturePacker's has the same shape."""

import json
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator
from pydantic.alias_generators import to_camel

from rezhorde.authoring.art.files import ArtError
from rezhorde.protocol import limits
from rezhorde.protocol.game.art import Cut
from rezhorde.protocol.wire.codec import first_mistake

_Offset = Annotated[int, Field(ge=0, le=limits.PICTURE_SIDE_PX)]
_Extent = Annotated[int, Field(ge=1, le=limits.PICTURE_SIDE_PX)]


class _Part(BaseModel, alias_generator=to_camel):
    pass


class _Size(_Part):
    w: _Extent
    h: _Extent


class _Box(_Part):
    x: _Offset
    y: _Offset
    w: _Offset
    h: _Offset


class _Frame(_Part):
    frame: _Box
    rotated: bool = False
    sprite_source_size: _Box | None = None
    source_size: _Size | None = None
    duration: Annotated[int, Field(ge=1, le=1 << 16)] = 100


class _Tag(_Part):
    name: str
    first: Annotated[int, Field(alias="from", ge=0, le=limits.SPRITE_FRAMES)]
    last: Annotated[int, Field(alias="to", ge=0, le=limits.SPRITE_FRAMES)]
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"

    def numbers(self) -> list[int]:
        numbers = list(range(self.first, self.last + 1))
        if "reverse" in self.direction:
            numbers.reverse()
        if "pingpong" in self.direction:
            numbers += numbers[-2:0:-1]
        return numbers


class _Meta(_Part):
    image: str
    frame_tags: list[_Tag] = []


class _Export(_Part):
    frames: Annotated[list[_Frame], Field(min_length=1, max_length=limits.SPRITE_FRAMES)]
    meta: _Meta

    @field_validator("frames", mode="before")
    @classmethod
    def _as_array(cls, frames: object) -> object:
        return list(frames.values()) if isinstance(frames, dict) else frames


@dataclass(frozen=True)
class Export:
    image: str
    """Relative to the JSON file."""
    width: int
    """Of a whole frame."""
    height: int
    frames: list[Cut]
    tags: dict[str, list[int]]
    """The frames of each, in the order in which they are played."""


def read_export(name: str, content: bytes) -> Export:
    try:
        export = _Export.model_validate(json.loads(content))
    except ValidationError as error:
        raise ArtError(f"{name} is not a sprite sheet as Aseprite exports it: {first_mistake(error, 'it')}") from error
    except (ValueError, RecursionError) as error:
        raise ArtError(f"{name} is not JSON ({error})") from error
    if any(frame.rotated for frame in export.frames):
        raise ArtError(f"{name} has rotated frames; export it again without rotation")
    wholes = [frame.source_size or frame.frame for frame in export.frames]
    return Export(
        image=export.meta.image,
        width=max(1, *(whole.w for whole in wholes)),
        height=max(1, *(whole.h for whole in wholes)),
        frames=[_cut(frame) for frame in export.frames],
        tags={tag.name: tag.numbers() for tag in export.meta.frame_tags},
    )


def _cut(frame: _Frame) -> Cut:
    box, kept = frame.frame, frame.sprite_source_size
    left, top = (kept.x, kept.y) if kept else (0, 0)
    return Cut(x=box.x, y=box.y, w=box.w, h=box.h, left=left, top=top, seconds=frame.duration / 1000)
