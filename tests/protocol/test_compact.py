import msgpack
import numpy as np
import pytest

from rezhorde.protocol.wire import compact
from rezhorde.protocol.wire.arrays import VIEW_LAYOUTS, places, unpack
from rezhorde.protocol.wire.codec import pack_fields
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from tests.server.core.test_snapshots import playing


def watchable(arena):
    return 3 in [number for number, _ in arena.report.runners().values()]


def watched(seed):
    """The same sight on each tick, in msgpack and compact."""
    cluster, _ = playing(seed)
    arena = cluster.arena
    for login in ("plain", "compact"):
        arena.apply(commands.AdmitPlayer(Identity(login, login, compact=login == "compact")))
    cluster._broadcast, send = lambda messages: (sent.update(messages), send(messages)), cluster._broadcast
    for _ in range(150):
        sent = {}
        for login in ("plain", "compact"):
            arena.from_hud(login, pack_fields({"t": "watch", "player": 3}))
        was_in = watchable(arena)
        cluster.step()
        if was_in and watchable(arena):
            yield arena, msgpack.unpackb(sent[cluster.topics.receive("plain")]), sent[cluster.topics.receive("compact")]


@pytest.mark.parametrize("seed", [0, 1])
def test_each_compact_view_alone_says_what_msgpack_does_to_two_centimetres(seed):
    compared = 0
    for _, plain, payload in watched(seed):
        view = compact.unpack_view(payload)
        assert view["me"] == pytest.approx(plain["me"] | {"id": view["me"]["id"]}, abs=1e-4)
        assert (view["tick"], view.get("board"), view.get("team")) == (
            plain["tick"],
            plain.get("board"),
            plain.get("team"),
        )
        for name, layout in VIEW_LAYOUTS.items():
            got, wanted = unpack(view[name], layout), unpack(plain.get(name, b""), layout)
            assert (np.abs(places(got) - places(wanted)) <= 0.02).all()
            for column in layout.names:
                assert got[column] == pytest.approx(wanted[column], abs=0.013)
            compared += len(got)
    assert compared > 500


def test_only_events_that_a_hud_has_acknowledged_are_left_out():
    told, happened, ack = [], set(), None
    for arena, plain, payload in watched(0):
        happened |= set(unpack(plain["events"], VIEW_LAYOUTS["events"])["id"].tolist())
        lost = plain["tick"] % 3 == 0
        if not lost:
            view = compact.unpack_view(payload)
            told += unpack(view["events"], VIEW_LAYOUTS["events"])["id"].tolist()
            ack, complete = view["tick"], set(happened)
        arena.from_hud(
            "compact", pack_fields({"t": "input", "seq": 1, "move": [0, 0], "aim": 0, "fire": False, "ack": ack})
        )
    assert sorted(told) == sorted(complete) != []
