"""What a load test does, and the arena that it needs for that."""

import math
from typing import Literal

from pydantic import BaseModel

from rezhorde.protocol import limits
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.items import Gun
from rezhorde.protocol.game.maps import Map
from rezhorde.protocol.game.models import Game, PlayerStats, Rules
from rezhorde.protocol.game.monsters import Guard, Kind, Look
from rezhorde.protocol.wire.api import LoadSettings

Mode = Literal["spawn", "play", "saturate"]

MOST_CALLS_PER_S_EACH = limits.HUD_MESSAGES_PER_S / 2
_CALLS_PER_S_EACH = 10
_SPAWN_M2_EACH = 8000
_PLAY_M2_EACH = 800
_PLAY_MONSTERS_EACH = 10
# A call yields three monsters only while two thirds of the cap is free.
_CAP_HEADROOM = 4.5


class Plan(BaseModel, allow_inf_nan=False):
    """Two results can be compared when their plans are equal."""

    mode: Mode
    rate: float
    players: int
    monsters: int
    size_m: float
    tick_hz: int
    lifetime_s: float | None
    duration_s: float
    warmup_s: float
    websocket: bool
    rooms: int = 0
    """With any, the players are spread over them, and `monsters` is the cap of each."""
    game: Game | None = None
    """A real game to play in place of the open square."""

    @classmethod
    def sized(
        cls,
        mode: Mode,
        *,
        rate: float | None = None,
        players: int | None = None,
        monsters: int | None = None,
        size_m: float | None = None,
        tick_hz: int | None = None,
        duration_s: float = 20,
        warmup_s: float = 5,
        websocket: bool = False,
        game: Game | None = None,
        rooms: int = 0,
    ) -> "Plan":
        """Fills in whatever was not given so that it suits the rest."""
        lifetime_s = None
        if mode == "play":
            players = players or rooms * 4 or 50
            together = math.ceil(players / (rooms or 1))
            rate = rate or players / (game.rules if game else Rules()).call_interval_s
            monsters = monsters or (game.cap if game else together * _PLAY_MONSTERS_EACH)
            area_m2 = together * _PLAY_M2_EACH
        else:
            rate = rate or 200
            players = players or min(1000, max(4, math.ceil(rate / _CALLS_PER_S_EACH)))
            if mode == "spawn":
                lifetime_s = min(1.0, limits.CAP / 2 / (3 * rate))
                monsters = monsters or min(limits.CAP, max(300, round(3 * rate * lifetime_s * _CAP_HEADROOM)))
            monsters = monsters or 1000
            area_m2 = players * _SPAWN_M2_EACH
        if rooms > players:
            raise RezhordeError(f"{rooms} rooms need {rooms} players or more")
        if rate / players > MOST_CALLS_PER_S_EACH:
            raise RezhordeError(
                f"{rate:g} calls a second need {math.ceil(rate / MOST_CALLS_PER_S_EACH)} players or more"
            )
        return cls(
            mode=mode,
            rate=rate,
            players=players,
            monsters=monsters,
            size_m=game.map.width_m if game else size_m or max(100, round(math.sqrt(area_m2))),
            tick_hz=tick_hz or (game.tick_hz if game else 10 if mode == "play" else 20),
            lifetime_s=lifetime_s,
            duration_s=duration_s,
            warmup_s=warmup_s,
            websocket=websocket,
            game=game,
            rooms=rooms,
        )

    def settings(self, url: str, force: bool) -> LoadSettings:
        game = self.game or self._open_square()
        # The schedule sets the rate of calls, and nothing but the test empties the arena or ends a run.
        bent = {"call_window": 0.0, "idle_removal_s": 3600.0, "silence_s": 3600.0, "reset_s": 0.0}
        changes = {"name": "load test", "cap": self.monsters, "tick_hz": self.tick_hz}
        game = game.model_copy(update=changes | {"rules": game.rules.model_copy(update=bent)})
        return LoadSettings(
            url=url,
            count=self.players,
            game=game,
            views=self.mode == "play",
            lifetime_s=self.lifetime_s,
            force=force,
            rooms=self.rooms,
            compact=True,
        )

    def _open_square(self) -> Game:
        """The work of the comparison in docs/performance.md, whose monsters chase but neither strike nor jostle."""
        walker = Kind(health=60, speed_mps=3, damage=0, cooldown_s=1, weight=95, look=Look(shape="shambler"))
        warden = walker.model_copy(update={"weight": 5.0, "guard": Guard(), "look": Look(shape="slab", glyph="W")})
        return Game(
            name="load test",
            rules=Rules(separate_crowds=False),
            player=PlayerStats(speed_mps=4),
            gun=Gun(range_m=20, rounds=10_000, reload_s=0),
            kinds={"walker": walker, "warden": warden},
            map=Map(width_m=self.size_m, height_m=self.size_m, pad_grid_m=max(20, self.size_m / 128)),
        )
