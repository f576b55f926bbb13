"""The game file's kinds of monster."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from rezhorde.protocol.game.art import FileName, Sprite
from rezhorde.protocol.game.items import Blast, Projectile
from rezhorde.protocol.game.sections import (
    Amount,
    Color,
    Data,
    Glyph,
    Health,
    Interval,
    Label,
    Metres,
    Seconds,
    Section,
    Share,
    Speed,
)

Shape = Literal["shambler", "bones", "wrapped", "claw", "ghost", "slab", "bat", "spider", "blob", "star"]
CHASE = "chase"
_THROW_M = 10.0


class Ramp(Section):
    """What new monsters gain per minute of the oldest run in progress."""

    health_per_min: Annotated[float, Field(ge=0, le=10)] = 0.0
    speed_per_min: Share = 0.0


class Slow(Section):
    """A strike takes this share off the player's speed."""

    share: Share
    seconds: Seconds


class Guard(Section):
    """Takes a share of every hit on an ally in range."""

    radius_m: Metres = 15.0
    share: Share = 0.5


class Look(Sprite):
    shape: Shape = "blob"
    """The silhouette in the browser HUD."""
    color: Color = "#c0c0c0"
    """Written as `#rrggbb`."""
    glyph: Glyph = "m"
    """The one character in the terminal HUD."""
    ornament: Literal["none", "horns", "halo", "sac"] = "none"
    """Drawn on the silhouette."""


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
    hunts: Literal["all", "players", "props"] = "all"
    """With `props` it goes for a hunted prop at any distance, and for players only while there is none."""
    behaviour: Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}$")] = CHASE
    """`chase`, or the name of a function in the rezzers' --behaviours file."""
    radius_m: Annotated[float, Field(ge=0.1, le=2)] = 0.5
    reach_m: Annotated[float, Field(ge=0.5, le=50)] = 1.5
    """How far it strikes; by default 10 with a projectile."""
    crosses_walls: bool = False
    heal_share: Annotated[float, Field(ge=0, le=10)] = 0.0
    """The share of a strike's damage that the monster regains."""
    blast: Blast | None = None
    slow: Slow | None = None
    guard: Guard | None = None
    projectile: Projectile | None = None
    look: Look = Field(default_factory=Look)
    sound: FileName | None = None
    """A sound file, played when one dies."""
    data: Data = Field(default={})
    """Anything, for your own script and client."""

    @model_validator(mode="before")
    @classmethod
    def _throw_from_afar(cls, fields: Any) -> Any:
        return {"reach_m": _THROW_M} | fields if isinstance(fields, dict) and fields.get("projectile") else fields
