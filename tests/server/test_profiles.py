"""Profiles between rooms, snapshots and the store. A new server on the same folder stands for a kill."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from rezhorde import Script
from rezhorde.protocol import limits
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.package import Package
from rezhorde.server.storage import snapshots, tables
from rezhorde.server.storage.tables import RevokedLogin, StoredLogin, StoredProfile
from tests.support.rig import game_with

ANN = Identity("ann", "Ann", account="a")
script = Script()
script.timer(lambda game, event: game.room.state.update(error=event.error))
script.on("join")(lambda game, event: event.player.name == "Bob" and game.room.state.update(wins=3))
script.job(asyncio.sleep)
PACKAGE = Package(game_with(), script)


def game_in(room):
    return room.core.apply(commands.game_handle)


async def visit(server, room):
    """Ann comes, and earns a hat. Gives how many she then has."""
    server.rooms.arrivals.admit(room, ANN, await server.rooms.arrivals.prepare(room, ANN))
    (ann,) = game_in(room).room.players
    ann.profile["hats"] = ann.profile.get("hats", 0) + 1
    return ann.profile["hats"]


async def test_a_profile_moves_between_rooms_before_any_snapshot_is_due(serve):
    server = serve(PACKAGE)
    other = server.rooms.create(PACKAGE)
    assert [await visit(server, room) for room in (server.main, other, server.main, other)] == [1, 2, 3, 4]


async def test_an_old_snapshots_copy_does_not_replace_a_newer_profile(serve):
    old = serve(PACKAGE)
    left, other = old.rooms.create(PACKAGE), old.rooms.create(PACKAGE)
    for room in (left, other, other, old.main):
        await visit(old, room)
    old.main.apply(commands.dismiss, "ann")
    old.main.commit()
    old.rooms.close(other)
    await old.journal.flush()
    old.main._archive.discard_snapshot()
    new = serve(PACKAGE)
    await new.rooms.reopen()
    new.rooms.open[left.code].commit()
    assert await visit(new, new.main) == 5


async def test_a_profile_is_not_lost_when_a_move_pushes_it_out_of_the_cache(serve, monkeypatch):
    monkeypatch.setattr(limits, "PROFILES_CACHED", 1)
    server = serve(PACKAGE)
    await visit(server, server.main)
    server.main.commit(), await server.journal.flush()
    server.main.apply(commands.admit_player, Identity("cy", "Cy", account="c"))
    game_in(server.main).room.players[1].profile["hats"] = 9
    assert await visit(server, server.rooms.create(PACKAGE)) == 2


async def test_a_game_that_is_renamed_has_its_players_come_in_again_for_their_profiles(serve):
    server = serve(PACKAGE)
    await server.rooms.arrivals.replace_profile("hats", ANN.owner, b'{"hats":7}')
    server.main.apply(commands.admit_player, ANN)
    server.rooms.reload(Package(game_with(name="hats"), script))
    assert await visit(server, server.main) == 8


async def test_runs_that_are_too_short_to_store_force_no_snapshot(serve):
    server, commits = serve(PACKAGE), []
    await visit(server, server.main)
    server.main._archive.commit = lambda *arguments: commits.append(arguments)
    server.say("ann", "enter"), server.say("ann", "leave")
    assert not commits
    server.play("ann"), server.say("ann", "leave")
    assert len(commits) == 1


async def test_a_game_without_profiles_never_reads_one(serve):
    server = serve(PACKAGE)
    server.store.read = None
    assert await visit(server, server.main) == 1


async def test_a_profile_is_stored_though_no_snapshot_can_be(serve):
    server = serve(PACKAGE)
    await visit(server, server.main)
    server.main.core.snapshot = lambda: 1 / 0
    await server.main.save_for_restart()
    await server.journal.flush()
    assert (await server.store.read(tables.profile, "field", ANN.owner)).data == '{"hats":1}'


async def test_a_sleeping_rooms_state_outlasts_a_long_restart_and_its_jobs_do_not(serve, monkeypatch, caplog):
    old = serve(PACKAGE)
    room = old.rooms.create(PACKAGE)
    room.apply(commands.admit_player, Identity("bob", "Bob"))
    game_in(room).send("sleep", 9, then="<lambda>")
    room.core.take_events()
    room.sleep()
    later = SimpleNamespace(time=lambda: time.time() + 2 * limits.SNAPSHOT_AGE_S, monotonic=time.monotonic)
    monkeypatch.setattr(snapshots, "time", later)
    new = serve(PACKAGE)
    await new.rooms.reopen()
    new.tick()
    state = game_in(new.rooms.open[room.code]).room.state
    assert state["wins"] == 3 and "restarted" in state["error"] and "set aside" not in caplog.text


@pytest.mark.parametrize(("revision", "kept"), [(1, "old"), (2, "old"), (3, "new")])
async def test_the_database_takes_only_a_newer_revision(store, revision, kept):
    rows = [StoredProfile(ANN.owner, "g", 2, "old"), StoredProfile(ANN.owner, "g", revision, "new")]
    await store.write(tables.apply_changes, rows)
    assert (await store.read(tables.profile, "g", ANN.owner)).data == kept


async def test_a_guests_profile_goes_with_their_login_and_does_not_come_back(store):
    profile = StoredProfile(Identity("p1", "Ann").owner, "g", 1, "{}")
    await store.write(tables.apply_changes, [StoredLogin("p1", "p", "Ann", False, 0.0), profile])
    assert await store.read(tables.profile, "g", profile.owner) == profile
    await store.write(tables.apply_changes, [RevokedLogin("p1"), profile._replace(revision=2)])
    assert await store.read(tables.profile, "g", profile.owner) is None
