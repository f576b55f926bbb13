"""Views in the compact encoding. docs/protocol.md lays it out."""

import struct
from collections.abc import Iterator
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
    from_viewer = {"id": first_id, "x": origins.real, "y": origins.imag}
    widths, columns = [], []
    for name in rows.dtype.names or ():
        values = rows[name] - from_viewer[name] if name in from_viewer else rows[name]
        if name in ("x2", "y2"):
            values = values - from_viewer[name[0]]
        if name in SCALES:
            signed = np.rint(values * np.float64(SCALES[name])).clip(-(2**46), 2**46).astype(np.int64)
            values = (signed << 1) ^ (signed >> 63)
        columns.append(values.astype("<u8"))
        widths.append(int(columns[-1].max()).bit_length())
    starts, stride = _bit_starts(widths)
    table = np.zeros((len(rows), stride + 8), np.uint8)
    for column, start, width in zip(columns, starts, widths, strict=True):
        if width:
            word = _word_at(table, start // 8)
            word |= column << np.uint64(start % 8)
    return Packed(_TABLE.pack(first_id, len(widths)) + bytes(widths), stride, table[:, :stride].tobytes())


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
    starts = [sum(widths[:column]) for column in range(len(widths))]
    return starts, (sum(widths) + 7) // 8


def _word_at(table: Any, offset: int) -> Any:
    """The eight bytes of each row from an offset on, in place."""
    return np.ndarray(len(table), "<u8", table, offset, (table.shape[1],))
