import contextlib
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
import zstandard
from click.testing import CliRunner

from rezhorde.cli.main import cli
from rezhorde.hosting.data_folder import sole_use
from rezhorde.server.cluster import queries
from rezhorde.server.cluster.ownership import NodeRow
from rezhorde.server.storage import snapshots, tables
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.sqlite import SqliteStore
from rezhorde.server.storage.store import open_postgres
from tests.server.test_replays import FIXTURE
from tests.support.postgres import PASSWORD

TESTS = Path(__file__).parents[1]
LIVE, ART = "1700000000-00000000", f"{'a' * 32}.png"


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(TESTS / "released/b447777/data", tmp_path / "data"))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def import_data(folder, url):
    before = contents(folder)
    result = CliRunner().invoke(cli, ["import-data", str(folder), "--database", url], catch_exceptions=False)
    assert contents(folder) == before and PASSWORD not in result.output
    assert (result.exit_code == 0) == result.output.startswith("Imported")
    return result.output


@pytest.mark.parametrize("release", ["format 1", "f311b8c", "b447777"])
def test_a_released_folder_comes_in_whole(postgres, url, tmp_path, release):
    if release != "format 1":
        shutil.copytree(TESTS / "released" / release / "data", tmp_path, dirs_exist_ok=True)
    with contextlib.closing(sqlite3.connect(tmp_path / "rezhorde.db")) as db:
        if release == "format 1":
            db.executescript((TESTS / "server/format_1.sql").read_text())
        asked = ["SELECT key, value FROM meta WHERE key != 'imported'", "SELECT login, name, joined_at FROM logins"]
        asked.append("SELECT epoch, run, name, survived_s, ranked FROM runs")
        expected = [sorted(db.execute(query)) for query in asked]
    assert import_data(tmp_path, url).startswith("Imported")
    assert all(expected) and [sorted(postgres.query(url, query)) for query in asked] == expected
    whole = "SELECT recording, string_agg(content, '' ORDER BY start) FROM recording_parts GROUP BY recording"
    assert dict(postgres.query(url, whole)) == {path.stem: path.read_bytes() for path in tmp_path.rglob("*.replay")}


def test_a_killed_servers_folder_brings_its_log_its_journal_its_fights_and_their_art(postgres, url, folder):
    header = snapshots.Header(game="garage", taken_at=time.time(), resumes=0, recordings={LIVE: [1]})
    files = {
        "snapshots/main": b"damaged",
        "snapshots/room-BFGHJK": snapshots.content_of(header, b"fight"),
        f"replays/{LIVE}.replay": FIXTURE.read_bytes() + b"cut",
        f"replays/{LIVE}.art": f"{ART}\n".encode(),
        f"replays/art/{ART}": b"picture",
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    store = SqliteStore(folder)
    Journal(folder, store).keep(tables.StoredRoom("BFGHJK", "garage", listed=True))
    store.close()
    with contextlib.closing(sqlite3.connect(folder / "rezhorde.db")) as db:
        db.executescript("""
            INSERT INTO profiles VALUES ('ann', 'garage', 1, '{}');
        """)
        assert "rooms: 2, profiles: 1, recordings: 3, snapshots: 2" in import_data(folder, url)
    stored = {room: zstandard.decompress(content) for room, content in postgres.query(url, "SELECT * FROM snapshots")}
    assert stored == {"": b"damaged", "BFGHJK": files["snapshots/room-BFGHJK"]}
    live = "SELECT name, room, size, content FROM recordings JOIN recording_art ON recording = name NATURAL JOIN art"
    assert postgres.query(url, f"{live} WHERE live") == [(LIVE, "BFGHJK", FIXTURE.stat().st_size, b"picture")]


def test_what_cannot_be_imported_is_refused_and_changes_nothing(postgres, url, folder, tmp_path):
    assert "is not a server's data folder" in import_data(tmp_path, url)
    with sole_use(folder):
        assert "a server is using" in import_data(folder, url)
    assert "cannot be opened" in import_data(folder, url + "_missing")
    with contextlib.closing(open_postgres(url)) as store:
        store.write_at_length(queries.add_node, NodeRow("one", "http://127.0.0.1:1", {}, 8), {}, "garage")
    assert "a node is running" in import_data(folder, url)
    postgres.query(url, "UPDATE nodes SET renewed_at = 0; INSERT INTO profiles VALUES ('ann', 'garage', 1, '{}')")
    assert "has profiles of its own" in import_data(folder, url)

    postgres.query(url, "DELETE FROM profiles; ALTER TABLE recording_parts ADD CONSTRAINT fails CHECK (start = 0)")
    secrets = postgres.query(url, "SELECT * FROM meta")
    assert "cannot be written" in import_data(folder, url)
    assert postgres.query(url, "SELECT * FROM meta") == secrets and not postgres.query(url, "SELECT * FROM runs")

    postgres.query(url, "ALTER TABLE recording_parts DROP CONSTRAINT fails")
    assert import_data(folder, url).startswith("Imported")
    assert "already been imported" in import_data(folder, url)
