"""What waits to be sent to one player, and how far it has got.

All news, a told message or a change of shown state, has a revision from one rising series. So one number says how
much of it a HUD holds.
"""

from dataclasses import dataclass, field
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
class Postbox:
    series: int = 0
    revision: int = 0
    """That of its latest news."""
    shown: Shown = field(default_factory=Shown)
    waiting: dict[int, bytes] = field(default_factory=dict)
    """The JSON of each told message that the HUD has not acknowledged, by its id."""
    waiting_bytes: int = 0
    missed: int = 0

    def add(self, revision: int, text: bytes) -> None:
        self.waiting[revision] = text
        self.waiting_bytes += len(text)
        while len(self.waiting) > limits.TOLD_WAITING or self.waiting_bytes > limits.TOLD_WAITING_BYTES:
            self._drop_oldest()
            self.missed += 1

    def drop_up_to(self, revision: int) -> None:
        while self.waiting and next(iter(self.waiting)) <= revision:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        self.waiting_bytes -= len(self.waiting.pop(next(iter(self.waiting))))


@dataclass(slots=True)
class Delivery:
    """One connection's progress with the post, both ways."""

    allowance: Allowance
    """For the messages that it sends."""
    kept: dict[int, int] = field(default_factory=dict)
    """By stream, how many of those a stored snapshot holds."""
    sent: int = 0
    acknowledged: int = 0
    answers: bool = False
    """Whether the HUD has ever said `got`."""
    unanswered_ticks: int = 0
    posted_tick: int = 0
    repeat_tick: int = 0
    due_tick: int = 0
    """The first view from this tick on has a post."""
