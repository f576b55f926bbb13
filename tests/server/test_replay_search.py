"""The operator's list of recordings, and the search for a name among them."""

import shutil
from pathlib import Path

import pytest

from rezhorde.protocol import limits
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.replays import file
from rezhorde.server.replays.search import search
from rezhorde.server.web import replay_reader
from tests.support.servers import GARAGE

FIXTURE = Path(__file__).with_name("format_1.replay")


async def find(server, name="", before=None):
    await server.recordings.settle()
    return search(server.recordings.sizes, server.recordings.path, name, before)


def names_in(found):
    return [[run["name"] for run in listed["runs"]] for listed in found.recordings]


@pytest.fixture
async def crowded(serve):
    """Zoë's recording from a private room, behind more of Ann's than one list holds."""
    server = serve()
    server.room = server.homes["Zoë"] = server.rooms.create(GARAGE).code
    server.play("Zoë"), server.say("Zoë", "leave")
    await server.recordings.settle()
    for number in range(limits.REPLAYS_LISTED):
        name = f"9999999999-{number:08}"
        shutil.copy(FIXTURE, server.recordings.path(name))
        server.recordings.sizes[name] = FIXTURE.stat().st_size
    return server


async def test_a_name_beyond_the_newest_is_found_with_its_game_its_room_and_its_run(crowded, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_SEARCH_S", 60)
    (listed,) = (await find(crowded, " ZOË")).recordings
    assert (listed["game"], listed["room"]) == ("garage", crowded.room)
    assert [run["replay"] for run in listed["runs"]] == [f"/replay?id={listed['id']}&run=1"]


async def test_a_list_holds_the_newest_and_says_where_it_goes_on(crowded):
    newest = await find(crowded)
    assert names_in(newest) == [["Ann"]] * limits.REPLAYS_LISTED
    older = await find(crowded, before=newest.next)
    assert (names_in(older), older.next) == ([["Zoë"]], None)


async def test_a_search_that_runs_out_of_time_goes_on_where_it_stopped(crowded, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_SEARCH_S", 0)
    replies = [await find(crowded, "zoë")]
    while replies[-1].next:
        replies.append(await find(crowded, "zoë", replies[-1].next))
    assert [names_in(found) for found in replies] == [[]] * limits.REPLAYS_LISTED + [[["Zoë"]]]


async def test_a_second_search_reads_no_recording_that_lacks_the_name(crowded, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_SEARCH_S", 60)
    await find(crowded, "nobody")
    monkeypatch.setattr(file, "each_record", None)
    assert await find(crowded, "nobody else") == ([], None)


async def test_a_recording_with_too_many_names_to_remember_is_still_searched(crowded, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_SEARCH_S", 60)
    monkeypatch.setattr(limits, "REPLAY_NAMES_CHARS", 0)
    assert names_in(await find(crowded, "zoë")) == [["Zoë"]]


async def test_a_damaged_recording_is_left_out(crowded):
    crowded.recordings.path("9999999999-00000000").write_bytes(b"nonsense")
    assert names_in(await find(crowded))[-1] == ["Zoë"]


async def test_a_viewer_is_not_told_the_rooms_code(crowded):
    path = crowded.recordings.path(min(crowded.recordings.sizes))
    assert crowded.room.encode() not in replay_reader.contents(path, 0)


@pytest.mark.parametrize(("sought", "listed"), [("ann", "ann"), ("zed", "Zed"), ("", "Zed")])
async def test_a_renamed_run_is_found_once_under_either_name(serve, sought, listed):
    server = serve()
    server.play("ann")
    server.main.apply(commands.admit_player, Identity("ann", "Zed")), server.tick(0.2)
    server.say("ann", "leave")
    assert names_in(await find(server, sought)) == [[listed]]


async def test_a_run_is_found_in_its_own_recording_and_not_in_one_that_shows_a_part_of_it(serve, monkeypatch):
    monkeypatch.setattr(limits, "REPLAY_OPEN_S", 1)
    server = serve()
    server.play("ann"), server.play("bob"), server.say("ann", "leave"), server.say("bob", "leave")
    await server.recordings.settle(), server.tick()
    (listed,) = (await find(server, "bob")).recordings
    assert [run["replay"] for run in listed["runs"]] == [server.told("bob")[-1]["summary"]["replay"]]
