"""What there is to say about a map. A cause is said once, however many places have it."""

import contextlib
from collections.abc import Iterator

from rezhorde.authoring.mistakes import Mistakes, some_of
from rezhorde.authoring.tiled.files import Node, TiledError

NO_PARALLAX = "parallax is not supported, and is read as a factor of 1"


class Remarks:
    def __init__(self) -> None:
        self.problems = Mistakes(places_named=1)
        self.warnings = Mistakes()
        self.drawn: set[int] = set()
        """The `id` of the node of each layer and object that is in the drawing."""
        self.meaningless: list[tuple[Node, str, str]] = []

    def leave_out(self, node: Node, what: str, label: str = "") -> None:
        """Notes something that means nothing to the game, and its class."""
        self.meaningless.append((node, what, label))

    def left_out(self) -> list[str]:
        """What means nothing, and is not drawn either."""
        found: dict[str, dict[str, None]] = {}
        for node, what, label in self.meaningless:
            if id(node) not in self.drawn:
                found.setdefault(what, {}).update({label: None} if label else {})
        return [f"{what} (class {some_of(labels)})" if labels else what for what, labels in found.items()]

    @contextlib.contextmanager
    def at(self, where: str) -> Iterator[None]:
        """Notes the problem of one layer or object, so that the rest of the map is still read."""
        try:
            yield
        except TiledError as error:
            self.problems.add(where, str(error))
        except KeyError as error:
            self.problems.add(where, f"the key {error} is missing")
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError) as error:
            self.problems.add(where, f"not as Tiled saves it: {error}")
