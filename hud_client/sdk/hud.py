"""The Python SDK."""

import asyncio
import contextlib
import logging
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from http import HTTPStatus
from typing import Any, Literal, Self

from rezhorde.hud_client.sdk import finding
from rezhorde.hud_client.sdk.post import Message
from rezhorde.hud_client.sdk.session import INPUT_EVERY_S, Session
from rezhorde.hud_client.sdk.view import Event, View, events_of
from rezhorde.hud_client.sdk.wishes import Wish
from rezhorde.protocol import limits
from rezhorde.protocol.errors import Malformed, Refused, RezhordeError
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.http import base_url, request
from rezhorde.protocol.links import code_in
from rezhorde.protocol.mqtt.aiomqtt_link import AiomqttLink
from rezhorde.protocol.mqtt.link import Endpoint, LoginRefused
from rezhorde.protocol.wire import messages as wire
from rezhorde.protocol.wire.api import PlayerCredentials
from rezhorde.protocol.wire.codec import Decoder, pack_fields, unpack_servers_map
from rezhorde.protocol.wire.messages import Answer, Dropped, RollCall, ShutOut, Slowed, ToHud

log = logging.getLogger("rezhorde.hud")

_decode = Decoder[ToHud](ToHud, unpack_servers_map)
_EVENTS_KEPT = 1024
_PATIENCE_S = 10.0
_LAST_MESSAGES_S = 2.0
_SHORTEST_GAP_S = 0.02
_SLOWED_BELIEVED_S = 1.5
_SHUT_OUT = "the server has shut this player out: kicked, or cut off for flooding"
_REASONS = {
    "kicked": "the server has shut this player out: the operator kicked them",
    "room_closed": "the room has closed",
    "replaced": "this account has joined again from elsewhere",
    "full": "the room filled while this player was away",
    "flooding": "the server has shut this player out for a minute, for sending too fast",
}


class Hud:
    """One player. `async with Hud(url, name) as hud` joins; calls, keep-alive and reconnection are automatic."""

    game: Game
    """The game's map, kinds and timings."""

    match = staticmethod(finding.match)
    open_room = staticmethod(finding.open_room)
    rooms = staticmethod(finding.list_rooms)

    def __init__(
        self,
        url: str,
        name: str,
        *,
        code: str | None = None,
        room: str | None = None,
        ticket: str | None = None,
        resume: Mapping[str, str | None] | None = None,
        auto_call: bool = True,
        compact: bool = False,
        transport: Literal["tcp", "websocket"] | None = None,
    ) -> None:
        if transport not in (None, "tcp", "websocket"):
            raise ValueError(f"transport should be 'tcp' or 'websocket', not {transport!r}")
        if not isinstance(room, str | None):
            raise TypeError(f"room should be a room's code or link, such as a match's `.room`, not {room!r}")
        self.url = base_url(url)
        self.name = name
        self.view: View | None = None
        """The newest view."""
        self.roll_call: list[str] = []
        """The logins on the latest roll call."""
        self._join = {"name": name, "code": code or code_in(room or ""), "room": room, "ticket": ticket}
        self._resumed_room: str | None = None
        if resume and not ticket:
            self._join |= {"player": resume["player"], "password": resume["password"]}
            self._resumed_room = resume.get("room") if room is None else None
        self._join["encoding"] = "compact" if compact else "msgpack"
        self._compact = compact
        self._auto_call = auto_call
        self._transport = transport
        self._credentials: PlayerCredentials | None = None
        self._epoch = 0
        self._slowed = (1.0, -math.inf)
        self._events: deque[Event] = deque(maxlen=_EVENTS_KEPT)
        self._messages: deque[Message] = deque(maxlen=limits.TOLD_UNREAD)
        self.refusals: deque[Message] = deque(maxlen=limits.TOLD_UNREAD)
        """The type of each message that was refused, and why."""
        self._answers: dict[int, Answer | None] = {}
        self._news = asyncio.Event()
        self._urgent = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._failure: BaseException | None = None
        self._closed = False
        self._joined: Session | None = None

    @classmethod
    def _holding(cls, url: str, credentials: PlayerCredentials) -> Self:
        hud = cls(url, credentials.name)
        hud._credentials = credentials
        return hud

    @property
    def player(self) -> str:
        """This player's login."""
        return self._credentials.login if self._credentials else ""

    @property
    def room(self) -> str | None:
        return self._credentials.room if self._credentials else None

    @property
    def credentials(self) -> dict[str, str | None] | None:
        """Plain data for a later Hud's `resume`, to be this player in this room again. It holds a password."""
        return self._credentials.model_dump(include={"login", "password", "room"}) if self._credentials else None

    @property
    def connected(self) -> bool:
        return bool(self._tasks) and self._link.up.is_set()

    @property
    def pace(self) -> float:
        """Game seconds for each real second. It is below 1 while the room is over its share of the server."""
        pace, told_s = self._slowed
        return pace if time.monotonic() - told_s < _SLOWED_BELIEVED_S else 1.0

    @property
    def shown(self) -> dict[str, Any]:
        """What the game's script shows to everyone."""
        return self._session.incoming.shown

    @property
    def shown_to_me(self) -> dict[str, Any]:
        return self._session.incoming.shown_to_me

    @property
    def _session(self) -> Session:
        if self._joined is None:
            raise RezhordeError("this Hud has not joined; use it as `async with Hud(url, name) as hud`")
        return self._joined

    async def __aenter__(self) -> Self:
        if self._credentials is None:
            self._credentials = PlayerCredentials.model_validate(await self._ask_to_join())
            self.name = self._credentials.name
        await self._fetch_game()
        self._joined = Session(self.game, auto_call=self._auto_call, compact=self._compact)
        topics, endpoint = self._credentials.topics, Endpoint.of(self._credentials, self._transport, self.url)
        self._link = AiomqttLink(endpoint, tuple({topics.receive, topics.roll_call}), self._receive)
        # A proxy keeps a WebSocket open to a node that has frozen. Views come all the time, so silence tells.
        self._link.silence_s = limits.SILENT_SOCKET_S if endpoint.ws_url else None
        self._topic = topics.send
        self._sender = asyncio.create_task(self._send())
        self._tasks = [self._sender, asyncio.create_task(self._link.run()), asyncio.create_task(self._tend())]
        for task in self._tasks:
            task.add_done_callback(self._note_failure)
        try:
            await self._until(self._link.up.is_set, "a connection to the broker")
        except BaseException:
            await self._close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._finish_sending()
            if self.connected and self._session.wish is not Wish.IDLE:
                with contextlib.suppress(RezhordeError, TimeoutError):
                    await asyncio.wait_for(self.leave(), 1)
            if self.connected and not self._failure:
                await self._say_bye()
        finally:
            await self._close()

    async def enter(self) -> None:
        """Start a run, and return once the server shows it. In a room, that may wait for the others.

        If the game's script refuses, this raises with its reason.
        """
        await self._achieve(Wish.ENTER)
        if refusal := self._session.wishes.refusal:
            raise RezhordeError(refusal)

    async def leave(self) -> None:
        """End the run or, in a room that waits for everyone, stop being ready."""
        await self._achieve(Wish.LEAVE)

    def input(self, move: Sequence[float] = (0, 0), aim: float | None = None, fire: bool = False) -> None:
        """Hold these controls until the next call of this method. `aim` is in radians; None keeps it."""
        try:
            x, y = map(float, move)
        except (TypeError, ValueError) as error:
            raise type(error)(f"move should be two numbers, such as (1, 0), not {move!r}") from None
        try:
            aim = self._session.aim if aim is None else float(aim)
        except (TypeError, ValueError) as error:
            raise type(error)(f"aim should be a number of radians, not {aim!r}") from None
        if not all(map(math.isfinite, (x, y, aim))):
            raise ValueError("move and aim must be finite")
        self._session.control(complex(x, y) / max(1.0, math.hypot(x, y)), math.remainder(aim, math.tau), bool(fire))
        self._urgent.set()

    def reload(self) -> None:
        self._session.reload = True

    def use(self) -> None:
        """Use the nearest prop in reach that has a prompt, which is `view.usable`."""
        self._session.use()
        self._urgent.set()

    def act(self, action: str) -> None:
        """Press one of the game's `actions`. While `view.cooldowns` lists it, that does nothing."""
        self._session.act(action)
        self._urgent.set()

    def send(self, type: str, data: object = None) -> None:
        """A message for the game's script, which gets each once and in order. `data` is plain, as in JSON."""
        if self._closed:
            raise RezhordeError("this Hud has closed")
        self._session.outgoing.add(type, data)
        self._urgent.set()

    def choose(self, option: int) -> None:
        """Answer the choice in `view.board`, by the option's position."""
        self._session.choose(option)
        self._urgent.set()

    def watch(self, player: int | None) -> None:
        """Outside a run, centre views on the player with this id. None stops that."""
        self._session.wishes.watch(player)
        self._urgent.set()

    async def call(self) -> Answer:
        """Call for monsters now. Needed only with `auto_call=False`."""
        seq = self._session.call()
        self._answers[seq] = None
        self._urgent.set()
        try:
            await self._until(lambda: self._answers[seq] is not None, "an answer")
        finally:
            answer = self._answers.pop(seq)
        assert answer
        return answer

    async def views(self) -> AsyncIterator[View]:
        """Each new view, until the HUD closes. A slow reader skips to the newest."""
        last = None
        while not self._closed:
            if self.view is not None and self.view is not last:
                yield (last := self.view)
            else:
                await self._next_news()

    async def events(self) -> AsyncIterator[Event]:
        """Each event in sight, once. The newest 1,024 wait for a slow reader."""
        while not self._closed:
            if self._events:
                yield self._events.popleft()
            else:
                await self._next_news()

    async def messages(self) -> AsyncIterator[Message]:
        """Each one that the game's script tells, once and in order. The newest 4,096 wait for a slow reader."""
        while not self._closed:
            if self._messages:
                yield self._messages.popleft()
            else:
                await self._next_news()

    async def scores(self, period: Literal["all", "today"] = "all", *, best: bool = False) -> list[dict[str, Any]]:
        """The high scores, best first: `name`, `survived_s` and `kills`. With `best`, one for each name."""
        path = f"/api/scores?period={period}&best={best:d}&room={self.room or ''}"
        rows: list[dict[str, Any]] = (await request(self.url, path))["scores"]
        return rows

    async def _ask_to_join(self) -> object:
        """A resumed player whose room has closed goes to the main one."""
        if self._resumed_room:
            try:
                return await request(self.url, "/api/join", self._join | {"room": self._resumed_room})
            except Refused as refusal:
                if refusal.status != HTTPStatus.NOT_FOUND:
                    raise
        return await request(self.url, "/api/join", self._join)

    async def _finish_sending(self) -> None:
        """For as long as the server goes on keeping them."""
        outgoing = self._session.outgoing
        with contextlib.suppress(RezhordeError, TimeoutError):
            while (kept := outgoing.kept) < outgoing.last:
                async with asyncio.timeout(_LAST_MESSAGES_S):
                    while outgoing.kept == kept:
                        await self._next_news()
        if outgoing.kept < outgoing.last:
            log.warning("%d messages may not have reached the script before closing", outgoing.last - outgoing.kept)

    async def _say_bye(self) -> None:
        self._sender.cancel()
        if last_word := self._session.incoming.due(time.monotonic(), at_once=True):
            self._link.publish(self._topic, pack_fields(last_word))
        self._link.publish(self._topic, pack_fields({"t": "bye"}))
        await asyncio.sleep(_SHORTEST_GAP_S)

    def _sort_told(self) -> None:
        incoming = self._session.incoming
        if incoming.missed:
            log.warning("the server dropped %d messages of the script's, since too many were waiting", incoming.missed)
            incoming.missed = 0
        while incoming.told:
            told = incoming.told.popleft()
            if told.refusal is None:
                self._messages.append(Message(told.type, told.data))
            else:
                log.warning("the message %r was refused: %r", told.type, told.refusal)
                self.refusals.append(Message(told.type, told.refusal))

    async def _achieve(self, wish: Wish) -> None:
        self._session.want(wish)
        self._urgent.set()
        seen = self.view

        def done() -> bool:
            return self._session.wish is not wish and self.view is not None

        def waits_for_friends() -> bool:
            return self.view is not seen and self.view is not None and self.view.muster is not None

        while not done():
            await self._until(lambda: done() or waits_for_friends(), "word from the server")
            seen = self.view

    async def _until(self, done: Callable[[], bool], what: str) -> None:
        try:
            async with asyncio.timeout(_PATIENCE_S):
                while not done():
                    await self._next_news()
        except TimeoutError:
            cause = f" ({self._link.trouble()})" if self._link.problem else ""
            raise RezhordeError(f"waited {_PATIENCE_S:.0f} s for {what}{cause}") from None

    async def _next_news(self) -> None:
        if self._failure:
            raise self._failure
        await self._news.wait()

    def _announce(self) -> None:
        news = self._news
        self._news = asyncio.Event()
        news.set()

    def _receive(self, _topic: str, payload: bytes) -> None:
        try:
            message = _decode(payload)
            if isinstance(message, wire.View):
                events = self._session.see(message)
                self._sort_told()
                # A view of another epoch may be of another game: it waits for `_tend` to fetch that.
                if events is not None and message.epoch == self._epoch:
                    self.view = View(message, self.game, self._session.team, self._session.props)
                    self._session.ack = message.tick
                    self._events.extend(events_of(events, self.game))
                elif events is not None:
                    # Entering again would take away the summary of a lost run before anyone had seen it.
                    self._session.wishes.put_off_entering(time.monotonic())
        except Malformed:
            return
        if isinstance(message, RollCall):
            self.roll_call = message.players
        elif isinstance(message, ShutOut):
            self._failure = RezhordeError(_REASONS.get(message.reason, _SHUT_OUT))
        elif isinstance(message, Dropped):
            log.warning("the server dropped a message as %s: %s", message.reason, message.detail)
        elif isinstance(message, Slowed):
            self._slowed = (message.pace, time.monotonic())
        elif isinstance(message, Answer):
            self._session.answered(message)
            if message.seq in self._answers:
                self._answers[message.seq] = self._answers[message.seq] or message
        self._announce()

    async def _send(self) -> None:
        while await self._link.up.wait():
            self._urgent.clear()
            for payload in self._session.poll(time.monotonic()):
                self._link.publish(self._topic, payload)
            await asyncio.sleep(_SHORTEST_GAP_S)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(INPUT_EVERY_S - _SHORTEST_GAP_S):
                    await self._urgent.wait()

    async def _tend(self) -> None:
        """Follow a change of epoch, and give up on a login that the broker keeps refusing."""
        welcome_s = time.monotonic()
        while True:
            await asyncio.sleep(0.05 if self.view is None else 0.25)
            self._announce()
            if not isinstance(self._link.problem, LoginRefused):
                welcome_s = time.monotonic()
            elif time.monotonic() - welcome_s > limits.CONNECT_S:
                raise RezhordeError(_SHUT_OUT)
            if self._session.view and self._session.view.epoch != self._epoch:
                with contextlib.suppress(RezhordeError):
                    await self._fetch_game()
                    self._session.follow(self.game)

    async def _fetch_game(self) -> None:
        reply = await request(self.url, f"/api/game?room={self.room or ''}")
        self.game = Game.model_validate(reply)
        self._epoch = reply["epoch"]

    def _note_failure(self, task: "asyncio.Task[None]") -> None:
        if not task.cancelled():
            self._failure = task.exception()
            self._announce()

    async def _close(self) -> None:
        self._closed = True
        self._announce()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
