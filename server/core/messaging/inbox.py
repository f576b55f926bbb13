"""Reads what HUDs send, within each one's allowance."""

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed
from rezhorde.protocol.wire.codec import Decoder, encode_as, unpack_strangers_map
from rezhorde.protocol.wire.compact_input import CompactInput, unpack_input
from rezhorde.protocol.wire.marks import COMPACT_MARK
from rezhorde.protocol.wire.messages import Call, Choose, Dropped, Enter, FromHud, Input, Leave, Watch
from rezhorde.protocol.wire.post import Bye, Got, Send
from rezhorde.server.core.events import Flooded
from rezhorde.server.core.mail import ForPlayer
from rezhorde.server.core.messaging.postman import Postman
from rezhorde.server.core.messaging.streams import Streams
from rezhorde.server.core.monsters.calls import Calls
from rezhorde.server.core.muster import Muster
from rezhorde.server.core.roster import Roster
from rezhorde.server.core.state.board import Board
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.world import World

_decode = Decoder[FromHud](FromHud, unpack_strangers_map)
_INPUTS = (CompactInput, Input)


class Inbox:
    def __init__(
        self,
        world: World,
        roster: Roster,
        calls: Calls,
        muster: Muster,
        board: Board,
        streams: Streams,
        postman: Postman,
    ) -> None:
        self._world = world
        self._roster = roster
        self._calls = calls
        self._muster = muster
        self._board = board
        self._streams = streams
        self._postman = postman
        self._flooders: list[str] = []
        self._rested_s = 0.0

    def note_rest(self, seconds: float) -> None:
        """HUDs go on sending while their room has no ticks, and that is no flood."""
        self._rested_s += seconds

    def read(self, login: str, payload: bytes, into_tick_s: float) -> list[ForPlayer]:
        world = self._world
        player = world.players.get(login)
        if player is None:
            world.counts["dropped.stranger"] += 1
            return []
        # An oversized payload is charged by its size, or a few huge ones could fill the link and never be a flood.
        cost = 1 + len(payload) // limits.HUD_PAYLOAD_BYTES
        now_s = world.tick * world.tick_s + self._rested_s
        allowed = player.allowance.take(now_s, cost)
        if not allowed and player.allowance.refused >= limits.FLOOD_MESSAGES and login not in self._flooders:
            self._flooders.append(login)
        if len(payload) > limits.HUD_PAYLOAD_BYTES:
            return self._drop(player, "oversized", f"a payload may have {limits.HUD_PAYLOAD_BYTES} bytes")
        if not allowed:
            return self._drop(player, "throttled", f"send at most {limits.HUD_MESSAGES_PER_S:g} messages a second")
        try:
            message = unpack_input(payload) if payload[:1] == COMPACT_MARK else _decode(payload)
        except Malformed as error:
            return self._drop(player, "malformed", str(error))
        if not isinstance(message, _INPUTS):
            return self._obey(player, message, now_s)
        self._roster.hear(player)
        player.view_throttle.acknowledge(message.ack, world.tick)
        player.controls.props_seen = message.props_seen
        if message.presses:
            player.controls.count_presses(message.presses, message.tally)
        if world.paused:
            player.controls.pressed.clear()
        else:
            player.controls.apply(message, world.now_s, world.tick_s, into_tick_s)
        return []

    def _obey(self, player: Player, message: FromHud, now_s: float) -> list[ForPlayer]:
        if not isinstance(message, Bye):
            self._roster.hear(player)
        match message:
            case Send():
                self._streams.read(player, message, now_s)
                self._postman.acknowledge(player, message)
            case Got():
                self._postman.acknowledge(player, message)
            case Call():
                return [(player.identity.login, self._calls.answer(player, message.seq))]
            case Enter() if not player.active and player.entries.take(self._world.tick):
                self._muster.ask(player)
            case Leave():
                self._muster.withdraw(player)
                self._roster.end_run(player, "leaving")
            case Watch():
                player.watching = message.player
            case Choose():
                self._board.answer(player, message)
            case Bye() if not player.active and player.entries.take(self._world.tick):
                player.postbox.closed = True
                self._muster.note_bye(player)
                self._roster.part(player)
        return []

    def cut_off_flooders(self) -> None:
        """At the tick, so that whoever hears of it can shut the login out before its next message."""
        for login in self._flooders:
            if player := self._world.players.get(login):
                self._roster.dismiss(player)
                self._world.counts["cut_off"] += 1
                self._world.emit(Flooded(player.identity))
        self._flooders.clear()

    def _drop(self, player: Player, reason: str, detail: str) -> list[ForPlayer]:
        world = self._world
        world.counts[f"dropped.{reason}"] += 1
        if world.tick < player.complaint_due_tick:
            return []
        player.complaint_due_tick = world.tick + world.game.tick_hz
        return [(player.identity.login, encode_as(Dropped(reason=reason, detail=detail), player.identity.json))]
