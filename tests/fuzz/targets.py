"""One function for each parser of ours. Each takes any bytes, and raises only if it has found a fault."""

import contextlib
import functools
import json

import msgpack
import numpy as np
import zstandard
from pydantic import BaseModel

from rezhorde import Script
from rezhorde.broker.accounts import accounts_of
from rezhorde.broker.embedded import Broker, Session
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.mqtt import packets, websocket
from rezhorde.protocol.mqtt.grants import Grant, Grants, hash_password
from rezhorde.protocol.wire.arrays import BODY, FRAME, ORDER, VIEW_LAYOUTS, as_dicts, unpack
from rezhorde.protocol.wire.codec import Decoder, unpack_servers_map, unpack_strangers_map
from rezhorde.protocol.wire.compact_input import CompactInput, unpack_input
from rezhorde.protocol.wire.internal import Frame, ToRezzer
from rezhorde.protocol.wire.marks import COMPACT_MARK
from rezhorde.protocol.wire.messages import FromHud, ToHud
from rezhorde.protocol.wire.post import Post
from rezhorde.protocol.wire.topics import Role, Topics
from rezhorde.server.core import commands
from rezhorde.server.core.events import ScriptFailed
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.replays.happenings import Happenings
from rezhorde.server.replays.scenes import Scene, pack_scenes, unpack_scenes
from rezhorde.server.storage import snapshots
from tests.support.rig import Rig, game_with

TOPICS = Topics("a")
_HASHED = hash_password(b"p", bytes(12))
_ROLES = {"ann": Role.PLAYER, "bob": Role.PLAYER, "s": Role.SERVER}
_ACCOUNTS = accounts_of([Grants(arena="a", grants=[Grant(login=n, role=r, hashed=_HASHED) for n, r in _ROLES.items()])])
_DECODERS = (Decoder(ToHud), Decoder(ToRezzer))
_FROM_HUD, _FROM_REZZER = Decoder(FromHud, unpack_strangers_map), Decoder(Frame)


class Wire:
    def __init__(self):
        self.written, self.closed = b"", False

    def write(self, data):
        self.written += data

    def close(self):
        self.closed = True

    def is_closing(self):
        return self.closed

    def get_extra_info(self, name):
        return None

    def pause_reading(self):
        pass


def _session(broker, data):
    session, wire = Session(broker), Wire()
    session.connection_made(wire)
    session.data_received(data)
    return session, wire


def _split(data, chunk):
    splitter, found = packets.Splitter(), []
    with contextlib.suppress(Malformed):
        for start in range(0, len(data), chunk):
            for packet in splitter.feed(data[start : start + chunk]):
                found.append(packet)
    return found


def mqtt_packets(data):
    """However the bytes are cut up, the packets are the same; whatever Ann sends, Bob hears and loses nothing."""
    assert _split(data, len(data) or 1) == _split(data, 3)
    for head, body in _split(data, len(data) or 1):
        assert _split(packets.packet(head, body), 1 << 20) == [(head, body)]
    broker = Broker(lambda flush: flush())
    broker.set_accounts(_ACCOUNTS)
    everything = packets.subscribe(("#",))
    (_, server), (_, bob) = (_session(broker, packets.connect(login, "p", 0) + everything) for login in ("s", "bob"))
    server.written = bob.written = b""
    _session(broker, packets.connect("ann", "p", 0) + data)[0].close()
    # A read that is one packet takes a shorter way, which must pass on the same.
    in_one_read, server.written = server.written, b""
    ann, _ = _session(broker, packets.connect("ann", "p", 0))
    ann.data_received(data), ann.close()
    assert server.written == in_one_read
    if b"\x00\x03bob" not in data and b"\x00\x01s" not in data:
        _session(broker, data)[0].close()
    assert not (bob.written or bob.closed or server.closed)
    assert {packets.parse_publish(*p)[0].decode() for p in _split(server.written, 1 << 20)} <= {TOPICS.send("ann")}


@functools.lru_cache(1)
def _made_rig(_generation):
    rig = Rig(
        cap=12, map__width_m=40, map__height_m=40, map__walls=[{"x": 20, "y": 5, "w": 1, "h": 9}], player__health=1e6
    )
    rig.enter("ann", 10, 10)
    for kind in rig.game.kinds:
        rig.rez(kind, 11, 10)
    rig.call("ann")
    rig.talking.clear()
    return rig


_uses = iter(range(1 << 62))


def _rig():
    """An arena that lasts for a few inputs, so that one can build on what another left."""
    return _made_rig(next(_uses) // 64)


def _sound(rig):
    rig.core.tick()
    for _, payload in rig.core.views():
        _DECODERS[0](payload)
    world = rig.world
    assert world.floor.covers(world.monsters.at).all() and world.floor.free(world.avatar_places()).all()
    assert (np.diff(world.monsters.id) > 0).all() and rig.parts.director.population <= world.game.cap


def packed_arrays(data):
    """Any rows in a rezzer's frame leave the server's world sound."""
    for layout in (*VIEW_LAYOUTS.values(), BODY, FRAME, ORDER):
        with contextlib.suppress(Malformed):
            rows = unpack(data, layout)
            assert rows.tobytes() == data and len(rows) == len(as_dicts(rows))
    rig = _rig()
    rig.forge_frame("r0", monsters=data)
    _sound(rig)


def _dropped(rig):
    return sum(count for name, count in rig.report.counts.items() if name.startswith("dropped."))


def messages(data):
    """Any payload from a HUD or a rezzer is either understood or counted."""
    for decode in _DECODERS:
        with contextlib.suppress(Malformed):
            decode(data)
    rig = _rig()
    from_hud = unpack_input if data.startswith(COMPACT_MARK) else _FROM_HUD
    for topic, decode in ((rig.topics.send("ann"), from_hud), (rig.topics.frame("r0"), _FROM_REZZER)):
        before = _dropped(rig)
        rig.receive(topic, data)
        try:
            decode(data)
        except Malformed:
            assert _dropped(rig) == before + 1, "a malformed payload was not counted"
    _sound(rig)


class _Order(BaseModel):
    item: str
    count: int = 1


def _echo(game, event):
    game.tell(event.type, event.data)
    event.player.shown.clear()
    # Unwrapped, since it may already be nested as deep as plain data can be.
    event.player.shown.update(event.data if isinstance(event.data, dict) else {})


_ECHOING = Script()
_ECHOING.message("say")(_echo)
_ECHOING.message("buy", _Order)(_echo)
_LOBBY = game_with(map__width_m=40, map__height_m=40)
_LISTENERS = (Identity("ann", "Ann"), Identity("bob", "Bob", json=True), Identity("cat", "Cat", compact=True))


def post(data):
    """Whatever reaches a script can be shown and told again in every encoding, saved, and heard only once."""
    core = RoomCore(_LOBBY, epoch=1, seed=1, script=_ECHOING)
    for who in _LISTENERS:
        core.apply(commands.admit_player, who)
        core.from_hud(who.login, b'{"t":"watch"}')
    core.from_hud("ann", data)
    handled = core.report.counts["messages.handled"]
    core.from_hud("ann", data)
    assert core.report.counts["messages.handled"] == handled
    core.tick()
    for login, payload in core.views():
        Post.model_validate((json.loads if login == "bob" else unpack_servers_map)(payload)["post"])
    assert not [event for event in core.take_events() if isinstance(event, ScriptFailed)]
    RoomCore(_LOBBY, epoch=2, script=_ECHOING).apply(commands.restore, core.snapshot())


def websocket_frames(data):
    """A stream gives the same frames however it is split."""

    def frames(*pieces):
        unframer, found = websocket.Unframer(masked=True, most_bytes=300), []
        with contextlib.suppress(Malformed):
            for piece in pieces:
                found.extend(unframer.feed(piece))
        return found

    assert frames(data) == frames(*(data[at : at + 3] for at in range(0, len(data), 3)))


def compact_views(data):
    with contextlib.suppress(Malformed):
        _FROM_SERVER(COMPACT_MARK + data)


def _compact_sample():
    rig = _made_rig(-1)
    rig.core.apply(commands.admit_player, Identity("ann", "Ann", compact=True))
    rig.core.tick()
    return next(payload for _, payload in rig.core.views())[1:]


def stored_files(data):
    """A snapshot or a recording's scenes are read, or called damaged."""
    with contextlib.suppress(Malformed):
        snapshots.parse(data)
    with contextlib.suppress(Malformed):
        unpack_scenes(zstandard.compress(data))


_SAMPLES = [
    {"t": "input", "seq": 1, "move": [1.0, 0.5], "aim": 1.0, "fire": True, "taps": 2, "ack": 3, "reload": True},
    {"t": "call", "seq": 1},
    {"t": "watch", "player": 1},
    {"t": "choose", "choice": 1, "option": 0},
    {"t": "enter"},
    {"t": "leave"},
    {"t": "frame", "epoch": 1, "tick": 9, "lease": 1, "monsters": bytes(FRAME.itemsize)},
]
_SAID = [{"type": "say", "data": {"é": [1, -2.5, None, True, {"b": "c"}], "n": 2**53}}, {"type": "say"}]
_POST = [
    {"t": "send", "stream": 4711, "first": 1, "messages": _SAID},
    {"t": "send", "stream": 1, "first": 3, "kept": 2, "messages": [{"type": "buy", "data": {"item": "hat"}}]},
    {"t": "send", "stream": 2, "first": 1, "messages": [{"type": "buy", "data": 7}, {"type": "sell"}]},
    # Ann's series, in epoch 1.
    {"t": "got", "series": 1_000_004, "revision": 1},
    {"t": "bye"},
]
_POST_PAYLOADS = [*map(msgpack.packb, _POST), *(json.dumps(sample).encode() for sample in _POST)]
_NO_EVENTS = Happenings().take()
_FROM_SERVER = Decoder(ToHud, unpack_servers_map)
SEEDS = {
    mqtt_packets: [
        packets.publish(TOPICS.send("ann").encode(), b"alone"),
        packets.connect("ann", "p", 5) + packets.subscribe(("a/+/#",)),
        packets.subscribe(("rezhorde/#",)) + packets.publish(TOPICS.send("ann").encode(), b"hi") + b"\xc0\x00",
        packets.publish(TOPICS.receive("bob").encode(), b"x" * 200) + b"\xa2\x05\x00\x01\x00\x01#\xe0\x00",
    ],
    packed_arrays: [
        np.array([(1, 11, 10, 1, 0, 32), (8, 30, 30, 0, 0, 2)], FRAME).tobytes(),
        np.array([(number, 11.1, 10, 1, 0, 32) for number in range(1, 10)], FRAME).tobytes(),
    ],
    websocket_frames: [
        websocket.frame(b"x" * size, masked=True) + ping for size in (5, 200) for ping in (b"", b"\x89\x80mask")
    ],
    compact_views: [_compact_sample()],
    stored_files: [zstandard.decompress(pack_scenes([Scene(1.0, _rig().report.scene() | _NO_EVENTS)]))],
    post: _POST_PAYLOADS,
    messages: [
        *_POST_PAYLOADS,
        *map(msgpack.packb, _SAMPLES),
        CompactInput(1, (1, 0.5), 1, True, False, 2, 3, 0.1).pack(),
        b'{"t":"input","seq":1,"move":[1e-320,1],"aim":2}',
    ],
}
