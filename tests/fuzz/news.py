"""What a HUD or a rezzer makes of the server's news. It is taken, or called malformed."""

import msgpack

from rezhorde.hud_client.sdk.post import Incoming, Outgoing, post_due
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.game.maps import MapProp
from rezhorde.protocol.space.props import Props, new_prop
from rezhorde.protocol.space.terrain import Terrain
from rezhorde.protocol.wire.codec import Decoder, unpack_servers_map
from rezhorde.protocol.wire.messages import PropNews
from rezhorde.protocol.wire.post import Post, Receipt, Told
from tests.support.rig import game_with

_KINDS = {"door": {"size_m": [1, 2], "blocks": "all", "use": "Open"}, "boards": {"blocks": "monsters", "health": 30}}
_DRAWN = [{"kind": "door", "x": 20, "y": 10}, {"kind": "boards", "x": 5, "y": 5}]
_YARD = game_with(map__width_m=40, map__height_m=40, props=_KINDS, map__props=_DRAWN)
_PROP_NEWS, _POST = Decoder(PropNews, unpack_servers_map), Decoder(Post, unpack_servers_map)


def prop_news(data):
    """The floor and its ways follow it, and hearing it twice changes nothing."""
    try:
        news = _PROP_NEWS(data)
    except Malformed:
        return False
    props = Props(_YARD)
    terrain = Terrain(props, "monsters")
    props.take(news)
    terrain.follow()
    props.usable_from(19 + 10j)
    floor = props.floor("players")
    props.take(news)
    assert props.floor("players") is floor
    return True


def told_post(data):
    """Hearing it twice tells nothing twice, and the HUD can answer it."""
    try:
        post = _POST(data)
    except Malformed:
        return False
    outgoing, incoming, counts = Outgoing(stream=1), Incoming(), []
    for _ in range(2):
        outgoing.add("say", 1)
        outgoing.take(post.receipt)
        incoming.take(post)
        msgpack.packb(post_due(outgoing, incoming, 0.0))
        counts.append((len(incoming.told), incoming.missed))
    assert counts[0] == counts[1]
    return True


_PLACED = [new_prop(_YARD, slot, 9 + slot, MapProp(kind=kind, x=18, y=11)) for slot, kind in enumerate(_KINDS, 1)]
_TOLD = [Told(id=1, type="hi", data={"a": [1.5]}), Told(id=2, type="buy", refusal="no")]
_NEWS = Post(series=1, since=0, revision=3, shown={"a": 1}, messages=_TOLD, receipt=Receipt(stream=1, heard=1, kept=1))
SEEDS = {
    prop_news: [msgpack.packb(PropNews(since=0, revision=2, changed=_PLACED, emptied=[0]).model_dump())],
    told_post: [msgpack.packb(_NEWS.model_dump() | {"whole": whole}) for whole in (False, True)],
}
