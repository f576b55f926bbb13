from collections import Counter

import pytest

from rezhorde.protocol import limits
from rezhorde.server.cluster import ownership
from rezhorde.server.cluster.ownership import Chart, Lease, NodeRow, Placement, least_busy, place_orphans
from tests.cluster.simulation import Database, World


def node(name, games=("garage",), **fields):
    return NodeRow(name, "", dict.fromkeys(games, ""), **{"most_rooms": 2} | fields)


def test_fifty_nodes_keep_a_thousand_rooms_through_every_trouble():
    counts = World(seed=1).run()
    assert counts["nodes"] > 70 and all(counts[trouble] for trouble in ("crash", "pause", "partition", "outage"))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "caught"),
    [
        (Database, "passes_fence", lambda self, node: True, "stale owner"),
        (Lease, "may_evict", lambda self, now_s: True, "two nodes"),
        (Lease, "may_evict", lambda self, now_s: False, "no owner"),
        (Lease, "note_peers", lambda self, asked_s, answers: self._extend(asked_s), "two nodes"),
        (ownership, "_MARGIN_S", -2, "two nodes"),
    ],
)
def test_the_simulation_catches_a_planted_fault(monkeypatch, owner, name, fault, caught):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(AssertionError, match=caught):
        for seed in range(30):
            World(seed, nodes=12, rooms=60).run()


def test_a_room_goes_to_the_least_busy_node_and_among_idle_ones_to_the_emptiest():
    nodes = [node("busy", busy=0.6), node("fuller", busy=0.01), node("emptier", busy=0.1), node("full", most_rooms=0)]
    assert least_busy(nodes, Counter(fuller=1)).id == "emptier"
    assert least_busy(nodes, Counter(fuller=2, emptier=2)).id == "busy"


def test_an_orphan_goes_only_where_its_game_is_and_waits_for_space():
    nodes = [node("a"), node("b", games=["holdout"]), node("c", draining=True), node("d", renewed_at=-3)]
    rooms = {room: Placement("garage", "gone") for room in ("R1", "R2", "R3", ownership.MAIN_KEY)}
    assert place_orphans(Chart(0, {row.id: row for row in nodes}, rooms)) == {"R1": "a", "R2": "a", "": "a"}


@pytest.mark.parametrize(
    ("answers", "goes_on"),
    [([], True), ([False, None], True), ([False, True], False), ([None], False), ([False, None, None, None], False)],
)
def test_a_node_without_the_database_goes_on_only_if_most_say_that_it_is_away(answers, goes_on):
    lease = Lease()
    lease.note_renewed(0, 0)
    lease.note_peers(2, answers)
    assert lease.is_good(limits.NODE_LEASE_S) is goes_on
