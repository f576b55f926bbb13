"""Views in the compact encoding. docs/protocol.md lays it out."""

import struct
from collections.abc import Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import msgpack
import numpy as np

from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.wire.arrays import VIEW_LAYOUTS, Points, Records

# The one byte that msgpack never uses.
MARK = b"\xc1"
HEAD = {
    "epoch": "Q",
    "tick": "I",
    "time_s": "d",
    "due_at": "d",
    "roll_call_in_s": "f",
    "population": "H",
    "paused": "?",
}
ME = {"id": "I", "state": "B", "run": "I", "x": "f", "y": "f", "hp": "f", "ammo": "H", "reload_s": "f", "kills": "I"}
ME |= {"run_s": "f", "speed_mps": "f", "flags": "B", "seq": "Q", "held_s": "f"}
STATES = ("waiting", "active", "dead")
# Units in 1 of each column that is not whole already. These columns are signed.
SCALES = dict.fromkeys(("x", "y", "x2", "y2", "vx", "vy", "aim"), 40) | {"amount": 100, "amount2": 100}
NO_ROWS = bytes(2)

_HEAD, _ME = (struct.Struct("<" + "".join(fields.values())) for fields in (HEAD, ME))
_COUNT, _TABLE = struct.Struct("<H"), struct.Struct("<IB")
_STATE_NUMBERS = {state: number for number, state in enumerate(STATES)}
_WIDEST_BITS = 48


class Packed(NamedTuple):
    """Rows of any number of views, which share one description."""

    description: bytes
    stride: int
    data: bytes

    def part(self, start: int, end: int) -> bytes:
        if start == end:
            return NO_ROWS
        return _COUNT.pack(end - start) + self.description + self.data[start * self.stride : end * self.stride]


def pack_rows(rows: Records, origins: Points) -> Packed:
    """`origins` holds the place of each row's viewer."""
    if not len(rows):
        return Packed(b"", 0, b"")
    first_id = int(rows["id"].min())
    columns = _whole_numbers(rows, first_id, origins)
    widths = [most.bit_length() for most in columns.max(axis=1).tolist()]
    starts, stride = _bit_starts(widths)
    words = np.zeros((stride // 8 + 1, len(rows)), "<u8")
    for column, start, width in zip(columns, starts, widths, strict=True):
        word, shift = divmod(start, 64)
        if width:
            words[word] |= column << shift
        if shift + width > 64:
            words[word + 1] |= column >> 64 - shift
    data = np.ascontiguousarray(words.T).view(np.uint8)[:, :stride].tobytes()
    return Packed(_TABLE.pack(first_id, len(widths)) + bytes(widths), stride, data)


def _whole_numbers(rows: Records, first_id: int, origins: Points) -> Any:
    """A line for each column. In every layout the scaled columns come together, after the id."""
    names = rows.dtype.names or ()
    values = np.array([rows[name] for name in names], np.float64)
    values[0] -= first_id
    for x in (1, 3) if "x2" in names else (1,):
        values[x] -= origins.real
        values[x + 1] -= origins.imag
    scales = [[SCALES[name]] for name in names if name in SCALES]
    scaled = slice(1, 1 + len(scales))
    values[scaled] = np.rint(np.minimum(values[scaled] * scales, 2.0**46))
    whole = values.astype("<i8")
    whole[scaled] = (whole[scaled] << 1) ^ (whole[scaled] >> 63)
    return whole.view("<u8")


def pack_head(view: dict[str, Any]) -> bytes:
    return MARK + _HEAD.pack(*(view[name] for name in HEAD))


def pack_me(me: dict[str, Any]) -> bytes:
    """Its keys are in the order of `ME`."""
    player, state, *rest = me.values()
    return _ME.pack(player, _STATE_NUMBERS[state], *rest)


def unpack_head(payload: bytes) -> dict[str, Any]:
    """The view without its arrays and extras."""
    try:
        view = dict(zip(HEAD, _HEAD.unpack_from(payload, 1), strict=True))
        me = dict(zip(ME, _ME.unpack_from(payload, 1 + _HEAD.size), strict=True))
        me["state"] = STATES[me["state"]]
    except (struct.error, IndexError) as error:
        raise Malformed("a compact view is cut short or damaged") from error
    return {"t": "view", **view, "me": me}


class Table(NamedTuple):
    name: str
    rows: int
    first_id: int
    widths: bytes
    data: bytes
    end: int

    def unpack(self, me: dict[str, Any], only: tuple[str, ...] | None = None) -> Records:
        layout = VIEW_LAYOUTS[self.name]
        rows, (starts, stride) = np.zeros(self.rows, layout), _bit_starts(self.widths)
        table = np.zeros((self.rows, stride + 8), np.uint8)
        table[:, :stride] = np.frombuffer(self.data, np.uint8).reshape(self.rows, stride)
        origin = {"id": self.first_id, "x": me["x"], "y": me["y"], "x2": me["x"], "y2": me["y"]}
        for name, start, width in zip(layout.names or (), starts, self.widths, strict=False):
            if only is None or name in only:
                values = (_word_at(table, start // 8).view("<i8") >> start % 8) & ((1 << width) - 1)
                values = ((values >> 1) ^ -(values & 1)) / SCALES[name] if name in SCALES else values
                rows[name] = values + origin.get(name, 0)
        return rows


def tables_of(payload: bytes) -> Iterator[Table]:
    at = 1 + _HEAD.size + _ME.size
    for name in VIEW_LAYOUTS:
        try:
            (count,) = _COUNT.unpack_from(payload, at)
            first_id, columns = _TABLE.unpack_from(payload, at + _COUNT.size) if count else (0, 0)
        except struct.error as error:
            raise Malformed("a compact view is cut short") from error
        at += _COUNT.size + _TABLE.size * bool(count) + columns
        widths = payload[at - columns : at]
        start, at = at, at + count * ((sum(widths) + 7) // 8)
        if at > len(payload) or max(widths, default=0) > _WIDEST_BITS:
            raise Malformed("a compact view's rows are cut short or too wide")
        yield Table(name, count, first_id, widths, payload[start:at], at)


def unpack_view(payload: bytes) -> dict[str, Any]:
    """The fields that the same view has in msgpack."""
    view, tables = unpack_head(payload), list(tables_of(payload))
    with np.errstate(all="ignore"):
        view |= {table.name: table.unpack(view["me"]).tobytes() if table.rows else b"" for table in tables}
    extras = payload[tables[-1].end :]
    return dict(msgpack.unpackb(extras)) | view if extras else view


def _bit_starts(widths: list[int] | bytes) -> tuple[list[int], int]:
    """Where each column begins, and the bytes in a row."""
    *starts, bits = accumulate(widths, initial=0)
    return starts, (bits + 7) // 8


def _word_at(table: Any, offset: int) -> Any:
    """The eight bytes of each row from an offset on, in place."""
    return np.ndarray(len(table), "<u8", table, offset, (table.shape[1],))
