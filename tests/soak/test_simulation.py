import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from rezhorde.rezzer.core import RezzerCore
from rezhorde.server.core.combat.damage import Damage
from rezhorde.server.core.monsters.director import Director
from tests.soak.rooms import run_rooms
from tests.soak.scenario import run_seed
from tests.support.live import ROOT


def test_a_quick_set_of_seeds_holds_and_exercises_the_faults():
    seen = sum((run_seed(seed)[1] for seed in range(6)), Counter())
    assert all(seen[what] for what in ("guarded_hits", "killed", "leases_ended", "resume", "calls.full", "crash"))


def test_rooms_on_one_changing_pool_keep_every_invariant():
    seen = run_rooms(8) + run_rooms(18)
    assert seen["pool_changes"] and seen["killed"]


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

    def clinging(self):
        if self._scan:
            self.lease = self._scan.leases.get(self.login)
        return step(self)

    patch.setattr(RezzerCore, "step", clinging)


def _nobody_adopts(patch):
    patch.setattr(Director, "follow_leases", lambda self: None)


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
        for seed in range(40):
            run_seed(seed)
