"""The real cores on a fake clock, with players that speak only the contract."""

import copy
from types import SimpleNamespace

import msgpack
import numpy as np

from rezhorde.authoring.game_file import load_game
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.wire.arrays import EVENT, FRAME, EventType, unpack
from rezhorde.protocol.wire.codec import Decoder, encode
from rezhorde.protocol.wire.internal import ToRezzer
from rezhorde.protocol.wire.topics import Topics
from rezhorde.rezzer.core import RezzerCore
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.core.venue import Venue
from rezhorde.server.rooms.routing import MAIN, Router

_decode = Decoder(ToRezzer)


def game_with(base="field", **changes):
    """A built-in game with changes such as cap=9 or rules__nap_s=2."""
    fields = copy.deepcopy(load_game(base).model_dump())
    for path, value in changes.items():
        *tables, key = path.split("__")
        table = fields
        for name in tables:
            table = table[name]
        table[key] = value
    return Game.model_validate(fields)


class Rig:
    """It is the main room to the real router."""

    code = MAIN

    def __init__(self, base="field", rezzers=1, seed=1, behaviours=None, seats=None, **changes):
        self.game, self.topics, self.behaviours = game_with(base, **changes), Topics("test"), behaviours
        self.core = RoomCore(self.game, epoch=1, seed=seed, venue=Venue(seats=seats or 0))
        logins = SimpleNamespace(identify=lambda login: Identity(login, login), room_of=lambda login: MAIN)
        self.router = Router({MAIN: self}, self.topics, logins, self._publish, on_heartbeat=lambda login, frame: None)
        self.from_rezzer = self.core.from_rezzer
        self.apply, self.report = self.core.apply, self.core.report
        self.parts, self.world = self.core._parts, self.core._parts.world
        self.rezzers, self.stalled, self.talking, self.held = {}, set(), set(), {}
        self.lose = lambda topic: False
        self.sent, self.frames, self.seq = [], {}, 0
        for _ in range(rezzers):
            self.add_rezzer()
        self.step()

    def add_rezzer(self):
        login = f"r{len(self.rezzers)}"
        self.apply(commands.admit_rezzer, login, 0)
        roll_call, seed = self.report.roll_call, len(self.rezzers)
        self.rezzers[login] = RezzerCore(self.game, login, 1, roll_call, seed=seed, behaviours=self.behaviours)
        return login

    def receive(self, topic, payload, into_tick_s=0.0):
        """Gives each topic and payload that is published in reply."""
        self._published, self._into_tick_s = [], into_tick_s
        self.router.receive(topic, payload)
        return self._published

    def from_hud(self, login, payload):
        return self.core.from_hud(login, payload, self._into_tick_s)

    def _publish(self, topic, payload):
        self._published.append((topic, payload))

    def told(self, what):
        """Every event of one type so far."""
        return [event for event in self.world.untold if isinstance(event, what)]

    def teleport(self, login, at):
        self.apply(commands.teleport, login, at.real, at.imag)

    def order(self, kind, at):
        return self.apply(commands.rez, kind, at.real, at.imag)

    def send(self, login, **fields):
        replies = self.receive(self.topics.send(login), msgpack.packb(fields))
        return [msgpack.unpackb(payload) for _, payload in replies]

    def enter(self, login, x=None, y=None):
        if login not in self.report.players:
            self.apply(commands.admit_player, Identity(login, login))
        self.send(login, t="enter")
        self.talking.add(login)
        if x is not None:
            self.teleport(login, complex(x, y))
        return self.world.players[login]

    def call(self, login, seq=None):
        self.seq += 1
        (answer,) = self.send(login, t="call", seq=self.seq if seq is None else seq)
        return answer

    def tick(self):
        for login in sorted(self.talking):
            self.send(login, t="input", seq=0, **self.held.get(login, {}))
        self.sent = self._published = []
        for mail in self.core.tick():
            self.router.announce(self, mail)
        for login, core in self.rezzers.items():
            if login in self.stalled:
                continue
            mine = (self.topics.scan, self.topics.sleepers, self.topics.roll_call, self.topics.orders(login))
            for topic, payload in self.sent:
                if topic in mine and not self.lose(topic):
                    core.take(_decode(payload))
            if frame := core.step():
                self.frames[login] = encode(frame)
                if not self.lose(self.topics.frame(login)):
                    self.receive(self.topics.frame(login), self.frames[login])

    def step(self):
        """Run until the rezzers have had a scan."""
        self.tick()
        while self.world.tick % self.world.step_ticks:
            self.tick()

    def run(self, seconds):
        for _ in range(round(seconds * self.game.tick_hz)):
            self.tick()

    def roll_call(self):
        """Run until the next roll call has been acted on."""
        last = self.report.roll_call
        while self.report.roll_call is last:
            self.tick()

    def rez(self, kind, x, y):
        monster = self.order(kind, complex(x, y))
        self.step()
        return monster

    def monsters(self):
        return {monster["id"]: monster for monster in self.report.state()["monsters"]}

    def monster(self, monster):
        return self.monsters()[monster]

    def at(self, monster):
        return complex(self.world.monsters.at[self.world.monsters.row_of(monster)])

    def hit(self, monster, damage):
        return [tuple(part) for part in self.apply(commands.hit, monster, damage)]

    def view(self, login):
        self.tick()
        return msgpack.unpackb(dict(self.core.views())[login])

    def events(self, login, what: EventType):
        rows = unpack(self.view(login)["events"], EVENT)
        return rows[rows["type"] == what]

    def forge_frame(self, login, *rows, **fields):
        """A frame as a faulty rezzer might send it; each row is (id, x, y, target, revision, flags)."""
        self.core.tick()
        frame = {"t": "frame", "epoch": 1, "tick": self.world.tick, "lease": self.parts.leases.rezzers[login].lease}
        frame |= {"monsters": np.array(list(rows), FRAME).tobytes(), **fields}
        self.receive(self.topics.frame(login), msgpack.packb(frame))
        self.parts.frames.apply()
