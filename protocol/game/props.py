"""The game file's kinds of prop, and its actions."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from rezhorde.protocol import limits
from rezhorde.protocol.game.art import FileName, Sprite
from rezhorde.protocol.game.sections import Amount, Color, Data, Glyph, Label, Metres, Seconds, Section, Sentence

Blocks = Literal["all", "players", "monsters", "none"]
USE_KEY = "e"
_TAKEN_KEYS = dict.fromkeys("wasd", "moves") | {"r": "reloads", USE_KEY: "uses a prop"}
_SPARE_KEYS = "qfgcvxzt"


class PropLook(Sprite):
    shape: Literal["crate", "door", "boards", "barrel", "machine", "turret", "rack", "zone"] = "crate"
    """The drawing in the browser HUD."""
    color: Color = "#b08d57"
    """Written as `#rrggbb`."""
    glyph: Glyph = "="
    """The one character in the terminal HUD."""
    lit: bool = True
    """Whether its lamps shine and its parts move."""
    sign: bool = False
    """Whether browsers show its prompt from afar, as a price tag. Phones show only what follows its last colon."""
    landmark: bool = False
    """Whether browsers point the way to it, as they do to a hunted prop."""


class PropKind(Section):
    title: Label | None = None
    """The name that players see; by default, its key."""
    size_m: Metres | Annotated[list[Metres], Field(min_length=2, max_length=2)] = 1.0
    """The side of a square, or `[width, height]`."""
    blocks: Blocks = "none"
    """Whose way it bars. Only `all` stops shots, projectiles and blasts too."""
    health: Amount = 0.0
    """With 0 it cannot be hurt. A broken one stays, but blocks nothing and is not hunted until it is healed."""
    hurt_by: Literal["monsters", "players", "all"] = "monsters"
    """A script can always hurt it."""
    hunted: bool = False
    """Whether it is on the roll call, so that monsters choose it as they would a player."""
    use: Sentence | None = None
    """The prompt. Without one it cannot be used."""
    look: PropLook = Field(default_factory=PropLook)
    sound: FileName | None = None
    """A sound file, played when one opens, shuts or breaks, and to whoever uses it."""
    data: Data = Field(default={})
    """Anything, for your own script and client. Each prop has a `data` of its own besides."""

    def size(self) -> tuple[float, float]:
        return (self.size_m[0], self.size_m[1]) if isinstance(self.size_m, list) else (self.size_m, self.size_m)

    def can_be_hurt_by(self, side: Literal["monsters", "players"]) -> bool:
        return self.health > 0 and self.hurt_by in (side, "all")


def _free_key(text: str) -> str:
    key = text.strip().lower()
    if key in _TAKEN_KEYS:
        raise ValueError(f"{key!r} {_TAKEN_KEYS[key]} in every game; choose another key")
    if key not in ("shift", "space") and not (len(key) == 1 and key.isascii() and key.isalnum()):
        raise ValueError("should be a letter, a digit, `shift` or `space`")
    return key


class Action(Section):
    title: Label | None = None
    """The name that players see; by default, its key in the table."""
    key: Annotated[str, AfterValidator(_free_key)] = ""
    """A letter, a digit, `shift` or `space`; by default, a spare letter. W, A, S, D, R and E are taken."""
    cooldown_s: Seconds = 0.0
    """How long after one use it is ready again."""


def _with_own_keys(actions: dict[str, Action]) -> dict[str, Action]:
    owners: dict[str, str] = {}
    for name, action in actions.items():
        if action.key and owners.setdefault(action.key, name) != name:
            raise ValueError(f"{owners[action.key]} and {name} both have the key {action.key!r}")
    spare = (key for key in _SPARE_KEYS if key not in owners)
    return {name: action.model_copy(update={"key": action.key or next(spare)}) for name, action in actions.items()}


Actions = Annotated[dict[Label, Action], Field(max_length=limits.ACTIONS), AfterValidator(_with_own_keys)]
