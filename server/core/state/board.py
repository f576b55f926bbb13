"""What a script shows: banners, counters and choices. Views repeat all of it, so none can be missed."""

from typing import Any

from rezhorde.protocol import limits
from rezhorde.protocol.wire.messages import Choice, Choose, Counter
from rezhorde.server.core.events import ChoiceMade
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World

_EVERYONE = 0


class Board:
    _banners: Saved[dict[int, tuple[str, float]]]
    """Each with its end, by the number of the player that it is for."""
    _counters: Saved[dict[str, Counter]]

    def __init__(self, world: World) -> None:
        self._world = world
        self._banners = {}
        self._counters = {}

    def show_banner(self, text: str, seconds: float, player: Player | None) -> None:
        world = self._world
        kept = {number: banner for number, banner in self._banners.items() if player and not world.reached(banner[1])}
        self._banners = kept | {player.number if player else _EVERYONE: (text, world.now_s + seconds)}

    def withdraw_banner(self, text: str, player: Player) -> None:
        if player.number in self._banners and self._banners[player.number][0] == text:
            del self._banners[player.number]

    def set_counter(self, label: str, value: str | float | None, of: float | None, player: Player | None) -> None:
        counters = player.run.counters if player else self._counters
        if value is None:
            counters.pop(label, None)
            return
        if label not in counters:
            viewers = [player] if player else self._world.runners.values()
            boards = [self._counters, *map(self._counters_of, viewers)]
            if any(len(shown.keys() | {label}) > limits.SCRIPT_COUNTERS for shown in boards):
                raise ValueError(f"at most {limits.SCRIPT_COUNTERS} counters show at once; set one to None first")
        counters[label] = Counter(label=label, value=value, of=of)

    def clear_counters(self) -> None:
        self._counters.clear()
        for player in self._world.players.values():
            player.run.counters.clear()

    def ask(self, player: Player, prompt: str, options: list[str]) -> bool:
        """Gives False if too many wait already."""
        run = player.run
        if 1 + len(run.later_choices) >= limits.SCRIPT_CHOICES:
            return False
        choice = Choice(id=self._world.new_id("choice"), prompt=prompt, options=options)
        if run.choice:
            run.later_choices.append(choice)
        else:
            run.choice = choice
        return True

    def reword(self, player: Player, prompt: str, options: list[str]) -> bool:
        """Gives False unless an open choice has these options. It keeps its id, so an answer on its way counts."""
        for choice in (player.run.choice, *player.run.later_choices):
            if choice and choice.options == options:
                choice.prompt = prompt
                return True
        return False

    def withdraw_choices(self, player: Player) -> None:
        player.run.choice = None
        player.run.later_choices.clear()

    def answer(self, player: Player, message: Choose) -> None:
        run, choice = player.run, player.run.choice
        if player.active and choice and choice.id == message.choice and message.option < len(choice.options):
            run.choice = run.later_choices.pop(0) if run.later_choices else None
            self._world.emit(ChoiceMade(player.number, choice.prompt, choice.options[message.option], message.option))

    def shown_to(self, player: Player) -> dict[str, Any] | None:
        """The fields of `messages.Board`."""
        banners = (self._banners.get(player.number), self._banners.get(_EVERYONE))
        banner = next((text for text, ends_s in filter(None, banners) if not self._world.reached(ends_s)), None)
        choice = player.run.choice if player.active else None
        counters = [vars(counter) for counter in self._counters_of(player).values()]
        if not (banner or counters or choice):
            return None
        return {"banner": banner, "counters": counters[: limits.SCRIPT_COUNTERS], "choice": choice and vars(choice)}

    def _counters_of(self, player: Player) -> dict[str, Counter]:
        """A player's own counter takes the place of a shared one with its label."""
        return self._counters | player.run.counters if player.active else self._counters
