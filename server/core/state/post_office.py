"""Puts what a script tells and shows into the players' postboxes."""

from collections.abc import Collection
from typing import Any

from pydantic_core import to_json

from rezhorde.protocol import limits
from rezhorde.protocol.wire.fields import LARGEST_COUNT
from rezhorde.protocol.wire.plain import as_text
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.postbox import Shown, Waiting
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World

_EVERYONE = 0
_NUMBERS_IN_AN_EPOCH = 1_000_003


class PostOffice:
    shown: Saved[Shown]
    """To everyone."""
    _waiting: Saved[Waiting]
    in_use: Saved[bool]
    """Whether anything has ever gone either way."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.shown = Shown()
        self._waiting = Waiting()
        self.in_use = False
        self._lent: dict[int, dict[str, Any]] = {}
        """The dicts that the script has been given, by player number."""
        self._touched: set[int] = set()

    def open_box(self, player: Player) -> None:
        player.postbox.series = (self._world.epoch * _NUMBERS_IN_AN_EPOCH + player.number) % LARGEST_COUNT
        _announce([player], self._world.new_id("post"))
        player.postbox.done = player.postbox.revision

    def close_box(self, player: Player) -> None:
        """Its dict goes at the next review, so that the script can still read it as they part."""
        if player.number in self._lent:
            self._touched.add(player.number)

    def tell(self, player: Player | None, **fields: object) -> bool:
        """To one, or to everyone. The fields are a `Told`'s. Gives False if older messages had to go."""
        self.in_use = True
        revision = self._world.new_id("post")
        text = to_json({"id": revision, **fields})
        return self._tell_one(player, revision, text) if player else self._tell_all(revision, text)

    def told_after(self, player: Player, revision: int) -> list[tuple[int, bytes]]:
        """The id and JSON of each message that they are owed, in order."""
        box = player.postbox
        return sorted(box.waiting.after(revision) + self._waiting.after(max(revision, box.done)))

    def lend(self, player: Player | None) -> dict[str, Any]:
        """What is shown to a player or to everyone, for the script to change."""
        number = player.number if player else _EVERYONE
        if number not in self._lent:
            self._lent[number] = (player.postbox.shown if player else self.shown).after(0)
        self._touched.add(number)
        return self._lent[number]

    def review(self) -> list[str]:
        """Post what the script has changed. Gives what was wrong with each dict whose changes had to be undone."""
        faults = []
        # A set's order depends on its past, which a restart loses.
        for number in sorted(self._touched):
            self._touched.remove(number)
            try:
                self._review(number)
            except ValueError as error:
                del self._lent[number]
                faults.append(str(error))
        return faults

    def resend_whole(self) -> None:
        """HUDs may hold news that a crash has undone."""
        self.shown.cleared = self._world.new_id("post")
        _announce(self._world.players.values(), self.shown.cleared)

    def show_nothing(self) -> None:
        for player in (None, *self._world.players.values()):
            self.lend(player).clear()
        self.review()

    def _tell_one(self, player: Player, revision: int, text: bytes) -> bool:
        share = limits.TOLD_ROOM_BYTES // max(1, len(self._world.players))
        dropped = player.postbox.waiting.add(revision, text, min(limits.TOLD_WAITING_BYTES, share))
        player.postbox.missed += len(dropped)
        _announce([player], revision)
        return not dropped

    def _tell_all(self, revision: int, text: bytes) -> bool:
        players = self._world.players.values()
        for player in players:
            if player.postbox.closed:
                player.postbox.done = revision
        _announce(players, revision)
        self._waiting.drop_up_to(min((player.postbox.done for player in players), default=revision))
        dropped = self._waiting.add(revision, text, limits.TOLD_WAITING_BYTES)
        for player in players if dropped else ():
            player.postbox.missed += sum(one > player.postbox.done for one in dropped)
        return not dropped

    def _review(self, number: int) -> None:
        world, lent = self._world, self._lent[number]
        if number == _EVERYONE:
            as_text(lent, "game.shown", limits.SHOWN_BYTES)
            self._publish(lent, self.shown, world.players.values())
        elif player := world.numbered.get(number):
            as_text(lent, "player.shown", limits.SHOWN_TO_ONE_BYTES)
            self._publish(lent, player.postbox.shown, [player])
        else:
            del self._lent[number]

    def _publish(self, values: dict[str, Any], shown: Shown, audience: Collection[Player]) -> None:
        texts = {str(key): to_json(value) for key, value in values.items()}
        if texts != shown.texts:
            self.in_use = True
            revision = self._world.new_id("post")
            shown.change_to(texts, revision)
            _announce(audience, revision)


def _announce(players: Collection[Player], revision: int) -> None:
    for player in players:
        player.postbox.revision = revision
        player.delivery.due_tick = 0
