"""The `game` that every handler is given: all that a script can read and do."""

import copy
import random
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

from rezhorde.protocol import limits
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.text import suggest
from rezhorde.protocol.wire.arrays import indexes_of
from rezhorde.protocol.wire.plain import as_text
from rezhorde.protocol.wire.post import require_type
from rezhorde.server.core import events
from rezhorde.server.core.script_actions import Target
from rezhorde.server.core.scripting.arguments import MOST, known, number, place, registered, shown_text
from rezhorde.server.core.scripting.handles import Handles
from rezhorde.server.core.scripting.mistakes import Mistakes
from rezhorde.server.core.scripting.monster_handle import MonsterHandle
from rezhorde.server.core.scripting.pickup_handle import PickupHandle
from rezhorde.server.core.scripting.player_handle import PlayerHandle
from rezhorde.server.core.scripting.prop_handle import PropHandle
from rezhorde.server.core.scripting.room_handle import RoomHandle
from rezhorde.server.core.scripting.script import Script
from rezhorde.server.core.scripting.thing import Thing, place_of
from rezhorde.server.core.state.board import Board
from rezhorde.server.core.state.memory import Awaited, Timer, Verdict, packed, unpacked
from rezhorde.server.core.state.player import Player

_A_TARGET = "a monster, a player or a prop"
_LONGEST_S = 86_400
Dealer = MonsterHandle | PlayerHandle | None


class GameHandle:
    """Each verb checks the maker's arguments, and passes them on in the core's terms."""

    __slots__ = ("_actions", "_board", "_handles", "_memory", "_mistakes", "_script", "_world")

    def __init__(self, handles: Handles, board: Board, script: Script, mistakes: Mistakes) -> None:
        self._handles = handles
        self._world = handles.world
        self._actions = handles.actions
        self._memory = handles.memory
        self._board = board
        self._script = script
        self._mistakes = mistakes

    @property
    def state(self) -> dict[Any, Any]:
        return self._memory.state

    @property
    def room(self) -> RoomHandle:
        return RoomHandle(self._handles)

    @property
    def shown(self) -> dict[str, Any]:
        """What every HUD holds a copy of."""
        return self._handles.post.lend(None)

    @property
    def random(self) -> random.Random:
        return self._world.stream("script")

    @property
    def time_s(self) -> float:
        """Since this game's start."""
        return self._world.now_s - self._memory.started_s

    @property
    def players(self) -> list[PlayerHandle]:
        """Those in a run, down or not."""
        return [PlayerHandle(self._handles, player) for player in self._world.runners.values()]

    @property
    def monsters(self) -> list[MonsterHandle]:
        """Those that stand, oldest first."""
        return [self._handles.monster_in(row) for row in indexes_of(self._world.monsters.present()).tolist()]

    @property
    def ordered(self) -> list[MonsterHandle]:
        """Those on their way. An order that finds no spot expires, and its monster never stands."""
        return [self._handles.monster_of(*order) for order in self._actions.orders()]

    @property
    def props(self) -> list[PropHandle]:
        """Broken or not: the map's in its order, and then those that were placed."""
        return [PropHandle(self._handles, prop) for prop in self._world.props]

    def prop(self, name: str) -> PropHandle:
        """The map's prop of that name."""
        named = {prop.name: prop for prop in reversed(self._world.props.drawn) if prop.name}
        if not isinstance(name, str) or name not in named:
            raise ValueError(f"name: the map has no prop called {name!r}{suggest(str(name), named)}")
        return PropHandle(self._handles, named[name])

    def data(self, table: str, name: str) -> dict[str, Any]:
        """A copy of the `data` that the game file gives to a kind, a weapon, a pickup, a prop or an effect."""
        tables = self._world.game.tables_with_data()
        entries = tables[known("table", table, tables)]
        return copy.deepcopy(entries[known("name", name, entries)].data)

    def spawn(
        self, kind: str, x: float | None = None, y: float | None = None, *, hp: float | None = None
    ) -> MonsterHandle | None:
        """Order a monster at a place, or on a pad. It stands a step later. Gives None if the cap is full."""
        names = self._world.kinds.names
        index = names.index(known("kind", kind, names))
        near = None if x is None and y is None else place(x, y)
        ordered = self._actions.order(index, near, None if hp is None else number("hp", hp, 1e-3))
        return self._handles.monster_of(index, *ordered) if ordered else None

    def drop(self, pickup: str, x: float, y: float) -> PickupHandle | None:
        """Gives None if there is no room for it."""
        names = list(self._world.game.pickups)
        index, near = names.index(known("pickup", pickup, names)), place(x, y)
        if self._actions.floor_is_full:
            self._mistakes.refuse(f"at most {limits.PICKUPS} pickups can lie at once, so this one was not dropped")
            return None
        lying = self._actions.drop(index, near)
        return PickupHandle(self._handles, lying) if lying else None

    def place(self, kind: str, x: float, y: float, **data: Any) -> PropHandle | None:
        """Put a prop's centre there. Gives None if there are too many."""
        kind, at = known("prop", kind, self._world.game.props), self._on_the_map(x, y)
        own_data = unpacked(packed(data, "a prop's data"))
        for key in data.keys() & {"name", "use", "w", "h", "data"}:
            self._mistakes.warn_caller(f"`{key}=` only sets prop.data[{key!r}]: a placed prop is as its kind says")
        prop = self._actions.place(kind, at)
        if prop is None:
            self._mistakes.refuse(f"there can be {limits.PROPS} props at once, so this one was not placed")
            return None
        self._memory.props[prop.id] = own_data
        return PropHandle(self._handles, prop)

    def remove(self, thing: MonsterHandle | PropHandle | PickupHandle) -> None:
        """It just goes: that is no kill, no blast and no break."""
        if not isinstance(thing, MonsterHandle | PropHandle | PickupHandle):
            raise ValueError(f"thing should be a monster, a prop or a pickup, not {thing!r}")
        self._actions.remove(thing.id if isinstance(thing, MonsterHandle) else thing._state)

    def move(self, thing: Thing, x: float, y: float) -> None:
        """Through walls. All but a prop land on the nearest free floor."""
        wanted = "a monster, a player, a prop or a pickup"
        moved = thing._state if isinstance(thing, PickupHandle) else _target(thing, "thing", wanted)
        self._warn_if_ordered(thing)
        if not self._actions.move(moved, self._on_the_map(x, y)):
            raise ValueError(f"x and y: there is no free floor at or near ({x:g}, {y:g})")

    def push(self, body: MonsterHandle | PlayerHandle, dx: float, dy: float) -> None:
        """At once, as far as walls and props allow."""
        pushed = body.id if isinstance(body, MonsterHandle) else _player(body, "body", "a monster or a player")
        dx, dy = (number(name, value, -limits.PUSH_M, limits.PUSH_M) for name, value in (("dx", dx), ("dy", dy)))
        self._warn_if_ordered(body)
        self._actions.push(pushed, complex(dx, dy))

    def fire(self, weapon: str, x: float, y: float, aim: float, by: Dealer = None) -> None:
        """One shot from a place, with no rounds spent and no wait. `by` gets any kill."""
        weapon, muzzle = known("weapon", weapon, self._world.guns), self._on_the_map(x, y)
        self._actions.fire(weapon, number("aim", aim), self._source(by, muzzle)._replace(at=muzzle))

    def stun(self, monster: MonsterHandle, seconds: float) -> None:
        if not isinstance(monster, MonsterHandle):
            raise ValueError(f"monster should be a monster, not {monster!r}")
        self._warn_if_ordered(monster)
        self._actions.stun(monster.id, number("seconds", seconds, 0, _LONGEST_S))

    def near(self, x: float, y: float, radius_m: float, *, in_sight: bool = False) -> list[MonsterHandle]:
        """The monsters there, nearest first. `in_sight` leaves out those that a shot from there could not reach."""
        monsters, centre = self._world.monsters, place(x, y)
        gaps_m = np.abs(monsters.at - centre)
        rows = indexes_of(monsters.present() & (gaps_m <= number("radius_m", radius_m, 0) + SLACK_M))
        if in_sight:
            rows = rows[self._world.floor.walls.clear_from_within(np.full(len(rows), centre), monsters.at[rows])]
        return [self._handles.monster_in(row) for row in rows[gaps_m[rows].argsort(kind="stable")].tolist()]

    def is_free(self, x: float, y: float) -> bool:
        """Whether a player and a monster could each stand there, as far as walls and props go."""
        at = np.array([place(x, y)])
        return bool(self._world.floor.free(at)[0] and self._world.monsters_floor.free(at)[0])

    def has_way(self, x: float, y: float, to_x: float, to_y: float) -> bool:
        """Whether a monster could walk from one place to the other, breaking what it can."""
        return self._world.props.has_way(self._on_the_map(x, y), self._on_the_map(to_x, to_y, prefix="to_"))

    def hurt(self, target: MonsterHandle | PlayerHandle | PropHandle, damage: float, *, by: Dealer = None) -> None:
        """A monster is hurt through the guard. `by` gets any kill, or is named as the killer."""
        victim, amount = _target(target, "target", _A_TARGET), number("damage", damage, 0)
        if target.x is not None:
            self._actions.hurt(victim, amount, self._source(by, place_of(target)))

    def heal(self, target: MonsterHandle | PlayerHandle | PropHandle, health: float) -> None:
        self._actions.heal(_target(target, "target", _A_TARGET), number("health", health, 0))

    def equip(self, player: PlayerHandle, weapon: str) -> None:
        self._actions.equip(_player(player), known("weapon", weapon, self._world.guns))

    def down(self, player: PlayerHandle) -> None:
        self._actions.down(_player(player))

    def revive(self, player: PlayerHandle, hp: float | None = None) -> None:
        self._actions.revive(_player(player), player.max_hp if hp is None else number("hp", hp, 1e-3))

    def award(self, player: PlayerHandle, points: int) -> None:
        total = _player(player).run.points + round(number("points", points))
        self._actions.set_run_number(player._player, "points", int(max(-MOST, min(total, MOST))))

    def end(self, *, won: bool, text: str | None = None) -> None:
        """End every run and clear the map, once the `end` handlers have had their say. `text` heads the result."""
        if self._memory.playing and self._memory.verdict is None:
            self._memory.verdict = Verdict(bool(won), None if text is None else shown_text(text))

    def effect(self, name: str, x: float, y: float) -> None:
        """Play one of the game's effects, for those who can see the place."""
        names = list(self._world.game.effects)
        self._world.emit(events.EffectPlayed(names.index(known("effect", name, names)), self._on_the_map(x, y)))

    def banner(self, text: str, seconds: float = 3, *, to: PlayerHandle | None = None) -> None:
        self._board.show_banner(shown_text(text), number("seconds", seconds, 0, _LONGEST_S), _audience(to))

    def counter(
        self, label: str, value: str | float | None, *, of: float | None = None, to: PlayerHandle | None = None
    ) -> None:
        """Show a figure to everyone or to one player, as a bar if `of` is given, until it is set to None."""
        if value is not None:
            value = shown_text(value) if isinstance(value, str) and of is None else number("value", value)
        full = None if of is None else number("of", of, 1e-3)
        self._board.set_counter(shown_text(label), value, full, _audience(to))

    def choose(self, player: PlayerHandle, prompt: str, options: Sequence[str]) -> None:
        """Ask a player, once they have answered all earlier questions. No options withdraws them all."""
        if isinstance(options, str) or len(options) > limits.SCRIPT_OPTIONS:
            raise ValueError(f"options should be a list of at most {limits.SCRIPT_OPTIONS}")
        asked, question, answers = _player(player), shown_text(prompt), [shown_text(option) for option in options]
        if not answers:
            self._board.withdraw_choices(asked)
        elif self._board.reword(asked, question, answers):
            self._mistakes.warn_caller("a choice with these options is still open, and is asked only once")
        elif not self._board.ask(asked, question, answers):
            self._mistakes.refuse(f"a player can have {limits.SCRIPT_CHOICES} choices open, so this one was not asked")

    def tell(self, type: str, data: Any = None, *, to: PlayerHandle | None = None) -> None:
        """A message for one player, or for everyone in the room."""
        data = data.model_dump(mode="json") if isinstance(data, BaseModel) else data
        as_text(data, "a message's data", limits.TOLD_BYTES)
        if not self._handles.post.tell(_audience(to), type=require_type(type), data=data):
            self._mistakes.warn_caller("too many messages are waiting for a player's HUD, so its oldest are dropped")

    def after(self, seconds: float, timer: str, **data: Any) -> int:
        """Gives an id for `cancel`."""
        return self._set_timer(timer, number("seconds", seconds, 0, _LONGEST_S), False, data)

    def every(self, seconds: float, timer: str, **data: Any) -> int:
        return self._set_timer(timer, number("seconds", seconds, 0.01, _LONGEST_S), True, data)

    def cancel(self, timer: str | int) -> None:
        """One timer by its id, or all of a name."""
        self._memory.cancel(timer if type(timer) is int else registered("timer", timer, self._script.timers))

    def send(self, job: str, result: Any, *, then: str | None = None, **data: Any) -> None:
        """Pass a copy of some plain data to one of the script's jobs. The timer `then` gets its reply, and `data`."""
        jobs = self._script.jobs
        sent = events.JobSent(jobs[registered("job", job, jobs)], unpacked(packed(result, "a result")))
        if then is not None and len(self._memory.awaited) >= limits.SCRIPT_TIMERS:
            raise ValueError(f"at most {limits.SCRIPT_TIMERS} replies can be awaited at once")
        if then is not None:
            awaited = Awaited(registered("timer", then, self._script.timers), packed(data, "a timer's data"))
            reply = self._world.new_id("job")
            self._memory.awaited[reply] = awaited
            sent = sent._replace(reply=reply)
        elif data:
            raise ValueError(f"`{next(iter(data))}=` is for the timer that gets the reply; name it with `then=`")
        self._world.emit(sent)

    def _set_timer(self, name: str, seconds: float, repeats: bool, data: dict[str, Any]) -> int:
        timer = Timer(
            name=registered("timer", name, self._script.timers),
            due_s=self._world.now_s + seconds,
            every_s=seconds if repeats else None,
            data=packed(data, "a timer's data"),
            id=self._world.new_id("timer"),
        )
        self._memory.set_timer(timer)
        return timer.id

    def _warn_if_ordered(self, thing: Thing) -> None:
        if isinstance(thing, MonsterHandle) and self._actions.is_ordered(thing.id):
            self._mistakes.warn_caller("this does nothing to a monster that does not stand yet; wait with game.after")

    def _on_the_map(self, x: float, y: float, prefix: str = "") -> complex:
        floor = self._world.floor
        return complex(number(f"{prefix}x", x, 0, floor.width_m), number(f"{prefix}y", y, 0, floor.height_m))

    def _source(self, by: Dealer, victim_at: complex) -> events.Source:
        if by is None:
            return events.Source("script", victim_at)
        if isinstance(by, MonsterHandle):
            at = victim_at if by.x is None else place_of(by)
            return events.Source("script", at, by._master(), by.id, self._world.kinds.names.index(by.kind))
        return events.Source("script", victim_at, _player(by, "by", "a monster or a player").run.number)


def _target(target: object, name: str, wanted: str) -> Target:
    if isinstance(target, MonsterHandle):
        return target.id
    return target._state if isinstance(target, PropHandle) else _player(target, name, wanted)


def _player(player: object, name: str = "player", wanted: str = "a player") -> Player:
    if not isinstance(player, PlayerHandle):
        raise ValueError(f"{name} should be {wanted}, not {player!r}")
    return player._player


def _audience(to: PlayerHandle | None) -> Player | None:
    return None if to is None else _player(to, "to")
