"""The post between a real core and the SDK's side of it, with the test as the network."""

import json

import msgpack
import pytest
from pydantic import BaseModel

from rezhorde import RezhordeError, Script
from rezhorde.hud_client.sdk.session import Session
from rezhorde.hud_client.sdk.wishes import Wish
from rezhorde.protocol import limits
from rezhorde.protocol.wire.codec import Decoder, unpack_servers_map
from rezhorde.protocol.wire.messages import View
from rezhorde.server.core import commands, events
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore
from tests.support.rig import game_with

GAME = game_with()
_decode = Decoder(View, unpack_servers_map)


class Price(BaseModel):
    coins: int


def echoing_script():
    script = Script()

    @script.on("message")
    def echo(game, event):
        game.room.state.setdefault("heard", []).append(event.data)
        event.player.shown["last"] = event.data
        game.tell("echo", event.data, to=event.player)

    script.message("pay", Price)(lambda game, event: game.shown.update(paid=event.data.coins))
    script.on("entering")(lambda game, event: setattr(event, "refusal", "last" not in event.player.shown and "Speak"))
    return script


class Line:
    """Ann's HUD and her room. `up` and `down` say whether messages get through."""

    def __init__(self, **encoding):
        self.who, self.epoch = Identity("ann", "Ann", **encoding), 0
        self.session, self.now_s = Session(GAME, auto_call=False, seed=1), 0.0
        self.up = self.down = True
        self.posts = []
        self.restart(None)

    def restart(self, snapshot):
        self.epoch += 1
        self.core = RoomCore(GAME, epoch=self.epoch, script=echoing_script())
        if snapshot:
            self.core.apply(commands.restore, snapshot)
            self.core.apply(commands.resume)
        self.game = self.core.apply(commands.game_handle)

    def save(self):
        snapshot = self.core.snapshot()
        self.core.apply(commands.note_kept, self.core.apply(commands.unkept))
        return snapshot

    def say(self, payload):
        if "ann" not in self.core.report.players:
            self.core.apply(commands.admit_player, self.who, returning=True)
        return self.core.from_hud("ann", payload)

    def run(self, seconds=1.0):
        for _ in range(round(seconds * GAME.tick_hz)):
            self.now_s += 1 / GAME.tick_hz
            for payload in self.session.poll(self.now_s):
                if self.up:
                    assert self.say(payload) == []
            self.core.tick()
            for _, payload in self.core.views():
                view = _decode(payload)
                self.posts += [view.post] if view.post else []
                if self.down:
                    self.session.see(view)

    def send(self, *values, type="note"):
        for value in values:
            self.session.outgoing.add(type, value)

    @property
    def heard(self):
        return self.game.room.state.get("heard", [])

    @property
    def told(self):
        return [told.data for told in self.session.incoming.told]


@pytest.mark.parametrize("compact", [False, True])
def test_plain_data_goes_there_and_back_unchanged(compact):
    line, data = Line(compact=compact), {"é": [1, -(2**53), 0.5, None, True, "👩‍🚀", {"": []}]}
    line.send(data)
    line.run()
    assert line.heard == line.told == [data] and line.session.incoming.shown_to_me == {"last": data}


def test_a_json_client_does_as_the_protocol_page_says():
    line = Line(json=True)
    sent = {"t": "send", "stream": 4711, "first": 1, "messages": [{"type": "buy", "data": {"item": "hat"}}]}
    line.say(json.dumps(sent).encode()), line.say(json.dumps(sent).encode())
    line.core.tick()
    ((_, view),) = line.core.views()
    post = json.loads(view)["post"]
    assert post["receipt"] == {"stream": 4711, "heard": 1, "kept": 0}
    assert [told["data"] for told in post["messages"]] == [{"item": "hat"}] == [post["shown_to_me"]["last"]]


def test_a_burst_is_paced_and_none_of_it_is_lost():
    line, count = Line(), 400
    line.send(*range(count))
    line.run(1)
    assert limits.SENT_BURST <= len(line.heard) <= limits.SENT_BURST + limits.SENT_PER_S
    line.run(5)
    assert line.heard == line.told == list(range(count))


def test_a_crash_neither_loses_nor_doubles_a_message():
    line = Line()
    line.send(1), line.run()
    snapshot = line.save()
    line.send(2), line.run()
    line.restart(snapshot)
    line.send(3), line.run()
    assert line.heard == [1, 2, 3]
    assert line.told == [1, 2, 2, 3], "only what the crash has undone is told again"


def test_messages_wait_for_a_hud_that_hears_nothing_for_long_after_a_restart():
    line = Line()
    line.run()
    line.restart(line.save())
    line.down = False
    line.send(1), line.run(limits.POST_UNANSWERED_S + 2)
    line.down = True
    line.run(2)
    assert line.told == [1]


def test_a_crash_before_the_first_snapshot_loses_no_message():
    line = Line()
    line.send(1, 2), line.run()
    line.restart(None)
    line.send(3), line.run()
    assert line.heard == [1, 2, 3]


def test_messages_go_on_after_a_lost_snapshot():
    line = Line()
    line.send(1), line.run(), line.save(), line.run()
    line.restart(None)
    line.run()
    assert line.session.incoming.shown_to_me == {}
    line.send(2), line.run()
    assert line.heard == [2] and line.told == [1, 2]


def test_a_reload_tells_nothing_twice():
    line = Line()
    line.send(1), line.run(0.1)
    line.up = False
    line.game.tell("news", 2), line.run(0.1)
    line.restart(line.save())
    line.up = True
    line.run()
    assert line.told == [1, 2]


def test_a_player_who_was_forgotten_is_not_heard_twice():
    line = Line()
    line.down = False
    line.send(1), line.run(0.1)
    line.up = False
    line.run(limits.FORGET_PLAYER_S + 10)
    assert not line.core.report.players
    line.up = line.down = True
    line.send(2), line.run()
    assert line.heard == [1, 2]


def test_what_is_shown_is_sent_once_and_only_the_keys_that_change():
    line = Line()
    line.game.shown.update(big="x" * 1000, round=1)
    line.run(2)
    line.game.shown["round"] = 2
    line.run(2)
    assert [post.shown for post in line.posts if post.shown] == [{"big": "x" * 1000, "round": 1}, {"round": 2}]
    assert len(line.posts) <= 7


def test_what_is_shown_is_repeated_until_the_hud_has_it():
    line = Line()
    line.game.shown.update(gone=1, stays=1)
    line.run()
    line.down = False
    del line.game.shown["gone"]
    line.run(3)
    line.down = True
    line.run(0.6)
    assert line.session.incoming.shown == {"stays": 1}


def test_what_a_crash_has_undone_is_shown_no_more():
    line = Line()
    line.run()
    snapshot = line.save()
    line.game.shown["lost"] = 1
    line.run()
    line.restart(snapshot)
    line.down = False
    line.run(0.2)
    line.game.shown["new"] = 1
    line.down = True
    line.run()
    assert line.session.incoming.shown == {"new": 1}


def test_a_reloaded_page_gets_what_is_shown_and_no_message_that_it_has_had():
    line = Line()
    line.send(1), line.run()
    line.session = Session(GAME, seed=2)
    line.run(2)
    assert line.session.incoming.shown_to_me == {"last": 1} and line.told == []
    line.send(2), line.run()
    assert line.heard == [1, 2]


def test_too_many_waiting_drops_the_oldest_and_both_sides_are_told():
    line = Line()
    line.run()
    for number in range(limits.TOLD_WAITING + 3):
        line.game.tell("count", number)
    line.run(2)
    assert line.told == list(range(3, limits.TOLD_WAITING + 3)) and line.session.incoming.missed == 3
    assert any(isinstance(event, events.ScriptWarned) for event in line.core.take_events())


def test_a_hud_that_knows_no_post_is_sent_everything_once_and_nothing_is_held_for_it():
    line = Line()
    line.down = False
    line.run(0.1)
    line.game.tell("news", 1)
    line.run(limits.POST_UNANSWERED_S + 2)
    assert sum(len(post.messages) for post in line.posts) == 1
    assert line.core.apply(commands.collect_told, "ann") == []


def test_a_message_that_does_not_fit_its_model_reaches_no_handler_and_holds_up_no_other():
    line = Line()
    line.send({"coins": "many"}, {"coins": 3}, type="pay"), line.run()
    refused, _ = line.session.incoming.told
    assert (refused.type, refused.refusal[:6]) == ("pay", "coins:")
    assert line.heard == [{"coins": 3}] and line.session.incoming.shown == {"paid": 3}


def test_a_refused_enter_ends_the_wish_and_a_later_one_waits_for_the_messages_before_it():
    line = Line()
    line.session.want(Wish.ENTER), line.run()
    assert (line.session.wish, line.session.wishes.refusal) == (Wish.IDLE, "Speak")
    assert line.session.view.board.banner == "Speak"
    line.send(*["x" * 500] * 3), line.session.want(Wish.ENTER)
    line.run(0.1)
    assert not line.core.report.active
    line.run()
    assert line.session.wish is Wish.RUN and not line.session.view.board


def nested(depth):
    return [nested(depth - 1)] if depth else 0


NOT_PLAIN = {
    "nested over": nested(limits.DATA_DEPTH + 1),
    "not finite": float("nan"),
    "beyond 2": 2**53 + 1,
    "JavaScript": {"a": {"__proto__": 1}},
}


@pytest.mark.parametrize("cause", NOT_PLAIN)
@pytest.mark.parametrize("pack", [msgpack.packb, lambda fields: json.dumps(fields).encode()])
def test_the_server_refuses_what_is_not_plain(cause, pack):
    line = Line()
    sent = {"t": "send", "stream": 1, "first": 1, "messages": [{"type": "note", "data": NOT_PLAIN[cause]}]}
    ((_, reply),) = line.say(pack(sent))
    assert cause in msgpack.unpackb(reply)["detail"] and line.heard == []


@pytest.mark.parametrize(
    ("cause", "data"),
    [*NOT_PLAIN.items(), ("keys should be text", {1: 2}), ("not a set", {1}), ("surrogate", "\ud800")],
    ids=lambda value: "",
)
def test_neither_side_can_send_what_is_not_plain(cause, data):
    line = Line()
    for send in (line.session.outgoing.add, line.game.tell):
        with pytest.raises(ValueError, match=cause):
            send("note", data)


def test_the_largest_message_fits_a_payload_and_a_larger_one_is_refused():
    line = Line()
    line.session.outgoing.kept = line.session.outgoing.heard = 2**52
    line.run(0.05)
    line.send("x" * (limits.SENT_BYTES - 19)), line.run()
    assert len(line.heard) == 1
    with pytest.raises(ValueError, match="900 bytes"):
        line.send("x" * (limits.SENT_BYTES - 18))


def test_a_hud_holds_only_so_many_messages():
    line = Line()
    line.send(*range(limits.SENT_WAITING))
    with pytest.raises(RezhordeError, match="still waiting"):
        line.send(0)


def test_what_is_told_to_everyone_waits_once_however_many_there_are():
    line = Line()
    for number in range(100):
        line.core.apply(commands.admit_player, Identity(f"p{number}", "Silent"))
    empty = len(line.core.snapshot())
    line.game.tell("news", "x" * 4000)
    assert len(line.core.snapshot()) - empty < 5000


def test_messages_for_one_and_for_all_keep_their_order_and_none_is_from_before_the_join_or_after_a_bye():
    line = Line()
    line.core.apply(commands.admit_player, Identity("bob", "Bob"))
    line.game.tell("news", 0), line.run()
    _, ann = line.game.room.players
    for number in range(1, 5):
        line.game.tell("news", number, to=ann if number % 2 else None)
    line.run()
    line.say(msgpack.packb({"t": "bye"})), line.game.tell("news", 5), line.run()
    assert line.told == [1, 2, 3, 4]


def test_a_type_may_have_characters_that_are_newer_than_this_python_but_no_control_ones():
    line = Line()
    line.send(1, type="\U0001faff"), line.run()
    assert line.heard == [1]
    with pytest.raises(ValueError, match="printable"):
        line.send(1, type="a\nb")


def test_a_send_carries_the_got_that_is_owed():
    line = Line()
    line.send(1), line.run(0.05), line.send(2)
    payloads = line.session.poll(line.now_s)
    assert [msgpack.unpackb(payload)["t"] for payload in payloads] == ["send"]
    line.say(*payloads)
    assert [told.data for told in line.core.apply(commands.collect_told, "ann")] == [2]


def test_a_game_that_uses_no_post_hardly_sends_any():
    line = Line()
    line.run(limits.POST_IDLE_BEAT_S)
    assert len(line.posts) <= 2
