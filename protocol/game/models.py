"""The models of a game file. Their descriptions become the JSON Schema that editors show."""

import math
import unicodedata
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from rezhorde.protocol import limits
from rezhorde.protocol.text import clean_text

Label = Annotated[str, Field(min_length=1, max_length=40), AfterValidator(clean_text)]
Sentence = Annotated[str, Field(min_length=1, max_length=120), AfterValidator(clean_text)]
Seconds = Annotated[float, Field(ge=0, le=3600)]
Interval = Annotated[float, Field(ge=0.01, le=3600)]
Metres = Annotated[float, Field(gt=0, le=limits.MAP_SIDE_M)]
Coordinate = Annotated[float, Field(ge=-limits.MAP_SIDE_M, le=limits.MAP_SIDE_M)]
Amount = Annotated[float, Field(ge=0, le=1e6)]
Health = Annotated[float, Field(gt=0, le=1e6)]
Share = Annotated[float, Field(ge=0, le=1)]
Speed = Annotated[float, Field(ge=0, le=30)]
Shape = Literal["shambler", "bones", "wrapped", "claw", "ghost", "slab", "bat", "spider", "blob", "star"]
CHASE = "chase"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True)


class Words(Section):
    """What the HUDs call things. A game does not inherit a built-in game's words."""

    title: Label | None = None
    """The heading of its pages; by default, its name."""
    intro: Sentence | None = None
    """A line under the title."""
    goal: Label = "Last as long as you can"
    """The heading before a first run."""
    enter: Label = "Start a run"
    """The button that starts one."""
    office: Label = "lobby"
    """The room where players wait."""


class Rules(Section):
    call_interval_s: Interval = 6.0
    """How often an active player's HUD calls for monsters."""
    call_jitter: Annotated[float, Field(ge=0, le=0.5)] = 0.1
    """The share by which HUDs vary the call interval."""
    call_window: Share = 0.8
    """A player is granted at most one call in this share of the call interval."""
    roll_call_s: Interval = 6.0
    """How often the list of active players is broadcast."""
    silence_s: Annotated[float, Field(ge=1, le=3600)] = 15.0
    """A run ends after this long without any message from its HUD."""
    order_timeout_s: Annotated[float, Field(ge=0.5, le=30)] = 5.0
    """An order that is not rezzed in this time frees its slot."""
    rez_clearance_m: Annotated[float, Field(ge=0, le=100)] = 8.0
    """No monster is rezzed this close to an avatar, unless players leave no other place."""
    sense_range_m: Annotated[float, Field(ge=1, le=200)] = 40.0
    """How far monsters scan for avatars."""
    idle_removal_s: Seconds = 60.0
    """While the cap is full, monsters without a target that they can reach for this long are removed."""
    nap_s: Annotated[float, Field(ge=0.1, le=2)] = 1.0
    """How often a sleeping monster thinks."""
    wake_s: Seconds = 3.0
    """How long damage keeps a monster awake."""
    guard_hold_s: Seconds = 0.5
    """How long a hurt monster keeps the warden that it found."""
    separate_crowds: bool = True
    """Whether hunters push apart where they overlap."""
    view_radius_m: Annotated[float, Field(ge=1, le=200)] = 40.0
    """How far a HUD sees."""
    view_every_ticks: Annotated[int, Field(ge=1, le=20)] = 1
    """HUDs get a view on every n-th tick."""
    protection_s: Seconds = 0.0
    """How long a player takes no damage after entering."""
    reset_s: Seconds = 0.0
    """After a run, an empty arena is cleared this much later, or when someone enters; 0 for never."""
    monster_lifetime_s: Seconds = 0.0
    """Monsters vanish this long after they are rezzed; 0 for never."""
    ranked: bool = True
    """Whether runs count for the high scores."""
    ranked_call_share: Share = 0.7
    """A run is ranked only if its HUD made this share of the calls due."""


class PlayerStats(Section):
    health: Health = 100.0
    speed_mps: Speed = 6.0


class Bots(Section):
    """How the server treats the bots that it lends logins to."""

    invulnerable: bool = False
    """Whether they take no damage."""
    views: bool = True
    """Whether they get views."""


class Gun(Section):
    damage: Amount = 12.0
    shots_per_s: Annotated[float, Field(gt=0, le=60)] = 4.0
    range_m: Annotated[float, Field(gt=0, le=200)] = 22.0
    rounds: Annotated[int, Field(ge=1, le=10_000)] = 12
    reload_s: Seconds = 1.5


class Ramp(Section):
    """What new monsters gain per minute of the oldest run in progress."""

    health_per_min: Annotated[float, Field(ge=0, le=10)] = 0.0
    speed_per_min: Share = 0.0


class Drop(Section):
    every_s: Seconds = 0.0
    """The mean time between two of these, per active player; 0 for none."""
    lies_s: Interval = 40.0
    """How long one lies on the floor."""


class Medkit(Drop):
    health: Amount = 25.0


class StunBurst(Drop):
    radius_m: Metres = 12.0
    seconds: Seconds = 4.0


class Charm(Drop):
    """Raises its holder's next kill as a thrall."""

    seconds: Interval = 25.0
    """How long the thrall fights."""
    strength: Annotated[float, Field(gt=0, le=100)] = 2.0
    """The thrall's damage, as a multiple of its kind's."""


class Pickups(Section):
    medkit: Medkit = Field(default_factory=Medkit)
    stun: StunBurst = Field(default_factory=StunBurst)
    charm: Charm = Field(default_factory=Charm)


class Blast(Section):
    """Hurts every monster and player in range when this monster dies."""

    radius_m: Metres
    damage: Amount


class Slow(Section):
    """A strike takes this share off the player's speed."""

    share: Share
    seconds: Seconds


class Guard(Section):
    """Takes a share of every hit on an ally in range."""

    radius_m: Metres = 15.0
    share: Share = 0.5


def _one_character(text: str) -> str:
    if len(glyph := clean_text(text)) != 1:
        raise ValueError("should be one character")
    return glyph


class Look(Section):
    shape: Shape = "blob"
    """The silhouette in the browser HUD."""
    color: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] = "#c0c0c0"
    """Written as `#rrggbb`."""
    glyph: Annotated[str, AfterValidator(_one_character)] = "m"
    """The one character in the terminal HUD."""


class Kind(Section):
    health: Health
    speed_mps: Speed
    damage: Amount
    cooldown_s: Interval
    """The time between two strikes."""
    title: Label | None = None
    """The name that players see; by default, the kind's key."""
    note: Label | None = None
    """What the bestiary says of it; by default, its main trait."""
    weight: Amount = 10.0
    """How likely a call yields this kind, against the others' weights; 0 for never."""
    from_s: Seconds = 0.0
    """Calls yield this kind once the oldest run in progress has lasted this long."""
    targeting: Literal["nearest", "lock"] = "nearest"
    """`nearest` keeps choosing; `lock` pursues its first target until that run ends."""
    behaviour: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")] = CHASE
    """`chase`, or the name of a function in the rezzers' --behaviours file."""
    radius_m: Annotated[float, Field(ge=0.1, le=2)] = 0.5
    reach_m: Annotated[float, Field(ge=0.5, le=50)] = 1.5
    crosses_walls: bool = False
    heal_share: Annotated[float, Field(ge=0, le=10)] = 0.0
    """The share of a strike's damage that the monster regains."""
    blast: Blast | None = None
    slow: Slow | None = None
    guard: Guard | None = None
    look: Look = Field(default_factory=Look)


class Spot(Section):
    x: Coordinate
    y: Coordinate


class Rect(Spot):
    """`x` and `y` are the top left corner, in metres; y grows downward."""

    w: Metres
    h: Metres


class Wall(Rect):
    look: Literal["wall", "pillar", "car"] = "wall"


class Trap(Rect):
    damage: Amount = 15.0
    every_s: Annotated[float, Field(ge=0.2, le=3600)] = 2.0
    """The trap hurts everything on it this often."""


class Map(Section):
    width_m: Annotated[float, Field(ge=4, le=limits.MAP_SIDE_M)]
    height_m: Annotated[float, Field(ge=4, le=limits.MAP_SIDE_M)]
    walls: list[Wall] = Field(default=[], max_length=limits.WALLS)
    pads: list[Rect] = Field(default=[], max_length=limits.PADS)
    """Where monsters are rezzed."""
    pad_grid_m: Annotated[float, Field(ge=0, le=limits.MAP_SIDE_M)] = 0.0
    """Covers the whole map with square pads of this side; 0 for none."""
    traps: list[Trap] = Field(default=[], max_length=limits.TRAPS)
    entrances: list[Spot] = Field(default=[], max_length=256)
    """Where runs begin; without any, anywhere free."""
    office: Rect | None = None
    """The closed room where players wait."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not self.pads and not self.pad_grid_m:
            raise ValueError("has no pads: list some under `pads`, or set `pad_grid_m`")
        side = self.pad_grid_m
        if side and (side < 1 or math.ceil(self.width_m / side) * math.ceil(self.height_m / side) > limits.PADS):
            raise ValueError(f"`pad_grid_m` is too fine: pads are at least 1 m wide and at most {limits.PADS}")
        if (self.walls or self.office) and self.width_m * self.height_m > limits.WALLED_AREA_M2:
            raise ValueError(f"a map with walls covers at most {limits.WALLED_AREA_M2:.0f} square metres")
        return self


class Game(Section):
    name: Label
    """Each name has its own high-score table."""
    tick_hz: Annotated[int, Field(ge=5, le=60)] = 20
    cap: Annotated[int, Field(ge=1, le=limits.CAP)] = 240
    """The most monsters at once, ordered ones included."""
    words: Words = Field(default_factory=Words)
    rules: Rules = Field(default_factory=Rules)
    player: PlayerStats = Field(default_factory=PlayerStats)
    bots: Bots = Field(default_factory=Bots)
    gun: Gun = Field(default_factory=Gun)
    ramp: Ramp = Field(default_factory=Ramp)
    pickups: Pickups = Field(default_factory=Pickups)
    kinds: dict[Label, Kind] = Field(min_length=1, max_length=limits.KINDS)
    """On the wire a kind is its position in this table, from 0."""
    map: Map

    @model_validator(mode="after")
    def _has_a_first_monster(self) -> Self:
        if not any(kind.weight and not kind.from_s for kind in self.kinds.values()):
            raise ValueError("no kind can answer the first call: give one a `weight` above 0 and `from_s` = 0")
        return self

    def titles(self) -> list[str]:
        return [kind.title or name.replace("_", " ") for name, kind in self.kinds.items()]

    def behaviours(self) -> set[str]:
        """The custom behaviours that a rezzer must have."""
        return {kind.behaviour for kind in self.kinds.values()} - {CHASE}


def kind_key(name: str) -> str:
    """The one spelling of a kind's name, whatever its letter case, accents' encoding or word gaps."""
    return unicodedata.normalize("NFC", name.strip().lower()).replace(" ", "_").replace("-", "_")
