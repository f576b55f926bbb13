"""Counts what each player buys into their profile, and tells them the sum."""

from typing import Any

from rezhorde import Script

script = Script()


@script.on("enter")
def greet(game: Any, event: Any) -> None:
    game.spawn("walker")


@script.message("buy")
def sell(game: Any, event: Any) -> None:
    player = event.player
    player.profile["bought"] = player.profile.get("bought", 0) + 1
    player.profile["last"] = event.data
    player.shown["bought"] = player.profile["bought"]
    game.tell("sold", player.profile["bought"], to=player)
