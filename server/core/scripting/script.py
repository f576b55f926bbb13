"""What a game's script registers its functions with."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import PydanticUserError, TypeAdapter

from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.text import suggest
from rezhorde.protocol.wire.post import require_type

EVENTS = (
    "start",
    "enter",
    "leave",
    "call",
    "hit",
    "kill",
    "hurt",
    "death",
    "pickup",
    "choice",
    "end",
    "use",
    "touch",
    "break",
    "action",
    "damage",
    "message",
    "join",
    "part",
    "entering",
)
Handler = Callable[[Any, Any], object]
Job = Callable[[Any], object]
H = TypeVar("H", bound=Handler)
J = TypeVar("J", bound=Job)


class Script:
    def __init__(self) -> None:
        self.handlers: dict[str, list[Handler]] = {}
        self.messages: dict[str, list[tuple[Handler, TypeAdapter[Any] | None]]] = {}
        self.timers: dict[str, Handler] = {}
        self.jobs: dict[str, Job] = {}

    def on(self, event: str) -> Callable[[H], H]:
        """Call the decorated `handler(game, event)` whenever this happens."""
        if not isinstance(event, str):
            raise RezhordeError('name the event, as in @script.on("kill")')
        if event not in EVENTS:
            raise RezhordeError(f"there is no event {event!r}{suggest(event, EVENTS)}")

        def register(handler: H) -> H:
            self.handlers.setdefault(event, []).append(_checked(handler))
            return handler

        return register

    def message(self, type: str, shape: Any = None) -> Callable[[H], H]:
        """Call the decorated `handler(game, event)` for each message of this type whose data fits the shape.

        That is a pydantic model, or any other type that pydantic knows.
        """
        try:
            require_type(type)
        except ValueError as error:
            raise RezhordeError(f'{error}; write it as in @script.message("buy", Order)') from None
        try:
            adapter = None if shape is None else TypeAdapter(shape)
        except (PydanticUserError, NameError, SyntaxError):
            raise RezhordeError(f"a message's shape should be a pydantic model or a type, not {shape!r}") from None

        def register(handler: H) -> H:
            self.messages.setdefault(type, []).append((_checked(handler), adapter))
            return handler

        return register

    def timer(self, handler: H) -> H:
        """Let `game.after` and `game.every` call `handler(game, event)`, by its name."""
        if not callable(handler):
            raise RezhordeError("write @script.timer without brackets; a timer has its function's name")
        self.timers[handler.__name__] = _checked(handler)
        return handler

    def job(self, function: J) -> J:
        """Let `game.send` pass results to `function(result)`, by its name. One that is not async runs in a thread."""
        if not hasattr(function, "__code__"):
            raise RezhordeError(f"a job must be a function made with `def` or `async def`, and {function!r} is not")
        self.jobs[function.__name__] = function
        return function


def _checked(handler: Handler) -> Handler:
    if inspect.iscoroutinefunction(handler):
        raise RezhordeError(f"{handler.__name__} runs inside a tick and cannot be async; see @script.job")
    try:
        inspect.signature(handler).bind("game", "event")
    except TypeError:
        raise RezhordeError(f"{handler.__name__} should take two arguments, (game, event)") from None
    return handler
