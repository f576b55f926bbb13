"""Everything that the core tells of what happened.

`player` is a player's number and `monster` an id; either is 0 for none. `kind` is a kind's number.
"""

from typing import Literal, NamedTuple

from rezhorde.protocol.wire.arrays import NO_KIND, PickupType
from rezhorde.server.core.identity import Identity


class Source(NamedTuple):
    """What dealt a hurt."""

    cause: Literal["shot", "strike", "blast", "trap", "operator"]
    at: complex
    run: int = 0
    """The run that gets any kill."""
    monster: int = 0
    kind: int = NO_KIND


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
    source: Source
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
    source: Source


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

    who: Identity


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
