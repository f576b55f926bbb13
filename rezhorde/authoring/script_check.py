"""Finds the names in a script that its game lacks, without waiting for the handler that uses them to run."""

import ast
from collections.abc import Collection, Iterator
from pathlib import Path

from rezhorde.authoring.mistakes import Mistakes
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.sections import kind_key
from rezhorde.protocol.text import suggest
from rezhorde.server.core.scripting.game import GameHandle
from rezhorde.server.core.scripting.script import Script


def script_faults(path: Path, script: Script, game: Game) -> list[str]:
    mistakes = Mistakes()
    for line, fault in sorted(_faults(path, script, game)):
        mistakes.add(f"{path}:{line}", fault)
    return mistakes.lines()


def _faults(path: Path, script: Script, game: Game) -> Iterator[tuple[int, str]]:
    """Only what is written out as `game.spawn("name", ...)` and the like can be seen here."""
    named: dict[str, tuple[int, str, Collection[str]]] = {
        "spawn": (0, "kind", game.kinds),
        "drop": (0, "pickup", game.pickups),
        "equip": (1, "weapon", game.guns()),
        "place": (0, "kind of prop", game.props),
        "fire": (0, "weapon", game.guns()),
        "effect": (0, "effect", game.effects),
        "after": (1, "timer", script.timers),
        "every": (1, "timer", script.timers),
        "cancel": (0, "timer", script.timers),
        "send": (0, "job", script.jobs),
    }
    members = [name for name in dir(GameHandle) if not name.startswith("_")]
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Attribute(ast.Name("game"), member) if member not in members:
                yield node.lineno, f"`game` has no {member!r}{suggest(member, members)}"
            case ast.Call(ast.Attribute(ast.Name("game"), method), arguments, keywords) if method in named:
                for keyword in keywords if method == "send" else ():
                    match keyword:
                        case ast.keyword("then", ast.Constant(str(name))) if name not in script.timers:
                            yield node.lineno, f"there is no timer {name!r}{suggest(name, script.timers)}"
                place, what, names = named[method]
                match arguments[place : place + 1]:
                    case [ast.Constant(str(name))] if name not in names and kind_key(name) not in names:
                        yield node.lineno, f"there is no {what} {name!r}{suggest(name, names)}"
