"""What the player wants: to be in a run or out, an answer to a choice, and whom to watch.

Any message may be lost, so each wish is repeated for as long as the newest view disagrees with it.
The TypeScript library's wishes.ts does the same, and tests/hud_client/wish_cases.json holds both to one table.
"""

import math
from enum import Enum, auto
from numbers import Real
from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.wire.messages import Choice, RunState, View


class Wish(Enum):
    IDLE = auto()
    ENTER = auto()
    RUN = auto()
    LEAVE = auto()


def is_ready(view: View) -> bool:
    return view.muster is not None and view.me.id in view.muster.ready


class Wishes:
    def __init__(self) -> None:
        self.wish = Wish.IDLE
        self.refusal: str | None = None
        """Why the script has turned down the last wish to enter."""
        self._refusal_before: int | None = None
        self._view: View | None = None
        # It outlasts the view that grants it, since an earlier `enter` may not have shown yet.
        self._stays_out = False
        # An earlier `leave` may yet end the run on show, or may have been lost. Only that run's end tells which.
        self._took_leave_back = False
        self._run_before = 0
        self._chosen: dict[str, Any] | None = None
        self._watching: int | None = None
        self._sent_s: dict[str, float] = {}
        """When each type of message was last sent for the present wish."""

    def want(self, wish: Wish) -> None:
        self.wish = wish
        self._took_leave_back = wish is Wish.ENTER and (self._stays_out or self._took_leave_back)
        self._stays_out = wish is Wish.LEAVE
        self._run_before = self._view.me.run if self._view else 0
        self.refusal = None
        self._refusal_before = self._view.refusal.id if self._view and self._view.refusal else None
        self._watching = None
        self._sent_s.pop("leave" if self._stays_out else "enter", None)

    def put_off_entering(self, now_s: float) -> None:
        self._sent_s["enter"] = now_s

    def choose(self, option: int) -> None:
        """The first answer holds. A position with no option on show does nothing, like a key that has none."""
        choice = self._choice()
        if choice is None or self._chosen:
            return
        if isinstance(option, Real) and not 0 <= option < len(choice.options):
            return
        if not isinstance(option, Real) or option % 1:
            raise ValueError(f"option should be a position, counted from 0, not {option!r}")
        self._chosen = {"t": "choose", "choice": choice.id, "option": int(option)}
        self._sent_s.pop("choose", None)

    def watch(self, player: int | None) -> None:
        if player is not None and (type(player) is not int or player < 0):
            raise ValueError(f"player should be an id from the team, or None, not {player!r}")
        self._watching = player
        self._sent_s.pop("watch", None)

    def see(self, view: View) -> None:
        restarted = self._view is not None and self._view.epoch != view.epoch
        if restarted or self._view is None or is_ready(view):
            self._run_before = view.me.run
        self._view = view
        if restarted:
            self._chosen = None
            self._watching = None
        choice = self._choice()
        if self._chosen and (choice is None or choice.id != self._chosen["choice"]):
            self._chosen = None
        self.wish = self._wish_after(view)
        if view.refusal and "enter" not in self._sent_s:
            self._refusal_before = view.refusal.id
        elif view.refusal and self.wish is Wish.ENTER and view.refusal.id != self._refusal_before:
            self.wish = Wish.IDLE
            self.refusal = view.refusal.text
            self._took_leave_back = False

    def due(self, now_s: float, may_enter: bool = True) -> list[dict[str, Any]]:
        unmet = [one for one in self._unmet() if may_enter or one["t"] != "enter"]
        due = [one for one in unmet if now_s >= self._sent_s.get(one["t"], -math.inf) + limits.WISH_REPEAT_S]
        for message in due:
            self._sent_s[message["t"]] = now_s
        return due

    def _wish_after(self, view: View) -> Wish:
        """A player who has wished for nothing takes over what the server shows, as after a reload."""
        active = view.me.state is RunState.ACTIVE
        if self._stays_out:
            return Wish.LEAVE if active or is_ready(view) or "leave" not in self._sent_s else Wish.IDLE
        if self.wish is Wish.ENTER and "enter" not in self._sent_s:
            return Wish.ENTER
        if active:
            return Wish.RUN
        if self._took_leave_back and view.summary and view.summary.cause == "leaving":
            return Wish.ENTER
        # A run can begin and end between two views.
        still_waits = self.wish is Wish.ENTER and view.me.run <= self._run_before
        return Wish.ENTER if still_waits or is_ready(view) else Wish.IDLE

    def _unmet(self) -> list[dict[str, Any]]:
        messages: list[dict[str, Any]] = []
        if self.wish in (Wish.ENTER, Wish.LEAVE):
            messages.append({"t": "enter" if self.wish is Wish.ENTER else "leave"})
        if self._chosen:
            messages.append(self._chosen)
        view = self._view
        if view and view.me.state is not RunState.ACTIVE and view.watching != self._watching:
            messages.append({"t": "watch", "player": self._watching})
        return messages

    def _choice(self) -> Choice | None:
        return self._view.board.choice if self._view and self._view.board else None
