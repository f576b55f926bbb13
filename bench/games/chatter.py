"""Counts each player's messages into their shown state, and keeps the square full of monsters."""

from typing import Any

from rezhorde import Script

script = Script()


@script.on("start")
def begin(game: Any, event: Any) -> None:
    game.every(1, "fill")


@script.timer
def fill(game: Any, event: Any) -> None:
    while game.spawn("warden" if game.random.random() < 0.05 else "walker"):
        pass


@script.message("note")
def count(game: Any, event: Any) -> None:
    event.player.shown["notes"] = event.player.shown.get("notes", 0) + 1
