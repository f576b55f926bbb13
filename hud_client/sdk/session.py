"""A HUD's side of the protocol, without I/O: which views to believe, and which messages are due."""

import math
import random
from dataclasses import asdict

import numpy as np

from rezhorde.hud_client.sdk.post import Incoming, Outgoing, post_due
from rezhorde.hud_client.sdk.presses import Presses
from rezhorde.hud_client.sdk.wishes import Wish, Wishes
from rezhorde.protocol import limits
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.wire.arrays import EVENT, Records, unpack
from rezhorde.protocol.wire.codec import pack_fields
from rezhorde.protocol.wire.compact_input import CompactInput
from rezhorde.protocol.wire.messages import Answer, Mate, View

INPUT_EVERY_S = 0.1
_VIEWS_TO_BELIEVE = 2
_EPOCHS_KEPT = 8


class Session:
    def __init__(self, game: Game, *, auto_call: bool = True, compact: bool = False, seed: int | None = None) -> None:
        self._auto_call = auto_call
        self._compact = compact
        self._random = random.Random(seed)
        self._tally = random.Random(seed).getrandbits(31)
        self.follow(game)
        self.wishes = Wishes()
        self.outgoing = Outgoing(stream=random.Random(seed).getrandbits(53))
        self.incoming = Incoming()
        self._sent_before_wish = 0
        self.view: View | None = None
        self.team: list[Mate] = []
        self.move = 0j
        self.aim = 0.0
        self.fire = False
        self.reload = False
        self.taps = 0
        self.ack: int | None = None
        self._last_event = self._input_seq = self._call_seq = 0
        self._past_epochs: list[int] = []
        self._views_from_the_past = 0
        self._input_due_s = self._call_due_s = -math.inf
        self._unanswered: dict[int, tuple[float, int]] = {}

    def follow(self, game: Game) -> None:
        """Props and presses start afresh with each epoch, and again when its game is known."""
        self.game = game
        self.props = Props(game)
        self._tally += 1
        self.presses = Presses(game, self._tally)

    @property
    def wish(self) -> Wish:
        return self.wishes.wish

    def want(self, wish: Wish) -> None:
        self.wishes.want(wish)
        self._sent_before_wish = self.outgoing.last

    def choose(self, option: int) -> None:
        self.wishes.choose(option)

    def control(self, move: complex, aim: float, fire: bool) -> None:
        """A change goes out at the next poll, without waiting for the beat."""
        if (move, aim, fire) != (self.move, self.aim, self.fire):
            self._input_due_s = -math.inf
        self.taps += fire and not self.fire
        self.move = move
        self.aim = aim
        self.fire = fire

    def use(self) -> None:
        self.presses.use()
        self._input_due_s = -math.inf

    def act(self, action: str) -> None:
        self.presses.act(action)
        self._input_due_s = -math.inf

    def call(self) -> int:
        self._call_seq += 1
        self._unanswered[self._call_seq] = (-math.inf, limits.CALL_TRIES)
        return self._call_seq

    def answered(self, answer: Answer) -> None:
        self._unanswered.pop(answer.seq, None)

    def see(self, view: View) -> Records | None:
        """Take in a view. Returns its events that are new, or None if the view itself is stale."""
        last = self.view
        if self._is_stale(view):
            return None
        if last and last.epoch != view.epoch:
            past = [epoch for epoch in (*self._past_epochs, last.epoch) if epoch != view.epoch]
            self._past_epochs = past[-_EPOCHS_KEPT:]
            self._views_from_the_past = 0
            self._last_event = 0
            self.ack = None
            self.follow(self.game)
            # After a restart that has ended the run, views show none.
            if self.wish is Wish.RUN and not view.me.run:
                self.want(Wish.ENTER)
        self.view = view
        self.team = self.team if view.team is None else view.team
        self.wishes.see(view)
        if view.post:
            self.outgoing.take(view.post.receipt)
            self.incoming.take(view.post)
        self.props.take(view.prop_news)
        events = unpack(view.events, EVENT)
        if len(events):
            events = events.take(np.flatnonzero(events["id"] > self._last_event))
            self._last_event = int(events["id"].max(initial=self._last_event))
        return events

    def _is_stale(self, view: View) -> bool:
        """Epochs have no order, so one that seemed past is believed again if it alone keeps coming."""
        if view.epoch in self._past_epochs:
            self._views_from_the_past += 1
            return self._views_from_the_past < _VIEWS_TO_BELIEVE
        self._views_from_the_past = 0
        return self.view is not None and self.view.epoch == view.epoch and view.tick <= self.view.tick

    def poll(self, now_s: float) -> list[bytes]:
        """The messages that are due."""
        out = post_due(self.outgoing, self.incoming, now_s)
        # The script may refuse an `enter` that overtakes the choice of a class.
        out += self.wishes.due(now_s, may_enter=self.outgoing.heard >= self._sent_before_wish)
        if self._auto_call and self.wish is Wish.RUN and now_s >= self._call_due_s:
            rules = self.game.rules
            jitter = self._random.uniform(-rules.call_jitter, rules.call_jitter)
            self._call_due_s = now_s + rules.call_interval_s * (1 + jitter)
            self.call()
        for seq, (due_s, tries) in list(self._unanswered.items()):
            if now_s >= due_s and not tries:
                del self._unanswered[seq]
            elif now_s >= due_s:
                self._unanswered[seq] = (now_s + limits.CALL_REPEAT_S, tries - 1)
                out.append({"t": "call", "seq": seq})
        if now_s >= self._input_due_s:
            self._input_due_s = now_s + INPUT_EVERY_S * 0.99
            self._input_seq += 1
            return [*map(pack_fields, out), self._input()]
        return [pack_fields(message) for message in out]

    def _input(self) -> bytes:
        move, seen_s = (self.move.real, self.move.imag), self.view.time_s if self.view else None
        held = CompactInput(self._input_seq, move, self.aim, self.fire, self.reload, self.taps, self.ack, seen_s)
        self.reload = False
        if self.game.props or self.game.actions:
            held.props_seen = self.props.revision
            held.tally = self.presses.tally
            held.presses = self.presses.counts
        if self._compact:
            return held.pack()
        fields = {"t": "input", **asdict(held)}
        if held.props_seen is None:
            del fields["props_seen"], fields["tally"], fields["presses"]
        return pack_fields(fields)
