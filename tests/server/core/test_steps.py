"""Steps that span several ticks, and the frames of one step."""

import numpy as np
import pytest

from rezhorde.authoring.game_file import load_game
from rezhorde.server.core import commands
from rezhorde.server.core.events import Source
from tests.support.boxes import box_with
from tests.support.live import write_game
from tests.support.rig import Rig


@pytest.mark.parametrize("step_s", [0, 0.1, 0.15, 0.25])
def test_a_monster_covers_the_same_ground_on_every_tick_however_long_its_step(step_s):
    rig = Rig(rezzers=2, rules__step_s=step_s)
    rig.enter("ann", 100, 100)
    zombie = rig.rez("zombie", 130, 100)
    rig.roll_call(), rig.run(1)
    xs, scans = [], 0
    for _ in range(60):
        rig.tick()
        xs.append(rig.at(zombie).real)
        scans += rig.topics.scan in dict(rig.sent)
    assert np.diff(xs) == pytest.approx(-rig.game.kinds["zombie"].speed_mps / 20, abs=1e-4)
    assert scans == 60 / max(1, round(step_s * 20)) and not rig.report.counts["dropped.impossible_row"]


@pytest.mark.parametrize("step_s", [0.1, 0.25])
def test_strikes_keep_their_rate_however_long_the_step(step_s):
    rig = Rig(rules__step_s=step_s, player__health=1e4, kinds__zombie__cooldown_s=0.33)
    ann = rig.enter("ann", 100, 100)
    rig.rez("zombie", 101, 100)
    rig.roll_call(), rig.run(1)
    before = ann.run.hp
    rig.run(10)
    assert (before - ann.run.hp) / rig.game.kinds["zombie"].damage == pytest.approx(10 / 0.33, abs=1)


def test_a_silent_rezzer_holds_the_others_frames_back_no_longer_than_the_next_tick():
    rig = Rig(rezzers=2)
    rig.enter("ann", 100, 100)
    owned = {rig.monster(one)["rezzer"]: one for one in [rig.rez("zombie", 130, 90 + 3 * n) for n in range(8)]}
    rig.roll_call(), rig.run(0.5)
    rig.stalled.add("r0"), rig.tick()
    for _ in range(5):
        before = rig.at(owned["r1"])
        rig.tick()
        assert rig.at(owned["r1"]) != before


def test_rezzers_that_choose_one_spot_in_one_step_rez_one_monster_there():
    rig = Rig(rezzers=3, map__pad_grid_m=0, map__pads=[{"x": 130, "y": 100, "w": 0.1, "h": 0.1}])
    for number in range(6):
        rig.enter(f"p{number}", 100, 100), rig.call(f"p{number}")
    rig.tick()
    assert (len(rig.monsters()), rig.report.counts["obstructed"]) == (1, 2)


def test_a_game_that_extends_the_garage_steps_on_every_tick_unless_it_says_otherwise(tmp_path):
    assert load_game("garage").step_ticks() == 2
    assert load_game(str(write_game(tmp_path, 'extends = "garage"'))).step_ticks() == 1


def test_spawning_in_a_sandbox_on_every_tick_swallows_no_strike(tmp_path):
    box = box_with(tmp_path, "rules.step_s = 0.1")
    ann = box.player("Ann", 100, 100)
    box.spawn("zombie", 101, 100), box.advance(1.05)
    before = ann.hp
    for _ in range(60):
        box.hit(box.spawn("post", 200, 200), 1000), box.advance(0.05)
    assert before - ann.hp >= 20


def test_a_thrall_rises_where_its_rezzer_had_the_monster():
    rig = Rig(rules__step_s=0.25)
    ann = rig.enter("ann", 100, 100)
    zombie = rig.rez("zombie", 110, 100)
    rig.roll_call(), rig.run(0.5), rig.step()
    ann.run.charm = "charm"
    rig.parts.damage.hit(0, 1000, Source("shot", ann.at, ann.run.number))
    (order,) = rig.parts.director.pending.values()
    horde = rig.rezzers["r0"].horde
    assert horde.id[0] == zombie and order.at == pytest.approx(horde.at[0], abs=1e-4)


def test_an_empty_room_keeps_its_rezzers_on_two_scans_a_second_and_steps_again_at_once():
    rig = Rig(rezzers=2)

    def scans_in(ticks):
        return sum(rig.tick() or rig.topics.scan in dict(rig.sent) for _ in range(ticks))

    assert scans_in(200) == 20 and len(rig.report.healthy_rezzers) == 2
    rig.apply(commands.drain, "r0", True)
    assert scans_in(200) == 20 and len(rig.report.healthy_rezzers) == 1
    newcomer = rig.add_rezzer()
    assert scans_in(1) == 1 and newcomer in rig.report.healthy_rezzers
    rig.apply(commands.note_rest, 3)
    assert scans_in(1) == 1
    rig.rezzers[newcomer].draining = True
    assert scans_in(11) == 2
    rig.rezzers[newcomer].draining = False
    rig.order("zombie", 100 + 100j)
    assert scans_in(20) == 20
