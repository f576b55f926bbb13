"""A HUD's side of the post: its messages until they are kept, and what the script has told and shown."""

import math
from collections import deque
from itertools import islice
from typing import Any, NamedTuple

import msgpack

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.wire.plain import require_plain
from rezhorde.protocol.wire.post import Post, Receipt, Told, require_type


class Message(NamedTuple):
    """One that the game's script has told."""

    type: str
    data: Any


class Outgoing:
    def __init__(self, stream: int) -> None:
        self._stream = stream
        self._held: deque[bytes] = deque()
        """Those after the last that is kept, each as msgpack."""
        self.kept = 0
        self.heard = 0
        self._offered = 0
        """The last that has been sent."""
        self._repeat_s = -math.inf

    @property
    def last(self) -> int:
        return self.kept + len(self._held)

    def add(self, type: str, data: object) -> None:
        require_plain(data, "data")
        packed = msgpack.packb({"type": require_type(type), "data": data})
        if len(packed) > limits.SENT_BYTES:
            raise ValueError(f"a message may have {limits.SENT_BYTES} bytes as msgpack, and this has {len(packed)}")
        if len(self._held) >= limits.SENT_WAITING:
            raise RezhordeError(f"{limits.SENT_WAITING} messages are still waiting for the server")
        self._held.append(packed)

    def take(self, receipt: Receipt | None) -> None:
        if receipt is None or receipt.stream != self._stream:
            self.heard = self.kept
            return
        while self._held and self.kept < receipt.kept:
            self._held.popleft()
            self.kept += 1
        self.heard = min(max(receipt.heard, self.kept), self.last)

    def due(self, now_s: float) -> dict[str, Any] | None:
        """Each `send` starts at the first unheard message, so it also mends the loss of those before it."""
        if self.heard == self.last:
            return None
        batch = self._unheard()
        if self.heard + len(batch) <= self._offered and now_s < self._repeat_s:
            return None
        self._offered = self.heard + len(batch)
        self._repeat_s = now_s + limits.SEND_REPEAT_S
        messages = [msgpack.unpackb(packed) for packed in batch]
        return {"t": "send", "stream": self._stream, "first": self.heard + 1, "kept": self.kept, "messages": messages}

    def _unheard(self) -> list[bytes]:
        batch, size = [], 0
        for packed in islice(self._held, self.heard - self.kept, None):
            size += len(packed)
            if size > limits.SENT_BYTES:
                break
            batch.append(packed)
        return batch


class Incoming:
    def __init__(self) -> None:
        self.shown: dict[str, Any] = {}
        self.shown_to_me: dict[str, Any] = {}
        self.told: deque[Told] = deque(maxlen=limits.TOLD_UNREAD)
        self.missed = 0
        self._series: int | None = None
        self._revision = 0
        self._missed_in_series = 0
        self._owes_answer = False
        self._answer_s = -math.inf

    def take(self, post: Post) -> None:
        if post.series != self._series:
            self._series = post.series
            self._revision = self._missed_in_series = 0
        self._owes_answer |= not post.since == post.revision == self._revision
        if not post.since <= self._revision < post.revision:
            return
        self.shown = post.shown if post.whole else self.shown | post.shown
        self.shown_to_me = post.shown_to_me if post.whole else self.shown_to_me | post.shown_to_me
        self.told.extend(told for told in post.messages if told.id > self._revision)
        self.missed += max(0, post.missed - self._missed_in_series)
        self._missed_in_series = post.missed
        self._revision = post.revision

    def due(self, now_s: float, at_once: bool = False) -> dict[str, Any] | None:
        if not self._owes_answer or (now_s < self._answer_s and not at_once):
            return None
        self._owes_answer = False
        self._answer_s = now_s + limits.GOT_EVERY_S
        return {"t": "got", "series": self._series, "revision": self._revision}


def post_due(outgoing: Outgoing, incoming: Incoming, now_s: float) -> list[dict[str, Any]]:
    """A `send` takes along the `got` that is owed."""
    send = outgoing.due(now_s)
    got = incoming.due(now_s, at_once=send is not None)
    message = (got or {}) | (send or {})
    return [message] if message else []
