"""The real cores, routing and pool in one process, on a made-up clock and network. One seed gives one history."""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rezhorde.hud_client.bots.lessons import Lessons
from rezhorde.hud_client.bots.pilot import REST_S, Pilot
from rezhorde.hud_client.sdk.session import INPUT_EVERY_S, Session
from rezhorde.hud_client.sdk.wishes import Wish
from rezhorde.protocol.game.models import PROPS, Game
from rezhorde.protocol.game.options import Chosen
from rezhorde.protocol.wire.codec import Decoder, encode
from rezhorde.protocol.wire.internal import Frame
from rezhorde.protocol.wire.messages import Answer, ToHud, View
from rezhorde.protocol.wire.topics import Topics
from rezhorde.rezzer.behaviours import Behaviour
from rezhorde.rezzer.core import RezzerCore
from rezhorde.rezzer.cores import Cores
from rezhorde.server.core import commands
from rezhorde.server.core.commands import Command, P, R
from rezhorde.server.core.events import CoreEvent, RunRecord, ScriptFailed, ScriptWarned
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.mail import ForPlayer
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.core.scripting.script import Script
from rezhorde.server.core.venue import Venue
from rezhorde.server.package import Package
from rezhorde.server.rooms.pool import Pool
from rezhorde.server.rooms.routing import MAIN, RoomLike, Router

SERVER = "server"
_MOST_REFUSALS = 3
_decode = Decoder[ToHud](ToHud)


class Network:
    """A perfect network. A subclass can make it lose, repeat and delay messages, and stall processes."""

    def delays_s(self, sender: str, receiver: str, now_s: float) -> Sequence[float]:
        """One delay for each copy of a message that arrives."""
        return (0.0,)

    def running(self, process: str, now_s: float) -> bool:
        return True


@dataclass
class SimulatedBot:
    session: Session
    pilot: Pilot
    room: str | None
    think_due_s: float = 0.0
    ask_due_s: float = math.inf
    """When it next prepares, and asks for a run."""
    refusals: list[str] = field(default_factory=list)


class Stored(NamedTuple):
    snapshot: bytes
    ended: tuple[RunRecord, ...]
    """The runs that ended after it was taken."""


@dataclass
class SimulatedRoom:
    """A room without its beat and its archive."""

    code: str | None
    package: Package
    core: RoomCore
    lessons: Lessons | None = None
    """What its bots are taught."""
    options: Chosen = field(default_factory=dict)
    events: list[CoreEvent] = field(default_factory=list)
    """What happened in the last step."""
    finished: list[RunRecord] = field(default_factory=list)

    def apply(self, command: Command[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        return self.core.apply(command, *args, **kwargs)

    def note_kept(self) -> None:
        """As if a snapshot of this moment had been written."""
        self.apply(commands.note_kept, self.apply(commands.unkept))

    def from_hud(self, login: str, payload: bytes) -> list[ForPlayer]:
        return self.core.from_hud(login, payload)

    def from_rezzer(self, login: str, frame: Frame | None) -> bool:
        return self.core.from_rezzer(login, frame)


class _BotLogins:
    def __init__(self, bots: Mapping[str, SimulatedBot]) -> None:
        self._bots = bots

    def identify(self, login: str) -> Identity:
        return Identity(login, login, bot=True)

    def room_of(self, login: str) -> str | None:
        return self._bots[login].room

    def why_shut_out(self, login: str) -> str:
        return "unknown"


class Cluster:
    """A server, its rezzers and some bots. All its rooms tick at the main one's rate."""

    def __init__(
        self,
        game: Game,
        seed: int,
        network: Network | None = None,
        behaviours: dict[str, Behaviour] | None = None,
        script: Script | None = None,
        lessons: Lessons | None = None,
        options: Chosen | None = None,
    ) -> None:
        self.game = game
        self.network = network or Network()
        self._behaviours = behaviours
        self._random = random.Random(seed)
        self.topics = Topics("simulated")
        self.now_s = 0.0
        self.keeps_all = True
        """False where someone else takes snapshots, and tells each room of them."""
        self.rooms: dict[str | None, SimulatedRoom] = {}
        self.rezzers: dict[str, Cores] = {}
        self.bots: dict[str, SimulatedBot] = {}
        self._mail: defaultdict[str, list[tuple[float, int, str, bytes]]] = defaultdict(list)
        self._ticks = self._posted = self._epoch = self._joined = 0
        self.main = self.add_room(MAIN, Package(game, script), lessons, options)
        self._start_routing()

    def add_room(
        self, code: str | None, package: Package, lessons: Lessons | None = None, options: Chosen | None = None
    ) -> SimulatedRoom:
        options = options or {}
        self.rooms[code] = SimulatedRoom(code, package, self._new_core(package, code, options), lessons, options)
        return self.rooms[code]

    def restart_server(self, stored: Mapping[str | None, Stored]) -> None:
        """Each room goes on from what is stored of it, or else starts afresh."""
        self._mail.pop(SERVER, None)
        self._start_routing()
        for code, room in self.rooms.items():
            room.core = self._new_core(room.package, code, room.options)
            if code in stored:
                room.apply(commands.restore, stored[code].snapshot)
                room.apply(commands.resume, stored[code].ended)
                room.core.take_events()
                self.pool.expect_back(room)

    def add_rezzer(self) -> str:
        self._joined += 1
        login = f"r{self._joined}"
        self.rezzers[login] = Cores(self._rezzer_core(login, self.main))
        self._join(login)
        return login

    def add_bot(self, stands_still: bool = False, room: str | None = MAIN) -> str:
        self._joined += 1
        login, session = f"b{self._joined}", Session(self.rooms[room].package.game, seed=self._seed())
        lessons = self.rooms[room].lessons
        bot = self.bots[login] = SimulatedBot(session, Pilot(session, self._seed(), lessons, stands_still), room)
        if lessons and lessons.prepare:
            bot.ask_due_s = self.now_s
        else:
            session.want(Wish.ENTER)
        return login

    def step(self) -> None:
        """One tick of every process that is running."""
        self.now_s += 1 / self.game.tick_hz
        if self._running(SERVER):
            self._read_server_mail()
            self._tick_rooms()
        for login in filter(self._running, list(self.rezzers)):
            self._step_rezzer(login, self.rezzers[login])
        for login in filter(self._running, self.bots):
            self._step_bot(login, self.bots[login])
        if self._running(SERVER):
            self._read_server_mail()
        for room in self.rooms.values():
            room.events = room.core.take_events()
            room.finished += [event for event in room.events if isinstance(event, RunRecord) and event.cause]

    def _running(self, process: str) -> bool:
        return self.network.running(process, self.now_s)

    def _seed(self) -> int:
        return self._random.getrandbits(32)

    def _start_routing(self) -> None:
        self.pool = Pool(self.rooms, lambda: self._ticks / self.game.tick_hz, seed=self._epoch)
        self.router = Router(self.rooms, self.topics, _BotLogins(self.bots), self._publish, self.pool.hear)

    def _new_core(self, package: Package, code: str | None, options: Chosen) -> RoomCore:
        self._epoch += 1
        venue = Venue(code, options=options)
        return RoomCore(package.game, epoch=self._epoch, seed=self._seed(), script=package.script, venue=venue)

    def _tick_rooms(self) -> None:
        self._ticks += 1
        for room in self.rooms.values():
            for mail in room.core.tick():
                self.router.announce(room, mail)
            self.router.send_to_players(room.core.views())
            self.pool.staff(room, self._ticks)
            if self.keeps_all:
                room.note_kept()

    def _rezzer_core(self, login: str, room: RoomLike) -> RezzerCore:
        report, behaviours = room.core.report, self._behaviours
        return RezzerCore(report.game, login, report.epoch, report.roll_call, seed=self._seed(), behaviours=behaviours)

    def _join(self, login: str) -> None:
        cores = self.rezzers[login]
        self.pool.join(login, pid=0, abilities=frozenset([*(self._behaviours or ()), PROPS]))
        if cores.main.epoch != self.main.core.report.epoch:
            cores.main = self._rezzer_core(login, self.main)
        cores.main.unknown = False

    def _request_gets_through(self, login: str) -> bool:
        return self._running(SERVER) and bool(self.network.delays_s(login, SERVER, self.now_s))

    def _step_rezzer(self, login: str, cores: Cores) -> None:
        for topic, payload in self._due(login):
            cores.receive(topic, payload, self.now_s)
        if cores.main.unknown:
            if self._request_gets_through(login):
                self._join(login)
            return
        if frame := cores.main.step():
            self._post(login, SERVER, self.topics.frame(login), encode(frame))
        for payload in cores.step_rooms(self.now_s):
            self._post(login, SERVER, self.topics.frame(login), payload)
        for epoch in cores.strange_epochs(self.now_s):
            room = self.router.room_with_epoch(epoch)
            if room and room is not self.main and self._request_gets_through(login):
                cores.add(self._rezzer_core(login, room), self.now_s)

    def _step_bot(self, login: str, bot: SimulatedBot) -> None:
        session = bot.session
        for _, payload in self._due(login):
            message = _decode(payload)
            if isinstance(message, View) and session.see(message) is not None:
                session.ack = message.tick
            elif isinstance(message, Answer):
                session.answered(message)
        self._ask_for_run(bot)
        if session.view and session.wish is Wish.RUN and self.now_s >= bot.think_due_s:
            bot.think_due_s = self.now_s + INPUT_EVERY_S * 0.99
            bot.pilot.think(session.view)
        for payload in session.poll(self.now_s):
            self._post(login, SERVER, self.topics.send(login), payload)

    def _ask_for_run(self, bot: SimulatedBot) -> None:
        """A bot that prepares needs a view first. One that is refused rests, and tries again."""
        session = bot.session
        if session.wishes.refusal and bot.ask_due_s == math.inf:
            bot.refusals.append(session.wishes.refusal)
            bot.ask_due_s = self.now_s + REST_S
        if session.view and self.now_s >= bot.ask_due_s:
            bot.ask_due_s = math.inf
            bot.pilot.prepare(session.view)
            session.want(Wish.ENTER)

    def _read_server_mail(self) -> None:
        for topic, payload in self._due(SERVER):
            self.router.receive(topic, payload)

    def _publish(self, topic: str, payload: bytes) -> None:
        """As a broker would. The bots, like the page, read only their own topic."""
        _, login = self.topics.split(topic)
        if topic != self.topics.roll_call_json:
            for receiver in [login] if login else self.rezzers:
                self._post(SERVER, receiver, topic, payload)

    def _post(self, sender: str, receiver: str, topic: str, payload: bytes) -> None:
        for delay_s in self.network.delays_s(sender, receiver, self.now_s):
            self._posted += 1
            heapq.heappush(self._mail[receiver], (self.now_s + delay_s, self._posted, topic, payload))

    def _due(self, receiver: str) -> Iterator[tuple[str, bytes]]:
        mail = self._mail[receiver]
        while mail and mail[0][0] <= self.now_s:
            yield heapq.heappop(mail)[2:]


class Played(NamedTuple):
    runs: list[RunRecord]
    failures: list[str]
    """What the script and the behaviours raised."""
    warnings: list[str]


def play_once(
    package: Package,
    seed: int,
    players: int,
    stands_still: bool,
    most_s: float,
    behaviours: dict[str, Behaviour],
    lessons: Lessons | None = None,
    options: Chosen | None = None,
) -> Played:
    """Bots enter together and play one run each."""
    cluster = Cluster(
        package.game, seed, behaviours=behaviours, script=package.script, lessons=lessons, options=options
    )
    rezzer = cluster.rezzers[cluster.add_rezzer()].main
    for _ in range(players):
        cluster.add_bot(stands_still)
    failures: dict[str, None] = {}
    warnings = []
    is_over = False
    while not (is_over or _all_are_done(cluster)):
        if is_over := cluster.now_s > most_s:
            cluster.main.apply(commands.end_runs, "the time limit")
        cluster.step()
        for event in cluster.main.events:
            if isinstance(event, ScriptFailed):
                failures[f"{event.where}: {event.what}"] = None
            elif isinstance(event, ScriptWarned):
                warnings.append(f"{event.where}: {event.what}")
    for bot in cluster.bots.values():
        warnings += _refusals_of(bot)
    return Played(cluster.main.finished, [*failures, *rezzer.steering.failures], warnings)


def _all_are_done(cluster: Cluster) -> bool:
    """Each bot has had its run, or the script keeps refusing it one though nobody is playing."""
    finished = {run.who.login for run in cluster.main.finished}
    others = (bot for login, bot in cluster.bots.items() if login not in finished)
    return all(bot.session.wishes.refusal and len(bot.refusals) >= _MOST_REFUSALS for bot in others)


def _refusals_of(bot: SimulatedBot) -> Iterator[str]:
    for told in bot.session.incoming.told:
        if told.refusal:
            yield f"a bot's message {told.type!r} did not reach the script: {told.refusal}"
    for refusal in bot.refusals:
        yield f"the script refused a bot its run: {refusal}"
