"""The MQTT messages that no HUD sees: between the server and its rezzers, and the server's claim."""

from typing import Annotated, Literal

from pydantic import Field

from rezhorde.protocol import limits
from rezhorde.protocol.wire.fields import Count, Message
from rezhorde.protocol.wire.messages import PropNews, RollCall


class Stamped(Message):
    epoch: int
    tick: Count


class Scan(Stamped):
    """The server's beat: rezzers take one step for each scan."""

    t: Literal["scan"] = "scan"
    time_s: float
    leases: dict[str, int]
    """Each rezzer's lease. A new number means that it owns nothing from the old one."""
    players: list[str]
    avatars: bytes
    """SCANNED rows in run order, one for each of `players`."""
    crowd: bytes
    """BODY rows of the monsters that are not asleep, in id order."""
    health: bytes = b""
    """In a game with custom behaviours: a byte for each row of `crowd`, with 255 for full health."""


class Sleepers(Stamped):
    """Where the sleeping monsters lie, so that nothing is rezzed on top of one."""

    t: Literal["manifest"] = "manifest"
    sleepers: bytes
    """BODY rows of the monsters that scans leave out."""


class Orders(Stamped):
    """Everything that one rezzer's frames do not yet show done."""

    t: Literal["orders"] = "orders"
    lease: int
    monsters: bytes
    """ORDER rows: monsters to rez, adopt or bring up to a revision."""
    remove: bytes
    prop_news: PropNews | None = None
    shifts: bytes = b""
    """A SHIFT row for each of `monsters`, if the server has pushed or moved any of them."""


class Frame(Stamped):
    """A rezzer's step and heartbeat. `tick` is that of the scan it answers."""

    t: Literal["frame"] = "frame"
    lease: int
    draining: bool = False
    cpu_s: float = 0.0
    memory_bytes: Count = 0
    monsters: Annotated[bytes, Field(max_length=limits.PACKET_BYTES)]
    """FRAME rows in id order, of the monsters that thought in this step."""
    props_seen: Count = 0
    blows: Annotated[bytes, Field(max_length=limits.PACKET_BYTES)] = b""
    """BLOW rows: the monsters that strike a prop in this step, each with the prop's slot."""


class Claim(Message):
    """A server's hold on its arena. Its echo also proves that the broker is delivering."""

    t: Literal["claim"] = "claim"
    server: str
    since: float


ToRezzer = Scan | Sleepers | Orders | RollCall
