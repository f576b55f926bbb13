"""A game on the real cores, with no sockets and no clock, for testing its rules."""

import copy
import logging
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rezhorde.authoring.packages import behaviours_file, behaviours_for, load_package
from rezhorde.hud_client.sdk.post import Message, Outgoing
from rezhorde.hud_client.sdk.presses import Presses
from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.options import choose
from rezhorde.protocol.wire import messages as wire
from rezhorde.protocol.wire.codec import Decoder, pack_fields
from rezhorde.protocol.wire.plain import as_text
from rezhorde.protocol.wire.post import Receipt, Told
from rezhorde.rezzer.core import RezzerCore
from rezhorde.server.core import commands, events
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore
from rezhorde.server.core.scripting.arguments import number
from rezhorde.server.core.scripting.game import GameHandle
from rezhorde.server.core.scripting.monster_handle import MonsterHandle
from rezhorde.server.core.scripting.player_handle import PlayerHandle
from rezhorde.server.core.scripting.prop_handle import PropHandle
from rezhorde.server.core.scripting.script import Script
from rezhorde.server.core.venue import Venue

log = logging.getLogger("rezhorde.script")

_decode = Decoder[wire.ToHud](wire.ToHud)
_REZZER = "rezzer"
_SETTLING_STEPS = 8


class SandboxPlayer(PlayerHandle):
    """A player as a script sees one, with a HUD's controls."""

    __slots__ = ("_box", "_held", "_login", "_outgoing", "_presses", "_seq", "_told")

    def __init__(self, box: "Sandbox", login: str) -> None:
        super().__init__(box.game._handles, box.game._world.players[login])
        self._box = box
        self._login = login
        self._held: dict[str, Any] = {"move": [0.0, 0.0], "aim": 0.0, "fire": False}
        self._presses = Presses(box._core.report.game, tally=0)
        self._outgoing = Outgoing(stream=0)
        self._told: list[Told] = []
        self._seq = 0

    def input(self, move: Sequence[float] = (0, 0), aim: float | None = None, fire: bool = False) -> None:
        """Hold these controls until the next call of this method. `aim` is in radians; None keeps it."""
        x, y = map(float, move)
        aim = self._held["aim"] if aim is None else float(aim)
        if not all(map(math.isfinite, (x, y, aim))):
            raise ValueError("move and aim must be finite")
        length = max(1.0, math.hypot(x, y))
        self._held = {"move": [x / length, y / length], "aim": math.remainder(aim, math.tau), "fire": bool(fire)}

    def use(self) -> None:
        """Press use. The script has heard of it when this returns."""
        self._presses.use()
        self._press()

    def act(self, action: str) -> None:
        """Press one of the game's actions, with the aim that they hold."""
        self._presses.act(action)
        self._press()

    def call(self) -> wire.Answer:
        """Call for monsters. Those that are granted stand when this returns."""
        self._seq += 1
        (answer,) = self._send(t="call", seq=self._seq)
        self._box._settle()
        assert isinstance(answer, wire.Answer)
        return answer

    def choose(self, option: str | int) -> None:
        """Answer the open choice, by an option's text or position."""
        choice = self.board.choice
        if choice is None:
            raise RezhordeError(f"{self.name} has no choice to make")
        if option not in (*choice.options, *range(len(choice.options))):
            raise RezhordeError(f"{option!r} is none of {choice.options}")
        self._send(
            t="choose", choice=choice.id, option=choice.options.index(option) if isinstance(option, str) else option
        )
        self._box._settle()

    def send(self, type: str, data: object = None) -> None:
        """The script has heard of it when this returns."""
        outgoing = self._outgoing
        outgoing.add(type, data)
        self._box._core.apply(commands.note_rest, 1 / limits.SENT_PER_S)
        self._send(**outgoing.due(math.inf) or {})
        outgoing.take(Receipt(stream=0, heard=outgoing.last, kept=outgoing.last))
        self._box._settle()

    def part(self) -> None:
        """Leave any run, and close their HUD. Whatever they send next makes them join again."""
        self.leave()
        self._send(t="bye")
        self._box._settle()

    def enter(self) -> None:
        self._send(t="enter")

    def leave(self) -> None:
        self._send(t="leave")

    @property
    def messages(self) -> list[Message]:
        """All that the script has told them."""
        return [Message(told.type, told.data) for told in self._collect() if told.refusal is None]

    @property
    def refusals(self) -> list[Message]:
        """The type of each message of theirs that was refused, and why."""
        return [Message(told.type, told.refusal) for told in self._collect() if told.refusal is not None]

    @property
    def refusal(self) -> str | None:
        """Why their last `enter` was refused, if it was."""
        return self._player.refusal[0].text if self._player.refusal else None

    @property
    def board(self) -> wire.Board:
        """The banner, counters and choice that their HUD shows."""
        shown = self._box.game._board.shown_to(self._player)
        return wire.Board.model_validate(shown or {"banner": None, "counters": [], "choice": None})

    @property
    def summary(self) -> wire.Summary | None:
        return self._player.summary

    @property
    def prompt(self) -> str | None:
        """That of the prop that `use` would use."""
        prop = self._handles.world.props.usable_from(self._player.at)
        return prop.use if prop and self.alive and not self.down else None

    def _collect(self) -> list[Told]:
        if self._login in self._box._core.report.players:
            self._told += self._box._core.apply(commands.collect_told, self._login)
        return self._told

    def _press(self) -> None:
        # A test may press any number of times while no time passes, which is no flood.
        self._box._core.apply(commands.note_rest, 1 / limits.HUD_MESSAGES_PER_S)
        self._send(t="input", seq=0, presses=self._presses.counts, **self._held)
        self._box._core.apply_presses()
        self._box._settle()

    def _send(self, **fields: object) -> list[wire.ToHud]:
        return [_decode(payload) for _, payload in self._box._core.from_hud(self._login, pack_fields(fields))]


class Sandbox:
    def __init__(
        self,
        game: str | Path = "garage",
        seed: int = 1,
        *,
        behaviours: str | Path | None = None,
        options: Mapping[str, object] | None = None,
    ) -> None:
        package = load_package(game)
        functions = behaviours_for(
            package.game, behaviours_file(game, package.game, Path(behaviours) if behaviours else None)
        )
        try:
            venue = Venue(options=choose(package.game.options, options or {}))
        except ValueError as error:
            raise RezhordeError(str(error)) from None
        self._core = RoomCore(package.game, epoch=1, seed=seed, script=package.script or Script(), venue=venue)
        self._awaited: list[int] = []
        self._rezzer = RezzerCore(package.game, _REZZER, 1, seed=seed, behaviours=functions)
        self._players: list[SandboxPlayer] = []
        self._owed_ticks = 0.0
        self.game: GameHandle = self._core.apply(commands.game_handle)
        """What the script's handlers get as `game`."""
        self.errors: list[str] = []
        """What its handlers have raised. Each is logged too."""
        self.warnings: list[str] = []
        """What the script does that will not work out as it seems to. Each is logged too."""
        self.sent: list[tuple[str, Any]] = []
        """Each job's name and result that it has sent. The jobs are not run."""
        self._core.apply(commands.admit_rezzer, _REZZER, pid=0)
        while not self._core.report.healthy_rezzers:
            self._tick(paused=True)

    @property
    def state(self) -> dict[Any, Any]:
        return self.game.state

    @property
    def monsters(self) -> list[MonsterHandle]:
        self._settle()
        return self.game.monsters

    @property
    def props(self) -> list[PropHandle]:
        return self.game.props

    def player(
        self,
        name: str,
        x: float | None = None,
        y: float | None = None,
        *,
        account: str | None = None,
        ticket: Mapping[str, object] | None = None,
        profile: Mapping[str, object] | None = None,
        enter: bool = True,
    ) -> SandboxPlayer:
        """In a run, at that place or at an entrance. They call for monsters only if asked to."""
        login = f"p{len(self._players)}"
        data = None if ticket is None else as_text(ticket, "ticket", limits.TICKET_DATA_BYTES).decode()
        # Only an account has a ticket.
        if data and not account:
            account = login
        who = Identity(login, name, account=account, ticket=data)
        for earlier in self._players:
            if earlier._player.identity.owner == who.owner and earlier._login in self._core.report.players:
                self._core.apply(commands.move_out, earlier._login)
        if profile is not None:
            held = self.game._handles.profiles.lend(who.owner)
            held.clear()
            held.update(copy.deepcopy(profile))
        self._core.apply(commands.admit_player, who)
        if enter:
            self._core.from_hud(login, pack_fields({"t": "enter"}))
        self._players.append(SandboxPlayer(self, login))
        if x is not None and y is not None and self._players[-1].alive:
            self._core.apply(commands.teleport, login, x, y)
        self._settle()
        return self._players[-1]

    def spawn(self, kind: str, x: float, y: float) -> MonsterHandle:
        """It stands there when this returns, and hunts from the next roll call."""
        monster_id = self._core.apply(commands.rez, kind, x, y)
        return next(monster for monster in self.monsters if monster.id == monster_id)

    def hit(self, monster: MonsterHandle, damage: float) -> None:
        """Through the guard."""
        self._core.apply(commands.hit, monster.id, number("damage", damage, 0, 1e9))
        self._settle()

    def reply(self, result: object = None, *, error: str | None = None) -> None:
        """Finish the oldest job that has a `then`. The timer has run when this returns."""
        self._take_events()
        if not self._awaited:
            raise RezhordeError("no job's reply is awaited")
        self._core.apply(commands.answer_job, self._awaited.pop(0), result, error)
        self._core.apply_replies()
        self._settle()

    def advance(self, seconds: float) -> None:
        self._owed_ticks += number("seconds", seconds, 0, 1e6) * self._core.report.game.tick_hz
        while self._owed_ticks > 1 - 1e-6:
            self._owed_ticks -= 1
            for player in self._players:
                if player._player.present:
                    player._send(t="input", seq=0, **player._held)
            self._tick()

    def _settle(self) -> None:
        """Let the rezzer carry out its orders, while game time stands still."""
        for _ in range(_SETTLING_STEPS):
            if not self._core.report.ordered:
                break
            # Whole steps, or the scans could keep falling on paused ticks, where no strike lands.
            for _ in range(self._core.report.game.step_ticks()):
                self._tick(paused=True)
        self._core.review_lent()
        self._take_events()

    def _tick(self, paused: bool = False) -> None:
        self._core.apply(commands.pause, paused)
        for mail in self._core.tick():
            self._rezzer.take(mail.message)
        if frame := self._rezzer.step():
            self._core.from_rezzer(_REZZER, frame)
        self._core.apply(commands.pause, False)
        self._take_events()

    def _take_events(self) -> None:
        for player in self._players:
            player._collect()
        for event in self._core.take_events():
            if isinstance(event, events.ScriptFailed):
                self.errors.append(f"{event.where}: {event.what}")
                log.error("%s", self.errors[-1])
            elif isinstance(event, events.ScriptWarned):
                self.warnings.append(f"{event.where}: {event.what}")
                log.warning("%s", self.warnings[-1])
            elif isinstance(event, events.JobSent):
                self.sent.append((event.job.__name__, event.result))
                if event.reply is not None:
                    self._awaited.append(event.reply)
