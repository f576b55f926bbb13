"""A game's own data: what every encoding and every client's language can carry unchanged."""

import math
from typing import Any

from pydantic_core import from_json, to_json

from rezhorde.protocol import limits
from rezhorde.protocol.wire.fields import LARGEST_COUNT

# JavaScript's msgpack decoder refuses a whole message that has this key.
_BARRED_KEY = "__proto__"


def as_text(value: object, what: str, most_bytes: int) -> bytes:
    """Its JSON. Raises ValueError unless it is plain and small."""
    require_plain(value, what)
    text = to_json(value)
    if len(text) > most_bytes:
        raise ValueError(f"{what} may hold {most_bytes} bytes as JSON, and has {len(text)}")
    return text


def from_text(text: bytes | str) -> Any:
    return from_json(text, cache_strings=False)


def require_plain(value: object, what: str, depth: int = 0) -> None:
    if isinstance(value, str):
        _require_unicode(value, what)
    elif isinstance(value, int):
        if abs(value) > LARGEST_COUNT:
            raise ValueError(f"{what} has a whole number beyond 2^53")
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"{what} has a number that is not finite")
    elif isinstance(value, dict | list | tuple):
        _require_plain_members(value, what, depth + 1)
    elif value is not None:
        raise ValueError(f"{what} may hold only numbers, text, lists and dicts, not a {type(value).__name__}")


def _require_plain_members(value: dict[Any, Any] | list[Any] | tuple[Any, ...], what: str, depth: int) -> None:
    if depth > limits.DATA_DEPTH:
        raise ValueError(f"{what} is nested over {limits.DATA_DEPTH} deep")
    for key in value if isinstance(value, dict) else ():
        if not isinstance(key, str):
            raise ValueError(f"{what} has the key {key!r}, and keys should be text")
        if key == _BARRED_KEY:
            raise ValueError(f"{what} has the key {key!r}, which JavaScript cannot take")
        _require_unicode(key, what)
    for inner in value.values() if isinstance(value, dict) else value:
        require_plain(inner, what, depth)


def _require_unicode(text: str, what: str) -> None:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{what} has text with half of a surrogate pair") from None
