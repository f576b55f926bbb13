"""What all parts of a game file are made of."""

import json
import unicodedata
from typing import Annotated, Any

import msgpack
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue

from rezhorde.protocol import limits
from rezhorde.protocol.text import clean_text

Label = Annotated[str, Field(min_length=1, max_length=40), AfterValidator(clean_text)]
Sentence = Annotated[str, Field(min_length=1, max_length=120), AfterValidator(clean_text)]
Seconds = Annotated[float, Field(ge=0, le=3600)]
Interval = Annotated[float, Field(ge=0.01, le=3600)]
Metres = Annotated[float, Field(gt=0, le=limits.MAP_SIDE_M)]
Coordinate = Annotated[float, Field(ge=-limits.MAP_SIDE_M, le=limits.MAP_SIDE_M)]
Amount = Annotated[float, Field(ge=0, le=1e6)]
Health = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]
Speed = Annotated[float, Field(ge=0, le=30)]
Color = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
# Marks what the loader works out. Clients get it with the game, but a game file cannot set it.
DERIVED = Field(json_schema_extra={"readOnly": True})


def kind_key(name: str) -> str:
    """The one spelling of a kind's name, whatever its letter case, accents' encoding or word gaps."""
    return unicodedata.normalize("NFC", name.strip().lower()).replace(" ", "_").replace("-", "_")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True)


def _one_character(text: str) -> str:
    if len(glyph := clean_text(text)) != 1:
        raise ValueError("should be one character")
    return glyph


Glyph = Annotated[str, AfterValidator(_one_character)]


def _small_data(data: dict[str, JsonValue]) -> dict[str, JsonValue]:
    try:
        json.dumps(data, allow_nan=False)
        size = len(msgpack.packb(data))
    except (ValueError, OverflowError):
        raise ValueError("has a number that is too large, or is not finite") from None
    if size > limits.PROP_DATA_BYTES:
        raise ValueError(f"may hold {limits.PROP_DATA_BYTES} bytes, and has {size}")
    return data


Data = Annotated[dict[str, JsonValue], AfterValidator(_small_data)]


def overlay(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key, and all else replaces."""
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = overlay(base[key], value) if both_tables else value
    return merged
