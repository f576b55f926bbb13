"""Reads the menus, tags and pings of docs/lobbies.md. A script may show anything, so what does not fit is left out."""

import unicodedata
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator

from rezhorde.protocol import limits
from rezhorde.protocol.text import cut_text
from rezhorde.protocol.wire.post import require_type

M = TypeVar("M", bound=BaseModel)
_TAG_CHARS = 16


def printable(text: str) -> str:
    """Rich passes an escape character on to the terminal."""
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)


def _line(text: str) -> str:
    return cut_text(printable(text), limits.SCRIPT_TEXT_CHARS)


Line = Annotated[str, AfterValidator(_line)]
Coordinate = Annotated[float, Field(ge=0, le=limits.MAP_SIDE_M)]


class Choice(BaseModel):
    value: Any
    title: Line | None = None
    note: Line | None = None
    locked: bool | None = None

    @property
    def label(self) -> str:
        return self.title or _line(str(self.value))


class Menu(BaseModel):
    type: Annotated[str, AfterValidator(require_type)]
    title: Line | None = None
    chosen: Any = None
    choices: list[Choice]

    @field_validator("choices", mode="before")
    @classmethod
    def _keep_those_that_fit(cls, listed: object) -> list[Choice]:
        return _all_that_fit(Choice, listed)


class Ping(BaseModel):
    x: Coordinate
    y: Coordinate
    name: Line | None = None


def menus_in(shown_to_me: Mapping[str, Any]) -> list[Menu]:
    return _all_that_fit(Menu, shown_to_me.get("menus"))


def tag_of(shown: Mapping[str, Any], player: int) -> str:
    tags = shown.get("tags")
    tag = tags.get(str(player)) if isinstance(tags, dict) else None
    return cut_text(printable(tag), _TAG_CHARS) if isinstance(tag, str) else ""


def has_pings(shown: Mapping[str, Any]) -> bool:
    return shown.get("pings") is True


def ping_in(data: object) -> Ping | None:
    return _fitting(Ping, data)


def _all_that_fit(model: type[M], listed: object) -> list[M]:
    if not isinstance(listed, list):
        return []
    return [one for data in listed if (one := _fitting(model, data))]


def _fitting(model: type[M], data: object) -> M | None:
    try:
        return model.model_validate(data, strict=True)
    except ValidationError:
        return None
