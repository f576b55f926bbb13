import pytest

from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.mqtt.websocket import Opcode, Unframer, accept_key, frame


def test_the_standards_own_handshake_example():
    assert accept_key("dGhlIHNhbXBsZSBub25jZQ==") == "s3pPLMBiTxaQ9kYGzzhZRbK+xOo="


@pytest.mark.parametrize("size", [0, 125, 126, 65535, 65536])
def test_a_frame_of_each_length_survives_any_split(size):
    payload = bytes(number % 251 for number in range(size))
    data, unframer = frame(payload, masked=True) * 2, Unframer(True, 1 << 20)
    pieces = [data[:1], data[1:3], data[3:7], data[7:-1], data[-1:]]
    assert [found for piece in pieces for found in unframer.feed(piece)] == [(Opcode.BINARY, payload)] * 2


def test_a_ping_may_come_between_fragments():
    data = b"\x02\x01a" + frame(b"?", Opcode.PING) + b"\x80\x01b"
    assert list(Unframer(False, 9).feed(data)) == [(Opcode.BINARY, b"a"), (Opcode.PING, b"?"), (Opcode.BINARY, b"b")]


@pytest.mark.parametrize("data", [frame(b"unmasked"), b"\x81\x80....", b"\x80\x80....", b"\x82\xff" + b"\xff" * 8])
def test_what_a_client_may_not_send_is_refused(data):
    with pytest.raises(Malformed):
        list(Unframer(True, 100).feed(data))
