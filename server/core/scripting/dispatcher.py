"""Calls a script's handlers, and keeps its mistakes from stopping the game.

`call`, `damage`, `death`, `end`, `entering` and `message` are called at once, since the rule waits for their answer.
The others are queued, and told in order as soon as the rule that caused them has finished; but a `join` has the queue
told at once, since it must come before all else of that player's. A handler may cause more events, up to a limit.
"""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from rezhorde.protocol import limits
from rezhorde.protocol.game.programs import explain
from rezhorde.protocol.text import suggest
from rezhorde.protocol.wire.codec import first_mistake
from rezhorde.server.core import events
from rezhorde.server.core.keeping import Keeping
from rezhorde.server.core.scripting.arguments import known, number, refusal_text
from rezhorde.server.core.scripting.event import ScriptEvent
from rezhorde.server.core.scripting.game import GameHandle
from rezhorde.server.core.scripting.handles import Handles
from rezhorde.server.core.scripting.mistakes import Mistakes, first_line
from rezhorde.server.core.scripting.prop_handle import PropHandle
from rezhorde.server.core.scripting.script import Handler, Script
from rezhorde.server.core.state.board import Board
from rezhorde.server.core.state.hooks import Hooks, Victim
from rezhorde.server.core.state.memory import Awaited, Timer, subtypes_in, unpacked
from rezhorde.server.core.state.player import Player

# Makes one call of a handler. The core has no clock, so whoever drives it can time handlers here.
Watchdog = Callable[[Handler, Callable[[], object]], object]

_NOBODY = "the script"
_FAILED = "The game's script has failed"


class Dispatcher(Hooks):
    scripted = True

    def __init__(self, handles: Handles, keeping: Keeping, board: Board, script: Script, watchdog: Watchdog) -> None:
        self._mistakes = Mistakes(handles.world)
        self.game = GameHandle(handles, board, script, self._mistakes)
        self._handles = handles
        self._world = handles.world
        self._memory = handles.memory
        self._keeping = keeping
        self._script = script
        self._watchdog = watchdog
        self.weighs_damage = "damage" in script.handlers
        self._queue: deque[tuple[str, ScriptEvent, int]] = deque()
        self._depth = 0
        """How many handlers have led to the one that is running, itself included."""
        self._caused = 0
        """How many events have been caused, since the last rule, by handlers that other handlers caused."""
        self._suspects: dict[str, None] = {}
        """The places that may have changed the state since it was checked, in their order."""
        self._state_is_plain = True

    def note(self, event: events.CoreEvent) -> None:
        player, monster = self._handles.player, self._handles.monster
        match event:
            case events.MonsterHit() if "hit" in self._script.handlers:
                by = player(event.player)
                self._enqueue("hit", ScriptEvent(by, monster(event.monster), event.damage, event.source.cause))
                if event.warden:
                    self._enqueue("hit", ScriptEvent(by, monster(event.warden), event.warden_damage, "guard"))
            case events.MonsterKilled():
                self._enqueue("kill", ScriptEvent(player(event.player), monster(event.monster)))
            case events.PlayerHurt(who, _, damage, source) if "hurt" in self._script.handlers:
                self._enqueue("hurt", ScriptEvent(player(who), monster(source.monster), damage, source.cause))
            case events.PickupTaken(who, _, what):
                self._enqueue("pickup", ScriptEvent(player(who), pickup=list(self._world.game.pickups)[what]))
            case events.ChoiceMade(who, prompt, option, index):
                self._enqueue("choice", ScriptEvent(player(who), prompt=prompt, option=option, index=index))
            case events.PropUsed(prop, who):
                self._enqueue("use", ScriptEvent(player(who), prop=PropHandle(self._handles, prop)))
            case events.PropTouched(prop, who):
                self._enqueue("touch", ScriptEvent(player(who), prop=PropHandle(self._handles, prop)))
            case events.PropBroken(prop, _, who, source):
                broken = PropHandle(self._handles, prop)
                self._enqueue(
                    "break", ScriptEvent(player(who), monster(source.monster), cause=source.cause, prop=broken)
                )
            case events.ActionPressed(action, who):
                self._enqueue("action", ScriptEvent(player(who), action=action))
            case events.RunStarted(who, returning):
                self._begin_run(who, returning)
            case events.RunRecord() if event.cause and event.won is None:
                self._enqueue("leave", ScriptEvent(player(event.player), cause=event.cause))
            case events.Joined(who) if "join" in self._script.handlers:
                self._enqueue("join", ScriptEvent(player(who)))
                self._empty_queue()
            case events.Parted(who):
                self._enqueue("part", ScriptEvent(player(who)))

    def before_damage(self, victim: Victim, amount: float, source: events.Source) -> float:
        """Each handler gets what the one before has left."""
        handles, dealer = self._handles, self._world.runners.get(source.run)
        by = handles.player(dealer.number) if dealer else None
        event = ScriptEvent(by, handles.monster(source.monster), amount, source.cause, target=handles.victim(victim))
        for handler in self._script.handlers["damage"] if self._may_cause("damage") else ():
            self._run(handler, event, self._depth + 1)
            try:
                amount = number("event.damage", event.damage, 0)
            except ValueError as error:
                self._mistakes.fail(first_line(handler), str(error))
                event.damage = amount
        return amount

    def before_death(self, player: Player, source: events.Source) -> None:
        dying, killer = self._handles.player(player.number), self._handles.monster(source.monster)
        self._call_now("death", ScriptEvent(dying, killer, cause=source.cause))

    def before_entry(self, player: Player) -> str | None:
        event = ScriptEvent(self._handles.player(player.number))
        return self._ask((handler, event) for handler in self._script.handlers.get("entering", ()))

    def on_message(self, player: Player, type: str, data: object) -> str | None:
        """No handler hears of it unless it fits every shape of its type."""
        script, sender = self._script, self._handles.player(player.number)
        calls = [(handler, data) for handler in script.handlers.get("message", ())]
        for handler, shape in script.messages.get(type, ()):
            try:
                calls.append((handler, self._shaped(handler, shape, data) if shape else data))
            except ValidationError as error:
                return refusal_text(first_mistake(error, "its data"))
            except (Exception, SystemExit) as error:
                self._report(handler, error)
                return _FAILED
        if not calls:
            return f"this game takes no message of that type{suggest(type, script.messages)}"
        return self._ask((handler, ScriptEvent(sender, type=type, data=shaped)) for handler, shaped in calls)

    def on_call(self, player: Player, kinds: list[int]) -> list[int]:
        names = self._world.kinds.names
        event = ScriptEvent(self._handles.player(player.number), kinds=[names[kind] for kind in kinds])
        for handler in self._script.handlers.get("call", ()):
            self._run(handler, event, self._depth + 1)
            try:
                kinds = [names.index(known("kind", name, names)) for name in event.kinds][: limits.SCRIPT_CALL_YIELD]
            except (TypeError, ValueError) as error:
                self._mistakes.fail(first_line(handler), f"event.kinds should be a list of kinds: {error}")
                event.kinds = [names[kind] for kind in kinds]
        return kinds

    def run_timer(self, timer: Timer) -> None:
        self._call_timer(timer.name, ScriptEvent(data=unpacked(timer.data)))

    def run_reply(self, reply: Awaited) -> None:
        result = None if reply.result is None else unpacked(reply.result)
        self._call_timer(reply.timer, ScriptEvent(data=unpacked(reply.data), result=result, error=reply.error))

    def take_up_fight(self) -> None:
        """A script that a reload has added starts now. Everyone who is there joins, and those in a run enter."""
        for player in self._world.players.values() if not self._memory.had_script else ():
            if player.present:
                self.note(events.Joined(player.number))
        if not self._memory.playing:
            for player in self._world.runners.values():
                self._begin_run(player.number, returning=False)

    def settle(self) -> None:
        """Tell the script all that has happened, and end the game if it or the players' leaving has."""
        self._empty_queue()
        if self._memory.playing and (self._memory.verdict or not self._world.runners):
            self._end_game()
        self._caused = 0

    def check_state(self) -> None:
        """Once a tick, since it costs as much as the state is large."""
        self.review_lent()
        if not self._suspects:
            return
        memory, suspects = self._memory, self._named_suspects()
        self._suspects = {}
        self._handles.forget_the_gone()
        try:
            memory.keep()
        except ValueError as error:
            self._blame(self._mistakes.fail, suspects, f"{error}; this tick's changes to them were undone")
        # Only the tick in which the first of them appears can say who put it there.
        if self._state_is_plain and not memory.is_plain():
            self._state_is_plain = False
            for what in subtypes_in(memory):
                self._blame(self._mistakes.warn, suspects, what)

    def review_lent(self) -> None:
        for fault in self._handles.post.review() + self._handles.profiles.review():
            self._blame(self._mistakes.fail, self._named_suspects(), f"{fault}; this tick's changes to it were undone")

    def _named_suspects(self) -> list[str]:
        return [where for where in self._suspects if where != _NOBODY] or [_NOBODY]

    def _ask(self, calls: Iterable[tuple[Handler, ScriptEvent]]) -> str | None:
        """Gives the first refusal. A handler that raises has not agreed."""
        for handler, event in calls:
            if not self._run(handler, event, self._depth + 1):
                return _FAILED
            if event.refusal:
                return refusal_text(event.refusal)
        return None

    def _shaped(self, handler: Handler, shape: TypeAdapter[Any], data: object) -> object:
        """A model's validators are the maker's code too. It is read as JSON, so that a list can fill a strict tuple."""
        shaped: list[object] = []
        self._watchdog(handler, lambda: shaped.append(shape.validate_json(to_json(data))))
        # The watchdog has skipped it, and will skip the handler too.
        return shaped[0] if shaped else None

    def _call_timer(self, name: str, event: ScriptEvent) -> None:
        if handler := self._script.timers.get(name):
            self._run(handler, event, depth=1)
        else:
            self._mistakes.warn(_NOBODY, f"the timer {name!r} is due, but a reload has taken its function away")

    def _report(self, handler: Handler, error: BaseException) -> None:
        file, _, line = first_line(handler).rpartition(":")
        self._mistakes.fail(*explain(error, file, int(line)))

    def _blame(self, tell: Callable[[str, str], None], suspects: list[str], what: str) -> None:
        first, *others = suspects
        tell(first, f"{what} (or the handler is at {', '.join(others)})" if others else what)

    def _begin_run(self, player: int, returning: bool) -> None:
        if not self._memory.playing:
            self._keeping.before_start()
            self._enqueue("start", ScriptEvent())
        self._suspects = self._suspects or {_NOBODY: None}
        self._enqueue("enter", ScriptEvent(self._handles.player(player), returning=returning))

    def _end_game(self) -> None:
        memory, verdict = self._memory, self._memory.verdict
        memory.playing = False
        memory.verdict = None
        self._call_now("end", ScriptEvent(won=bool(verdict and verdict.won)))
        # Without a verdict from the script, the last run has ended by itself and there is nothing to clear.
        if verdict:
            self._handles.actions.end_game(verdict.won, verdict.text)
        self._empty_queue()
        self._keeping.after_end()

    def _enqueue(self, name: str, event: ScriptEvent) -> None:
        if name in self._script.handlers and self._may_cause(name):
            self._queue.append((name, event, self._depth + 1))

    def _may_cause(self, name: str) -> bool:
        """Count one more event, and say whether its chain is still within the limits."""
        if self._depth > 1:
            self._caused += 1
        if self._caused <= limits.SCRIPT_CHAIN_EVENTS and self._depth < limits.SCRIPT_CHAIN_DEPTH:
            return True
        # Of all the events beyond a chain's length, only the first is reported.
        if self._caused <= limits.SCRIPT_CHAIN_EVENTS + 1:
            self._report_cut_chain(name)
        return False

    def _empty_queue(self) -> None:
        while self._queue:
            name, event, depth = self._queue.popleft()
            for handler in self._script.handlers[name]:
                self._run(handler, event, depth)

    def _call_now(self, name: str, event: ScriptEvent) -> None:
        if name not in self._script.handlers:
            return
        if self._depth >= limits.SCRIPT_CHAIN_DEPTH:
            self._report_cut_chain(name)
            return
        for handler in self._script.handlers[name]:
            self._run(handler, event, self._depth + 1)

    def _report_cut_chain(self, name: str) -> None:
        limit = f"{limits.SCRIPT_CHAIN_DEPTH} handlers deep or {limits.SCRIPT_CHAIN_EVENTS} events long"
        self._mistakes.fail(
            first_line(self._script.handlers[name][0]), f"handlers keep causing {name!r}; a chain is cut at {limit}"
        )

    def _run(self, handler: Handler, event: ScriptEvent, depth: int) -> bool:
        """Gives False if it raised."""
        outer_depth = self._depth
        self._depth = depth
        where = first_line(handler)
        self._suspects[where] = None
        facts = event.facts()
        try:
            self._watchdog(handler, lambda: handler(self.game, event))
        except (Exception, SystemExit) as error:
            self._report(handler, error)
            return False
        finally:
            self._depth = outer_depth
        for name in event.changed_since(facts):
            self._mistakes.warn(where, f"setting event.{name} changes nothing in the game: it only tells what happened")
        return True
