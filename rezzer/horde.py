"""A rezzer's own monsters, and its latest word of everything else."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rezhorde.protocol.game.table import ColumnTable, column, find
from rezhorde.protocol.space.cells import NOWHERE
from rezhorde.protocol.space.walls import Floor
from rezhorde.protocol.wire.arrays import Bools, Flag, Floats, Ints, Points, Records, places


class Horde(ColumnTable):
    kind: Ints = column(0)
    at: Points = column(0j)
    home: Points = column(0j)
    closest: Points = column(0j)
    """Where it stood when it was nearest to its target."""
    pace: Floats = column(1.0)
    target: Ints = column(0)
    """A run's number, PROP_TARGET and a slot or, for a thrall, a monster's id; 0 for none."""
    barrier: Ints = column(NOWHERE)
    """The slot of the prop that barred its way on its last step."""
    revision: Ints = column(0)
    pushed: Points = column(0j)
    moved_revision: Ints = column(0)
    """This and `pushed` are from the last of the server's shifts that it has followed."""
    asleep: Bools = column(False)
    waking: Bools = column(True)
    """Standing until its first roll call."""
    thrall: Bools = column(False)
    suspended: Bools = column(False)
    off_pad: Bools = column(False)
    awake_until_s: Floats = column(0.0)
    stunned_until_s: Floats = column(0.0)

    def follow_shifts(self, rows: Ints, orders: Records, shifts: Records, floor: Floor) -> None:
        """A move puts a monster at the order's place, once. A push is added to wherever it has walked since."""
        moved = self.moved_revision[rows] != shifts["moved_revision"]
        way = places(shifts) - self.pushed[rows]
        pushed = (way != 0) & ~moved
        self.at[rows[pushed]] = floor.move(self.at[rows[pushed]], way[pushed])
        self.at[rows[moved]] = self.closest[rows[moved]] = places(orders[moved])
        self.home[rows[moved]] = places(orders[moved], "home_x", "home_y")

    def note_shifts(self, ids: Ints, shifts: Records) -> None:
        """Count them as followed. That holds for an adopted monster too, whose place has them all in it."""
        rows, held = self.find(ids)
        self.pushed[rows[held]] = places(shifts)[held]
        self.moved_revision[rows[held]] = shifts["moved_revision"][held]

    def take_status(self, rows: Ints, orders: Records) -> None:
        """Copy what the server decides about a monster."""
        self.revision[rows] = orders["revision"]
        self.pace[rows] = orders["pace"]
        self.awake_until_s[rows] = orders["awake_until_s"]
        self.stunned_until_s[rows] = orders["stunned_until_s"]
        self.suspended[rows] = (orders["flags"] & Flag.SUSPENDED) != 0


class Prey(NamedTuple):
    """What monsters can hunt: the avatars, and then the hunted props."""

    targets: Ints
    """Ascending."""
    at: Points
    rolled: Bools


@dataclass
class UnpackedScan:
    now_s: float
    prey: Prey
    avatars: Points
    rolled: Bools
    """Which avatars are on the latest roll call heard."""
    crowd: Records
    """Every rezzer's waking monsters, as the server knew them a tick ago."""
    health: bytes

    def health_of(self, ids: Ints) -> Floats:
        """From 0 to 1. One that the scan does not list yet has its full health."""
        rows, listed = find(self.crowd_ids, ids)
        shares = np.ones(len(ids))
        if len(self.health) == len(self.crowd):
            shares[listed] = np.frombuffer(self.health, np.uint8)[rows[listed]] / 255
        return shares

    @cached_property
    def crowd_at(self) -> Points:
        return places(self.crowd)

    @cached_property
    def crowd_ids(self) -> Ints:
        return self.crowd["id"].astype(np.int64)
