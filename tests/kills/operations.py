"""What can be done to a fight, what its people are then told, and what must hold after a restart.

Ann and Bob are in runs in one private room, Cat waits in it, and another room is empty.
`told` is None while nobody has been told anything.
"""

from types import SimpleNamespace

from tests.kills.server import until


async def open_rooms(server):
    return [(await server.ask("/api/admin/rooms", {}))[1]["room"] for _ in range(2)]


async def until_worth_storing(server, runner):
    await until(lambda: server.latest(runner, "view").get("me", {}).get("run_s", 0) > 1)


def login_of(player):
    return {"player": player["player"], "password": player["password"]}


async def stored_runs(server, fight, name):
    rows = (await server.ask(f"/api/scores?room={fight.room}"))[1]["scores"]
    return [row for row in rows if row["name"] == name]


async def players_in(server, room):
    players = (await server.ask(f"/api/admin/state?room={room}"))[1]["players"]
    return {player["name"]: player["active"] for player in players}


class Operation:
    async def set_up(self, server):
        room, other = await open_rooms(server)
        joins = [{"name": name, "room": room} for name in ("Ann", "Bob", "Cat")]
        ann, bob, cat = [(await server.ask("/api/join", join))[1] for join in joins]
        server.say(ann, "enter"), server.say(bob, "enter"), server.say(cat, "watch")
        await until_worth_storing(server, bob)
        return SimpleNamespace(room=room, other=other, ann=ann, bob=bob, cat=cat)

    def check_files(self, data):
        """Before any server has read them."""


class Result(Operation):
    async def do(self, server, fight):
        server.say(fight.ann, "leave")

    def told(self, server, fight, status):
        summary = server.latest(fight.ann, "view").get("summary")
        return summary and {name: summary[name] for name in ("survived_s", "won", "kept")}

    async def check(self, server, fight, told):
        runs, running = await stored_runs(server, fight, "Ann"), (await players_in(server, fight.room)).get("Ann")
        assert len(runs) + bool(running) == 1, "a run is either stored once or goes on"
        if told and told["kept"]:
            assert [(run["survived_s"], run["won"]) for run in runs] == [(told["survived_s"], told["won"])]


class Win(Result):
    async def do(self, server, fight):
        server.say(fight.cat, "enter")

    async def check(self, server, fight, told):
        await super().check(server, fight, told)
        ann, bob = [[run["won"] for run in await stored_runs(server, fight, name)] for name in ("Ann", "Bob")]
        assert ann == bob, "a game is won by all of its players or by none"
        assert not (ann == [True] and server.verdicts), "the script is told of a won game's end again"
        assert not told or told["won"]


class Request(Operation):
    """It is told by its reply, or by a message that shuts Ann out."""

    def told(self, server, fight, status):
        return 200 if server.latest(fight.ann, "shut_out") else status

    async def check(self, server, fight, told):
        done = await self.is_done(server, fight)
        assert told is None or done == {200: True, 503: False}[told], f"they were told {told}"


class Opening(Request):
    async def do(self, server, fight):
        return (await server.ask("/api/admin/rooms", {"listed": True}))[0]

    async def is_done(self, server, fight):
        return any(room["listed"] for room in (await server.ask("/api/admin/rooms"))[1]["rooms"])


class Closing(Request):
    async def do(self, server, fight):
        return (await server.ask("/api/admin/rooms/close", {"room": fight.room}))[0]

    async def is_done(self, server, fight):
        return fight.room not in [room["room"] for room in (await server.ask("/api/admin/rooms"))[1]["rooms"]]


class Kick(Request):
    async def do(self, server, fight):
        return (await server.ask(f"/api/admin/kick?room={fight.room}", {"player": fight.ann["player"]}))[0]

    async def is_done(self, server, fight):
        revoked = (await server.ask("/api/invitation", login_of(fight.ann)))[0] == 403
        assert not (revoked and "Ann" in await players_in(server, fight.room))
        return revoked


class Move(Request):
    async def do(self, server, fight):
        return (await server.ask("/api/join", {"name": "Ann", "room": fight.other, **login_of(fight.ann)}))[0]

    async def is_done(self, server, fight):
        moved = fight.other in (await server.ask("/api/invitation", login_of(fight.ann)))[1]["url"]
        assert not (moved and "Ann" in await players_in(server, fight.room))
        return moved


OPERATIONS = {kind.__name__.lower(): kind() for kind in (Result, Win, Opening, Closing, Kick, Move)}
