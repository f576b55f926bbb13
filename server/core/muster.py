"""Lets players into the fight: at once or, where a group starts together, when all are ready."""

import math
from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.wire.messages import Refusal
from rezhorde.server.core.reset import Reset
from rezhorde.server.core.roster import Roster
from rezhorde.server.core.state.board import Board
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World

# A HUD that has been silent for longer is away. A hidden tab still speaks once a second.
_PRESENT_S = 2.0


class Muster:
    _ready: Saved[list[int]]
    _company: Saved[list[int]]
    """The people whose HUDs have spoken here. Only they are waited for while away."""
    _due_s: Saved[float]

    def __init__(self, world: World, roster: Roster, reset: Reset, board: Board) -> None:
        self._world = world
        self._roster = roster
        self._reset = reset
        self._board = board
        self._together = bool(world.venue.code) and world.rules.start_together
        self._ready = []
        self._company = []
        self._due_s = math.inf

    def ask(self, player: Player) -> None:
        if not self._together or self._world.runners:
            self._let_in(player)
        elif player.number not in self._ready and self._is_allowed(player):
            self._ready.append(player.number)

    def note_bye(self, player: Player) -> None:
        """Nobody waits for them."""
        self.withdraw(player)
        self._company = [number for number in self._company if number != player.number]

    def withdraw(self, player: Player) -> None:
        self._ready = [number for number in self._ready if number != player.number]

    def tick(self) -> None:
        if not self._together:
            return
        world, players = self._world, self._world.players.values()
        self._company = [player.number for player in players if self._keeps_company(player)]
        ready = [player for player in players if player.listening and player.number in self._ready]
        self._ready = [player.number for player in ready]
        # Bots are always ready, and must not hurry people.
        if all(player.identity.bot for player in ready):
            self._due_s = math.inf
        else:
            self._due_s = min(self._due_s, world.now_s + limits.MUSTER_S)
        if ready and (world.reached(self._due_s) or self._all_are_set()):
            self._ready = []
            for player in ready:
                self._let_in(player)

    def note_sleep(self, seconds: float) -> None:
        """Game time has stood still, but whoever was away has been away for that much longer."""
        world = self._world
        gone = {p.number for p in world.players.values() if world.reached(p.heard_s + limits.MUSTER_AWAY_S - seconds)}
        self._company = [number for number in self._company if number not in gone]

    def shown(self) -> dict[str, Any] | None:
        if not self._ready:
            return None
        starts_in_s = min(limits.MUSTER_S, self._due_s - self._world.now_s)
        return {"ready": self._ready, "away": self._away(), "starts_in_s": starts_in_s}

    def _keeps_company(self, player: Player) -> bool:
        has_spoken = player.listening or player.number in self._company
        return has_spoken and not player.identity.bot and not self._world.reached(player.heard_s + limits.MUSTER_AWAY_S)

    def _is_present(self, player: Player) -> bool:
        return player.present and not self._world.reached(player.heard_s + _PRESENT_S)

    def _away(self) -> list[int]:
        players = self._world.players.values()
        return [player.number for player in players if player.number in self._company and not self._is_present(player)]

    def _all_are_set(self) -> bool:
        present = filter(self._is_present, self._world.players.values())
        return all(player.number in self._ready for player in present) and not self._away()

    def _is_allowed(self, player: Player) -> bool:
        """The banner is for HUDs that know no refusals."""
        world = self._world
        text = world.hooks.before_entry(player)
        if player.refusal:
            self._board.withdraw_banner(player.refusal[0].text, player)
            player.refusal = None
        if text:
            player.refusal = (Refusal(id=world.new_id("refusal"), text=text), world.now_s + limits.REFUSAL_SHOWN_S)
            self._board.show_banner(text, limits.REFUSAL_SHOWN_S, player)
        return not text

    def _let_in(self, player: Player) -> None:
        if not player.active and self._is_allowed(player):
            self._reset.before_entry()
            self._roster.enter(player)
