"""The bodies of the HTTP requests and replies that more than one process handles."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Bots, Game
from rezhorde.protocol.game.options import Chosen, Option
from rezhorde.protocol.text import clean_name
from rezhorde.protocol.wire.fields import Message
from rezhorde.protocol.wire.messages import RollCall

Encoding = Literal["msgpack", "json", "compact"]
Text = Annotated[str, Field(max_length=256)]
Name = Annotated[str, AfterValidator(clean_name)]


# On the wire a login is called `player`, even a rezzer's.
_AS_PLAYER = Field(validation_alias="player", serialization_alias="player")


class Resumable(Message, validate_by_name=True, serialize_by_alias=True):
    """A join that may show a login from before, to keep it."""

    login: Annotated[Text | None, _AS_PLAYER] = None
    password: Text | None = None


class Join(Resumable):
    name: Name
    code: Text | None = None
    room: Text | None = None
    ticket: Text | None = None
    encoding: Encoding = "msgpack"

    @model_validator(mode="before")
    @classmethod
    def _a_ticket_brings_the_name(cls, fields: object) -> object:
        return fields | {"name": "guest"} if isinstance(fields, dict) and fields.get("ticket") else fields


class BrokerAddress(Message):
    host: str
    port: int
    tls: bool = False

    @classmethod
    def parse(cls, url: str) -> "BrokerAddress":
        parts = urlsplit(url if "://" in url else f"mqtt://{url}")
        if parts.scheme not in ("mqtt", "mqtts") or not parts.hostname:
            raise ValueError("should look like mqtt://host:1883 or mqtts://host:8883")
        tls = parts.scheme == "mqtts"
        return cls(host=parts.hostname, port=parts.port or (8883 if tls else 1883), tls=tls)


class Credentials(Message, validate_by_name=True, serialize_by_alias=True):
    """A login, and the ways to the broker."""

    protocol: int = limits.PROTOCOL_VERSION
    login: Annotated[str, _AS_PLAYER]
    password: str = Field(repr=False)
    mqtt: BrokerAddress
    ws_url: str
    direct_ws_url: str | None = None
    """The broker's own WebSocket listener. It costs the host less than `ws_url`, but a firewall may be in the way."""
    transport: Literal["tcp", "websocket"] = "tcp"
    """The way in that the host means clients to use."""


class HudTopics(Message):
    send: str
    receive: str
    roll_call: str


class PlayerCredentials(Credentials):
    name: str
    topics: HudTopics
    room: str | None = None


class GameInfo(Game):
    """The reply of /api/game: the game, and what a HUD needs to know beside it."""

    protocol: int = limits.PROTOCOL_VERSION
    epoch: int
    kind_names: list[str]
    body_radius_m: float
    needs_code: bool
    needs_ticket: bool = False
    room_options: Chosen = Field(default={})
    """What was chosen for this room, of the game's `options`."""


class Offer(Message):
    """A game that a room may play."""

    game: str
    title: str
    options: dict[str, Option]


class ListedRoom(Message):
    room: str
    game: str
    options: Chosen
    players: int
    """Who is there, in a run or not."""
    seats: int
    """How many it holds."""
    free: int
    """The seats that are neither taken, nor held for a match."""


class RoomList(Message):
    """The reply of GET /api/rooms."""

    games: list[Offer]
    rooms: list[ListedRoom]


class FoundRoom(Message):
    """A room that was opened or matched."""

    room: str
    url: str


class RezzerJoin(Resumable):
    protocol: int
    url: Text
    """The address at which the rezzer reached the server; its way to the broker follows from that."""
    pid: Annotated[int, Field(ge=0, lt=1 << 32)]
    behaviours: Annotated[list[Text], Field(max_length=256, default_factory=list)]
    rooms: bool = False
    """Whether it can serve private rooms."""
    props: bool = False
    """Whether it can serve a game that has props."""


class RoomGame(Message):
    """What a rezzer needs to serve a room."""

    game: Game
    roll_call: RollCall | None


class RezzerCredentials(Credentials):
    arena: str
    epoch: int
    game: Game
    roll_call: RollCall | None


class BotsJoin(Message):
    url: Text
    count: Annotated[int, Field(ge=1, le=limits.BOTS)]
    room: Text | None = None


class BotCredentials(Message):
    bots: list[PlayerCredentials]


class LoadSettings(BotsJoin):
    """An arena set up for measurement. It lapses unless the tester keeps renewing it."""

    game: Game
    invulnerable: bool = True
    views: bool = True
    lifetime_s: Annotated[float, Field(gt=0, le=3600)] | None = None
    force: bool = False
    compact: bool = False
    """Whether the bots get compact views."""
    rooms: Annotated[int, Field(ge=0, le=limits.MOST_ROOMS)] = 0
    """Spreads the bots over so many rooms of the test's own."""

    def game_to_run(self) -> Game:
        """The game with these settings folded in. Its runs are not ranked."""
        changes = {"ranked": False, "monster_lifetime_s": self.lifetime_s or 0.0, "max_players": None}
        rules = self.game.rules.model_copy(update=changes)
        bots = Bots(invulnerable=self.invulnerable, views=self.views)
        return self.game.model_copy(update={"rules": rules, "bots": bots})


class LoadLease(BotCredentials):
    """The first bot in each room is told of each monster that is rezzed there."""

    epoch: int
