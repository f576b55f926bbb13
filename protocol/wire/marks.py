"""What a payload is, by its first bytes. Unlike the codec this loads no numpy, so the broker can use it."""

# The one byte that msgpack never uses.
COMPACT_MARK = b"\xc1"
_JSON_STARTS = frozenset((b"{", b" ", b"\t", b"\r", b"\n", b"\xef"))


def is_json(payload: bytes) -> bool:
    """No msgpack map starts with a brace, a space or a byte order mark, so the first byte tells them apart."""
    return payload[:1] in _JSON_STARTS


def is_view(payload: bytes) -> bool:
    """Tells a view, which may be shed, without decoding it. The server always writes `t` first."""
    return payload[:1] == COMPACT_MARK or payload.startswith((b"\xa1t\xa4view", b'"t":"view"'), 1)
