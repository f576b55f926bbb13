"""The pool and the router, with real cores and rezzers on a made-up clock."""

import pytest

from rezhorde.authoring.simulation import Cluster, Stored
from rezhorde.protocol import limits
from rezhorde.server.core import commands
from rezhorde.server.core.denials import Unavailable
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.package import Package
from tests.support.rig import game_with

GAME = game_with(tick_hz=10)


def run(cluster, seconds):
    for _ in range(round(seconds * GAME.tick_hz)):
        cluster.step()


def staffing(cluster):
    return [room.core.report.healthy_rezzers for room in cluster.rooms.values() if room.code]


def restart(cluster):
    cluster.restart_server({code: Stored(room.core.snapshot(), ()) for code, room in cluster.rooms.items()})


@pytest.fixture
def cluster():
    """Three rooms on three rezzers."""
    cluster = Cluster(GAME, seed=1, behaviours={"flee": lambda pack: pack.position})
    for _ in range(3):
        cluster.add_rezzer()
    run(cluster, limits.LEASE_S + 1)
    for code in "ABC":
        cluster.add_room(code, Package(GAME))
    run(cluster, 1)
    return cluster


def test_each_room_draws_the_least_busy_rezzer(cluster):
    assert sorted(staffing(cluster)) == [["r1"], ["r2"], ["r3"]]


def test_rooms_do_not_crowd_on_to_the_first_rezzer_that_comes_back(cluster):
    before = staffing(cluster)
    restart(cluster)
    away = cluster.rezzers.copy()
    cluster.rezzers.clear()
    run(cluster, 5)
    for login, cores in away.items():
        cluster.rezzers[login] = cores
        run(cluster, 0.5)
    run(cluster, 5)
    assert staffing(cluster) == before


def test_a_drained_rezzer_leaves_every_room_and_stays_away_after_a_restart(cluster):
    cluster.pool.drain("r1", on=True)
    run(cluster, 1)
    restart(cluster)
    run(cluster, 5)
    assert list(cluster.pool.ready()) == cluster.main.core.report.healthy_rezzers == ["r2", "r3"]
    assert all(staff in (["r2"], ["r3"]) for staff in staffing(cluster))


def test_a_room_gets_only_a_rezzer_that_has_its_behaviours(cluster):
    for login in cluster.rezzers:
        cluster.pool.join(login, 0, abilities=frozenset())
    room = cluster.add_room("D", Package(game_with(tick_hz=10, kinds__zombie__behaviour="flee")))
    run(cluster, 1)
    assert not room.core.report.rezzers
    cluster.pool.join("r2", 0, frozenset(["flee"]))
    run(cluster, 1)
    assert list(room.core.report.rezzers) == ["r2"]


def test_a_room_with_props_gets_only_a_rezzer_that_knows_them(cluster):
    for login in ("r1", "r3"):
        cluster.pool.join(login, 0, abilities=frozenset())
    rooms = [cluster.add_room(code, Package(game_with(tick_hz=10, props={"door": {}}))) for code in "DEF"]
    run(cluster, 1)
    assert [list(room.core.report.rezzers) for room in rooms] == [["r2"]] * 3


def test_a_rezzer_that_knows_no_rooms_serves_only_the_main_one(cluster):
    cluster.pool.join("r1", 0, abilities=None)
    run(cluster, 1)
    assert all(staff in (["r2"], ["r3"]) for staff in staffing(cluster))
    assert "r1" in cluster.main.core.report.healthy_rezzers


def test_a_full_pool_takes_another_rezzer_once_it_has_forgotten_a_dead_one(cluster, monkeypatch):
    monkeypatch.setattr(limits, "REZZERS", 3)
    del cluster.rezzers["r3"]
    with pytest.raises(Unavailable, match="limit of 3 rezzers"):
        cluster.pool.join("late", 0, None)
    run(cluster, limits.FORGET_REZZER_S + 1)
    cluster.pool.join("late", 0, None)
    assert list(cluster.pool.members) == ["r1", "r2", "late"]


def test_a_rezzer_that_the_pool_has_forgotten_joins_again_although_the_main_room_was_reloaded(cluster):
    away = cluster.rezzers.pop("r1")
    run(cluster, limits.FORGET_REZZER_S / 2)
    cluster.main.apply(commands.resume)
    run(cluster, limits.FORGET_REZZER_S / 2 + 1)
    assert "r1" not in cluster.pool.members
    cluster.rezzers["r1"] = away
    run(cluster, 1)
    assert "r1" in cluster.pool.ready()


def test_a_drain_outlasts_a_change_of_the_main_rooms_game(cluster):
    cluster.pool.drain("r1", on=True)
    cluster.main.core = RoomCore(GAME, epoch=99)
    run(cluster, 1)
    assert cluster.main.core.report.healthy_rezzers == ["r2", "r3"]


def test_rezzers_that_stop_with_the_server_do_not_pile_up_over_restarts(cluster):
    for _ in range(3):
        for cores in cluster.rezzers.values():
            cores.main.draining = True
        run(cluster, 0.5)
        cluster.rezzers.clear()
        restart(cluster)
        newest = cluster.add_rezzer()
        run(cluster, 2 * limits.LEASE_S + 1)
    assert list(cluster.main.core.report.rezzers) == [newest] and len(cluster.pool.members) <= 2


@pytest.mark.parametrize("everywhere", [True, False])
def test_a_room_whose_only_rezzer_falls_silent_draws_another_at_once(cluster, monkeypatch, everywhere):
    room = cluster.rooms["A"]
    (silent,), hear = room.core.report.rezzers, room.from_rezzer
    if everywhere:
        del cluster.rezzers[silent]
    monkeypatch.setattr(room, "from_rezzer", lambda login, frame: login != silent and hear(login, frame))
    run(cluster, limits.LEASE_S + 1)
    assert room.core.report.healthy_rezzers not in ([], [silent])


def test_a_rezzer_that_stops_in_good_order_is_not_missed(cluster):
    leaver, cores = next(iter(cluster.rezzers.items()))
    cores.main.draining = True
    run(cluster, 1)
    del cluster.rezzers[leaver]
    run(cluster, limits.LEASE_S + 1)
    assert leaver not in cluster.pool.members and leaver not in cluster.main.core.report.rezzers
