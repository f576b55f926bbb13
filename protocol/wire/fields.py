"""What all messages and bodies are made of. Unknown fields are ignored, so that any of them can grow."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _whole(value: object) -> object:
    """Many engines have one type of number, and write 121 as 121.0."""
    return int(value) if type(value) is float and value.is_integer() else value


LARGEST_COUNT = 1 << 53
LARGEST_REAL = 1e6
LATEST_S = 1e12
Count = Annotated[int, Field(ge=0, le=LARGEST_COUNT), BeforeValidator(_whole)]
# Some write true and false as 1 and 0.
Switch = Annotated[bool, Field(strict=False)]
Real = Annotated[float, Field(ge=-LARGEST_REAL, le=LARGEST_REAL)]


class Message(BaseModel):
    model_config = ConfigDict(
        strict=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True, cache_strings=False
    )
