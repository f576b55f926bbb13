"""What an operator does with a cluster: load tests, bots, the console and metrics. The last test stops a node."""

import json

import pytest
from playwright.sync_api import expect
from prometheus_client.parser import text_string_to_metric_families

from rezhorde.load.plan import Plan
from tests.cluster.players import open_on
from tests.support.browser import browsing
from tests.support.live import TOKEN, Process, eventually, frozen, run
from tests.support.plain import Player

ENV = {"REZHORDE_ADMIN_TOKEN": TOKEN}


@pytest.fixture(scope="module")
def nodes(cluster):
    return cluster.start(2)


@pytest.fixture
def leader(cluster, nodes):
    """The node with the main room."""
    return cluster.owner(None)


@pytest.fixture
def other(cluster, leader):
    return cluster.other_than(leader)


def metrics(node):
    families = text_string_to_metric_families(node.metrics())
    return {sample.name.removeprefix("rezhorde_"): sample.value for family in families for sample in family.samples}


def stored_rooms(postgres, database):
    query = "SELECT room FROM placements UNION SELECT room FROM snapshots UNION SELECT code FROM rooms"
    return [room for (room,) in postgres.query(database, query) if room]


def test_a_load_test_spreads_its_rooms_sums_its_nodes_and_leaves_nothing(leader, other, tmp_path, postgres, database):
    work = ("--rooms", 3, "--players", 5, "--rate", 20, "--duration", 1, "--warmup", 0.2)
    done = run("load", "spawn", "--url", other.url, *work, "--json", tmp_path / "out.json", env=ENV)
    assert done.returncode in (0, 1, 3), done.stderr
    result = json.loads((tmp_path / "out.json").read_text())
    assert (result["stack"]["nodes"], result["stack"]["rezzers"], result["leaked_slots"]) == (2, 2, 0)
    assert result["calls"]["granted"] and not result["calls"]["timed_out"]
    assert [count > 0 for count in result["monsters"]["by_rezzer"].values()] == [True, True]
    assert result["memory_mb"]["server"] * 1e6 > 1.5 * leader.try_admin("node")[1]["memory_bytes"]
    eventually(lambda: not stored_rooms(postgres, database), 5)


def test_metrics_count_the_main_room_once(leader, other):
    assert [metrics(node)["rooms"] for node in (leader, other)] == [1, 0]
    expected = {"cap": 0, "nodes": 2, "database_up": 1, "draining": 0, "waiting_rooms": 0, "rooms_given_total": 0}
    assert expected.items() <= metrics(other).items()


def test_the_console_drains_a_node_and_its_bots_play_on_in_the_moved_room(cluster, leader, other):
    room = open_on(cluster, other)
    address, new_address = (node.url.removeprefix("http://") for node in (other, leader))

    def calls():
        counts = leader.try_admin(f"summary?room={room}")[1].get("counts", {})
        return sum(count for name, count in counts.items() if name.startswith("calls."))

    with Process("bots", "--url", leader.url, "--room", room, "--count", 1), browsing() as browser:
        page = browser.open(f"{leader.url}/admin?room={room}", viewport={"width": 1100, "height": 900})
        page.fill("#token", TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("#rooms")).to_contain_text(address)
        expect(page.locator("#nodes tr", has_text=new_address)).to_contain_text("has the main room")
        eventually(calls)
        row = page.locator("#nodes tr", has_text=address)
        row.get_by_role("button", name="Drain").click()
        page.click("#yes")
        expect(row).to_contain_text("draining")
        expect(page.locator("#rooms")).to_contain_text(new_address)
        assert "restarted" not in page.inner_text("#trouble")
        assert (metrics(other)["draining"], metrics(other)["rooms_given_total"]) == (1, 1)
        moved = calls()
        row.get_by_role("button", name="Restore").click()
        expect(page.locator("#outcome")).to_contain_text("Restored")
        eventually(lambda: not cluster.row_of(other)["draining"])
        eventually(lambda: calls() > moved, 10)
        ailing = {"nodes": [cluster.row_of(other) | {"answers": False}], "waiting": [""]}
        page.route("**/admin/nodes", lambda route: route.fulfill(json=ailing))
        expect(page.locator("#trouble")).to_contain_text(f"{address} does not answer. Waiting for a node: the main")
    leader.admin("rooms/close", room=room)


def test_the_list_of_rooms_has_those_of_a_silent_node_and_those_that_wait(cluster, leader, other, postgres, database):
    room = open_on(cluster, other)
    node = cluster.row_of(other)["id"]
    postgres.query(database, "INSERT INTO placements VALUES ('BBBBBB', 'retired', NULL)")
    with frozen(other.try_admin("node")[1]["pid"]):
        listed = leader.try_admin("rooms")[1]
    postgres.query(database, "DELETE FROM placements WHERE room = 'BBBBBB'")
    leader.admin("rooms/close", room=room)
    assert listed["rooms"] == []
    assert {away["room"]: away["node"] for away in listed["away"]} == {room: node, "BBBBBB": None}


def test_every_node_lists_the_rooms_in_the_same_order(cluster, leader, other):
    rooms = [open_on(cluster, node) for node in (leader, other)]
    lists = [[room["room"] for room in node.try_admin("rooms")[1]["rooms"]] for node in (leader, other)]
    for room in rooms:
        leader.admin("rooms/close", room=room)
    assert lists == [sorted(rooms)] * 2


def test_a_person_on_another_node_holds_off_a_load_test(cluster, leader, other):
    room = open_on(cluster, other)
    settings = Plan.sized("spawn").settings(leader.url, force=False).model_dump(mode="json")
    with Player(other, "Ann", room=room):
        eventually(lambda: leader.try_admin("rooms")[1]["rooms"][0]["players"])
        status, reply = leader.try_admin("load", settings)
    leader.admin("rooms/close", room=room)
    assert status == 409 and "people are in this arena (1)" in reply["error"]


def test_a_node_that_stops_ends_the_load_test_and_its_rooms(cluster, leader, other, postgres, database):
    with Process("load", "play", "--url", leader.url, "--rooms", 2, "--players", 2, "--duration", 60) as tester:
        eventually(lambda: leader.try_admin("summary")[1].get("active") == 2)
        cluster.stop(other)
        assert tester.popen.wait(15) == 4
        assert f"the node at {other.url}" in tester.output
    eventually(lambda: not stored_rooms(postgres, database), 5)
    assert leader.try_admin("rooms")[1]["rooms"] == []
    assert leader.state()["game"] == "purse"
