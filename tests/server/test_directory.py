"""The rooms and their archives on a real store and folder, without a broker. The tests give the ticks."""

import asyncio
import gc
import time
import weakref
from types import SimpleNamespace

import pytest

from rezhorde.protocol import limits
from rezhorde.server.core import commands
from rezhorde.server.package import Package
from rezhorde.server.rooms import directory
from rezhorde.server.storage import tables
from tests.support.rig import game_with
from tests.support.servers import GARAGE


async def test_a_room_that_nobody_uses_closes_after_ten_minutes(serve, monkeypatch):
    server = serve()
    room = server.rooms.create(GARAGE)
    clock = SimpleNamespace(now_s=time.monotonic() + limits.ROOM_IDLE_S - 1)
    monkeypatch.setattr(directory, "time", SimpleNamespace(monotonic=lambda: clock.now_s))
    server.rooms.tidy()
    await server.journal.flush()
    assert server.rooms.private() == [room]
    assert [stored.code for stored in await server.store.read(tables.rooms)] == [room.code]
    clock.now_s += 2
    server.rooms.tidy()
    await server.journal.flush()
    assert not server.rooms.private() and not await server.store.read(tables.rooms)


async def test_a_reload_does_not_show_guests_a_fight_that_goes_on(serve):
    server = serve()
    server.play("ann")
    (name,) = server.recordings.withheld
    server.rooms.reload(GARAGE)
    assert name in server.recordings.withheld
    server.say("ann", "leave")
    assert not server.recordings.withheld


async def test_after_a_restart_a_fight_goes_on_in_the_same_recording(serve):
    old = serve()
    old.play("ann")
    await old.stop()
    new = serve()
    new.tick(1.2)
    assert new.main.core.report.runs() == old.main.core.report.runs() != []
    assert new.recordings.withheld == set(new.recordings.sizes) == set(old.recordings.sizes)


async def test_a_restart_under_a_changed_game_leaves_just_what_a_reload_does(serve):
    changed = Package(
        game_with("garage", player__health=200, kinds__zombie__health=7, cap=50, tick_hz=10), source="garage"
    )
    reloaded = serve()
    reloaded.play("ann")
    reloaded.main.apply(commands.fill)
    await reloaded.stop()
    restarted = serve(changed)
    reloaded.rooms.reload(changed)
    assert restarted.main.core.snapshot() == reloaded.main.core.snapshot()
    assert restarted.main.core.report.state()["players"][0]["hp"] == 200


async def test_a_leased_rooms_game_is_neither_recorded_nor_resumed(serve):
    old = serve()
    old.main.change_game(GARAGE, tenant=lambda event: None)
    old.play("ann")
    await old.stop()
    assert old.main.core.report.runs() and not old.recordings.sizes
    assert not serve().main.core.report.runs()


async def test_a_private_rooms_failure_closes_it_and_the_main_rooms_stops_the_server(serve, monkeypatch):
    server = serve()
    room = server.rooms.create(GARAGE)

    async def fail(failing):
        monkeypatch.setattr(failing.times, "broker_down_s", None)
        failing.wake()
        while not failing.failure:
            await asyncio.sleep(0.01)

    await fail(room)
    server.rooms.tidy()
    assert not server.rooms.private()
    await fail(server.main)
    with pytest.raises(TypeError):
        server.rooms.tidy()


async def test_a_core_that_cannot_be_saved_is_logged_and_leaves_no_stale_snapshot(serve, monkeypatch, caplog, tmp_path):
    server = serve()
    server.play("ann")
    await server.stop()
    monkeypatch.setattr(server.main.core, "snapshot", None)
    await server.stop()
    assert "no snapshot can be taken" in caplog.text and not (tmp_path / "snapshots/main").exists()


@pytest.mark.parametrize(("changes", "goes_on"), [({}, True), ({"cap": 7}, False)])
async def test_a_game_of_the_same_name_from_another_file_goes_on_only_if_it_is_the_same(serve, changes, goes_on):
    old = serve()
    old.play("ann")
    await old.stop()
    new = serve(Package(GARAGE.game.model_copy(update=changes), source="/elsewhere/garage.toml"))
    assert bool(new.main.core.report.runs()) == goes_on


async def test_the_memory_of_closed_rooms_is_freed_however_long_they_lived(serve):
    server, cores = serve(), weakref.WeakSet()
    gc.disable()
    try:
        for _ in range(25):
            cores.add(server.rooms.create(GARAGE).core)
            server.rooms.close(server.rooms.private()[0])
        assert len(cores) == 25
        server.rooms.tidy()
        assert not cores
    finally:
        gc.enable()
