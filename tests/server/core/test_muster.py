"""Whom a room waits for, where its game starts together."""

import msgpack
import pytest

from rezhorde.authoring.game_file import load_game
from rezhorde.protocol import limits
from rezhorde.protocol.wire.codec import pack_fields
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.core.venue import Venue

GAME = load_game("nightshift")
READY, IDLE, NOT_READY = {"t": "enter"}, {"t": "input", "seq": 0}, {"t": "leave"}


def room_of(*logins, seats=8):
    core = RoomCore(GAME, epoch=1, venue=Venue("BFGHJK" if seats else None, seats=seats or 0))
    for login in logins:
        core.apply(commands.admit_player, Identity(login, login, bot=login == "bot"))
    return core


def wait(core, seconds, **saying):
    """Gives the time until a game starts, or None. Each player who is named says the same on every tick."""
    for tick in range(round(seconds * GAME.tick_hz)):
        for login, message in saying.items():
            core.from_hud(login, pack_fields(message))
        core.tick()
        if core.report.active:
            return pytest.approx(tick / GAME.tick_hz, abs=0.11)
    return None


def test_the_main_room_waits_for_nobody():
    assert wait(room_of("ann", "bob", seats=None), 1, ann=READY, bob=IDLE) == 0


def test_a_room_waits_a_while_for_someone_who_is_not_ready():
    assert wait(room_of("ann", "bob"), 60, ann=READY, bob=IDLE) == limits.MUSTER_S


def test_someone_who_joined_and_never_connected_holds_nobody_up():
    assert wait(room_of("ann", "bob"), 60, ann=READY) == 2


@pytest.mark.parametrize("away_s", [3, 20])
@pytest.mark.parametrize("before", [IDLE, READY], ids=["not ready", "ready"])
def test_a_room_waits_for_someone_who_is_in_another_app(before, away_s):
    core = room_of("ann", "host")
    wait(core, 1, ann=IDLE, host=before)
    wait(core, away_s, ann=IDLE)
    assert wait(core, 5, ann=READY) is None
    assert wait(core, 1, ann=READY, host=READY) == 0 and core.report.active == 2


def test_those_who_wait_are_told_who_is_away():
    core = room_of("ann", "host")
    wait(core, 1, ann=IDLE, host=IDLE)
    wait(core, 3, ann=READY)
    views = {}
    for _ in range(GAME.rules.view_every_ticks):
        core.tick()
        views |= dict(core.views())
    ann, host = (msgpack.unpackb(views[login]) for login in ("ann", "host"))
    assert ann["muster"]["away"] == [host["me"]["id"]]


def test_someone_who_has_gone_is_waited_for_only_so_long():
    core = room_of("ann", "bob")
    wait(core, 1, ann=IDLE, bob=IDLE)
    wait(core, limits.MUSTER_AWAY_S - 4, ann=IDLE)
    assert wait(core, 60, ann=READY) == 4


def test_a_silent_bot_is_not_waited_for():
    core = room_of("ann", "bot")
    wait(core, 1, ann=IDLE, bot=IDLE)
    assert wait(core, 60, ann=READY) == 2


def test_a_change_of_mind_stops_the_countdown_although_bots_are_ready():
    core = room_of("ann", "bob", "bot")
    wait(core, 5, ann=READY, bob=IDLE, bot=READY)
    assert wait(core, limits.MUSTER_S, ann=NOT_READY, bob=IDLE, bot=READY) is None


@pytest.mark.parametrize(("slept_s", "start_s"), [(5, 10), (60, 0)])
def test_the_time_that_a_room_sleeps_counts_as_time_away(slept_s, start_s):
    core = room_of("ann", "host")
    wait(core, 1, host=IDLE)
    wait(core, 20)
    core.apply(commands.note_sleep, slept_s)
    assert wait(core, 60, ann=READY) == start_s
