"""One player: their current or last run, and their HUD's state."""

import math
from dataclasses import dataclass, field

from rezhorde.protocol import limits
from rezhorde.protocol.game.items import STARTING_GUN
from rezhorde.protocol.wire.arrays import AvatarFlag
from rezhorde.protocol.wire.messages import Choice, Counter, Refusal, RunState, Summary
from rezhorde.server.allowance import Allowance
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.state.controls import Controls
from rezhorde.server.core.state.postbox import Delivery, Postbox
from rezhorde.server.core.state.saving import Unsaved
from rezhorde.server.core.state.throttle import ViewThrottle

# Looking a member up in its enum costs as much as the rest of `active`.
_ACTIVE = RunState.ACTIVE


@dataclass(slots=True)
class Run:
    number: int = 0
    epoch: int = 0
    """The epoch in which it began. With its number, that names it for good."""
    started_s: float = 0.0
    offline_s: float = 0.0
    """Time in which its HUD was gone, which is neither scored nor owed calls for."""
    left_s: float = -math.inf
    """When it ended, if it did so with the player alive."""
    kills: int = 0
    points: int = 0
    calls: int = 0
    earlier_s: float = 0.0
    """The length of the earlier runs whose points it carries."""
    supersedes: tuple[int, int] | None = None
    """The epoch and number of the last of those runs that was ranked."""
    counted_call_s: float = -math.inf

    hp: float = 0.0
    max_hp: float = 1.0
    speed_mps: float = 0.0
    down: bool = False
    """Still in the run, but neither acting nor hunted, until a script revives them."""
    protected_until_s: float = 0.0
    slows: dict[float, float] = field(default_factory=dict)
    """When each slow ends, by the share of speed that it takes."""
    charm: str | None = None
    """The pickup that will raise their next kill."""
    choice: Choice | None = None
    later_choices: list[Choice] = field(default_factory=list)
    counters: dict[str, Counter] = field(default_factory=dict)
    """Those that a script shows to this player alone."""

    ready_s: dict[str, float] = field(default_factory=dict)
    """When each action's cooldown ends."""
    touching: list[int] = field(default_factory=list)
    """The ids of the props that they stand in."""

    weapon: str = STARTING_GUN
    damage_factor: float = 1.0
    rate_factor: float = 1.0
    ammo: int = 0
    next_shot_s: float = -math.inf
    loaded_s: float = -math.inf

    @property
    def clock_zero_s(self) -> float:
        """The time that its player's clock counts from. Time offline moves it on."""
        return self.started_s + self.offline_s

    def flags(self, now_s: float) -> int:
        flags = AvatarFlag.PROTECTED if now_s < self.protected_until_s else 0
        if self.slows and self._slow_share(now_s):
            flags |= AvatarFlag.SLOWED
        if self.charm:
            flags |= AvatarFlag.CHARMED
        return flags | AvatarFlag.DOWN if self.down else flags

    def present_speed_mps(self, now_s: float) -> float:
        if self.down:
            return 0.0
        return self.speed_mps * (1 - self._slow_share(now_s)) if self.slows else self.speed_mps

    def _slow_share(self, now_s: float) -> float:
        """Of slows that overlap, the strongest holds until it ends."""
        return max((share for share, until_s in self.slows.items() if now_s < until_s), default=0.0)


@dataclass(slots=True)
class Player:
    identity: Identity
    number: int
    at: complex
    heard_s: float
    listening: bool = False
    """Whether a HUD has spoken lately, and so gets views."""
    present: bool = False
    """Whether they have joined, and not parted since."""
    state: RunState = RunState.WAITING
    run: Run = field(default_factory=Run)
    summary: Summary | None = None
    ended_s: float = -math.inf
    watching: int | None = None
    granted_s: float = -math.inf
    postbox: Postbox = field(default_factory=Postbox)

    controls: Unsaved[Controls] = field(init=False)
    allowance: Unsaved[Allowance] = field(init=False)
    entries: Unsaved[Allowance] = field(init=False)
    """Its clock is the tick."""
    view_throttle: Unsaved[ViewThrottle] = field(init=False)
    answers: Unsaved[dict[int, tuple[float, bytes]]] = field(init=False)
    """Answers inside the rate window by `seq`, oldest first, each with its time."""
    delivery: Unsaved[Delivery] = field(init=False)
    refusal: Unsaved[tuple[Refusal, float] | None] = field(init=False)
    """Why the script last kept them out of a run, and until when that shows."""
    team_due_tick: Unsaved[int] = field(init=False)
    complaint_due_tick: Unsaved[int] = field(init=False)

    @property
    def active(self) -> bool:
        return self.state is _ACTIVE

    def connect(self, tick: int, tick_hz: int, returning: bool) -> None:
        """Start afresh with their HUD. One that is `returning` has been counting taps all along."""
        self.controls = Controls(taps=None, tallies=None) if returning else Controls()
        self.allowance = Allowance(limits.HUD_MESSAGES_PER_S, limits.HUD_MESSAGE_BURST, tick / tick_hz)
        self.entries = Allowance(1, limits.ENTER_BURST, tick)
        self.view_throttle = ViewThrottle(tick_hz)
        self.answers = {}
        self.delivery = Delivery(Allowance(limits.SENT_PER_S, limits.SENT_BURST, tick / tick_hz))
        self.refusal = None
        self.team_due_tick = self.complaint_due_tick = 0
