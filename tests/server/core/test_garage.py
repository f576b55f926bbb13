"""Walls, traits, traps, pickups, the ramp, the reset, and runs."""

import random

import numpy as np
import pytest

from rezhorde.authoring.game_file import load_game
from rezhorde.authoring.simulation import play_once
from rezhorde.protocol.wire.arrays import PickupType
from rezhorde.server.core import commands
from rezhorde.server.core.denials import Conflict
from rezhorde.server.core.events import RunRecord
from rezhorde.server.package import Package
from tests.support.rig import Rig

SMALL = {"map__width_m": 60, "map__height_m": 60}
WALL = [{"x": 30, "y": 10, "w": 0.2, "h": 40}]
U = [{"x": 20, "y": 20, "w": 15, "h": 1}, {"x": 34, "y": 20, "w": 1, "h": 20}, {"x": 20, "y": 39, "w": 15, "h": 1}]


def test_walls_stop_bodies_and_shots():
    rig = Rig(**SMALL, map__walls=WALL)
    ann = rig.enter("ann", 28, 30)
    monster = rig.rez("mummy", 35, 30)
    rig.held["ann"] = {"move": [1, 0], "fire": True}
    rig.run(2)
    assert ann.at == pytest.approx(29.55 + 30j) and rig.monster(monster)["hp"] == 108
    with pytest.raises(Conflict, match="wall"):
        rig.rez("mummy", 30, 30)


def test_a_pack_leaves_a_u_shaped_wall_on_one_shared_field_and_finds_its_way_home():
    rig = Rig(**SMALL, map__walls=U, kinds__skeleton__damage=0)
    rig.enter("ann", 45, 30)
    pack = [rig.rez("skeleton", 32, 24 + number) for number in range(12)]
    rig.roll_call()
    rig.run(16)
    assert all(abs(rig.at(monster) - (45 + 30j)) < 4 for monster in pack)
    assert rig.rezzers["r0"].movement.terrain.paths().searches == 2, "one for the goal and one for its hub"
    rig.send("ann", t="leave")
    rig.run(16)
    assert all(monster["asleep"] for monster in rig.monsters().values())


@pytest.mark.parametrize("place", [(60, 42), (9, 2), (22, 40), (118, 71), (38.5, 24), (60, 32.5)])
def test_hunters_from_all_over_the_garage_reach_the_player(place):
    harmless = {"kinds__ripper__damage": 0, "rules__sense_range_m": 200, "map__traps": []}
    rig = Rig("garage", tick_hz=10, **harmless)
    rig.enter("ann", *place)
    for at in rig.world.free_places(25, random.Random(1), rig.world.floor):
        rig.order("ripper", at)
    rig.roll_call()
    rig.run(25)
    assert len(rig.monsters()) == 25 and np.abs(rig.world.monsters.at - complex(*place)).max() < 7
    assert rig.world.counts["dropped.impossible_row"] == 0


def test_a_wraith_that_strikes_from_inside_a_wall_can_be_shot():
    rig = Rig(**SMALL, map__walls=[{"x": 30, "y": 10, "w": 4, "h": 40}])
    ann = rig.enter("ann", 29.55, 30)
    rig.rez("wraith", 36, 30)
    rig.roll_call()
    rig.run(3)
    rig.held["ann"] = {"fire": True}
    rig.run(1)
    assert ann.run.hp < 100 and ann.run.kills == 1


def test_a_wraith_crosses_walls():
    rig = Rig(**SMALL, map__walls=WALL)
    rig.enter("ann", 40, 30)
    wraith = rig.rez("wraith", 25, 30)
    rig.roll_call()
    rig.run(3)
    assert rig.at(wraith).real > 33 and rig.at(wraith).imag == pytest.approx(30)


@pytest.mark.parametrize("kind", load_game("garage").kinds)
def test_every_kind_hunts_and_deals_its_damage(kind):
    rig = Rig()
    ann = rig.enter("ann", 100, 100)
    rig.rez(kind, 104, 100)
    rig.roll_call()
    while ann.run.hp == 100 and rig.world.now_s < 10:
        rig.tick()
    assert ann.run.hp == 100 - rig.game.kinds[kind].damage


def test_a_mummy_slows_by_forty_percent_for_two_seconds():
    rig = Rig()
    rig.enter("ann", 100, 100)
    mummy = rig.rez("mummy", 99, 100)
    rig.roll_call()
    rig.hit(mummy, 1000)
    rig.run(1.85)
    assert rig.view("ann")["me"]["speed_mps"] == pytest.approx(3.6)
    rig.tick()
    assert rig.view("ann")["me"]["speed_mps"] == 6


def test_a_vampire_heals_by_biting_up_to_its_full_health():
    rig = Rig()
    rig.enter("ann", 100, 100)
    vampire = rig.rez("vampire", 99, 100)
    rig.hit(vampire, 20)
    rig.roll_call()
    assert rig.monster(vampire)["hp"] == 64
    rig.run(1)
    assert rig.monster(vampire)["hp"] == 72


def test_death_blasts_chain_and_hurt_players():
    rig = Rig()
    ann = rig.enter("ann", 106, 100)
    first, second = rig.rez("zombie", 100, 100), rig.rez("zombie", 103, 100)
    rig.hit(second, 30), rig.hit(first, 36)
    assert not rig.monsters() and ann.run.hp == 90


def test_a_trap_hurts_players_once_their_protection_ends():
    rig = Rig(rules__protection_s=3, map__traps=[{"x": 99, "y": 99, "w": 2, "h": 2, "damage": 60, "every_s": 2}])
    ann = rig.enter("ann", 100, 100)
    rig.run(5)
    assert ann.run.hp == 40
    rig.run(1)
    assert (ann.state, ann.summary.cause) == ("dead", "a trap")


def test_a_medkit_waits_for_someone_hurt():
    rig = Rig()
    ann = rig.enter("ann", 100, 100)
    rig.parts.pickups.place(PickupType.MEDKIT, ann.at)
    rig.tick()
    ann.run.hp = 50
    rig.run(1)
    assert ann.run.hp == 75 and not rig.parts.pickups.lying


def test_a_stun_burst_stops_monsters_in_range_for_a_while():
    rig = Rig()
    ann = rig.enter("ann", 100, 100)
    near, far = rig.rez("mummy", 110, 100), rig.rez("mummy", 100, 130)
    rig.roll_call()
    rig.parts.pickups.place(PickupType.STUN, ann.at)
    before = rig.at(near), rig.at(far)
    rig.run(3.9)
    assert rig.at(near) == before[0] and rig.at(far) != before[1]
    rig.run(0.3)
    assert rig.at(near) != before[0]


def test_a_charm_raises_the_next_kill_as_a_thrall_whose_hits_are_guarded():
    rig = Rig(pickups__charm__seconds=3)
    ann = rig.enter("ann", 100, 100)
    rig.rez("skeleton", 105, 100)
    foe, warden = rig.rez("mummy", 108, 103), rig.rez("slab_warden", 118, 108)
    rig.parts.pickups.place(PickupType.CHARM, ann.at)
    rig.held["ann"] = {"fire": True}
    rig.run(1)
    rig.held.clear()
    (thrall,) = (m for m in rig.monsters().values() if m["thrall"])
    assert thrall["kind"] == "skeleton" and not ann.run.charm and rig.hit(thrall["id"], 2) == [(thrall["id"], 2)]
    before = [rig.monster(m)["hp"] for m in (foe, warden)]
    rig.run(3)
    lost = [hp - rig.monster(m)["hp"] for hp, m in zip(before, (foe, warden), strict=True)]
    assert lost[0] == lost[1] >= 18 and ann.run.hp == 100
    assert list(rig.monsters()) == [foe, warden]


def test_pickups_drop_on_free_floor_at_about_their_rate():
    rig = Rig("garage", rezzers=0, tick_hz=5, pickups__medkit__lies_s=500)
    rig.enter("ann")
    rig.run(125)
    medkits = np.array([p.at for p in rig.parts.pickups.lying if p.type == PickupType.MEDKIT])
    assert 3 <= len(medkits) <= 5 and rig.world.floor.free(medkits).all()


def test_kinds_and_strength_follow_the_oldest_run():
    rig = Rig("garage", tick_hz=5, rules__call_window=0, cap=2000)
    rig.enter("ann")

    def kinds_called():
        for _ in range(100):
            rig.call("ann")
        names = {rig.world.kinds.names[order.kind] for order in rig.parts.director.pending.values()}
        rig.apply(commands.clear)
        return names

    assert kinds_called() == {"zombie", "skeleton"}
    rig.run(120)
    assert kinds_called() == set(rig.game.kinds)
    rig.enter("bob")
    rig.tick()
    assert rig.monster(rig.rez("mummy", 60, 28))["hp"] == pytest.approx(108 * 1.6, rel=0.01)
    assert rig.world.monsters.pace[-1] == pytest.approx(1.16, rel=0.01)


def test_the_garage_resets_ten_seconds_after_the_last_run():
    rig = Rig("garage", tick_hz=5)
    rig.rez("mummy", 60, 28)
    rig.run(11)
    rig.enter("ann")
    rig.send("ann", t="leave")
    rig.run(9.8)
    assert rig.monsters()
    rig.run(1.6)
    assert not rig.monsters() and not len(rig.rezzers["r0"].horde)


@pytest.mark.parametrize(("calls", "ranked"), [(10, True), (7, True), (6, False)])
def test_a_run_is_recorded_once_and_ranked_only_with_enough_calls(calls, ranked):
    rig = Rig(rezzers=0, tick_hz=5)
    rig.enter("ann")
    for number in range(10):
        for _ in range(3 * (number < calls)):
            rig.call("ann")
        rig.run(6.2)
    rig.send("ann", t="leave"), rig.send("ann", t="leave")
    *checkpoints, final = rig.told(RunRecord)
    assert (final.survived_s, final.ranked, final.cause) == (62, ranked, "leaving")
    assert len(checkpoints) == 12 and not any(record.cause for record in checkpoints)


@pytest.mark.release
def test_a_dodging_bot_outlasts_one_that_stands_still_and_neither_is_ranked():
    game = load_game("garage").model_copy(update={"tick_hz": 10})
    still, dodgers = (
        [play_once(Package(game), seed, 1, stands, 125, {}).runs[0] for seed in (1, 2, 3)] for stands in (True, False)
    )
    medians_s = [sorted(run.survived_s for run in runs)[1] for runs in (still, dodgers)]
    assert medians_s[0] < 120 <= medians_s[1] and not any(run.ranked for run in still + dodgers)
