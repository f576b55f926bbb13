import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from rezhorde.protocol.space.props import Props
from rezhorde.rezzer.core import RezzerCore
from rezhorde.rezzer.cores import Cores
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.moving import Moving
from rezhorde.server.core.report import Report
from rezhorde.server.rooms.pool import Pool
from rezhorde.server.rooms.routing import MAIN, Router
from tests.soak.scenario import run_seed
from tests.support.live import ROOT


def test_a_quick_set_of_seeds_holds_and_exercises_the_faults():
    seen = sum((run_seed(seed)[1] for seed in range(6)), Counter())
    assert all(seen[what] for what in ("guarded_hits", "killed", "leases_ended", "resume", "calls.full", "crash"))


def test_rooms_on_one_changing_pool_keep_every_invariant():
    seen = run_seed(18)[1] + run_seed(68)[1]
    assert all(seen[what] for what in ("crash", "join", "drain", "resume", "killed in rooms"))


def test_the_garages_own_map_and_a_private_holdout_keep_every_invariant():
    garage, rooms = run_seed(12)[1], run_seed(38)[1]
    assert garage["main rooms of garage"] and garage["rezzed"]
    assert rooms["private rooms of holdout"] and rooms["private rooms of nightshift"]


def test_one_seed_gives_one_hash_in_any_process():
    command = [sys.executable, "-m", "tests.soak", "--seed", "3"]
    replay = subprocess.check_output(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": "99"}, text=True)
    assert replay.split()[0] == run_seed(3)[0] != run_seed(4)[0]


def _orders_do_not_count(patch):
    patch.setattr(Director, "population", property(lambda self: int(np.count_nonzero(self._world.monsters.alive))))


def _a_warden_takes_nothing(patch):
    wound = Damage._wound

    def spared(self, row, amount, attacker):
        is_warden = self._world.kinds.guard_radius_m[self._world.monsters.kind[row]]
        return wound(self, row, 0 if is_warden else amount, attacker)

    patch.setattr(Damage, "_wound", spared)


def _a_new_lease_keeps_old_monsters(patch):
    step = RezzerCore.step

    def clinging(self, *usage):
        if self._scan:
            self.lease = self._scan.leases.get(self.login)
        return step(self, *usage)

    patch.setattr(RezzerCore, "step", clinging)


def _nobody_adopts(patch):
    patch.setattr(Director, "follow_leases", lambda self: None)


def seeds_for(plant, seeds):
    """The seed that is known to catch the bug goes first. Should the game change, the others still follow."""
    known = {_a_new_lease_keeps_old_monsters: 10, _nobody_adopts: 4, _the_pool_never_notices_silence: 48}.get(plant)
    return sorted(seeds, key=lambda seed: seed != known)


@pytest.mark.parametrize(
    ("plant", "finding"),
    [
        (_orders_do_not_count, "the cap is exceeded"),
        (_a_warden_takes_nothing, "health"),
        (_a_new_lease_keeps_old_monsters, "two rezzers hold one monster"),
        (_nobody_adopts, "frozen"),
    ],
)
def test_the_checks_catch_a_planted_bug_and_print_its_seed(plant, finding, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=rf"{finding}.*--seed \d+"):
        for seed in seeds_for(plant, range(40)):
            run_seed(seed)


def test_props_that_never_stop_changing_keep_every_invariant():
    seen = run_seed(7)[1] + run_seed(15)[1]
    assert seen["PropHit"] and seen["killed"]


def test_holdout_keeps_every_invariant():
    seen = run_seed(3)[1] + run_seed(11)[1]
    assert all(seen[what] for what in ("PropUsed", "PropBroken", "ActionPressed", "killed"))


@pytest.mark.parametrize(
    ("owner", "method", "finding"),
    [(Moving, "make_room", "stands in"), (Props, "take", "stuck with other props")],
)
def test_the_seeds_with_props_catch_a_step_that_is_left_out(owner, method, finding, monkeypatch):
    monkeypatch.setattr(owner, method, lambda self, _: None)
    with pytest.raises(AssertionError, match=finding):
        for seed in range(7, 80, 8):
            run_seed(seed)


def _every_frame_goes_to_the_main_room(patch):
    route = Router._from_rezzer

    def misrouted(self, login, payload):
        rooms, self._rooms = self._rooms, {MAIN: self._rooms[MAIN]}
        route(self, login, payload)
        self._rooms = rooms

    patch.setattr(Router, "_from_rezzer", misrouted)


def _a_roll_call_goes_to_every_room(patch):
    send = Router._send_roll_call
    patch.setattr(Router, "_send_roll_call", lambda self, _, call: [send(self, r, call) for r in self._rooms.values()])


def _the_pool_never_notices_silence(patch):
    patch.setattr(Pool, "notice_silence", lambda self: None)
    patch.setattr(Report, "silent_rezzers", lambda self: [])


def _a_rezzer_gives_all_to_its_main_core(patch):
    receive = Cores.receive
    patch.setattr(Cores, "receive", lambda self, topic, payload, now_s: receive(self, "scan", payload, now_s))


@pytest.mark.parametrize(
    ("plant", "finding"),
    [
        (_every_frame_goes_to_the_main_room, "a rezzer is out"),
        (_a_roll_call_goes_to_every_room, "another room's news"),
        (_the_pool_never_notices_silence, "a rezzer is out"),
        (_a_rezzer_gives_all_to_its_main_core, "a rezzer is out"),
    ],
)
def test_the_seeds_with_rooms_catch_a_bug_planted_in_the_routing_or_the_pool(plant, finding, monkeypatch):
    plant(monkeypatch)
    with pytest.raises(AssertionError, match=finding):
        for seed in seeds_for(plant, range(8, 200, 10)):
            run_seed(seed)
