"""Packed request bodies."""

import gzip
import zlib

import pytest

from rezhorde.protocol import limits
from rezhorde.server.web.bodies import _inflate
from tests.support.live import LiveStack

JOIN = b'{"name": "Ann"}'


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with LiveStack(tmp_path_factory.mktemp("bodies"), rezzers=0) as stack:
        yield stack


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("gzip", gzip.compress(JOIN)),
        ("GZip", gzip.compress(JOIN[:5]) + gzip.compress(JOIN[5:])),
        ("deflate", zlib.compress(JOIN)),
        ("deflate", zlib.compress(JOIN, wbits=-zlib.MAX_WBITS)),
        ("gzip", gzip.compress(JOIN.ljust(limits.HTTP_BODY_BYTES))),
        ("identity", JOIN),
    ],
    ids=["gzip", "two members", "deflate", "bare deflate", "at the limit", "identity"],
)
def test_a_small_packed_body_is_read(stack, encoding, body):
    assert stack.request("/api/join", body, {"Content-Encoding": encoding})[1]["name"] == "Ann"


@pytest.mark.parametrize(
    ("encoding", "body", "status", "cause"),
    [
        ("gzip", gzip.compress(JOIN.ljust(limits.HTTP_BODY_BYTES + 1)), 413, "larger than"),
        ("deflate", zlib.compress(bytes(1 << 20)), 413, "larger than"),
        ("gzip", gzip.compress(bytes(1 << 20)) * 1000, 413, "larger than"),
        ("gzip", gzip.compress(b"") * 100, 400, "parts"),
        ("gzip", JOIN, 400, "wrongly encoded"),
        ("br", JOIN, 415, "br"),
        ("zstd", JOIN, 415, "zstd"),
    ],
    ids=["one byte over", "deflate", "a gigabyte", "many members", "not gzip", "br", "zstd"],
)
def test_a_bad_packed_body_names_its_cause(stack, encoding, body, status, cause):
    got, reply = stack.request("/api/join", body, {"Content-Encoding": encoding})
    assert got == status and cause in reply["error"]


def test_a_body_that_no_route_wants_is_not_unpacked(stack):
    assert stack.request("/nowhere", b"not gzip", {"Content-Encoding": "gzip"})[0] == 404
    assert stack.request("/nowhere", b"not br", {"Content-Encoding": "br"})[0] == 404


def test_unpacking_stops_at_the_limit():
    assert len(_inflate(gzip.compress(bytes(1 << 20)) * 2, "gzip", 100)) == 101
