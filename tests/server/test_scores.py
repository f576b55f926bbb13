"""Runs on their way into the database, and the tables and ranks that come out."""

import asyncio
import contextlib
import random
import sqlite3
import threading
import time

import pytest

from rezhorde.authoring.game_file import load_game
from rezhorde.protocol import limits
from rezhorde.server.accounts.keyring import Series
from rezhorde.server.accounts.logins import Logins
from rezhorde.server.core.events import RunRecord
from rezhorde.server.core.identity import Identity
from rezhorde.server.storage import tables
from rezhorde.server.storage.scores import Scores
from rezhorde.server.storage.sqlite import FILE_NAME
from rezhorde.server.storage.tables import ScoreTable, StoredRun

GARAGE, NIGHTSHIFT = load_game("garage"), load_game("nightshift")


@pytest.fixture
def store(either_store):
    return either_store


@pytest.fixture
def told():
    """The name and ranks of each result that has been announced."""
    return []


@pytest.fixture
def scores(store, journal, told):
    made = Scores(store, journal, lambda run, ranks: told.append((run.name, ranks)))
    made.offer([GARAGE, NIGHTSHIFT])
    return made


def stored(number, name, survived_s, kills=0, *, game="garage", ranked=True, cause="leaving", ended_at=None, **more):
    return StoredRun(1, number, game, name, name, survived_s, kills, ranked, cause, ended_at or time.time(), **more)


def ended(number, name, survived_s, bot=False):
    return RunRecord(1, number, "garage", Identity(name, name, bot=bot), survived_s, 0, not bot, "leaving")


async def names(scores, game=GARAGE, today=False, best=False):
    return [run.name for run in await scores.page(game, today, best)]


async def rank_all(scores):
    while scores._unranked:
        await scores.rank_next()


async def test_tables_rank_survival_then_kills_for_one_game_and_for_today(store, scores):
    tied = stored(3, "tied", 60, 2)
    shown = [stored(1, "old", 90, ended_at=1), stored(2, "killer", 60, 9), tied, stored(4, "brief", 5, 50)]
    hidden = [stored(5, "idle", 99, ranked=False), stored(6, "on", 99, cause=None), stored(7, "far", 99, game="field")]
    await store.write(tables.apply_changes, shown + hidden)
    assert await names(scores) == ["old", "killer", "tied", "brief"]
    assert await names(scores, today=True) == ["killer", "tied", "brief"]
    assert await store.read(tables.ranks, tied, "survival", 2) == (3, 2)


async def test_one_name_cannot_push_the_others_off_the_table_of_best_runs(store, scores):
    keen = [stored(number, "keen", 100 + number) for number in range(60)]
    await store.write(tables.apply_changes, [*keen, stored(99, "once", 5)])
    assert set(await names(scores)) == {"keen"}
    best = await scores.page(GARAGE, today=False, best=True)
    assert [(run.name, run.survived_s) for run in best] == [("keen", 159), ("once", 5)]


async def test_a_guest_cannot_take_the_place_of_an_account_of_the_same_name(store, scores):
    await store.write(tables.apply_changes, [stored(1, "Ann", 9, account="ann@host"), stored(2, "Ann", 99)])
    assert [run.account for run in await scores.page(GARAGE, today=False, best=True)] == [None, "ann@host"]


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
async def test_the_tables_in_memory_stay_what_the_database_would_give_without_asking_it(store, journal, scores):
    await scores.tidy()
    searches, draw = [], random.Random(1)
    read, store.read = store.read, lambda *query: searches.append(query)
    for number in range(400):
        game, name, ended_at = draw.choice(["garage", "nightshift"]), f"p{draw.randrange(80)}", draw.choice([1, None])
        points, ranked = draw.randrange(5), draw.random() < 0.9
        run = stored(number, name, draw.uniform(0, 9), game=game, ended_at=ended_at, points=points, ranked=ranked)
        scores.add_run(run)
        if number % 50 == 49:
            await journal.flush()
    assert len(scores._tables._tops) == 8
    for table in scores._tables._tops:
        assert await scores._tables.top(table) == await read(tables.scores, table) != []
    assert not searches


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
async def test_a_run_that_the_host_deletes_by_hand_leaves_the_tables(store, scores, tmp_path):
    await store.write(tables.apply_changes, [stored(1, "cheat", 999), stored(2, "Ann", 9)])
    await scores.tidy()
    with contextlib.closing(sqlite3.connect(tmp_path / FILE_NAME)) as db, db:
        db.execute("DELETE FROM runs WHERE name = 'cheat'")
    await scores.tidy()
    assert await names(scores) == ["Ann"]


@pytest.mark.parametrize("either_store", ["sqlite"], indirect=True)
async def test_scores_wait_out_a_full_database(store, journal, scores, told):
    store._db.execute("PRAGMA max_page_count = 1")
    for number in range(300):
        scores.add(ended(number, f"p{number}", 301 - number))
    scores.add(ended(999, "bot", 999, bot=True))
    assert not await journal.flush() and scores.unwritten == 300
    store._db.execute("PRAGMA max_page_count = 100000")
    assert await journal.flush() and not scores.unwritten
    await rank_all(scores)
    assert [ranks[0] for _, ranks in told] == list(range(1, 301))


async def test_a_run_of_under_a_second_is_not_stored(store, journal, scores):
    scores.add(ended(1, "Pest", 0.95))
    scores.add(ended(2, "Ann", 1))
    assert scores.unwritten == 1 and await journal.flush() and await names(scores) == ["Ann"]


async def test_a_stream_of_brief_runs_cannot_crowd_out_a_real_one(journal, scores, told, monkeypatch):
    monkeypatch.setattr(limits, "UNWRITTEN_RUNS", 20)
    kept = [scores.add(ended(number, "Pest", 2)) for number in range(20)]
    assert kept == [True] * 10 + [False] * 10 and scores.add(ended(-1, "Ann", 300))
    await journal.flush()
    await rank_all(scores)
    assert [name for name, _ in told] == ["Ann", "Pest"] and (await names(scores))[0] == "Ann"


async def test_trimming_takes_each_games_worst_by_its_own_order(store, scores, monkeypatch):
    monkeypatch.setattr(limits, "STORED_RUNS", 4)
    runs = [("long", 900, 0), ("middling", 800, 5), ("scorer", 5, 9)]
    for first, game in ((0, "garage"), (10, "nightshift")):
        own = [stored(first + n, name, s, game=game, points=points) for n, (name, s, points) in enumerate(runs)]
        await store.write(tables.apply_changes, own)
    await scores.tidy()
    assert [run.name for run in await store.read(tables.scores, ScoreTable("garage"))] == ["long", "middling"]
    left = await store.read(tables.scores, ScoreTable("nightshift", "points"))
    assert [run.name for run in left] == ["scorer", "middling"]


async def test_a_run_that_is_told_of_again_keeps_its_place_and_its_recording(journal, scores, told):
    await scores.tidy()
    for recording in ("first", None):
        scores.add(ended(1, "Ann", 90), recording)
        await journal.flush()
        await rank_all(scores)
    assert told == [("Ann", (1, 1))] * 2
    assert [run.recording for run in await scores.page(GARAGE, today=False)] == ["first"]


async def test_slow_score_pages_hold_up_neither_a_join_nor_a_result(store, journal, scores, told, monkeypatch):
    async def accepted(_login):
        pass

    def slow_page(db, *_):
        rows = db.execute("SELECT * FROM runs")
        reading.set()
        assert release.wait(30)
        return [StoredRun(*row) for row in rows]

    reading, release = threading.Event(), threading.Event()
    monkeypatch.setattr(tables, "scores", slow_page)
    logins = await Logins.load(store, journal, "main")
    pages = [asyncio.create_task(scores.page(GARAGE, today=n > 2, best=n % 2 == 1)) for n in range(5)]
    await asyncio.to_thread(reading.wait)
    await logins.issue(Series.PLAYER, "Ann", "msgpack", (), accepted)
    scores.add(ended(1, "Ann", 9))
    await journal.flush()
    await rank_all(scores)
    assert told == [("Ann", (1, 1))] and not any(page.done() for page in pages)
    release.set()
    assert [[run.name for run in page] for page in await asyncio.gather(*pages)] == [["Ann"]] * 5


@pytest.mark.parametrize("already_shown", [True, False])
async def test_a_run_takes_the_place_of_the_one_whose_points_it_carries(scores, journal, already_shown):
    scores.add(ended(1, "Ann", 50))
    scores.add(ended(2, "Bob", 40))
    await journal.flush()
    if already_shown:
        assert await names(scores) == ["Ann", "Bob"]
    scores.add(ended(3, "Ann", 30)._replace(supersedes=(1, 1)))
    await journal.flush()
    assert await names(scores) == ["Bob", "Ann"]
