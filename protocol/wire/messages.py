"""Every MQTT message that a HUD sends or gets, declared once."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from rezhorde.protocol import limits
from rezhorde.protocol.game.props import Blocks
from rezhorde.protocol.wire.fields import LATEST_S, Count, Message, Real, Switch
from rezhorde.protocol.wire.post import Bye, Got, Post, Send


class Enter(Message):
    """Starts a run. During a run it does nothing, so repeat it until a view says `active`."""

    t: Literal["enter"] = "enter"


class Leave(Message):
    """Ends the run. While a room waits for everyone to be ready, it takes back an `enter`."""

    t: Literal["leave"] = "leave"


class Call(Message):
    """Asks for monsters. Every call gets an answer."""

    t: Literal["call"] = "call"
    seq: Count
    """Echoed in the answer. Repeating it inside the rate window repeats the answer."""


class Input(Message):
    """What the player holds down. It lapses after 0.5 s, so send it ten or more times a second."""

    t: Literal["input"] = "input"
    seq: Count
    """Echoed in views as `me.seq`."""
    move: Annotated[list[Real], Field(min_length=2, max_length=2)] = Field(default=[0.0, 0.0])
    """The direction `[x, y]`; longer than 1 counts as 1."""
    aim: Real = 0.0
    """Radians from +x toward +y."""
    fire: Switch = False
    """Whether the trigger is held."""
    taps: Count | None = None
    """A running count of trigger presses. A rise fires once, even if `fire` is false again."""
    reload: Switch = False
    """Reloads a part-empty gun."""
    ack: Count | None = None
    """The `tick` of the newest view read. A HUD that sends it gets fewer views when it falls behind."""
    seen_s: Annotated[float, Field(ge=0, le=LATEST_S)] | None = None
    """The game time that the HUD shows monsters at. Shots are judged against that moment, up to 0.25 s back."""
    presses: Annotated[list[Count], Field(max_length=1 + limits.ACTIONS, default_factory=list)]
    """Running counts: of presses of use, and then of each of the game's `actions` in order. Each rise is a press."""
    tally: Count = 0
    """Any number that names those counts. Choose a new one whenever they start again from 0."""
    props_seen: Count | None = None
    """The `revision` of the props that the HUD holds: 0 for the map's. Without it, views tell nothing of props."""


class Watch(Message):
    """Outside a run, centres views on another player. Repeat it until a view's `watching` agrees."""

    t: Literal["watch"] = "watch"
    player: Count | None = None
    """That player's `id`, or null for the office or the place of death."""


class Choose(Message):
    """Answers the choice on the view's `board`. Repeat it until the choice is gone."""

    t: Literal["choose"] = "choose"
    choice: Count
    """The choice's `id`."""
    option: Count
    """The option's position, from 0."""


class Reason(StrEnum):
    FULL = "full"
    TOO_SOON = "too_soon"
    NOT_ACTIVE = "not_active"
    NO_REZZER = "no_rezzer"
    PAUSED = "paused"
    QUIET = "quiet"


class Answer(Message):
    """The reply to a call."""

    t: Literal["answer"] = "answer"
    seq: Count
    """The call's `seq`."""
    monsters: list[int]
    """The ids of the monsters granted."""
    reason: str | None
    """Why there are none: `full`, `too_soon`, `not_active`, `no_rezzer`, `paused`, or `quiet` by a script's choice."""


class RollCall(Message):
    """The active players, from among whom monsters choose."""

    t: Literal["roll_call"] = "roll_call"
    players: list[str]
    """Their logins."""
    props: list[int] = Field(default=[])
    """The ids of the props that are hunted."""
    epoch: int
    """As in views."""
    tick: Count
    """When it was sent."""


class RunState(StrEnum):
    WAITING = "waiting"
    ACTIVE = "active"
    DEAD = "dead"


class Score(Message):
    """One player's part in a game that has ended."""

    id: int
    """As `me.id`."""
    name: str
    """Show it as text."""
    verified: bool
    """As in `team`."""
    kills: int
    """In their last run."""
    points: int
    """What the script awarded."""


class Outcome(Message):
    """How a game went for the whole team."""

    text: str | None
    """The script's words for it."""
    points: int
    """Everyone's together."""
    scores: list[Score]
    """Up to eight, best first."""


class Summary(Message):
    """A finished run."""

    survived_s: float
    """Its length in game time, less any time offline."""
    kills: int
    """Monsters slain."""
    cause: str
    """A kind's title, or `a blast`, `a trap`, `leaving`, `silence`, `the operator`, `a restart`, `the game`."""
    ranked: bool
    """Whether it counts for the high scores. A run of under a second does not, and is not stored."""
    rank: int | None = None
    """Its all-time place, once it is safely stored."""
    rank_today: int | None = None
    """Its place among today's runs."""
    points: int = 0
    """What the game's script awarded."""
    won: bool | None = None
    """How the game went, if its script ended it."""
    replay: str | None = None
    """The path of the page that shows the run again."""
    kept: bool = True
    """False while the server has no room to store it, so that a crash would lose it. Too short a run leaves it true."""
    outcome: Outcome | None = None
    """Once the script has ended the game that the run was part of."""


class Me(Message):
    """The player's own state."""

    id: int
    """The player's number in `avatars`, `events` and `team`."""
    state: Annotated[RunState, Field(strict=False)]
    """`waiting`, `active` or `dead`."""
    run: int
    """The number of the current or last run; 0 before the first, and after one that a restart has ended."""
    x: float
    """Metres. Outside a run, the centre of the view."""
    y: float
    """Metres, growing downward."""
    hp: float
    """Health."""
    ammo: int
    """Rounds in the gun."""
    reload_s: float
    """The time until the gun is loaded; 0 when it is."""
    kills: int
    """Kills in this run."""
    run_s: float
    """The length of this run."""
    speed_mps: float
    """The present top speed, for prediction."""
    flags: int
    """As in `avatars`."""
    seq: int
    """The last input applied."""
    held_s: float
    """How long that input had been applied when `x` and `y` were taken."""


class Mate(Message):
    """A player anywhere in the arena."""

    id: int
    """As `me.id`."""
    name: str
    """Chosen by the player: show it as text, never as markup."""
    state: Annotated[RunState, Field(strict=False)]
    """As `me.state`."""
    x: float
    """Metres."""
    y: float
    """Metres."""
    hp: float
    """Health."""
    kills: int
    """Kills in the current or last run."""
    verified: bool = False
    """Whether the host's own back end gave the name, with a ticket. Anyone can type the same one."""


class Kit(Message):
    """What can differ between players, in a game with a script or several weapons."""

    weapon: str
    """`gun`, or a key of the game's `weapons`."""
    shots_per_s: float
    """This player's rate of fire with it."""
    max_hp: float
    """Full health."""
    points: int
    """Points in the current or last run."""


class Counter(Message):
    """A figure that a script shows."""

    label: str
    """Show it as text."""
    value: str | float
    """A number, or words."""
    of: float | None
    """If given, draw `value` as a bar that is full at this."""


class Choice(Message):
    """A question that waits for this player."""

    id: int
    """For `choose`."""
    prompt: str
    """The question."""
    options: list[str]
    """Up to four answers."""


class Board(Message):
    """What a game's script shows this player."""

    banner: str | None
    """A line to show large."""
    counters: list[Counter]
    """Up to six."""
    choice: Choice | None
    """A question to answer."""


class Muster(Message):
    """A room's game that waits for everyone to `enter`."""

    ready: list[int]
    """The ids of those who have."""
    starts_in_s: float
    """It starts then at the latest, with those who are ready."""
    away: list[int] = Field(default=[])
    """The ids of those who have gone silent, and are waited for. `team` may no longer list them."""


_Slot = Annotated[int, Field(ge=0, lt=limits.PROPS)]
_Side = Annotated[float, Field(gt=0, le=limits.MAP_SIDE_M)]


class PropState(Message):
    """One prop as it is now."""

    slot: _Slot
    """Its place in the table of props. The map's have the first, in their order. A freed slot is used again."""
    id: int
    """The map's have their slot plus 1. No other is used twice."""
    kind: str
    """A key of the game's `props`."""
    name: str | None
    """As on the map."""
    x: Real
    """Its centre."""
    y: Real
    """Its centre."""
    w: _Side
    """Its width."""
    h: _Side
    """Its height."""
    hp: float
    """It is broken when this is 0 and `max_hp` is not."""
    max_hp: float
    """0 if it cannot be hurt."""
    blocks: Blocks
    """Whose way it bars while it is `solid`."""
    solid: bool
    """False once it is opened or broken."""
    use: str | None
    """Its prompt, if it can be used. Show it as text."""


class PropNews(Message):
    """What has become of props. Apply it if the revision that you hold is at least `since`, and below `revision`."""

    since: int
    """The revision that it follows."""
    revision: int
    """The one that it leads to. Send this as `props_seen`."""
    changed: list[PropState]
    """Each takes the place of what its slot held."""
    emptied: list[_Slot]
    """The slots that now hold nothing."""


class Refusal(Message):
    """Why the game's script keeps the player out of a run. The board's banner says it too."""

    id: int
    """Each refusal has its own. Stop repeating `enter` at one that you had not seen when you began."""
    text: str
    """Show it as text."""


class View(Message):
    """What one player sees. Each view is whole: a lost one costs nothing."""

    t: Literal["view"] = "view"
    epoch: int
    """Changes when the server restarts or changes game. Fetch the game again and forget all ids."""
    tick: Count
    """Rises within an epoch."""
    time_s: float
    """Game time."""
    due_at: float
    """When the tick was due, in Unix seconds on the server's clock."""
    roll_call_in_s: float
    """The time to the next roll call."""
    population: int
    """Monsters in the arena, ordered ones included."""
    paused: bool
    """Whether the operator has stopped game time."""
    me: Me
    """The player's own state."""
    monsters: bytes
    """Packed rows."""
    avatars: bytes
    """Packed rows, the player's own among them."""
    pickups: bytes
    """Packed rows."""
    events: bytes
    """Packed rows. Each is repeated for a quarter of a second: act on ids above the highest seen."""
    team: list[Mate] | None = None
    """About once a second: up to 48 players, people before bots, and those in a run first."""
    summary: Summary | None = None
    """Outside a run: how the last one went."""
    projectiles: bytes = b""
    """Packed rows, while there are any."""
    kit: Kit | None = None
    """Without it, the player has the game's `gun` and `player.health`."""
    board: Board | None = None
    """While a script shows something."""
    muster: Muster | None = None
    """While some are ready and wait for the others."""
    watching: int | None = None
    """The `id` that the last `watch` named."""
    prop_news: PropNews | None = None
    """Until an input's `props_seen` shows that the HUD has it."""
    cooldowns: dict[str, float] | None = None
    """The seconds left for each action that is not ready."""
    post: Post | None = None
    """When there is news in it; and once a second, or every ten until the game first uses it."""
    refusal: Refusal | None = None
    """For a few seconds after an `enter` that was refused."""


class ShutOut(Message):
    """The login is no longer welcome: it was kicked, or is cut off for flooding. Stop, or join again."""

    t: Literal["shut_out"] = "shut_out"
    reason: str = "unknown"
    """`kicked`, `flooding`, `room_closed`, `full` after a silence, `replaced` by a newer join, or `unknown`."""


class Dropped(Message):
    """Why the server dropped a message from this HUD. It is sent at most once a second."""

    t: Literal["dropped"] = "dropped"
    reason: str
    """`malformed`, `oversized` or `throttled`."""
    detail: str
    """The cause, in words for a programmer."""


class Slowed(Message):
    """Sent twice a second while this room needs more than its share of the server, so that its game runs slow."""

    t: Literal["slowed"] = "slowed"
    pace: float
    """Game seconds for each real second, lately. Views come that much less often."""


class Rezzed(Message):
    """For the load tester alone: monsters that now stand in the arena."""

    t: Literal["rezzed"] = "rezzed"
    rezzer: str
    ids: bytes


FromHud = Enter | Leave | Call | Input | Watch | Choose | Send | Got | Bye
ToHud = Answer | View | RollCall | ShutOut | Dropped | Slowed | Rezzed
