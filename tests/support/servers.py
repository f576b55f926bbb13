"""A server's rooms on a real store and folder, without a broker. The tests give the ticks."""

from functools import partial
from types import SimpleNamespace

import msgpack

from rezhorde.authoring.packages import load_package
from rezhorde.protocol.wire.codec import pack_fields
from rezhorde.server.core.identity import Identity
from rezhorde.server.replays.recordings import Recordings
from rezhorde.server.rooms.directory import Directory
from rezhorde.server.storage.journal import Journal
from rezhorde.server.storage.scores import Scores
from rezhorde.server.storage.snapshots import SnapshotFile

GARAGE = load_package("garage")


class Server:
    def __init__(self, data, store, package):
        self.sent = []
        link = SimpleNamespace(publish=lambda *message: self.sent.append(message), queued_bytes=lambda: 0)
        self.broker = SimpleNamespace(live=False, live_s=0.0, link=link)
        self.homes = {}
        """The code of each login's room, for those that are not in the main one."""
        logins = SimpleNamespace(identify=lambda login: Identity(login, login), room_of=self.homes.get)
        logins.others_of_account = lambda who: []
        settings = SimpleNamespace(data=data, seed=1, package=package, offers=(), rooms=8, arena="test")
        self.store = store
        self.journal = Journal(data, store)
        self.scores = Scores(store, self.journal, lambda run, ranks: None)
        self.recordings = Recordings(data, 10**6)
        keeper_for = partial(SnapshotFile, settings.data)
        self.rooms = Directory(
            settings, store, self.journal, self.broker, logins, self.scores, self.recordings, keeper_for
        )
        self.main = self.rooms.main

    def say(self, login, what):
        self.rooms.router.receive(f"rezhorde/test/send/{login}", pack_fields({"t": what}))
        self.tick()

    def tick(self, seconds=0.05):
        for _ in range(round(seconds * 20)):
            for room in self.rooms.open.values():
                room.tick()
                room.show(due_at=0, behind=False)

    def play(self, login):
        """Enter, and stay long enough to be recorded."""
        self.say(login, "enter")
        self.tick(1.2)

    def told(self, login):
        return [msgpack.unpackb(payload) for topic, payload in self.sent if topic.endswith(f"/{login}")]

    async def stop(self):
        self.main.halt()
        await self.main.save_for_restart()
        await self.recordings.settle()
