from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.accounts.admission import Admission
from rezhorde.server.accounts.tickets import Tickets
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.web.openings import open_somewhere
from tests.support.rig import Rig


def test_an_address_that_guesses_too_many_codes_learns_nothing_more():
    admission = Admission(None, 600)
    for _ in range(500):
        admission.guess_room("here", "STALE", False, 0)
    for guess in range(limits.ROOM_GUESS_BURST - 1):
        admission.guess_room("here", str(guess), False, 0)
    with pytest.raises(Refused, match="too many wrong room codes"):
        admission.guess_room("here", "RIGHT", True, 0)
    admission.guess_room("there", "RIGHT", True, 0), admission.guess_room("here", "RIGHT", True, 2)


def test_one_address_opens_only_so_many_rooms():
    admission = Admission(None, 600)
    for _ in range(limits.ROOMS_PER_ADDRESS):
        admission.admit_room("here", 0)
        admission.note_room("here", 0)
    with pytest.raises(Refused, match="too many rooms"):
        admission.admit_room("here", 0)


async def test_a_ticket_is_good_once_and_expires(either_store):
    tickets = Tickets(either_store)
    used, late = [await tickets.issue("id", "Ann", None, 0) for _ in range(2)]
    assert (await tickets.take(used, 1)).name == "Ann"
    for token, now in ((used, 2), (late, limits.TICKET_S)):
        with pytest.raises(Refused, match="has been used, or has expired"):
            await tickets.take(token, now)


def test_someone_who_returns_to_a_full_room_is_told_so():
    rig = Rig(seats=1)
    assert rig.send("ann", t="enter") == []
    assert rig.send("bob", t="enter") == [{"t": "shut_out", "reason": "full"}]


@pytest.mark.parametrize("bob_played", [False, True])
def test_the_seat_of_someone_who_has_gone_or_never_came_is_free_after_five_seconds(bob_played):
    rig = Rig(seats=2)
    rig.send("ann", t="enter")
    rig.core.apply(commands.admit_player, Identity("bob", "Bob"))
    if bob_played:
        rig.send("bob", t="enter"), rig.send("bob", t="leave")
    rig.run(limits.SEAT_HELD_S - 0.1)
    assert rig.report.free_seats() == 0
    rig.run(0.1)
    assert rig.send("cat", t="enter") == [] and set(rig.report.players) == {"ann", "cat"}
    assert rig.send("bob", t="enter") == [{"t": "shut_out", "reason": "full"}]


def test_a_seat_that_is_vacated_for_a_match_is_that_of_whoever_has_parted():
    rig = Rig(seats=2)
    for login in ("quiet", "gone"):
        rig.send(login, t="input", seq=0), rig.tick()
    rig.send("gone", t="bye")
    assert rig.report.free_seats() == 1
    rig.run(limits.SEAT_HELD_S)
    rig.apply(commands.vacate_seats, 1)
    assert list(rig.report.players) == ["quiet"]


async def test_a_room_that_fails_to_open_costs_its_address_nothing():
    def fail(*_):
        raise Refused(503, "the room cannot be stored")

    rooms = Mock(create=fail)
    service = SimpleNamespace(node=None, rooms=rooms, admission=Admission(None, 600))
    for _ in range(limits.ROOMS_PER_ADDRESS + 1):
        with pytest.raises(Refused, match="cannot be stored"):
            await open_somewhere(service, "field", {}, False, "here", is_paid=False)
    rooms.create = Mock()
    for _ in range(limits.ROOMS_PER_ADDRESS):
        await open_somewhere(service, "field", {}, False, "here", is_paid=False)
    with pytest.raises(Refused, match="too many rooms"):
        await open_somewhere(service, "field", {}, False, "here", is_paid=False)
