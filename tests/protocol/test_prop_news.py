import msgpack
import pytest

from rezhorde.authoring.game_file import load_game
from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.wire.codec import Decoder
from rezhorde.protocol.wire.messages import PropNews

DOOR = {"slot": limits.PROPS - 1, "id": 1, "kind": "door", "name": None, "x": 5.0, "y": 5.0, "w": 1.0, "h": 2.0}
DOOR |= {"hp": 0.0, "max_hp": 0.0, "blocks": "all", "solid": True, "use": None}


def news(emptied=(), **changes):
    return Decoder(PropNews)(
        msgpack.packb({"since": 0, "revision": 1, "changed": [DOOR | changes], "emptied": emptied})
    )


@pytest.mark.parametrize(
    "wrong", [{"slot": limits.PROPS}, {"slot": -1}, {"emptied": [2**63]}, {"x": 1e308}, {"w": -1.0}]
)
def test_news_that_fits_neither_the_table_nor_any_map_is_malformed(wrong):
    news()
    with pytest.raises(Malformed, match=next(iter(wrong))):
        news(**wrong)


def test_a_game_without_props_takes_no_news_of_them():
    props = Props(load_game("field"))
    props.take(news(emptied=[0]))
    assert (props.revision, props.slots) == (0, {})
