"""Everything that the core tells of what happened.

`player` is a player's number and `monster` an id; either is 0 for none. `kind` is a kind's number.
"""

from typing import NamedTuple

from rezhorde.protocol.wire.arrays import PickupType
from rezhorde.server.core.identity import Identity


class ShotFired(NamedTuple):
    player: int
    start: complex
    end: complex


class MonsterHit(NamedTuple):
    monster: int
    kind: int
    at: complex
    damage: float
    """What the monster itself took."""
    player: int
    warden: int = 0
    warden_at: complex = 0j
    warden_damage: float = 0.0


class MonsterKilled(NamedTuple):
    monster: int
    kind: int
    at: complex
    player: int


class ThrallRaised(NamedTuple):
    monster: int
    kind: int
    at: complex
    player: int


class PlayerHurt(NamedTuple):
    player: int
    at: complex
    damage: float
    source: complex
    monster: int
    kind: int


class PlayerDied(NamedTuple):
    player: int
    at: complex
    kind: int


class BlastWentOff(NamedTuple):
    at: complex
    radius_m: float


class StunBurst(NamedTuple):
    player: int
    at: complex
    radius_m: float


class PickupTaken(NamedTuple):
    player: int
    at: complex
    type: PickupType


class MonstersRezzed(NamedTuple):
    rezzer: str
    monsters: list[int]


class RunRecord(NamedTuple):
    """A run so far. A later record of the same epoch and run replaces an earlier one."""

    epoch: int
    run: int
    game: str
    who: Identity
    survived_s: float
    kills: int
    ranked: bool
    cause: str | None
    """What ended the run; None in a checkpoint."""


class LeaseChanged(NamedTuple):
    rezzer: str
    state: str


class Flooded(NamedTuple):
    """A player sent far too much, and has been dismissed."""

    login: str


# What players can see happen.
Visible = (
    ShotFired
    | MonsterHit
    | MonsterKilled
    | ThrallRaised
    | PlayerHurt
    | PlayerDied
    | BlastWentOff
    | StunBurst
    | PickupTaken
)
Event = Visible | MonstersRezzed | RunRecord | LeaseChanged | Flooded
