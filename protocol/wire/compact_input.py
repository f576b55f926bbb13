"""An input in the compact encoding. docs/protocol.md lays it out."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.wire.fields import LARGEST_COUNT, LARGEST_REAL, LATEST_S
from rezhorde.protocol.wire.marks import COMPACT_MARK

FIELDS = {
    "seq": "Q",
    "move_x": "f",
    "move_y": "f",
    "aim": "f",
    "fire": "?",
    "reload": "?",
    "taps": "I",
    "ack": "I",
    "seen_s": "d",
}
_LAYOUT = struct.Struct("<c" + "".join(FIELDS.values()))
# In a game with props or actions there follow `props_seen`, `tally`, and each of `presses`.
_COUNT = struct.Struct("<I")
_MOST_COUNTS = 3 + limits.ACTIONS


@dataclass(slots=True)
class CompactInput:
    """The fields of `messages.Input`. No view has tick 0 or time 0, so on the wire those stand for none."""

    seq: int
    move: tuple[float, float]
    aim: float
    fire: bool
    reload: bool
    taps: int
    ack: int | None
    seen_s: float | None
    props_seen: int | None = None
    tally: int = 0
    presses: Sequence[int] = ()

    def pack(self) -> bytes:
        (x, y), ack, seen_s = self.move, self.ack or 0, self.seen_s or 0.0
        held = _LAYOUT.pack(COMPACT_MARK, self.seq, x, y, self.aim, self.fire, self.reload, self.taps, ack, seen_s)
        if self.props_seen is None:
            return held
        return held + b"".join(map(_COUNT.pack, (self.props_seen, self.tally, *self.presses)))


def unpack_input(payload: bytes) -> CompactInput:
    """Bytes after the most counts that there can be are ignored, so that it can grow."""
    if len(payload) < _LAYOUT.size:
        raise Malformed(f"a compact input has {_LAYOUT.size} bytes")
    _, seq, x, y, aim, fire, reload, taps, ack, seen_s = _LAYOUT.unpack_from(payload)
    # Written so that NaN fails.
    if not (abs(x) + abs(y) + abs(aim) <= LARGEST_REAL and 0 <= seen_s <= LATEST_S and seq <= LARGEST_COUNT):
        raise Malformed("a compact input's seq, move, aim or seen_s is out of range")
    held = CompactInput(seq, (x, y), aim, fire, reload, taps, ack or None, seen_s or None)
    if len(payload) == _LAYOUT.size:
        return held
    counts = min((len(payload) - _LAYOUT.size) // _COUNT.size, _MOST_COUNTS)
    if counts >= 2:
        held.props_seen, held.tally, *held.presses = struct.unpack_from(f"<{counts}I", payload, _LAYOUT.size)
    return held
