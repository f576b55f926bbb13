"""Everything that the core tells of what happened.

`player` is a player's number and `monster` an id; either is 0 for none. `kind` is a kind's number.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from rezhorde.protocol.wire.arrays import NO_KIND
from rezhorde.protocol.wire.messages import PropState
from rezhorde.server.core.identity import Identity

RESTART = "a restart"
"""The cause of a run's end, where the run could not be resumed."""


class Source(NamedTuple):
    """What dealt a hurt."""

    cause: Literal["shot", "strike", "blast", "trap", "operator", "script"]
    at: complex
    run: int = 0
    """The run that gets any kill."""
    monster: int = 0
    kind: int = NO_KIND


class Wound(NamedTuple):
    """The part of a hit that one monster took."""

    monster: int
    damage: float


class ShotFired(NamedTuple):
    player: int
    start: complex
    end: complex
    weapon: int = NO_KIND
    """Its position in the game's `weapons`, unless it is the starting gun."""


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


class PlayerDowned(NamedTuple):
    player: int
    at: complex


class PlayerRevived(NamedTuple):
    player: int
    at: complex


class Healed(NamedTuple):
    """By a script."""

    at: complex
    amount: float
    player: int = 0
    monster: int = 0


class BlastWentOff(NamedTuple):
    at: complex
    radius_m: float
    weapon: int = NO_KIND
    """As for a projectile, unless a monster has burst."""


class EffectPlayed(NamedTuple):
    effect: int
    """Its position in the game's `effects`."""
    at: complex
    radius_m: float = 0.0
    """Of the blast whose effect it is."""


class StunBurst(NamedTuple):
    player: int
    at: complex
    radius_m: float


class PickupTaken(NamedTuple):
    player: int
    at: complex
    type: int


class PropHit(NamedTuple):
    kind: int
    """Its position in the game's `props`."""
    at: complex
    damage: float
    player: int
    source: Source


class PropBroken(NamedTuple):
    prop: PropState
    kind: int
    player: int
    source: Source


class PropUsed(NamedTuple):
    prop: PropState
    player: int


class PropTouched(NamedTuple):
    prop: PropState
    player: int


class ActionPressed(NamedTuple):
    action: str
    player: int


class MonstersRezzed(NamedTuple):
    rezzer: str
    monsters: list[int]


class Joined(NamedTuple):
    player: int


class Parted(NamedTuple):
    player: int


class RunStarted(NamedTuple):
    player: int
    returning: bool
    """Whether they came back to a fight as they had left it."""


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
    points: int = 0
    won: bool | None = None
    player: int = 0
    rank_by: str = "survival"
    supersedes: tuple[int, int] | None = None
    """The epoch and number of a ranked run whose points this one carries."""


class Flooded(NamedTuple):
    """A player sent far too much, and has been dismissed."""

    who: Identity


class ChoiceMade(NamedTuple):
    player: int
    prompt: str
    option: str
    position: int


class ScriptFailed(NamedTuple):
    """A handler raised, or the script passed a limit. Play goes on."""

    where: str
    """The file and line, as far as they are known."""
    what: str


class ScriptWarned(NamedTuple):
    """The script does something that will not work out as it seems to."""

    where: str
    what: str


class JobSent(NamedTuple):
    """A script has something for one of its jobs."""

    job: Callable[[Any], object]
    result: Any
    reply: int | None = None
    """If the script awaits the job's reply, the id to give it under."""


# What players can see happen.
Visible = (
    ShotFired
    | MonsterHit
    | MonsterKilled
    | ThrallRaised
    | PlayerHurt
    | PlayerDied
    | PlayerDowned
    | PlayerRevived
    | Healed
    | BlastWentOff
    | EffectPlayed
    | StunBurst
    | PickupTaken
    | PropHit
    | PropBroken
)
FromScript = ScriptFailed | ScriptWarned | JobSent
FromPlayer = Joined | Parted | ChoiceMade | PropUsed | PropTouched | ActionPressed
CoreEvent = Visible | FromScript | FromPlayer | MonstersRezzed | RunStarted | RunRecord | Flooded
