"""The database file: its formats, and what happens when it is deleted, damaged or too new."""

import contextlib
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.wire.api import Resumable
from rezhorde.server.accounts.keyring import Series
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.storage import tables
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.migrations import MIGRATIONS
from rezhorde.server.storage.postgres import PostgresStore
from rezhorde.server.storage.sqlite import FILE_NAME, SqliteStore
from rezhorde.server.storage.store import StorageError
from rezhorde.server.storage.tables import ScoreTable


@pytest.mark.parametrize(
    ("harm", "cause"), [("header", "damaged"), ("pages", "damaged"), ("newer", "newer"), ("other", "not a")]
)
def test_a_file_that_cannot_be_trusted_is_named_and_left_untouched(tmp_path, harm, cause):
    path = tmp_path / FILE_NAME
    SqliteStore(tmp_path).close()
    if harm in ("header", "pages"):
        kept = 0 if harm == "header" else 4096
        path.write_bytes(path.read_bytes()[:kept].ljust(path.stat().st_size, b"\7"))
    else:
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.execute("PRAGMA user_version = 99" if harm == "newer" else "DROP TABLE runs")
    before = path.read_bytes()
    with pytest.raises(RezhordeError, match=f"{cause}.*untouched"):
        SqliteStore(tmp_path)
    assert path.read_bytes() == before


async def test_a_format_1_file_opens_whole(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    with contextlib.closing(SqliteStore(tmp_path)) as store:
        logins = await Logins.load(store, Journal(tmp_path, store), "main")
        assert logins.resumed(Resumable(login="0badcafep0", password="JNT308xfVB8XdyX7MM5sHyKA"), Series.PLAYER)
        assert logins.identify("0badcafep0").name == "Zoë"
        (run,) = await store.read(tables.scores, ScoreTable("garage"))
    assert (run.name, run.survived_s, run.kills, run.ended_at, run.run) == ("Zoë", 181.5, 64, 1798000000, 1)
    assert (run.points, run.won, run.recording, run.room) == (0, None, None, None)


async def test_a_format_2_run_gets_the_room_that_one_of_its_fellow_players_was_in(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.executescript("".join(MIGRATIONS[:2]) + "PRAGMA user_version = 2")
        db.execute("INSERT INTO logins VALUES ('ann', 'p', 'Ann', 0, 50, 'BFGHJK', NULL, 0)")
        for row in [(1, 1, "ann", "before", 40), (2, 1, "ann", "ann", 60), (2, 2, "bob", "bob", 70)]:
            db.execute("INSERT INTO runs VALUES (?, ?, 'garage', ?, ?, 9, 0, 1, 'leaving', ?, 0, NULL, NULL, 'x')", row)
        db.commit()
    with contextlib.closing(SqliteStore(tmp_path)) as store:
        runs = await store.read(tables.scores, ScoreTable("garage"))
    assert {run.name: run.room for run in runs} == {"before": None, "ann": "BFGHJK", "bob": "BFGHJK"}


async def test_a_write_that_fails_raises_the_stores_own_error_and_changes_nothing(either_store):
    store = either_store

    def half_done(db):
        tables.apply_changes(db, [tables.StoredRoom("BFGHJK", "garage")])
        db.execute("INSERT INTO rooms (code, game) VALUES ('BFGHJK', 'again')")

    with pytest.raises(StorageError, match=r"(?i)unique"):
        await store.write(half_done)
    assert await store.read(tables.rooms) == []


@pytest.mark.parametrize("suffixes", [[""], ["-wal", "-shm"], ["", "-wal", "-shm"]], ids=" ".join)
async def test_a_deleted_database_can_be_read_before_and_after_it_is_written_again(store, tmp_path, caplog, suffixes):
    await store.write(tables.apply_changes, [tables.StoredRoom("BFGHJK", "garage")])
    for suffix in suffixes:
        (tmp_path / (FILE_NAME + suffix)).unlink()
    for _ in range(3):
        assert await store.read(tables.rooms) == [tables.StoredRoom("BFGHJK", "garage")]
        await store.maintain()
    assert (tmp_path / FILE_NAME).exists() and caplog.text.count("written again") == 1


async def test_a_format_3_file_keeps_its_rooms_private_and_takes_profiles(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as db:
        db.executescript("".join(MIGRATIONS[:3]) + "PRAGMA user_version = 3")
        db.execute("INSERT INTO logins VALUES ('ann', 'p', 'Ann', 0, 50, 'BFGHJK', 'a', 0)")
        db.execute("INSERT INTO rooms VALUES ('BFGHJK', 'garage', 1)")
        db.commit()
    profile = tables.StoredProfile("account a", "garage", 1, "{}")
    with contextlib.closing(SqliteStore(tmp_path)) as store:
        await store.write(tables.apply_changes, [profile])
        assert await store.read(tables.profile, "garage", "account a") == profile
        assert await store.read(tables.rooms) == [tables.StoredRoom("BFGHJK", "garage", by_guest=True, listed=False)]
        assert await store.read(tables.logins) == [tables.StoredLogin("ann", "p", "Ann", False, 50, "BFGHJK", "a")]


def test_nodes_that_start_together_migrate_once_and_share_one_secret(postgres):
    url = postgres.new_database()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: PostgresStore(url).migrate(), range(4)))
    assert postgres.query(url, "SELECT * FROM rezhorde_format") == [(len(MIGRATIONS),)]
    assert sorted(postgres.query(url, "SELECT key FROM meta")) == [("secret",), ("tag",)]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("postgresql:", "mysql:", "should look like postgresql://"),
        ("open-sesame", "open@sesame", "should look like"),
        ("open-sesame", "open/sesame", "should look like"),
        ("open-sesame", "sesame%zz", "should look like"),
        ("open-sesame", "wrong-sesame", "password authentication failed"),
        ("/game", "/nothing", "does not exist"),
        ("", "", "is from a newer rezhorde"),
    ],
)
def test_a_postgres_that_cannot_be_used_is_named_without_its_password(postgres, old, new, said):
    url = postgres.new_database()
    postgres.query(url, "CREATE TABLE rezhorde_format AS SELECT 99 AS version")
    with pytest.raises(RezhordeError, match=said) as caught:
        PostgresStore(url.replace(old, new)).migrate()
    assert "sesame" not in str(caught.value)


async def test_the_first_query_after_postgres_has_dropped_its_connections_works(postgres):
    url = postgres.new_database()
    with contextlib.closing(PostgresStore(url)) as store:
        store.migrate()
        first = await store.write(tables.meta)
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        postgres.query(url, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        assert await store.write(tables.meta) == first
