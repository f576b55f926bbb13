import asyncio
import errno

import pytest

from rezhorde.protocol import limits
from rezhorde.server.storage import tables
from rezhorde.server.storage.journal import FILE_NAME, Journal
from rezhorde.server.storage.store import StorageError
from rezhorde.server.storage.tables import ClosedRoom, IssuedLogins, RevokedLogin, StoredLogin, StoredRun

CHANGES = [
    StoredRun(7, 1, "garage", "p1", "Zoë", 12.5, 3, True, "the game", 1798000000.0, 9, True, "zoe", "tape", "BFGHJK"),
    StoredLogin("p1", "p", "Zoë", False, 1798000000.0, "BFGHJK"),
    RevokedLogin("p2"),
    IssuedLogins("r", 4),
    ClosedRoom("BFGHJK"),
]


@pytest.fixture
def after_a_kill(tmp_path, store):
    return lambda: list(Journal(tmp_path, store).waiting.values())


def test_every_kind_of_change_outlasts_a_kill_unless_it_was_only_queued(journal, after_a_kill):
    for change in CHANGES:
        journal.keep(change)
    journal.queue(ClosedRoom("QQQQQQ"))
    assert after_a_kill() == CHANGES


async def test_the_journal_empties_into_the_database_and_keeps_its_room(store, journal, tmp_path, after_a_kill):
    await store.write(tables.apply_changes, [tables.StoredRoom("BFGHJK", "garage")])
    journal.keep(ClosedRoom("BFGHJK"))
    assert await journal.flush() and await store.read(tables.rooms) == [] and after_a_kill() == []
    assert (tmp_path / FILE_NAME).stat().st_size == limits.JOURNAL_RESERVE_BYTES


def test_a_second_kill_loses_nothing_that_still_waits(store, journal, tmp_path, after_a_kill):
    journal.keep(CHANGES[0])
    second = Journal(tmp_path, store)
    second.reserve()
    second.keep(CHANGES[1])
    assert after_a_kill() == CHANGES[:2]


def test_a_change_that_was_refused_does_not_turn_up_after_a_restart(journal, after_a_kill, monkeypatch):
    def written_but_for_its_end(at, data):
        write(at, data)
        monkeypatch.undo()
        raise OSError(errno.ENOSPC, "No space left on device")

    journal.keep(CHANGES[0])
    write = journal._file._write
    monkeypatch.setattr(journal._file, "_write", written_but_for_its_end)
    with pytest.raises(StorageError, match="No space"):
        journal.keep(CHANGES[1])
    assert list(journal.waiting.values()) == after_a_kill() == CHANGES[:1]


def test_a_journal_at_its_limit_refuses_more(journal, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 100)
    journal.keep(CHANGES[2])
    with pytest.raises(StorageError, match="too much is waiting"):
        journal.keep(CHANGES[0])


def test_a_flipped_bit_costs_the_changes_from_there_on_and_invents_none(journal, tmp_path, after_a_kill):
    for change in CHANGES:
        journal.keep(change)
    whole = (tmp_path / FILE_NAME).read_bytes().rstrip(b"\0")
    for place in range(len(whole)):
        (tmp_path / FILE_NAME).write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        found = after_a_kill()
        assert found == CHANGES[: len(found)] != CHANGES


def test_a_guest_who_moves_to_and_fro_leaves_room_for_results(journal, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_RESERVE_BYTES", 2000)
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 2000)
    with pytest.raises(StorageError):
        for _ in range(100):
            journal.keep_if_roomy(CHANGES[1])
    assert journal.try_to_keep(CHANGES[0])


async def test_a_journal_that_is_never_empty_does_not_grow(journal, after_a_kill, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_RESERVE_BYTES", 2000)
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 2000)
    for number in range(30):
        flushing = asyncio.create_task(journal.flush())
        await asyncio.sleep(0)
        journal.keep(CHANGES[0]._replace(run=number))
        await flushing
        assert after_a_kill()[-1].run == number
