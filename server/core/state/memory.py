"""A script's own data and timers, and how far its game has got, held to what a snapshot can keep."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgpack

from rezhorde.protocol import limits
from rezhorde.server.core.state.saving import Saved

_COMES_BACK_AS: dict[type, type] = {tuple: list, list: list, dict: dict, str: str, int: int, float: float}


@dataclass
class Timer:
    name: str
    due_s: float
    every_s: float | None
    data: bytes
    id: int = 0


@dataclass
class Awaited:
    """A job's reply, and the timer that is to get it."""

    timer: str
    data: bytes
    result: bytes | None = None
    error: str | None = None


class Verdict(NamedTuple):
    won: bool
    text: str | None


def packed(value: object, what: str) -> bytes:
    """Raises ValueError unless the value is small, plain data that comes back as it went in."""
    try:
        data: bytes = msgpack.packb(value)
        if len(data) <= limits.SCRIPT_STATE_BYTES:
            unpacked(data)
            return data
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{what} may hold only numbers, text, lists and dicts ({error})") from None
    raise ValueError(f"{what} may hold {limits.SCRIPT_STATE_BYTES} bytes, and has {len(data)}")


def unpacked(data: bytes) -> Any:
    return msgpack.unpackb(data, strict_map_key=False)


class Memory:
    had_script: Saved[bool]
    """Whether a script has been told who is in the room."""
    playing: Saved[bool]
    finished: Saved[bool]
    """Whether the state is left over from a game that has ended."""
    started_s: Saved[float]
    timers: Saved[list[Timer]]
    awaited: Saved[dict[int, Awaited]]
    _kept: Saved[bytes]
    """The last good copy of the state and all `data`."""

    def __init__(self, scripted: bool) -> None:
        self.had_script = scripted
        self.playing = False
        self.finished = False
        self.started_s = 0.0
        self.verdict: Verdict | None = None
        """What the script has said to `game.end`, until that is carried out."""
        self.state: dict[Any, Any] = {}
        self.players: dict[int, dict[Any, Any]] = {}
        """Each player's `data`, by their number."""
        self.monsters: dict[int, dict[Any, Any]] = {}
        self.props: dict[int, dict[Any, Any]] = {}
        """By id. One of the map's that is not here has the map's data."""
        self.room: dict[Any, Any] = {}
        """The state that outlives each game."""
        self.timers = []
        self.awaited = {}
        self._kept = packed(self._all(), "")

    def keep(self) -> None:
        """Take a copy or, if that cannot be done, go back to the last one and raise ValueError."""
        states = "game.state, game.room.state" if self.room else "game.state"
        try:
            self._kept = packed(self._all(), f"{states} and all `data` together")
        except ValueError:
            self.roll_back()
            raise

    def is_plain(self) -> bool:
        """Whether all of it would come back from a snapshot with the type that it has now."""
        try:
            msgpack.packb(self._all(), strict_types=True)
        except TypeError:
            return False
        return True

    def roll_back(self) -> None:
        # An older snapshot has only the first few.
        tables: list[dict[Any, Any]] = [*unpacked(self._kept), {}, {}, {}]
        state, self.players, self.monsters, self.props, room = tables[:5]
        for live, kept in ((self.state, state), (self.room, room)):
            live.clear()
            live.update(kept)

    def set_timer(self, timer: Timer) -> None:
        if len(self.timers) >= limits.SCRIPT_TIMERS:
            raise ValueError(f"at most {limits.SCRIPT_TIMERS} timers can wait at once")
        self.timers.append(timer)

    def take_due(self, reached: Callable[[float], bool]) -> Iterator[Timer]:
        """Each timer as often as it is due. Whoever takes one may cancel the others."""
        for timer in sorted((timer for timer in self.timers if reached(timer.due_s)), key=lambda timer: timer.due_s):
            while reached(timer.due_s) and any(timer is waiting for waiting in self.timers):
                if timer.every_s:
                    timer.due_s += timer.every_s
                else:
                    self.timers = [waiting for waiting in self.timers if waiting is not timer]
                yield timer

    def take_replies(self) -> list[Awaited]:
        ready = [key for key, reply in self.awaited.items() if reply.result is not None or reply.error is not None]
        return [self.awaited.pop(key) for key in ready]

    def cancel(self, name_or_id: str | int) -> None:
        self.timers = [timer for timer in self.timers if name_or_id not in (timer.name, timer.id)]

    def _all(self) -> list[dict[Any, Any]]:
        return [self.state, self.players, self.monsters, self.props, self.room]


def subtypes_in(memory: Memory) -> list[str]:
    """A sentence on the first value of each type that a snapshot gives back as a plainer one."""
    first: dict[type, str] = {}
    places = [("game.state", memory.state), ("game.room.state", memory.room)]
    for owner, notes in (("player", memory.players), ("monster", memory.monsters), ("prop", memory.props)):
        places += [(f"{owner}.data", data) for data in notes.values()]
    for name, data in places:
        for path, value in _values_in(name, data):
            first.setdefault(type(value), path)
    return [
        f"{path} is a {kind.__name__}, and will be a plain {plain.__name__} after a reload or a restart"
        for kind, path in first.items()
        for base, plain in _COMES_BACK_AS.items()
        if issubclass(kind, base) and kind not in (plain, bool)
    ]


def _values_in(path: str, value: object) -> Iterator[tuple[str, object]]:
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"a key of {path}", key
            yield from _values_in(f"{path}[{key!r}]", inner)
    elif isinstance(value, list | tuple):
        for index, inner in enumerate(value):
            yield from _values_in(f"{path}[{index}]", inner)
