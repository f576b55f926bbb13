"""What waits to be sent to one player, and how far it has got.

All news, a told message or a change of shown state, has a revision from one rising series. So one number says how
much of it a HUD holds.
"""

from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.wire.plain import from_text
from rezhorde.server.allowance import Allowance


@dataclass(slots=True)
class Shown:
    """A dict as clients are to have it."""

    texts: dict[str, bytes] = field(default_factory=dict)
    """Each value's JSON."""
    revisions: dict[str, int] = field(default_factory=dict)
    cleared: int = 0
    """The revision at which a key last went. Whoever holds an earlier one needs the whole."""

    def after(self, revision: int) -> dict[str, Any]:
        return {key: from_text(text) for key, text in self.texts.items() if self.revisions[key] > revision}

    def change_to(self, texts: dict[str, bytes], revision: int) -> None:
        if self.texts.keys() - texts.keys():
            self.cleared = revision
        self.revisions = {key: self.revisions[key] if self.texts.get(key) == texts[key] else revision for key in texts}
        self.texts = texts


@dataclass(slots=True)
class Waiting:
    """Told messages that some HUD has yet to acknowledge."""

    texts: dict[int, bytes] = field(default_factory=dict)
    """Each one's JSON, by its id."""
    size: int = 0

    def add(self, revision: int, text: bytes, most_bytes: int) -> list[int]:
        """Gives the ids of the oldest, if they had to go."""
        self.texts[revision] = text
        self.size += len(text)
        dropped = []
        while len(self.texts) > limits.TOLD_WAITING or self.size > most_bytes:
            dropped.append(self._drop_oldest())
        return dropped

    def after(self, revision: int) -> list[tuple[int, bytes]]:
        return list(takewhile(lambda entry: entry[0] > revision, reversed(self.texts.items())))[::-1]

    def drop_up_to(self, revision: int) -> None:
        while self.texts and next(iter(self.texts)) <= revision:
            self._drop_oldest()

    def _drop_oldest(self) -> int:
        oldest = next(iter(self.texts))
        self.size -= len(self.texts.pop(oldest))
        return oldest


@dataclass(slots=True)
class Postbox:
    series: int = 0
    revision: int = 0
    """That of its latest news."""
    shown: Shown = field(default_factory=Shown)
    waiting: Waiting = field(default_factory=Waiting)
    """What was told to this player alone. What is told to everyone waits only once, in the post office."""
    done: int = 0
    """No message up to this revision is owed any more."""
    missed: int = 0
    answered: bool = False
    """Whether the HUD has ever said `got`."""
    closed: bool = False
    """Its HUD has said `bye`, and is owed nothing that is told to everyone."""

    def note_done(self, revision: int) -> None:
        self.done = max(self.done, revision)
        self.waiting.drop_up_to(revision)


@dataclass(slots=True)
class Delivery:
    """One connection's progress with the post, both ways."""

    allowance: Allowance
    """For the messages that it sends."""
    kept: dict[int, int] = field(default_factory=dict)
    """By stream, how many of those a stored snapshot holds."""
    sent: int = 0
    acknowledged: int = 0
    unanswered_ticks: int = 0
    posted_tick: int = 0
    repeat_tick: int = 0
    due_tick: int = 0
    """The first view from this tick on has a post."""
