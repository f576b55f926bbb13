"""Times what a change of props adds to a tick and to a rezzer's step: python -m bench.props"""

import time
from collections import defaultdict

import msgpack
import numpy as np

from rezhorde.authoring.game_file import load_game
from rezhorde.hosting.process import keep_freed_memory
from rezhorde.protocol.game.maps import Map, MapProp
from rezhorde.protocol.game.models import Bots, Game, Rules
from rezhorde.protocol.game.props import PropKind
from rezhorde.protocol.space.props import Props
from rezhorde.protocol.wire.codec import Decoder, encode
from rezhorde.protocol.wire.internal import Frame, ToRezzer
from rezhorde.rezzer.core import RezzerCore
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore

SIDE_M, PROPS, MONSTERS, PLAYERS, CHANGES = 200, 500, 2000, 4, 20
# A change is held to the ticks before it, and judged by the worst of those after it.
CALM_TICKS, TICKS_AFTER = 20, 45
_decode_frame = Decoder[Frame](Frame)
_decode_for_rezzer = Decoder[ToRezzer](ToRezzer)


def crowded_game(draw: np.random.Generator) -> Game:
    """Half of the props are doors, and half are barricades that outlast the benchmark. Every monster hunts."""
    kinds = {
        "door": PropKind(size_m=[2.0, 1.0], blocks="all"),
        "barricade": PropKind(size_m=[1.0, 3.0], blocks="monsters", health=1e6),
    }
    spots = draw.uniform(3, SIDE_M - 3, (PROPS, 2)).tolist()
    props = [MapProp(kind=list(kinds)[number % 2], x=x, y=y) for number, (x, y) in enumerate(spots)]
    plan = Map(width_m=SIDE_M, height_m=SIDE_M, pad_grid_m=20, props=props)
    changes = {
        "cap": MONSTERS,
        "props": kinds,
        "map": plan,
        "bots": Bots(invulnerable=True),
        "rules": Rules(roll_call_s=1, sense_range_m=200, idle_removal_s=3600),
    }
    return load_game("field").model_copy(update=changes)


class Fight:
    def __init__(self, game: Game, draw: np.random.Generator) -> None:
        self.core = RoomCore(game, epoch=1, seed=1)
        self.game = self.core.apply(commands.game_handle)
        self._rezzer = RezzerCore(game, "r", 1, seed=1)
        self.core.apply(commands.admit_rezzer, "r", pid=0)
        self._logins = [f"p{number}" for number in range(PLAYERS)]
        for login in self._logins:
            self.core.apply(commands.admit_player, Identity(login, login, bot=True))
            self.core.from_hud(login, msgpack.packb({"t": "enter"}))
        self.tick_ms()
        places = draw.uniform(0, SIDE_M, 2 * MONSTERS) + 1j * draw.uniform(0, SIDE_M, 2 * MONSTERS)
        for at in places[Props(game).floor("monsters").free(places)][:MONSTERS].tolist():
            self.core.apply(commands.rez, next(iter(game.kinds)), at.real, at.imag)

    def tick_ms(self) -> tuple[float, float]:
        """The server's and the rezzer's, in CPU time."""
        core = self.core
        news = core.report.prop_news(0)
        held = msgpack.packb({"t": "input", "seq": 0, "props_seen": news.revision - 1 if news else 0})
        start_s = time.thread_time()
        for login in self._logins:
            core.from_hud(login, held)
        sent, _ = [encode(mail.message) for mail in core.tick()], list(core.views())
        ticked_s = time.thread_time()
        for message in sent:
            self._rezzer.take(_decode_for_rezzer(message))
        frame = (step := self._rezzer.step()) and encode(step)
        stepped_s = time.thread_time()
        if frame:
            core.from_rezzer("r", _decode_frame(frame))
        core.take_events()
        return (ticked_s - start_s + time.thread_time() - stepped_s) * 1000, (stepped_s - ticked_s) * 1000


def main() -> None:
    keep_freed_memory()
    draw = np.random.default_rng(1)
    fight = Fight(crowded_game(draw), draw)
    for _ in range(100):
        fight.tick_ms()
    doors = [prop for prop in fight.game.props if prop.kind == "door"]
    added_ms, calm_ms = defaultdict(list), []
    for number in range(2 * CHANGES):
        calm = np.median([fight.tick_ms() for _ in range(CALM_TICKS)], axis=0)
        start_s = time.thread_time()
        if number % 2:
            doors[number].solid = False
        else:
            fight.game.place("barricade", *draw.uniform(3, SIDE_M - 3, 2).tolist())
        verb_ms = (time.thread_time() - start_s) * 1000
        after = np.array([fight.tick_ms() for _ in range(TICKS_AFTER)])
        after[0, 0] += verb_ms
        calm_ms.append(calm)
        added_ms["opening a door" if number % 2 else "placing a barricade"].append(
            (after[0] - calm, after.max(axis=0) - calm)
        )
    server_ms, step_ms = np.median(calm_ms, axis=0)
    print(f"{PROPS} props, {fight.core.report.population} monsters: tick {server_ms:.1f} ms, step {step_ms:.1f} ms")
    for change, samples in added_ms.items():
        first, worst = np.median(samples, axis=0)
        print(f"{change} adds, as the median of {CHANGES}:")
        print(f"  to the next tick {first[0]:.1f} ms, and to the next step {first[1]:.1f} ms")
        print(f"  to the slowest of {TICKS_AFTER} ticks {worst[0]:.1f} ms, and of their steps {worst[1]:.1f} ms")


if __name__ == "__main__":
    main()
