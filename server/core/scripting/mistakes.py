"""Tells a maker what their script got wrong, and where, while play goes on."""

import functools
import inspect

from rezhorde.server.core.events import ScriptFailed, ScriptWarned
from rezhorde.server.core.scripting.script import Handler
from rezhorde.server.core.state.world import World


class Mistakes:
    def __init__(self, world: World) -> None:
        self._world = world
        self._warnings: set[ScriptWarned] = set()

    def fail(self, where: str, what: str) -> None:
        self._world.counts["script_errors"] += 1
        self._world.emit(ScriptFailed(where, what))

    def refuse(self, what: str) -> None:
        """A verb has met a limit. It does nothing, and the handler that called it goes on."""
        self.fail(_calling_line(), what)

    def warn(self, where: str, what: str) -> None:
        """Something that works, but not as the maker will expect. Each is said once."""
        warning = ScriptWarned(where, what)
        if warning not in self._warnings:
            self._warnings.add(warning)
            self._world.emit(warning)

    def warn_caller(self, what: str) -> None:
        self.warn(_calling_line(), what)


@functools.lru_cache(maxsize=1024)
def first_line(handler: Handler) -> str:
    code = getattr(handler, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else "the script:0"


def _calling_line() -> str:
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else "the script:0"
