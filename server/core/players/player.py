"""One player: who they are, what their HUD holds down, and their current or last run."""

import math
from dataclasses import dataclass, field

from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import AvatarFlag
from rezhorde.protocol.wire.messages import Input, RunState, Summary
from rezhorde.server.core.players.pacing import Allowance, ViewThrottle


@dataclass(frozen=True)
class Identity:
    login: str
    name: str
    bot: bool = False
    json: bool = False


@dataclass(slots=True)
class Controls:
    """The held input. Movement is summed as inputs arrive, so that a HUD can predict it to the millisecond."""

    seq: int = 0
    move: complex = 0j
    aim: float = 0.0
    fire: bool = False
    reload: bool = False
    taps: int = 0
    tapped_s: float = -math.inf
    held_s: float = 0.0
    _travel: complex = 0j
    _counted_s: float = 0.0

    def apply(self, message: Input, now_s: float, into_tick_s: float) -> None:
        if into_tick_s > self._counted_s:
            self._count(into_tick_s)
        move = complex(*message.move)
        self.move = move / abs(move) if abs(move) > 1 else move
        pressed = message.fire and not self.fire
        if message.taps is not None:
            pressed = pressed or message.taps > self.taps
            self.taps = message.taps
        if pressed:
            self.tapped_s = now_s
        self.seq, self.aim, self.fire, self.held_s = message.seq, message.aim, message.fire, 0.0
        self.reload = self.reload or message.reload

    def close_tick(self, tick_s: float) -> complex:
        """The direction held, summed over the tick's seconds."""
        self._count(tick_s)
        travel, self._travel, self._counted_s = self._travel, 0j, 0.0
        if self.held_s > limits.INPUT_HOLD_S + 1e-9:
            self.move, self.fire = 0j, False
        return travel

    def _count(self, until_s: float) -> None:
        span_s = until_s - self._counted_s
        left_s = limits.INPUT_HOLD_S - self.held_s
        if left_s > 0:
            self._travel += self.move * (span_s if span_s < left_s else left_s)
        self.held_s += span_s
        self._counted_s = until_s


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
