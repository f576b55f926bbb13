"""Two nodes are one service, whichever is asked."""

import asyncio
from collections import Counter
from urllib.parse import urlsplit

import aiohttp
import pytest

from rezhorde import Hud
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from tests.cluster.players import earn, open_on
from tests.support.live import TOKEN, free_ports, run, until
from tests.support.postgres import PASSWORD


@pytest.fixture(scope="module")
def nodes(cluster):
    cluster.start(2, "--joins", 40, "--trusted-proxy", "127.0.0.1")
    first = cluster.owner(None)
    return first, cluster.other_than(first)


@pytest.fixture
def rooms(cluster, nodes):
    """One on each node."""
    yield [open_on(cluster, node) for node in nodes]
    for room in nodes[0].try_admin("rooms")[1]["rooms"]:
        nodes[1].admin("rooms/close", room=room["room"])


async def test_a_player_plays_through_a_node_that_lacks_their_room_and_is_ranked_on_both(nodes, rooms):
    near, far = nodes
    async with Hud(near.url, "Ann", room=rooms[1]) as ann:
        await ann.enter()
        assert (await ann.call()).reason in (None, "too_soon")
        await until(lambda: near.try_admin(f"state?room={rooms[1]}")[1]["population"] and ann.view.me.run_s > 1.1)
        assert near.request("/api/invitation", ann.credentials)[1]["url"] == f"{near.url}/?room={rooms[1]}"
        await ann.leave()
    for node, room in zip(nodes, rooms, strict=True):
        await until(lambda: [row["name"] for row in node.request(f"/api/scores?room={room}")[1]["scores"]] == ["Ann"])  # noqa: B023
    assert {room["room"] for room in far.try_admin("rooms")[1]["rooms"]} == set(rooms)
    assert far.request("/api/game?room=BBBBBB")[0] == far.request("/api/game?room=-")[0] == 404
    assert far.request("/api/game?rom=1")[1]["warning"].count("rom") == 1


async def test_a_guests_profile_follows_them_from_node_to_node(nodes, rooms):
    credentials = None
    for coins, room in enumerate([*rooms, *rooms], 1):
        async with Hud(nodes[0].url, "Bob", room=room, resume=credentials) as bob:
            assert await earn(bob) == coins
            credentials = bob.credentials
    for node in nodes:
        assert node.try_admin(f"profiles?player={bob.player}")[1] == {"profile": {"coins": 4}}


async def test_an_account_is_in_one_place_and_a_ticket_is_good_once_on_any_node(nodes, rooms):
    tickets = [node.admin("tickets", account="cy", name="Cy")["ticket"] for node in reversed(nodes)]
    async with Hud(nodes[0].url, "", room=rooms[0], ticket=tickets[0]) as first:
        assert await earn(first) == 1
        nodes[1].admin("profiles", account="cy", profile={"coins": 10})
        assert await earn(first) == 11
        assert nodes[1].request("/api/join", {"ticket": tickets[0]})[0] == 403
        async with Hud(nodes[0].url, "", room=rooms[1], ticket=tickets[1]) as second:
            assert await earn(second) == 12
        with pytest.raises(RezhordeError, match=r"joined again|shut this player out"):
            await earn(first)


async def test_a_guest_whose_room_has_closed_is_still_in_one_place(cluster, nodes, rooms):
    closed = open_on(cluster, nodes[0])
    login = nodes[0].join("Dee", room=closed)
    nodes[0].admin("rooms/close", room=closed)
    for room in reversed(rooms):
        nodes[0].join("Dee", room=room, player=login["player"], password=login["password"])
    assert [len(nodes[0].try_admin(f"state?room={room}")[1]["players"]) for room in rooms] == [1, 0]


async def test_a_guest_who_joins_another_nodes_room_twice_at_once_keeps_their_login(nodes, rooms):
    login = nodes[0].join("Ivy", room=rooms[0])
    ivy = {"name": "Ivy", "player": login["player"], "password": login["password"]}
    for number in (1, 0, 1, 0):
        joins = [asyncio.to_thread(nodes[number].request, "/api/join", ivy | {"room": rooms[number]}) for _ in range(2)]
        assert [reply.get("player") or reply for _, reply in await asyncio.gather(*joins)] == [login["player"]] * 2


async def test_an_account_that_joins_two_nodes_at_once_keeps_one_login_at_most(nodes, rooms):
    tickets = [nodes[0].admin("tickets", account="eve", name="Eve", room=room)["ticket"] for room in rooms]
    joins = zip(nodes, tickets, strict=True)
    await asyncio.gather(*(asyncio.to_thread(node.request, "/api/join", {"ticket": ticket}) for node, ticket in joins))
    assert sum(len(nodes[0].try_admin(f"state?room={room}")[1]["players"]) for room in rooms) <= 1


async def test_joins_under_way_follow_their_room_when_it_moves(cluster, nodes, rooms):
    row = cluster.row_of(nodes[1])
    joins = [asyncio.to_thread(nodes[1].request, "/api/join", {"name": "Fay", "room": rooms[1]}) for _ in range(2)]
    replies = await asyncio.gather(*joins, asyncio.to_thread(nodes[1].try_admin, "nodes/drain", {"node": row["id"]}))
    nodes[1].admin("nodes/drain", node=row["id"], on=False)
    assert [status for status, _ in replies] == [200] * 3


async def test_matches_asked_of_both_nodes_fill_rooms_exactly(cluster, nodes, rooms):
    found = await asyncio.gather(*(Hud.match(nodes[number % 2].url) for number in range(8)))
    assert list(Counter(match.room for match in found).values()) == [2] * 4
    assert {cluster.owner(match.room) for match in found} == set(nodes)
    assert len(await Hud.rooms(nodes[1].url)) == 4


def test_an_addresses_limit_holds_for_the_whole_cluster(nodes, rooms):
    def join(number):
        return nodes[number].request("/api/join", {"name": "", "room": rooms[number]}, guest)[0]

    guest = {"X-Forwarded-For": "198.51.100.7"}
    while join(0) == 400:
        pass
    nodes[0].await_game_time(0.6)
    assert 429 in [join(1) for _ in range(3)]


def use_up_guesses(nodes, address):
    guest = {"X-Forwarded-For": address}
    for node in nodes:
        paths = [f"/api/game?room={node.port}X{guess}" for guess in range(2 * limits.ROOM_GUESS_BURST)]
        assert any(node.request(path, headers=guest)[0] == 429 for path in paths)
    return guest


async def handshake(url, headers):
    try:
        async with aiohttp.ClientSession() as session, session.ws_connect(url, protocols=["mqtt"], headers=headers):
            return 101
    except aiohttp.WSServerHandshakeError as refusal:
        return refusal.status


async def test_a_player_reconnects_though_their_address_has_guessed_too_much(nodes, rooms):
    path = urlsplit(nodes[0].join("Gil", room=rooms[0])["ws_url"]).path
    guest = use_up_guesses(nodes, "198.51.100.8")
    assert [await handshake(node.url + path, guest) for node in nodes] == [101, 101]
    for guess in (rooms[1], "BBBBBB"):
        assert await handshake(nodes[0].url + path.replace(rooms[0], guess), guest) == 404


def test_a_player_rejoins_their_own_room_on_any_node_though_their_address_has_guessed_too_much(nodes, rooms):
    login = nodes[0].join("Hal", room=rooms[0])
    hal = {"name": "Hal", "player": login["player"], "password": login["password"]}
    guest = use_up_guesses(nodes, "198.51.100.9")
    assert [node.request("/api/join", hal | {"room": rooms[0]}, guest)[0] for node in nodes] == [200, 200]


def test_only_a_node_may_speak_as_one(nodes):
    assert nodes[0].request("/api/node/read_chart", {}, {"X-Rezhorde-Node": "guess"})[0] == 401
    assert nodes[0].request("/api/node/read_chart", {})[0] == 401


@pytest.mark.parametrize(("token", "said"), [("x" * 20, "admin token"), (TOKEN, "--game")])
def test_a_node_that_differs_from_the_others_says_how(tmp_path, database, nodes, token, said):
    refused = run("server", "--data", tmp_path, "--database", database, "--offer", "garage", "--admin-token", token)
    assert refused.returncode and f"this node has another {said} than the one at http" in refused.stderr
    assert PASSWORD not in refused.stderr + nodes[0].up.output


@pytest.mark.parametrize("said", ["leads to another node", "does not lead to this node"])
def test_a_node_with_a_wrong_address_gets_no_room_and_does_not_start(tmp_path, cluster, database, nodes, said):
    port, unused = free_ports(2)
    url = nodes[0].url if "another" in said else f"http://127.0.0.1:{unused}"
    flags = ["--database", database, "--admin-token", TOKEN, "--node-url", url, "--port", port]
    refused = run("server", "--data", tmp_path, "--game", cluster.game, "--offer", cluster.game, *flags)
    assert refused.returncode and f"{url} {said}; give --node-url" in refused.stderr
    assert len(cluster.chart()) == 2
