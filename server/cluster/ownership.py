"""The rules of who owns which room. They do no I/O and read no clock, so a simulation runs them too.

A node holds one lease for all its rooms. The lease is its row in the database, which every write of its own locks
first. So deleting the row both frees the rooms and stops the node's writes. A node's id is never used again.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rezhorde.protocol import limits

MAIN_KEY = ""
"""Stands for the main room, which has no code."""
UNSTORED = ""
"""Stands for the game of a load test's room. No node offers it, so the room is never placed again."""
# Nodes whose loads differ by less than this share of a core count as equally busy.
_BUSY_STEP = 0.25
# A node falls silent this long before another may take its rooms.
_MARGIN_S = 0.5


class NodeRow(NamedTuple):
    id: str
    url: str
    games: Mapping[str, str]
    """A digest of each game that it offers, by name."""
    most_rooms: int
    busy: float = 0.0
    """The share of a core that its server uses."""
    draining: bool = False
    renewed_at: float = 0.0
    """By the database's clock."""


class Placement(NamedTuple):
    game: str
    node: str | None


@dataclass
class Chart:
    """The cluster as the database had it at one moment."""

    at: float = 0.0
    nodes: dict[str, NodeRow] = field(default_factory=dict)
    rooms: dict[str, Placement] = field(default_factory=dict)

    def owner(self, room: str) -> NodeRow | None:
        placement = self.rooms.get(room)
        return self.nodes.get(placement.node or "") if placement else None

    def rooms_of(self, node: str) -> list[str]:
        return [room for room, placement in self.rooms.items() if placement.node == node]

    def lapsed(self) -> list[str]:
        return [node.id for node in self.nodes.values() if self.at - node.renewed_at > limits.NODE_LEASE_S]

    def room_counts(self) -> Counter[str | None]:
        """Neither the main room nor a load test's count towards a node's limit."""
        private = (placement for room, placement in self.rooms.items() if room != MAIN_KEY)
        return Counter(placement.node for placement in private if placement.game != UNSTORED)


def willing_nodes(chart: Chart, game: str) -> list[NodeRow]:
    """Those that could take a room of this game, if they have space."""
    fresh = (node for node in chart.nodes.values() if chart.at - node.renewed_at < limits.NODE_LEASE_S / 2)
    return [node for node in fresh if game in node.games and not node.draining]


def least_busy(nodes: Collection[NodeRow], counts: Counter[str | None], is_main: bool = False) -> NodeRow | None:
    """Among those with space. Of equally busy ones, the one with the fewest rooms."""
    with_space = [node for node in nodes if is_main or counts[node.id] < node.most_rooms]
    return min(with_space, key=lambda node: (node.busy // _BUSY_STEP, counts[node.id], node.id), default=None)


def place_orphans(chart: Chart) -> dict[str, str]:
    """A node for each room that has none. One for which there is no space waits."""
    orphans = {room: placement.game for room, placement in chart.rooms.items() if placement.node not in chart.nodes}
    counts = chart.room_counts()
    placed: dict[str, str] = {}
    nodes = {game: willing_nodes(chart, game) for game in set(orphans.values())}
    for room, game in orphans.items():
        # Loads will not show these rooms for a while, and the least busy node would get them all.
        unloaded = [node._replace(busy=0.0) for node in nodes[game]] if placed else nodes[game]
        if node := least_busy(unloaded, counts, is_main=room == MAIN_KEY):
            placed[room] = node.id
            counts[node.id] += room != MAIN_KEY
    return placed


class Lease:
    """What one node may do, by its own clock. Each time is from before the question whose answer it goes with."""

    def __init__(self) -> None:
        self._good_until_s = -math.inf
        self._renewed_s = -math.inf
        self._unbroken_since_s = math.inf

    def note_renewed(self, asked_s: float, answered_s: float) -> None:
        if answered_s - self._renewed_s > limits.NODE_LEASE_S / 2:
            self._unbroken_since_s = math.inf
        self._unbroken_since_s = min(self._unbroken_since_s, answered_s)
        self._renewed_s = asked_s
        self._extend(asked_s)

    def note_failed(self) -> None:
        self._unbroken_since_s = math.inf

    def note_peers(self, asked_s: float, answers: Collection[bool | None]) -> None:
        """Whether each peer has the database, or None for one that did not answer.

        If none has it, it is away, and nobody will take over for a lease's time after it is back. That takes the word
        of most of the nodes, or a few that are cut off together would reassure each other.
        """
        without = 1 + sum(answer is False for answer in answers)
        is_away = not any(answers) and without > (1 + len(answers)) / 2
        if is_away and self.is_good(asked_s):
            self._extend(asked_s)

    def has_database(self, now_s: float) -> bool:
        return self._unbroken_since_s <= now_s < self._renewed_s + limits.NODE_LEASE_S / 2

    def is_good(self, now_s: float) -> bool:
        """Whether its rooms are surely still its own, so that it may tick them and talk to their players."""
        return now_s < self._good_until_s

    def may_evict(self, now_s: float) -> bool:
        """After the database was away, every owner first gets a lease's time to renew."""
        return self.has_database(now_s) and now_s - self._unbroken_since_s >= limits.NODE_LEASE_S

    def _extend(self, from_s: float) -> None:
        self._good_until_s = max(self._good_until_s, from_s + limits.NODE_LEASE_S - _MARGIN_S)
