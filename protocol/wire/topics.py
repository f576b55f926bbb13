"""An arena's topics, and the one permission table from which both brokers' rules come."""

from dataclasses import dataclass
from enum import StrEnum

ARENA_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,31}$"


class Role(StrEnum):
    SERVER = "server"
    REZZER = "rezzer"
    PLAYER = "player"


class Topics:
    def __init__(self, arena: str) -> None:
        self.prefix = f"rezhorde/{arena}/"
        self.roll_call = self.prefix + "roll_call"
        self.roll_call_json = self.prefix + "roll_call_json"
        self.scan = self.prefix + "scan"
        self.sleepers = self.prefix + "manifest"
        self.claim = self.prefix + "claim"

    def send(self, login: str) -> str:
        return f"{self.prefix}send/{login}"

    def receive(self, login: str) -> str:
        return f"{self.prefix}receive/{login}"

    def frame(self, login: str) -> str:
        return f"{self.prefix}frame/{login}"

    def orders(self, login: str) -> str:
        return f"{self.prefix}orders/{login}"

    def split(self, topic: str) -> tuple[str, str]:
        """The channel (`send`, `frame`, ...) and the login that a topic names."""
        channel, _, login = topic[len(self.prefix) :].partition("/")
        return channel, login


@dataclass(frozen=True)
class Permissions:
    read: tuple[str, ...]
    write: tuple[str, ...]


def permissions(topics: Topics, role: Role, login: str) -> Permissions:
    roll_calls = (topics.roll_call, topics.roll_call_json)
    match role:
        case Role.PLAYER:
            return Permissions(read=(topics.receive(login), *roll_calls), write=(topics.send(login),))
        case Role.REZZER:
            return Permissions(
                read=(topics.orders(login), topics.scan, topics.sleepers, topics.roll_call),
                write=(topics.frame(login),),
            )
        case Role.SERVER:
            broadcasts = (topics.scan, topics.sleepers, topics.claim, *roll_calls)
            return Permissions(
                read=(topics.send("+"), topics.frame("+"), topics.claim),
                write=(topics.receive("+"), topics.orders("+"), *broadcasts),
            )


def matches(topic_filter: str, topic: str) -> bool:
    """Whether a valid MQTT filter covers a topic name (MQTT 3.1.1, 4.7)."""
    if topic.startswith("$") and topic_filter[0] in "+#":
        return False
    wanted, levels = topic_filter.split("/"), topic.split("/")
    if wanted[-1] == "#":
        wanted.pop()
        levels = levels[: len(wanted)]
    return len(wanted) == len(levels) and all(w in ("+", level) for w, level in zip(wanted, levels, strict=True))
