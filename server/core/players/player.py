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
    next_shot_s: float = 0.0
    loaded_s: float = 0.0
    protected_until_s: float = 0.0
    slowed_until_s: float = 0.0
    slow_share: float = 0.0
    charmed: bool = False

    def flags(self, now_s: float) -> int:
        return (
            (now_s < self.protected_until_s) * AvatarFlag.PROTECTED
            | (now_s < self.slowed_until_s) * AvatarFlag.SLOWED
            | self.charmed * AvatarFlag.CHARMED
        )

    def speed_share(self, now_s: float) -> float:
        return 1 - self.slow_share if now_s < self.slowed_until_s else 1.0


@dataclass(slots=True)
class Player:
    identity: Identity
    number: int
    topic: str
    at: complex
    heard_s: float
    allowance: Allowance
    listening: bool = False
    """Whether a HUD has spoken lately, and so gets views."""
    state: RunState = RunState.WAITING
    run: Run = field(default_factory=Run)
    summary: Summary | None = None
    controls: Controls = field(default_factory=Controls)
    view_throttle: ViewThrottle = field(default_factory=ViewThrottle)
    watching: int | None = None
    team_due_tick: int = 0
    granted_s: float = -math.inf
    answers: dict[int, tuple[float, bytes]] = field(default_factory=dict)
    """Answers inside the rate window by `seq`, oldest first, each with its time."""

    @property
    def active(self) -> bool:
        return self.state is RunState.ACTIVE
