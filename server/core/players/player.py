"""One player: their HUD's state, and their current or last run."""

import math
from dataclasses import dataclass, field

from rezhorde.protocol.wire.arrays import AvatarFlag
from rezhorde.protocol.wire.messages import RunState, Summary
from rezhorde.server.allowance import Allowance
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.players.controls import Controls
from rezhorde.server.core.players.throttle import ViewThrottle


@dataclass(slots=True)
class Run:
    number: int = 0
    started_s: float = 0.0
    hp: float = 0.0
    ammo: int = 0
    kills: int = 0
    calls: int = 0
    counted_call_s: float = -math.inf
    next_shot_s: float = -math.inf
    loaded_s: float = -math.inf
    protected_until_s: float = 0.0
    slows: dict[float, float] = field(default_factory=dict)
    """When each slow ends, by the share of speed that it takes."""
    charmed: bool = False
    offline_s: float = 0.0
    """Time in which its HUD was gone, which is neither scored nor owed calls for."""
    left_s: float = -math.inf
    """When it ended, if it did so with the player alive."""

    def flags(self, now_s: float) -> int:
        return (
            (now_s < self.protected_until_s) * AvatarFlag.PROTECTED
            | (self.speed_share(now_s) < 1) * AvatarFlag.SLOWED
            | self.charmed * AvatarFlag.CHARMED
        )

    def speed_share(self, now_s: float) -> float:
        """Of slows that overlap, the strongest holds until it ends."""
        if not self.slows:
            return 1.0
        return 1 - max((share for share, until_s in self.slows.items() if now_s < until_s), default=0.0)


@dataclass(slots=True)
class Player:
    identity: Identity
    number: int
    topic: str
    at: complex
    heard_s: float
    allowance: Allowance
    view_throttle: ViewThrottle
    listening: bool = False
    """Whether a HUD has spoken lately, and so gets views."""
    state: RunState = RunState.WAITING
    run: Run = field(default_factory=Run)
    summary: Summary | None = None
    ended_s: float = -math.inf
    controls: Controls = field(default_factory=Controls)
    watching: int | None = None
    team_due_tick: int = 0
    complaint_due_tick: int = 0
    granted_s: float = -math.inf
    answers: dict[int, tuple[float, bytes]] = field(default_factory=dict)
    """Answers inside the rate window by `seq`, oldest first, each with its time."""

    @property
    def active(self) -> bool:
        return self.state is RunState.ACTIVE
