"""Changes one value of a document and keeps its syntax, which changing bytes at random seldom does."""

import json
import math
import re

import msgpack

_NUMBERS = [0, 1, -1, 2, 0.5, 255, 4000, 65_536, 2**31, 2**32, 2**63, -(2**63), 1e-320, 1e308, math.inf, math.nan]
_ODD = [*_NUMBERS, None, True, False, "", "x", "\0", "é" * 300, [], [0], [[]], ["x"], [{}], {}, {"x": 0}]
_ODD_TEXTS = [*(json.dumps(value).encode() for value in _ODD), b"inf", b"nan", b"9" * 400, b'"\\ud800"']
_SCALAR = re.compile(rb'"[^"\n]*"|-?\d+(?:\.\d+)?|true|false')


def with_odd_value(data, draw):
    """`data` is msgpack, JSON, TOML or XML, and `draw` a `random.Random`."""
    try:
        return msgpack.packb(_changed(msgpack.unpackb(data, strict_map_key=False), [*_ODD, b"", bytes(8)], draw))
    except (ValueError, TypeError, RecursionError):
        pass
    try:
        return json.dumps(_changed(json.loads(data), _ODD, draw)).encode()
    except (ValueError, RecursionError):
        return _with_odd_scalar(data, draw)


def _changed(value, odd, draw):
    if not value or not isinstance(value, dict | list) or draw.random() < 0.1:
        return draw.choice(odd)
    key = draw.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if draw.random() < 0.05:
        del value[key]
    else:
        value[key] = _changed(value[key], odd, draw)
    return value


def _with_odd_scalar(text, draw):
    if not (scalars := list(_SCALAR.finditer(text))):
        return text
    old, new = draw.choice(scalars), draw.choice([draw.choice(scalars)[0], *draw.choices(_ODD_TEXTS, k=3)])
    if text.startswith(b"<") and old[0].startswith(b'"'):
        new = b'"%s"' % new.replace(b'"', b"")
    return text[: old.start()] + new + text[old.end() :]
