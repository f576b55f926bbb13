"""The soak's own checks must tell a busy monster from a lost one."""

import pytest

from rezhorde.authoring.simulation import Cluster
from rezhorde.protocol.wire.internal import Orders
from rezhorde.server.core import commands
from tests.soak.checks import Auditor
from tests.support.rig import game_with


@pytest.fixture
def cluster():
    cluster = Cluster(game_with(tick_hz=10, kinds__mummy__health=1e6), seed=1)
    cluster.add_rezzer()
    cluster.step()
    return cluster


def audit_under_steady_fire(cluster, meanwhile=lambda: None):
    auditor = Auditor(cluster, cluster.main)
    monster = cluster.main.core.apply(commands.rez, "mummy", 100, 100)
    for tick in range(60):
        cluster.step()
        auditor.check_tick()
        cluster.main.core.apply(commands.hit, monster, 1)
        assert not auditor.world.monsters.confirmed[0]
        auditor.check_converged()
        if tick == 20:
            meanwhile()


def test_an_owner_that_keeps_up_under_steady_fire_raises_no_alarm(cluster):
    audit_under_steady_fire(cluster)


def test_an_owner_that_stops_hearing_its_orders_is_caught(cluster, monkeypatch):
    owner = cluster.rezzers["r1"].main
    take = owner.take

    def deafen():
        monkeypatch.setattr(owner, "take", lambda message: isinstance(message, Orders) or take(message))

    with pytest.raises(AssertionError, match="the owner of monster 1 does not confirm revision"):
        audit_under_steady_fire(cluster, meanwhile=deafen)
