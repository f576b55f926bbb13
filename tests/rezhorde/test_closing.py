"""RFC 6455's closing handshake, on a socket that the broker was handed and on one that the server relays."""

import asyncio

import pytest

from rezhorde.protocol import limits
from rezhorde.protocol.mqtt import packets
from rezhorde.protocol.mqtt.websocket import Opcode
from rezhorde.server.web import relay
from tests.support.sockets import hosting

NORMAL = (Opcode.CLOSE, (1000).to_bytes(2))


@pytest.fixture(params=[True, False], ids=["handed over", "relayed"])
async def host(request, tmp_path):
    async with hosting(tmp_path, request.param) as host:
        yield host


@pytest.fixture
async def ann(host):
    return await (await host.websocket()).log_in("ann")


async def test_we_send_a_close_and_keep_the_socket_open_until_it_is_answered(host, ann):
    host.broker.set_accounts({})
    assert await ann.frame() == NORMAL
    ann.send(packets.packet(packets.Head.PINGREQ))
    with pytest.raises(TimeoutError):
        await ann.rest(0.05)
    ann.send(NORMAL[1], Opcode.CLOSE)
    assert await ann.rest(limits.CLOSE_S * 0.7) == b""


async def test_a_peer_that_never_answers_is_dropped(host, ann, monkeypatch):
    monkeypatch.setattr(limits, "CLOSE_S", 0.1)
    host.broker.set_accounts({})
    assert await ann.frame() == NORMAL
    assert await ann.rest(3) == b""


async def test_a_refusal_comes_before_the_close(host):
    eve = await host.websocket()
    eve.send(packets.connect("eve", "p", 0))
    assert [await eve.frame(), await eve.frame()] == [(Opcode.BINARY, b"\x20\2\0\5"), NORMAL]


async def test_stopping_sends_a_close_and_waits_for_the_answer(host, ann):
    stopping = asyncio.create_task(relay.close_all(host.app) if host.app[relay.SOCKETS] else host.broker.close())
    assert await ann.frame() == NORMAL
    assert not stopping.done()
    ann.send(NORMAL[1], Opcode.CLOSE)
    await stopping


@pytest.mark.parametrize(
    ("opcode", "payload", "answer"),
    [
        *((Opcode.CLOSE, code.to_bytes(2) + b"bye", code) for code in (1000, 1001, 1012, 3000, 4999)),
        *((Opcode.CLOSE, code.to_bytes(2), 1002) for code in (0, 999, 1004, 1005, 1006, 1015, 2999, 5000)),
        (Opcode.CLOSE, b"", 1000),
        (Opcode.CLOSE, b"\3", 1002),
        (Opcode.CLOSE, NORMAL[1] + b"\xff", 1007),
        (Opcode.TEXT, b"hello", 1003),
        (3, b"", 1002),
    ],
)
async def test_a_close_or_a_bad_frame_is_answered_with_the_right_code(ann, opcode, payload, answer):
    ann.send(payload, opcode)
    assert await ann.frame() == (Opcode.CLOSE, answer.to_bytes(2))
    if opcode == Opcode.CLOSE:
        assert await ann.rest() == b""
