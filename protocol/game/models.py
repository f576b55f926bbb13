"""A game file as a whole. The descriptions here and in its parts become the JSON Schema that editors show."""

from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rezhorde.protocol import limits
from rezhorde.protocol.game.art import Effect, Sprite
from rezhorde.protocol.game.items import STARTING_GUN, Gun, Pickup, Pickups
from rezhorde.protocol.game.maps import Map
from rezhorde.protocol.game.monsters import CHASE, Kind, Ramp
from rezhorde.protocol.game.options import Option
from rezhorde.protocol.game.props import Actions, PropKind
from rezhorde.protocol.game.sections import (
    DERIVED,
    Health,
    Interval,
    Label,
    Seconds,
    Section,
    Sentence,
    Share,
    Speed,
    kind_key,
)
from rezhorde.protocol.text import suggest

# No behaviour can have this name.
PROPS = "[props]"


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
    help: list[Sentence] = Field(default=[], max_length=limits.HELP_LINES)
    """Lines for the page's Help, on the game's own rules."""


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
    step_s: Annotated[float, Field(ge=0, le=0.25)] = 0.0
    """Monsters choose a step this often, and glide along it; 0 is every tick. Not inherited from a built-in game."""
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
    return_s: Seconds = 30.0
    """Whoever leaves a game that goes on, or drops out, comes back as they left for this long."""
    keep_points: bool = False
    """Whether they come back with their points too. The later run then takes the earlier one's place in the scores."""
    reset_s: Seconds = 0.0
    """After a run, an empty arena is cleared this much later, or when someone enters; 0 for never."""
    monster_lifetime_s: Seconds = 0.0
    """Monsters vanish this long after they are rezzed; 0 for never."""
    ranked: bool = True
    """Whether runs count for the high scores."""
    start_together: bool = False
    """In a private room, the first runs begin when all who are there have asked to enter."""
    max_players: Annotated[int, Field(ge=1, le=limits.PLAYERS)] | None = None
    """The seats in a room, in a run or not; by default 16, and 2,000 in the main room."""
    rank_by: Literal["survival", "points"] = "survival"
    """What orders the high scores, and what the page counts during a run. Only a script awards points."""
    ranked_call_share: Share = 0.7
    """A run is ranked only if its HUD made this share of the calls due."""


class PlayerStats(Section):
    health: Health = 100.0
    speed_mps: Speed = 6.0
    look: Sprite = Field(default_factory=Sprite)


class Bots(Section):
    """How the server treats the bots that it lends logins to."""

    invulnerable: bool = False
    """Whether they take no damage."""
    views: bool = True
    """Whether they get views."""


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
    weapons: dict[Label, Gun] = Field(default={}, max_length=limits.WEAPONS)
    """More weapons, with the keys of `gun`, for pickups and scripts to hand out."""
    ramp: Ramp = Field(default_factory=Ramp)
    pickups: Pickups = Field(default={}, validate_default=True)
    """`medkit`, `stun`, `charm` and your own. On the wire a type is its position in this table, from 0."""
    kinds: dict[Label, Kind] = Field(min_length=1, max_length=limits.KINDS)
    """On the wire a kind is its position in this table, from 0."""
    props: dict[Label, PropKind] = Field(default={}, max_length=limits.PROP_KINDS)
    """The kinds of prop, for the map and for scripts to place."""
    actions: Actions = Field(default={})
    """The game's own buttons. A script gives them meaning."""
    options: dict[Label, Option] = Field(default={}, max_length=limits.OPTIONS)
    """What whoever opens a room may choose. A script reads them."""
    effects: dict[Label, Effect] = Field(default={}, max_length=limits.EFFECTS)
    """Sights and sounds, for scripts and blasts to play. On the wire one is its position in this table, from 0."""
    map: Map
    art: Annotated[dict[str, str], DERIVED] = Field(default={})
    """From the name of each picture and sound to its path on the server, which changes whenever the file does."""

    @model_validator(mode="after")
    def _has_a_first_monster(self) -> Self:
        if not any(kind.weight and not kind.from_s for kind in self.kinds.values()):
            raise ValueError("no kind can answer the first call: give one a `weight` above 0 and `from_s` = 0")
        return self

    @model_validator(mode="after")
    def _names_its_weapons(self) -> Self:
        if STARTING_GUN in self.weapons:
            raise ValueError(f"weapons.{STARTING_GUN}: that name is the starting weapon's, which is set under [gun]")
        for name, pickup in self.pickups.items():
            if pickup.effect == "weapon" and kind_key(pickup.weapon or "") not in self.guns():
                raise ValueError(f"pickups.{name}.weapon: should be one of {', '.join(self.guns())}")
        return self

    @model_validator(mode="after")
    def _names_its_props(self) -> Self:
        for number, prop in enumerate(self.map.props):
            if prop.kind not in self.props:
                hint = suggest(prop.kind, self.props)
                raise ValueError(f"map.props[{number}].kind: there is no [props.{prop.kind}]{hint}")
        blocking = any(kind.blocks != "none" for kind in self.props.values())
        if blocking and self.map.width_m * self.map.height_m > limits.WALLED_AREA_M2:
            raise ValueError(f"map: with props that block, it covers at most {limits.WALLED_AREA_M2:.0f} square metres")
        return self

    @model_validator(mode="after")
    def _names_its_effects(self) -> Self:
        owners: dict[str, Gun | Kind] = {"gun": self.gun}
        owners |= {f"weapons.{name}": gun for name, gun in self.weapons.items()}
        owners |= {f"kinds.{name}": kind for name, kind in self.kinds.items()}
        for key, owner in owners.items():
            effect = owner.blast.effect if owner.blast else None
            if effect and effect not in self.effects:
                raise ValueError(f"{key}.blast.effect: there is no [effects.{effect}]{suggest(effect, self.effects)}")
        return self

    def step_ticks(self) -> int:
        """Rezzers get a scan, and take a step, once in so many ticks."""
        return max(1, int(round(self.rules.step_s * self.tick_hz, 6)))

    def guns(self) -> dict[str, Gun]:
        return {STARTING_GUN: self.gun} | self.weapons

    def tables_with_data(self) -> dict[str, Mapping[str, Kind | Gun | Pickup | PropKind | Effect]]:
        return {
            "kinds": self.kinds,
            "weapons": self.guns(),
            "pickups": self.pickups,
            "props": self.props,
            "effects": self.effects,
        }

    def titles(self) -> list[str]:
        return [kind.title or name.replace("_", " ") for name, kind in self.kinds.items()]

    def behaviours(self) -> set[str]:
        """The custom behaviours that a rezzer must have."""
        return {kind.behaviour for kind in self.kinds.values()} - {CHASE}

    def needs(self) -> set[str]:
        """All that a rezzer must be able to do: those behaviours, and props if there are any."""
        return self.behaviours() | {PROPS} if self.props else self.behaviours()
