"""A snapshot outlives an upgrade that adds state, and a change to its game's file."""

from pathlib import Path

import msgpack
import pytest

from rezhorde import Script
from rezhorde.authoring.packages import load_package
from rezhorde.authoring.simulation import Cluster, Stored
from rezhorde.protocol.game.models import Game
from rezhorde.server.core import commands
from rezhorde.server.core.denials import Invalid
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.rooms.routing import MAIN
from rezhorde.server.storage import snapshots
from tests.released.releases import broken_promises
from tests.support.rig import Rig, game_with

# Written by the first version of format 1, in the middle of a fight. Never write it again: add another beside it.
FIXTURE = Path(__file__).with_name("format_1")
KEPT = snapshots.parse((FIXTURE / "main.snapshot").read_bytes())
PACKAGE = load_package(FIXTURE / "game.toml")


def sections(data):
    return msgpack.unpackb(data, strict_map_key=False)


def restored(data, game=PACKAGE.game, script=PACKAGE.script):
    core = RoomCore(game, epoch=99, script=script)
    changed = core.apply(commands.restore, data)
    return core, changed


def numbered(value):
    """Lists as dicts, so that a field which is added to their items counts as an addition."""
    if isinstance(value, list):
        value = dict(enumerate(value))
    return {key: numbered(inner) for key, inner in value.items()} if isinstance(value, dict) else value


def test_everything_in_a_format_1_snapshot_comes_back_under_its_name():
    core, changed = restored(KEPT.data)
    assert not changed
    assert list(broken_promises(numbered(sections(KEPT.data)), numbered(sections(core.snapshot())))) == []


def test_the_fight_in_a_format_1_snapshot_goes_on():
    cluster = Cluster(PACKAGE.game, seed=1, script=PACKAGE.script)
    cluster.add_rezzer()
    cluster.add_bot()
    cluster.restart_server({MAIN: Stored(KEPT.data, KEPT.ended)})
    report, game = cluster.main.core.report, cluster.main.apply(commands.game_handle)
    assert [player["name"] for player in report.state()["players"] if player["active"]] == ["b2"]
    monsters, beats, hits = {monster.id for monster in game.monsters}, game.state["beats"], report.counts["hits"]
    cluster.step()
    assert len(monsters) > 5 and monsters <= {monster.id for monster in game.monsters}
    for _ in range(5 * PACKAGE.game.tick_hz):
        cluster.step()
    assert game.state["beats"] == beats + 5 and report.counts["hits"] > hits and not report.counts["script_errors"]


def test_state_that_a_snapshot_lacks_takes_its_default():
    older = sections(KEPT.data)
    del older["pickups"], older["world"]["paused"], older["monsters"]["strength"], older["players"]["run.rate_factor"]
    for order in older["director"]["pending"].values():
        del order["revision"]
    parts = restored(msgpack.packb(older))[0]._parts
    assert (parts.pickups.lying, parts.world.paused) == ([], False)
    assert set(parts.world.monsters.strength) == {1} and len(parts.world.monsters) > 5
    assert {player.run.rate_factor for player in parts.world.players.values()} == {1}
    assert {order.revision for order in parts.director.pending.values()} == {0}


def test_the_order_of_sections_and_columns_means_nothing():
    shuffled = {name: dict(reversed(section.items())) for name, section in reversed(sections(KEPT.data).items())}
    assert restored(msgpack.packb(shuffled))[0].snapshot() == restored(KEPT.data)[0].snapshot()


def test_a_setting_that_an_upgrade_adds_is_no_change_of_game():
    class Upgraded(Game):
        gravity: float = 9.8

    assert not restored(KEPT.data, Upgraded(**dict(PACKAGE.game)))[1]


def test_a_changed_game_keeps_the_monsters_that_still_fit_with_their_share_of_health():
    rig = Rig()
    zombie, _ = rig.rez("zombie", 10, 10), rig.rez("mummy", 20, 10)
    rig.hit(zombie, rig.game.kinds["zombie"].health / 2)
    kinds = {"zombie": rig.game.kinds["zombie"].model_dump() | {"health": 500}}
    core, changed = restored(rig.core.snapshot(), game_with(kinds=kinds), None)
    assert changed
    assert [(one["id"], one["kind"], one["hp"]) for one in core.report.state()["monsters"]] == [(zombie, "zombie", 250)]


def test_a_change_to_the_script_alone_takes_nothing_away():
    before, after = (restored(KEPT.data, script=script)[0] for script in (PACKAGE.script, Script()))
    assert after._parts.pickups.lying and after._parts.projectiles.flying and after.report.ordered
    assert after.snapshot() == before.snapshot()


def test_a_scripts_game_ends_with_its_last_run_although_the_script_has_been_removed():
    core, _ = restored(KEPT.data, script=None)
    core.apply(commands.end_runs, "the operator")
    assert (core._parts.memory.playing, core._parts.memory.timers) == (False, [])


def test_no_id_that_was_handed_out_after_a_snapshot_is_used_again():
    lost, _ = restored(KEPT.data)
    resumed, _ = restored(KEPT.data)
    resumed.apply(commands.resume)
    assert resumed.apply(commands.rez, "warden", 5, 5) > lost.apply(commands.rez, "warden", 5, 5)


@pytest.mark.parametrize("damaged", [7, *(sections(KEPT.data) | {name: []} for name in ("players", "monsters"))])
def test_a_snapshot_of_the_wrong_shape_is_called_damaged(damaged):
    with pytest.raises(Invalid, match="it is damaged"):
        restored(msgpack.packb(damaged))
