"""The post: a game's own messages both ways, and the state that its script shows."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_core import to_json

from rezhorde.protocol import limits
from rezhorde.protocol.wire.fields import Count, Message
from rezhorde.protocol.wire.plain import from_text, require_plain

# Control characters and surrogates. A rule by Unicode's tables would differ between clients, and block a stream.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def _plain(data: object) -> object:
    require_plain(data, "it")
    return data


def _with_texts(messages: object) -> object:
    """A stranger's msgpack is unpacked with bytes in place of text."""
    try:
        return from_text(to_json(messages))
    except ValueError:
        raise ValueError("has something that is not plain data, or is nested too deep") from None


def require_type(name: object) -> str:
    if not isinstance(name, str) or not 0 < len(name) <= limits.MESSAGE_TYPE_CHARS or _UNPRINTABLE.search(name):
        raise ValueError(
            f"type should be a text of 1 to {limits.MESSAGE_TYPE_CHARS} printable characters, not {name!r:.60}"
        )
    return name


class Sent(Message):
    """One message for the game's script."""

    type: Annotated[str, AfterValidator(require_type)]
    """The game's own name for it, of 1 to 40 characters."""
    data: Annotated[Any, AfterValidator(_plain)] = None
    """Any plain data."""


class Send(Message):
    """Messages for the script. Repeat each until a receipt has `heard` it, and hold it until one has `kept` it."""

    t: Literal["send"] = "send"
    stream: Count
    """A random number that names this HUD's messages. Choose a new one whenever their numbers start again from 1."""
    first: Annotated[Count, Field(ge=1)]
    """The number of the first of `messages`."""
    messages: Annotated[list[Sent], BeforeValidator(_with_texts)]
    """In order, as many as fit a payload."""
    kept: Count = 0
    """The highest `kept` of any receipt so far."""
    series: Count | None = None
    """With `revision`, it stands for a `got`, and saves that message."""
    revision: Count = 0
    """As in `got`."""


class Got(Message):
    """Says how much of the post the HUD holds."""

    t: Literal["got"] = "got"
    series: Count
    """The post's `series`."""
    revision: Count
    """The one that the HUD holds."""


class Bye(Message):
    """Outside a run, says that the HUD is closing, so that the room need not wait for its silence."""

    t: Literal["bye"] = "bye"


class Told(Message):
    """One message from the game's script."""

    id: int
    """Act on it if this is above the revision that you held."""
    type: str
    """The game's own name for it."""
    data: Any = None
    """Any plain data. Other players may have written it, so show it as text."""
    refusal: str | None = None
    """If given, this is no message: it says why one of this type from the HUD was refused."""


class Receipt(Message):
    """How far the server has got with the messages of the player's latest stream."""

    stream: int
    """As in `send`."""
    heard: int
    """The number of the last that it has read. A crash can lower it."""
    kept: int
    """The number of the last that no crash can undo."""


class Post(Message):
    """What the script has told and shown. Apply it if your revision is at least `since`, and below `revision`."""

    series: int
    """When it changes, the revision that you hold is 0 again."""
    since: int
    """The revision that it follows."""
    revision: int
    """The one that it leads to."""
    whole: bool = False
    """Whether `shown` and `shown_to_me` replace what you hold. Otherwise each of their keys does."""
    shown: dict[str, Any] = Field(default={})
    """Of `game.shown`."""
    shown_to_me: dict[str, Any] = Field(default={})
    """Of this player's `shown`."""
    messages: list[Told] = Field(default=[])
    """In order."""
    missed: int = 0
    """How many messages of this series were dropped, because too many were waiting for the HUD."""
    receipt: Receipt | None = None
    """Without one for your stream, the server has heard only what it has kept."""
