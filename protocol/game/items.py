"""The game file's weapons and pickups."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rezhorde.protocol import limits
from rezhorde.protocol.game.art import FileName, Sprite
from rezhorde.protocol.game.sections import (
    Amount,
    Color,
    Data,
    Glyph,
    Interval,
    Label,
    Metres,
    Seconds,
    Section,
    kind_key,
    overlay,
)

STARTING_GUN = "gun"


class Projectile(Section):
    """A strike or a shot flies, and can miss. It ends on the first body or wall that it meets."""

    speed_mps: Annotated[float, Field(ge=1, le=100)]
    radius_m: Annotated[float, Field(ge=0.05, le=2)] = 0.25
    look: Sprite = Field(default_factory=Sprite)


class Blast(Section):
    """A kind's hurts monsters and players when it dies. A weapon's hurts monsters where its shot ends."""

    radius_m: Metres
    damage: Amount
    effect: Annotated[Label, AfterValidator(kind_key)] | None = None
    """One of the game's `effects`, played where it goes off."""


class Gun(Section):
    title: Label | None = None
    """The name that players see; by default, its key."""
    damage: Amount = 12.0
    """What each pellet deals."""
    shots_per_s: Annotated[float, Field(gt=0, le=60)] = 4.0
    range_m: Annotated[float, Field(gt=0, le=200)] = 22.0
    rounds: Annotated[int, Field(ge=1, le=limits.ROUNDS)] = 12
    reload_s: Seconds = 1.5
    pellets: Annotated[int, Field(ge=1, le=32)] = 1
    spread_deg: Annotated[float, Field(ge=0, le=360)] = 0.0
    """The width of the fan. Several pellets fill it evenly, and a single one strays within it. 360 is a ring."""
    pierce: Annotated[int, Field(ge=0, le=32)] = 0
    """How many further bodies each pellet hits."""
    color: Color = "#ffd77a"
    """Its tracers'."""
    projectile: Projectile | None = None
    """Each pellet flies, as far as `range_m`, and does not pierce."""
    blast: Blast | None = None
    """Goes off where each pellet ends. It hurts monsters, and props that players can hurt."""
    sound: FileName | None = None
    """A sound file, played when it fires."""
    data: Data = Field(default={})
    """Anything, for your own script and client."""


class PickupLook(Sprite):
    shape: Literal["cross", "bolt", "ankh", "gun", "gem"] = "gem"
    color: Color = "#ffc857"
    glyph: Glyph = "?"


class Pickup(Section):
    effect: Literal["heal", "stun", "charm", "weapon", "none"] = "none"
    """`weapon` or `heal` if `weapon` or `health` is given. With `none`, only a script gives it meaning."""
    every_s: Seconds = 0.0
    """The mean time between two of these, per active player; 0 for none."""
    lies_s: Interval = 40.0
    """How long one lies on the floor."""
    health: Amount = 25.0
    """What `heal` gives."""
    radius_m: Metres = 12.0
    """How far `stun` reaches."""
    seconds: Seconds = 4.0
    """How long `stun` holds, or how long the thrall fights that `charm` raises from its holder's next kill."""
    strength: Annotated[float, Field(gt=0, le=100)] = 2.0
    """The thrall's damage, as a multiple of its kind's."""
    weapon: Label | None = None
    """The weapon that it equips."""
    title: Label | None = None
    """The name that players see; by default, its key."""
    note: Label | None = None
    """What players are told that it does."""
    look: PickupLook = Field(default_factory=PickupLook)
    sound: FileName | None = None
    """A sound file, played when it is taken."""
    data: Data = Field(default={})
    """Anything, for your own script and client."""

    @model_validator(mode="before")
    @classmethod
    def _infer_effect(cls, fields: Any) -> Any:
        if not isinstance(fields, dict) or "effect" in fields:
            return fields
        return {"effect": "weapon" if "weapon" in fields else "heal" if "health" in fields else "none"} | fields


# Every game has these three first, as protocol 1's pickup types 0, 1 and 2.
_STOCK_PICKUPS: dict[str, dict[str, Any]] = {
    "medkit": {"effect": "heal", "note": "heals", "look": {"shape": "cross", "color": "#ff6b6b", "glyph": "+"}},
    "stun": {
        "effect": "stun",
        "title": "stun burst",
        "note": "freezes all near",
        "look": {"shape": "bolt", "color": "#6be4ff", "glyph": "*"},
    },
    "charm": {
        "effect": "charm",
        "seconds": 25.0,
        "note": "your next kill fights for you",
        "look": {"shape": "ankh", "color": "#7dffa8", "glyph": "&"},
    },
}


class _Pickups(dict[str, Pickup]):
    """The stock ones can also be read as attributes, as in `pickups.medkit`."""

    def __getattr__(self, name: str) -> Pickup:
        if name not in _STOCK_PICKUPS:
            raise AttributeError(name)
        return self[name]


Pickups = Annotated[
    dict[Label, Pickup],
    Field(max_length=limits.PICKUP_TYPES),
    BeforeValidator(lambda given: overlay(_STOCK_PICKUPS, given) if isinstance(given, dict) else given),
    AfterValidator(_Pickups),
]
