"""Lets a player who is in a run mark a place for the team."""

import math

from pydantic import BaseModel, Field

PING_EVERY_S = 1
# The largest that a map can be, since a game that extends this one may bring its own.
MAP_SIDE_M = 4000


class Ping(BaseModel):
    x: float = Field(ge=0, le=MAP_SIDE_M)
    y: float = Field(ge=0, le=MAP_SIDE_M)


def add_to(script):
    script.on("join")(offer_pings)
    script.message("ping", Ping)(pass_on)


def offer_pings(game, event):
    game.shown["pings"] = True


def pass_on(game, event):
    player = event.player
    if player.alive and game.time_s >= player.data.get("pinged_s", -math.inf) + PING_EVERY_S:
        player.data["pinged_s"] = game.time_s
        game.tell("ping", {"x": event.data.x, "y": event.data.y, "name": player.name})
