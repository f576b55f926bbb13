"""The ownership rules under crashes, pauses, partitions and outages: python -m tests.cluster.simulation [SEEDS]

The rules are the real ones. The database and each node's loop are small models of queries.py and membership.py, in
which a question and its answer are a step apart, so that any trouble can come between them.
"""

import itertools
import random
import sys
from collections import Counter

from rezhorde.protocol import limits
from rezhorde.server.cluster.ownership import MAIN_KEY, Chart, Lease, NodeRow, Placement, place_orphans

STEP_S = limits.NODE_BEAT_S / 2
GAMES = ("garage", "holdout")
TROUBLED_S, CALM_S = 90, 25


class Database:
    def __init__(self, rooms):
        self.chart = Chart(rooms={f"R{number}": Placement(GAMES[number % 2], None) for number in range(rooms)})
        self.chart.rooms[MAIN_KEY] = Placement(GAMES[0], None)
        self.away_until_s = 0
        self.landed = 0

    def renew(self, node):
        """Gives the chart, or None if the lease is lost."""
        nodes = self.chart.nodes
        if node not in nodes:
            return None
        nodes[node] = nodes[node]._replace(renewed_at=self.chart.at)
        return Chart(self.chart.at, dict(nodes), self.chart.rooms)

    def evict_and_place(self, node, suspects):
        if self.passes_fence(node):
            for lapsed in set(suspects) & set(self.chart.lapsed()):
                del self.chart.nodes[lapsed]
            placed = place_orphans(self.chart)
            # A new table, since nodes hold the old one.
            rooms = self.chart.rooms
            self.chart.rooms = rooms | {room: Placement(rooms[room].game, owner) for room, owner in placed.items()}

    def write(self, node, rooms):
        if self.passes_fence(node):
            assert all(self.chart.rooms[room].node == node for room in rooms), "a stale owner's write has landed"
            self.landed += len(rooms)

    def passes_fence(self, node):
        return node in self.chart.nodes


class Node:
    def __init__(self, name, world):
        self.id = name
        self.world = world
        self.lease = Lease()
        self.chart = Chart()
        self.rooms = []
        self.paused_until_s = self.cut_off_until_s = 0
        self.island = None
        """While it is cut off: it reaches only the nodes of the same island, or with None all that are not cut off."""
        self.running = True
        self._doubts = 0
        self._loop = self._beats()

    def step(self):
        if self.is_awake():
            next(self._loop, None)

    def is_awake(self):
        return self.running and self.world.now_s >= self.paused_until_s

    def speaks(self):
        return self.is_awake() and self.lease.is_good(self.world.now_s)

    def _side(self):
        return self.island if self.world.now_s < self.cut_off_until_s else None

    def _reaches_database(self):
        return self.world.now_s >= max(self.cut_off_until_s, self.world.database.away_until_s)

    def _answer_of(self, name):
        peer = self.world.nodes.get(name)
        if peer and peer.is_awake() and peer._side() == self._side():
            return peer.lease.has_database(self.world.now_s)
        return None

    def _beats(self):
        world, database, lease = self.world, self.world.database, self.lease
        while self.running:
            asked_s, reached = world.now_s, self._reaches_database()
            chart = database.renew(self.id) if reached else None
            peers = [name for name in self.chart.nodes if name != self.id]
            answers = None if lease.has_database(asked_s) else [self._answer_of(name) for name in peers]
            yield
            if self._reaches_database():
                database.write(self.id, self.rooms)
            if chart:
                lease.note_renewed(asked_s, world.now_s)
                self._follow(chart)
            else:
                lease.note_failed()
            if answers is not None:
                lease.note_peers(asked_s, answers)
            self._doubts = 0 if lease.is_good(world.now_s) else self._doubts + 1
            self.running = self._doubts < 2 and not (reached and chart is None)
            yield

    def _follow(self, chart):
        if chart.rooms is not self.chart.rooms:
            self.rooms = chart.rooms_of(self.id)
        self.chart = chart
        suspects = chart.lapsed() if self.lease.may_evict(self.world.now_s) else []
        if (suspects or self.world.has_orphans) and self._reaches_database():
            self.world.database.evict_and_place(self.id, suspects)
            self.world.look_for_orphans()


class World:
    def __init__(self, seed, nodes=50, rooms=1000):
        self.draw = random.Random(seed)
        self.now_s = 0.0
        self.size, self._most_rooms = nodes, 2 * rooms // nodes
        self.database = Database(rooms)
        self.nodes = {}
        self.counts = Counter()
        self.has_orphans = True
        self._names = itertools.count()

    def run(self):
        for step in range(round((TROUBLED_S + CALM_S) / STEP_S)):
            self.now_s = self.database.chart.at = step * STEP_S
            if step % 8 == 0:
                self._replace_the_dead()
            if 10 < self.now_s < TROUBLED_S and self.draw.random() < 0.15:
                self._make_trouble()
            for node in self.draw.sample(list(self.nodes.values()), len(self.nodes)):
                node.step()
            spoken = [room for node in self.nodes.values() if node.speaks() for room in node.rooms]
            assert len(spoken) == len(set(spoken)), "two nodes play one room"
        assert set(spoken) == self.database.chart.rooms.keys(), "a room has no owner"
        assert max(self.database.chart.room_counts().values()) <= self._most_rooms, "a node has too many rooms"
        return self.counts + Counter(writes=self.database.landed, nodes=next(self._names))

    def look_for_orphans(self):
        chart = self.database.chart
        self.has_orphans = any(placement.node not in chart.nodes for placement in chart.rooms.values())

    def _replace_the_dead(self):
        self.nodes = {name: node for name, node in self.nodes.items() if node.running}
        while len(self.nodes) < self.size and self.now_s >= self.database.away_until_s:
            number = next(self._names)
            games = dict.fromkeys(GAMES if number % 5 else GAMES[:1], "")
            row = NodeRow(f"n{number}", "", games, self._most_rooms, self.draw.random(), renewed_at=self.now_s)
            self.database.chart.nodes[row.id] = row
            self.nodes[row.id] = Node(row.id, self)

    def _make_trouble(self):
        trouble = self.draw.choices(["crash", "pause", "partition", "no database", "outage"], [3, 4, 2, 2, 0.5])[0]
        until_s = self.now_s + self.draw.uniform(0.2, 12)
        self.counts[trouble] += 1
        if trouble == "outage":
            self.database.away_until_s = max(self.database.away_until_s, until_s)
            return
        for node in self.draw.sample(list(self.nodes.values()), min(len(self.nodes), self.draw.randint(1, 3))):
            if trouble == "crash":
                node.running = False
            elif trouble == "pause":
                node.paused_until_s = until_s
            else:
                node.cut_off_until_s = until_s
                node.island = until_s if trouble == "partition" else None


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 100
    print(seeds, "seeds passed:", dict(sum((World(seed).run() for seed in range(seeds)), Counter())))
