import math

import pytest

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.rooms.vacancy import Held, Use, giving_way
from rezhorde.server.storage import tables
from tests.support.servers import GARAGE

NOW_S = 100.0
NEVER, LONG_AGO, JUST_NOW = -math.inf, 50.0, NOW_S


def room(code, opener, heard_s, players=0, opened_s=0.0):
    return Held(code, Use(opener, opened_s, heard_s), players)


PARTY = room("party", "b", JUST_NOW, 4)
CASES = {
    "nobody ever came": ([PARTY, room("new", "a", NEVER, opened_s=5), room("old", "c", NEVER)], "a", "old"),
    "its link is still being sent": ([PARTY, room("new", "a", NEVER, opened_s=NOW_S - 14)], "c", None),
    "the operator's": ([room("one", None, NEVER), room("two", None, LONG_AGO)], "c", None),
    "a group takes a break": ([PARTY, room("break", "a", LONG_AGO)], "c", None),
    "a group has gone": ([PARTY, room("gone", "a", NOW_S - limits.ROOM_BREAK_S)], "c", "gone"),
    "the only room there is": ([PARTY], "c", None),
    "a hoarder's, deserted": ([PARTY, room("used", "a", JUST_NOW, 1), room("left", "a", LONG_AGO)], "a", "left"),
    "a hoarder's smallest": ([PARTY, room("two", "a", JUST_NOW, 2), room("one", "a", JUST_NOW, 1)], "c", "one"),
    "not for the hoarder": ([PARTY, room("two", "a", JUST_NOW, 2), room("one", "a", JUST_NOW, 1)], "a", None),
    "not to make a new hoarder": ([PARTY, room("two", "a", JUST_NOW, 2), room("one", "a", JUST_NOW, 1)], "b", None),
}


@pytest.mark.parametrize("case", CASES)
def test_which_room_gives_way(case):
    rooms, asker, expected = CASES[case]
    assert giving_way(rooms, asker, NOW_S) == expected


async def test_a_full_host_closes_a_room_that_nobody_joined_and_keeps_one_that_is_played_in(serve):
    server = serve()
    played, unjoined, *_ = [server.rooms.create(GARAGE, "here") for _ in range(8)]
    server.homes["ann"] = played.code
    server.say("ann", "enter")
    with pytest.raises(Refused, match="all 8 of this host's rooms are taken"):
        server.rooms.create(GARAGE, "there")
    for one in (played, unjoined):
        one.use.opened_s -= limits.ROOM_HELD_S
    server.rooms.create(GARAGE, "there")
    assert len(server.rooms.private()) == 8 and played in server.rooms.private()
    assert unjoined not in server.rooms.private()


async def test_no_room_gives_way_to_one_that_cannot_be_stored(serve, monkeypatch):
    server = serve()
    rooms = [server.rooms.create(GARAGE, "here") for _ in range(8)]
    rooms[0].use.opened_s -= limits.ROOM_HELD_S
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 0)
    with pytest.raises(Refused, match="cannot be stored"):
        server.rooms.create(GARAGE, "there")
    assert server.rooms.private() == rooms


async def test_a_room_that_is_refused_is_not_stored(serve):
    server = serve()
    for _ in range(8):
        server.rooms.create(GARAGE, "here")
    with pytest.raises(Refused):
        server.rooms.create(GARAGE, "here")
    await server.journal.flush()
    assert len(await server.store.read(tables.rooms)) == 8


async def test_after_a_restart_a_guests_silent_room_still_gives_way_and_the_operators_does_not(serve, monkeypatch):
    old = serve()
    codes = [old.rooms.create(GARAGE, opener).code for opener in [None] * 7 + ["here"]]
    new = serve()
    await new.rooms.reopen()
    monkeypatch.setattr(limits, "ROOM_HELD_S", 0)
    monkeypatch.setattr(limits, "ROOM_BREAK_S", 0)
    assert new.rooms.require_vacancy("there").code == codes[-1]


def test_a_held_seat_keeps_a_room_open_unless_its_opener_has_most_rooms():
    def rooms(*openers):
        return [Held(f"R{number}", Use(opener), 0, awaits_someone=True) for number, opener in enumerate(openers)]

    assert giving_way(rooms("a", "b", "c"), "d", limits.ROOM_HELD_S) is None
    assert giving_way(rooms("b", "a", "a"), "a", limits.ROOM_HELD_S) is None
    assert giving_way(rooms("b", "a", "a"), "d", limits.ROOM_HELD_S) == "R1"
