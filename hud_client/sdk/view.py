"""A view as a program wants it: plain rows, unpacked only when asked for."""

from functools import cached_property
from typing import NamedTuple

from rezhorde.hud_client.sdk.wishes import is_ready
from rezhorde.protocol.game.items import Gun
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.wire import arrays, messages
from rezhorde.protocol.wire.arrays import AvatarFlag, EventType, Flag, Records, unpack


class Monster(NamedTuple):
    id: int
    kind: str
    x: float
    y: float
    health: float
    """From 0 to 1."""
    asleep: bool
    waking: bool
    stunned: bool
    thrall: bool
    locked_on_you: bool


class Avatar(NamedTuple):
    id: int
    x: float
    y: float
    aim: float
    health: float
    """From 0 to 1."""
    waiting: bool


class Pickup(NamedTuple):
    id: int
    type: str
    x: float
    y: float


class Projectile(NamedTuple):
    id: int
    kind: str
    """The kind of monster that threw it, or the weapon that fired it."""
    x: float
    y: float
    vx: float
    vy: float


class Event(NamedTuple):
    """docs/protocol.md says what each field means for each type."""

    id: int
    type: str
    x: float
    y: float
    x2: float
    y2: float
    amount: float
    amount2: float
    player: int
    monster: int
    kind: str | None


_EVENTS = {member.value: member.name.lower() for member in EventType}
_MONSTER_FLAGS = (Flag.ASLEEP, Flag.WAKING, Flag.STUNNED, Flag.THRALL, Flag.LOCKED_ON_YOU)


class View:
    """What one player sees at one tick."""

    def __init__(
        self, message: messages.View, game: Game, team: list[messages.Mate], props: Props | None = None
    ) -> None:
        self._message = message
        self._game = game
        self._kinds = dict(enumerate(game.kinds))
        self.kit = message.kit
        self.board = message.board
        self.muster = message.muster
        self.refusal = message.refusal
        self.watching = message.watching
        self.me = message.me
        self.summary = message.summary
        self.team = team
        self.tick = message.tick
        self.time_s = message.time_s
        self.paused = message.paused
        self.roll_call_in_s = message.roll_call_in_s
        self.population = message.population
        self.cooldowns = message.cooldowns or {}
        """The seconds left for each action that is not ready."""
        self.props: list[messages.PropState] = list(props or ())
        """All on the map, in sight or not, oldest first."""
        self.usable: messages.PropState | None = None
        """The prop that `use` would use from here."""
        if props and props.slots and self.active and not self.me.flags & AvatarFlag.DOWN:
            self.usable = props.usable_from(complex(self.me.x, self.me.y))

    @property
    def active(self) -> bool:
        return self.me.state is messages.RunState.ACTIVE

    @property
    def ready(self) -> bool:
        """Whether the player has asked to enter, and the room waits for the others."""
        return is_ready(self._message)

    @cached_property
    def monsters(self) -> list[Monster]:
        return [
            Monster(number, self._kinds.get(kind, "?"), x, y, health / 255, *(bool(flags & f) for f in _MONSTER_FLAGS))
            for number, x, y, kind, health, flags in unpack(self._message.monsters, arrays.MONSTER).tolist()
        ]

    @cached_property
    def avatars(self) -> list[Avatar]:
        return [
            Avatar(number, x, y, aim, health / 255, bool(flags & AvatarFlag.WAITING))
            for number, x, y, aim, health, flags in unpack(self._message.avatars, arrays.AVATAR).tolist()
        ]

    @cached_property
    def pickups(self) -> list[Pickup]:
        rows = unpack(self._message.pickups, arrays.PICKUP).tolist()
        names = dict(enumerate(self._game.pickups))
        return [Pickup(number, names.get(what, "?"), x, y) for number, x, y, what in rows]

    @property
    def gun(self) -> Gun:
        """The weapon that the player holds."""
        return self._game.weapons.get(self.kit.weapon if self.kit else "", self._game.gun)

    @cached_property
    def projectiles(self) -> list[Projectile]:
        rows = unpack(self._message.projectiles, arrays.PROJECTILE).tolist()
        names = self._kinds | dict(enumerate(self._game.guns(), arrays.GUN_KIND))
        return [Projectile(number, names.get(kind, "?"), *flight) for number, *flight, kind in rows]

    @cached_property
    def down(self) -> set[int]:
        """The ids of the avatars in sight that wait to be revived."""
        rows = unpack(self._message.avatars, arrays.AVATAR)
        return set(rows["id"][(rows["flags"] & AvatarFlag.DOWN) != 0].tolist())


def events_of(rows: Records, game: Game) -> list[Event]:
    if not len(rows):
        return []
    kinds = dict(enumerate(game.kinds))
    others = {EventType.PICKUP: dict(enumerate(game.pickups)), EventType.SHOT: dict(enumerate(game.weapons))}
    others[EventType.PROP_HIT] = others[EventType.PROP_BREAK] = dict(enumerate(game.props))
    others[EventType.BLAST] = dict(enumerate(game.guns(), arrays.GUN_KIND))
    return [
        Event._make((number, _EVENTS.get(what, "?"), *rest, others.get(what, kinds).get(kind)))
        for number, *rest, what, kind in sorted(rows.tolist())
    ]
