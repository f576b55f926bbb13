"""Messages to bytes and back: msgpack, or JSON for HUDs that asked for it."""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Generic, TypeVar, get_args

import msgpack
from pydantic import BaseModel, Field, TypeAdapter

from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.wire.arrays import VIEW_LAYOUTS, as_dicts, unpack

M = TypeVar("M")
Outgoing = tuple[str, bytes]
# Making a Packer costs as much as packing a view with it.
_packer = msgpack.Packer()


def encode(message: BaseModel) -> bytes:
    return pack_fields(message.model_dump())


def pack_fields(fields: Mapping[str, Any]) -> bytes:
    """For hot paths that lay out a message's fields themselves."""
    packed: bytes = _packer.pack(fields)
    return packed


def json_fields(fields: Mapping[str, Any]) -> bytes:
    """The same message as JSON, with each packed array as a list of objects."""
    plain = {
        name: as_dicts(unpack(value, VIEW_LAYOUTS[name])) if isinstance(value, bytes) else value
        for name, value in fields.items()
    }
    return json.dumps(plain, separators=(",", ":"), ensure_ascii=False).encode()


def is_json(payload: bytes) -> bool:
    """No msgpack map starts with a brace, so the first byte tells the encodings apart."""
    return payload[:1] == b"{"


def is_view(payload: bytes) -> bool:
    """Tells a view, which may be shed, without decoding it. The server always writes `t` first."""
    return payload.startswith((b"\xa1t\xa4view", b'"t":"view"'), 1)


class Decoder(Generic[M]):
    """Decodes one message model, or a union of them told apart by `t`."""

    def __init__(self, models: Any) -> None:
        tagged: Any = Annotated[models, Field(discriminator="t")] if get_args(models) else models
        self._validate = TypeAdapter[M](tagged).validator.validate_python

    def __call__(self, payload: bytes) -> M:
        try:
            fields = json.loads(payload) if is_json(payload) else msgpack.unpackb(payload)
            message: M = self._validate(fields)
        except (ValueError, TypeError, RecursionError) as error:
            raise Malformed(type(error).__name__) from error
        return message
