"""A script's lobby, profiles and job replies, through Sandbox."""

import re

import pytest

from rezhorde import RezhordeError, Sandbox
from rezhorde.protocol import limits
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from tests.support.boxes import box_with, write_package
from tests.support.live import ROOT

MANUAL = (ROOT / "docs/lobbies.md").read_text(encoding="utf-8")
(SHOP_GAME,) = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
SHOP, _, RANKS = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
DIARY = """
for name in ("join", "part", "enter", "leave"):
    @script.on(name)
    def write(game, event, name=name):
        game.room.state.setdefault("log", []).append(f"{name} {event.player.name} {len(game.room.players)}")
        event.player.profile[name] = event.player.profile.get(name, 0) + 1
"""


def shop(folder, **options):
    return Sandbox(write_package(folder, SHOP_GAME.replace("[rules]\n", "rules."), SHOP), options=options)


def test_the_manuals_shop_sells_a_hat_at_the_rooms_price(tmp_path):
    box = shop(tmp_path, prices=5)
    ann, bob = box.player("Ann", account="a", profile={"coins": 4}), box.player("Bob", enter=False)
    ann.send("buy", {"hat": "cap"})
    assert ann.messages == []
    box.game.hurt(box.spawn("post", 50, 50), 100, by=ann), box.advance(0.05)
    ann.send("buy", {"hat": "boot"}), ann.send("by"), ann.send("buy", {"hat": "cap"})
    assert ann.messages == bob.messages == [("bought", {"by": "Ann", "hat": "cap"})]
    assert [why for _, why in ann.refusals] == [
        "hat: Input should be 'cap' or 'crown'",
        "this game takes no message of that type; did you mean 'buy'?",
    ]
    again = box.player("Ann", account="a")
    assert (again.profile, again.shown) == ({"coins": 0, "hats": ["cap"]}, {"hats": ["cap"]})
    assert box.game.room.players == [bob, again] and box.errors == box.warnings == []


def test_the_manuals_rooms_state_outlives_games_and_keeps_the_hatless_out(tmp_path):
    box = shop(tmp_path)
    ann = box.player("Ann")
    for _ in range(3):
        assert ann.alive
        box.game.end(won=True), box.advance(0.05), ann.enter()
    assert ann.alive
    box.player("Bob", account="b", profile={"hats": ["cap"]}, enter=False)
    box.game.end(won=True), box.advance(0.05), ann.enter()
    assert not ann.alive and ann.refusal == ann.board.banner == "From the fourth game on, hats play only with hats"


def test_the_manuals_job_replies_even_after_the_games_end(tmp_path):
    box = box_with(tmp_path, script=RANKS)
    ann, bob = box.player("Ann", account="a"), box.player("Bob")
    box.game.end(won=True), box.advance(0.05)
    box.reply({"rank": 7}), box.reply(error="it is down")
    assert box.sent == [("look_up", "a"), ("look_up", None)]
    assert (ann.shown, bob.shown) == ({"rank": 7}, {"rank": None})
    with pytest.raises(RezhordeError, match="no job's reply"):
        box.reply()


def test_each_player_joins_before_all_else_and_parts_after(tmp_path):
    box = box_with(tmp_path, script=DIARY)
    ann = box.player("Ann")
    box.player("Bob", enter=False)
    ann.part(), box.advance(1), ann.enter()
    log = ["join Ann 1", "enter Ann 1", "join Bob 2", "leave Ann 2", "part Ann 1", "join Ann 2", "enter Ann 2"]
    assert box.game.room.state["log"] == log


def test_what_the_older_join_earns_as_it_parts_reaches_the_newer(tmp_path):
    box = box_with(tmp_path, script=DIARY)
    older = box.player("Ann", account="a")
    newer = box.player("Ann", account="a")
    assert newer.profile == {"join": 2, "enter": 2, "leave": 1, "part": 1}
    box.advance(0.05)
    with pytest.raises(ValueError, match="has left the room"):
        older.profile.clear()


def test_a_tickets_data_is_read_and_cannot_be_changed(tmp_path):
    box = box_with(tmp_path, script="")
    ann = box.player("Ann", account="a", ticket={"level": 3})
    ann.ticket["level"] = 99
    assert (ann.ticket, box.player("Bob", account="b").ticket, box.player("Cy").ticket) == ({"level": 3}, {}, None)


@pytest.mark.parametrize(
    ("place", "most"),
    [
        ("game.shown", limits.SHOWN_BYTES),
        ("event.player.shown", limits.SHOWN_TO_ONE_BYTES),
        ("event.player.profile", limits.PROFILE_BYTES),
    ],
)
@pytest.mark.parametrize(("value", "cause"), [("'x' * {}", "bytes as JSON"), ("set([{}])", "not a set")])
def test_a_bad_change_is_undone_and_its_handler_is_named(tmp_path, place, most, value, cause):
    script = f"""
    @script.message("set")
    def change(game, event):
        {place}["key"] = 1 if event.data else {value.format(most)}

    @script.message("get")
    def read(game, event):
        game.tell("it", {place})
    """
    box = box_with(tmp_path, script=script)
    ann = box.player("Ann")
    ann.send("set", True), box.advance(0.05), ann.send("set", False), ann.send("get")
    (error,) = box.errors
    assert "script.py:3" in error and cause in error and ann.messages == [("it", {"key": 1})]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("choices = []", "should not be empty"),
        ("choices = [1, 2]\ndefault = true", "`default` should be one of 1, 2"),
        ('choices = ["a", "a"]', "twice"),
        ('choice = ["a"]', "did you mean 'choices'"),
        ("choices = [[1]]", "a text, a number, or true or false"),
    ],
)
def test_a_bad_option_is_named(tmp_path, option, cause):
    with pytest.raises(RezhordeError, match=f"options.mode.*{cause}") as error:
        box_with(tmp_path, f"[options.mode]\n{option}")
    assert len(str(error.value).splitlines()) == 1


def test_only_an_option_on_offer_can_be_chosen(tmp_path):
    assert shop(tmp_path).game.room.options == {"prices": 1}
    for options, cause in (({"prices": True}, "one of 1, 5"), ({"price": 1}, "did you mean 'prices'")):
        with pytest.raises(RezhordeError, match=cause):
            shop(tmp_path, **options)


def test_whoever_gives_up_their_seat_parts_before_the_next_joins(tmp_path):
    box = box_with(tmp_path, "rules.max_players = 1", DIARY)
    box._core.apply(commands.admit_player, Identity("silent", "Ann"))
    box.advance(limits.SEAT_HELD_S)
    box.player("Bob", enter=False)
    assert [line[:8] for line in box.game.room.state["log"]] == ["join Ann", "part Ann", "join Bob"]


def test_only_so_many_replies_can_be_awaited(tmp_path):
    game = box_with(tmp_path, script=RANKS).game
    with pytest.raises(ValueError, match="at most 1000 replies"):
        for _ in range(limits.SCRIPT_TIMERS + 1):
            game.send("look_up", None, then="show_rank")


def test_a_handler_can_refuse_a_message_before_the_next_hears_of_it(tmp_path):
    script = """
    script.on("message")(lambda game, event: setattr(event, "refusal", event.data))
    script.message("buy")(lambda game, event: game.tell("sold"))
    """
    ann = box_with(tmp_path, script=script).player("Ann")
    ann.send("buy", "The shop is shut"), ann.send("buy")
    assert ann.refusals == [("buy", "The shop is shut")] and ann.messages == [("sold", None)]


@pytest.mark.parametrize(("text", "shown"), [("a\x1b[2Jb\u202e", "a [2Jb"), (" ", "refused")])
def test_a_refusal_may_quote_anything_that_a_player_sends(tmp_path, text, shown):
    script = """
    script.on("message")(lambda game, event: setattr(event, "refusal", game.room.state.setdefault("why", event.data)))
    script.on("entering")(lambda game, event: setattr(event, "refusal", game.room.state["why"]))
    """
    ann = box_with(tmp_path, script=script).player("Ann", enter=False)
    ann.send("note", text), ann.enter()
    assert ann.refusals == [("note", shown)] and ann.refusal == shown


def test_a_handler_that_raises_has_not_agreed(tmp_path):
    script = """
    for name in ("entering", "message"):
        script.on(name)(lambda game, event: event.player.profile["level"])
    """
    box = box_with(tmp_path, script=script)
    ann = box.player("Ann")
    ann.send("buy")
    assert not ann.alive and ann.refusal == ann.refusals[0].data == "The game's script has failed"
    assert len(box.errors) == 2


def test_a_shape_may_be_any_type(tmp_path):
    script = 'script.message("pick", int | None)(lambda game, event: game.tell("picked", event.data))'
    ann = box_with(tmp_path, script=script).player("Ann")
    for data in (3, None, "three"):
        ann.send("pick", data)
    assert [message.data for message in ann.messages] == [3, None] and len(ann.refusals) == 1
