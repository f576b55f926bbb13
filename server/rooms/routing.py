"""Which room a message is for, and on which topics a room's mail goes out. It does no I/O, so simulations run it too.

The main room broadcasts on the arena's shared topics. A private room uses only each receiver's own.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Protocol

from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.wire.api import HudTopics
from rezhorde.protocol.wire.codec import Decoder, encode, encode_as
from rezhorde.protocol.wire.internal import Frame, Scan
from rezhorde.protocol.wire.marks import is_json
from rezhorde.protocol.wire.messages import RollCall, ShutOut
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.core.commands import Command, P, R, admit_player
from rezhorde.server.core.denials import Unavailable
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.mail import Announcement, ForEveryone, ForPlayer, ForRezzer, ForRezzers
from rezhorde.server.core.room_core import RoomCore

MAIN = None
"""The main room's code."""
_decode_frame = Decoder[Frame](Frame)


class RoomLike(Protocol):
    code: str | None
    core: RoomCore

    def apply(self, command: Command[P, R], *args: P.args, **kwargs: P.kwargs) -> R: ...

    def from_hud(self, login: str, payload: bytes) -> list[ForPlayer]: ...

    def from_rezzer(self, login: str, frame: Frame | None) -> bool: ...


class LoginsLike(Protocol):
    def identify(self, login: str) -> Identity | None: ...

    def room_of(self, login: str) -> str | None: ...

    def why_shut_out(self, login: str) -> str: ...


class Router:
    def __init__(
        self,
        rooms: Mapping[str | None, RoomLike],
        topics: Topics,
        logins: LoginsLike,
        publish: Callable[[str, bytes], None],
        on_heartbeat: Callable[[str, Frame], None],
        readmit: Callable[[str | None, Identity], None] | None = None,
    ) -> None:
        """`readmit` puts a known login back in its room, by that room's code. By default it brings no profile."""
        self._admit = readmit or (lambda code, who: rooms[code].apply(admit_player, who, returning=True))
        self._rooms = rooms
        self._topics = topics
        self._hud_topics = topics.send("")
        self._logins = logins
        self._publish = publish
        self._on_heartbeat = on_heartbeat
        self._turned_away: set[str] = set()
        self._second = 0

    def receive(self, topic: str, payload: bytes) -> None:
        """The topic alone names a message's sender."""
        if topic.startswith(self._hud_topics):
            self._from_hud(topic.removeprefix(self._hud_topics), payload)
        else:
            self._from_rezzer(self._topics.split(topic)[1], payload)

    def send_to_players(self, mail: Iterable[ForPlayer]) -> None:
        for login, payload in mail:
            self._publish(self._topics.receive(login), payload)

    def announce(self, room: RoomLike, mail: Announcement) -> None:
        topics = self._topics
        match mail:
            case ForRezzer(login, message):
                self._publish(topics.orders(login), encode(message))
            case ForRezzers(message) if room.code is MAIN:
                self._publish(topics.scan if isinstance(message, Scan) else topics.sleepers, encode(message))
            case ForRezzers(message):
                self._send_to_staff(room, encode(message))
            case ForEveryone(message):
                self._send_roll_call(room, message)

    def shut_out(self, who: Identity, reason: str) -> None:
        self._publish(self._topics.receive(who.login), encode_as(ShutOut(reason=reason), who.json))

    def topics_for(self, who: Identity, room: str | None) -> HudTopics:
        topics, own = self._topics, self._topics.receive(who.login)
        shared = topics.roll_call_json if who.json else topics.roll_call
        return HudTopics(send=topics.send(who.login), receive=own, roll_call=shared if room is MAIN else own)

    def room_with_epoch(self, epoch: int) -> RoomLike | None:
        return next((room for room in self._rooms.values() if room.core.report.epoch == epoch), None)

    def _send_to_staff(self, room: RoomLike, payload: bytes) -> None:
        for rezzer in room.core.report.rezzers:
            self._publish(self._topics.orders(rezzer), payload)

    def _send_roll_call(self, room: RoomLike, roll_call: RollCall) -> None:
        packed, as_json = encode(roll_call), encode_as(roll_call, as_json=True)
        if room.code is MAIN:
            self._publish(self._topics.roll_call, packed)
            self._publish(self._topics.roll_call_json, as_json)
            return
        for who in room.core.report.listeners():
            self._publish(self._topics.receive(who.login), as_json if who.json else packed)
        self._send_to_staff(room, packed)

    def _from_rezzer(self, login: str, payload: bytes) -> None:
        """A frame names its room by the epoch. One that fits no room is counted by the main one."""
        try:
            frame = _decode_frame(payload)
        except Malformed:
            self._rooms[MAIN].from_rezzer(login, None)
            return
        room = self.room_with_epoch(frame.epoch) or self._rooms[MAIN]
        if room.from_rezzer(login, frame):
            self._on_heartbeat(login, frame)

    def _from_hud(self, login: str, payload: bytes) -> None:
        room = self._rooms.get(self._logins.room_of(login))
        if room is None:
            self._turn_away(login, payload, "room_closed")
            return
        if login not in room.core.report.players and (refusal := self._readmit(room, login)):
            self._turn_away(login, payload, refusal)
        if replies := room.from_hud(login, payload):
            self.send_to_players(replies)

    def _readmit(self, room: RoomLike, login: str) -> str | None:
        """Let a stored login back in after a restart or a long silence, or say why not."""
        who = self._logins.identify(login)
        if who is None:
            return self._logins.why_shut_out(login)
        try:
            self._admit(room.code, who)
        except Unavailable:
            return "full"
        return None

    def _turn_away(self, login: str, payload: bytes, reason: str) -> None:
        """Once a second, for as long as it speaks: a broker that we cannot reload keeps a revoked login connected."""
        if (second := int(self._rooms[MAIN].core.report.uptime_s)) != self._second:
            self._second = second
            self._turned_away.clear()
        if login not in self._turned_away:
            self._turned_away.add(login)
            self.shut_out(Identity(login, "", json=is_json(payload)), reason)
