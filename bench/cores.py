"""Times the cores alone, without a broker: python -m bench.cores"""

import statistics
import time
import tracemalloc
from collections.abc import Callable

import msgpack
import numpy as np

from rezhorde.authoring.game_file import load_game
from rezhorde.hosting.process import keep_freed_memory
from rezhorde.load.plan import Plan
from rezhorde.protocol.game.maps import Map, Wall
from rezhorde.protocol.game.models import Bots, Game
from rezhorde.protocol.space.walls import Floor
from rezhorde.protocol.wire.codec import Decoder, encode
from rezhorde.protocol.wire.internal import Frame, ToRezzer
from rezhorde.rezzer.core import RezzerCore
from rezhorde.server.core import commands
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.room_core import RoomCore

_decode_frame = Decoder[Frame](Frame)
_decode_for_rezzer = Decoder[ToRezzer](ToRezzer)


def times_ms(
    game: Game,
    players: np.ndarray,
    monsters: np.ndarray,
    fight: bool = False,
    summary: Callable[[list[float]], float] = statistics.median,
) -> tuple[float, float, int]:
    """The server's tick and one rezzer's step, each with its decoding and encoding, and how many monsters slept."""
    game = game.model_copy(update={"cap": len(monsters), "bots": Bots(invulnerable=True)})
    core = RoomCore(game, epoch=1, seed=1)
    rezzer = RezzerCore(game, "r", 1, seed=1)
    core.apply(commands.admit_rezzer, "r", pid=0)
    logins = [f"p{number}" for number in range(len(players))]
    for login, at in zip(logins, players.tolist(), strict=True):
        core.apply(commands.admit_player, Identity(login, login, bot=True))
        core.from_hud(login, msgpack.packb({"t": "enter"}))
        core.apply(commands.teleport, login, at.real, at.imag)
    server_s, rezzer_s = [], []
    for tick in range(12 * game.tick_hz):
        if tick == 1:
            for at in monsters.tolist():
                core.apply(commands.rez, next(iter(game.kinds)), at.real, at.imag)
        turn = np.exp(0.05j * tick) * fight
        held = {"t": "input", "seq": tick, "move": [turn.real, turn.imag], "taps": tick // 5 * fight}
        payload, start_s = msgpack.packb(held), time.perf_counter()
        for login in logins:
            core.from_hud(login, payload)
        sent, _ = [encode(mail.message) for mail in core.tick()], list(core.views())
        ticked_s = time.perf_counter()
        for message in sent:
            rezzer.take(_decode_for_rezzer(message))
        frame = (step := rezzer.step()) and encode(step)
        stepped_s = time.perf_counter()
        if frame:
            core.from_rezzer("r", _decode_frame(frame))
        core.take_events()
        if core.report.uptime_s > game.rules.roll_call_s + 1 or summary is max:
            server_s.append(ticked_s - start_s + time.perf_counter() - stepped_s)
            rezzer_s.append(stepped_s - ticked_s)
    return summary(server_s) * 1000, summary(rezzer_s) * 1000, int(rezzer.horde.asleep.sum())


def piles(field: Game) -> None:
    costs = []
    for count in (500, 5000):
        heap = 200 + 200j + np.linspace(0, 3, count) * np.exp(1j * np.arange(count))
        server_ms, step_ms, _ = times_ms(field, np.array([200 + 200j]), heap)
        tracemalloc.start()
        times_ms(field, np.array([200 + 200j]), heap)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        costs.append(np.array([server_ms + step_ms, peak_mb]))
        print(f"a pile of {count}: server tick {server_ms:.2f} ms, rezzer step {step_ms:.2f} ms, peak {peak_mb:.1f} MB")
    time_ratio, memory_ratio = costs[1] / costs[0]
    print(f"  ten times the pile: {time_ratio:.1f}x the time, {memory_ratio:.1f}x the memory")


def hunts_on_the_largest_map(field: Game) -> None:
    corners = [complex(5 + 15.4 * (number % 32), 7 + 15.4 * (number // 32)) for number in range(1024)]
    walls = [Wall(x=corner.real, y=corner.imag, w=10, h=1) for corner in corners]
    game = field.model_copy(update={"map": Map(width_m=500, height_m=500, pad_grid_m=50, walls=walls)})
    chosen = np.random.default_rng(1).choice(corners, 80, replace=False)
    hunters = np.concatenate([chosen + offset for offset in (3 - 14j, 5 - 16.5j, 7 - 1j)])
    hunters = hunters[Floor(game.map).free(hunters)]
    _, step_ms, _ = times_ms(game, chosen + 5 + 2j, hunters, fight=True, summary=max)
    print(f"80 moving players hunted among 1,024 walls: slowest rezzer step {step_ms:.1f} ms")


def main() -> None:
    keep_freed_memory()
    draw = np.random.default_rng(1)

    def spread(count: int, side_m: float, corner: complex = 0j) -> np.ndarray:
        return corner + draw.uniform(0, side_m, count) + 1j * draw.uniform(0, side_m, count)

    field = load_game("field")
    few = np.concatenate([spread(8, 40, 30 + 30j), spread(101, 200, 190 + 190j)])
    _, step_ms, asleep = times_ms(field, np.array([50 + 50j]), few)
    print(f"rezzer step, 109 monsters, {asleep} asleep: {step_ms:.2f} ms")

    wide = field.model_copy(update={"map": field.map.model_copy(update={"width_m": 2000.0, "height_m": 2000.0})})
    players, horde = spread(1000, 890), spread(10_000, 890)
    (_, awake_ms, none), (_, asleep_ms, most) = (times_ms(wide, players, horde + shift) for shift in (0, 1000))
    print(f"rezzer step, 10,000 monsters: {awake_ms:.2f} ms with {none} asleep, {asleep_ms:.2f} ms with {most} asleep")
    print(f"  a sleeper costs {asleep_ms / awake_ms:.2f} of a waking one")

    totals = []
    for count in (100, 1000):
        plan = Plan.sized("play", players=count)
        places = spread(count, plan.size_m), spread(plan.monsters, plan.size_m)
        server_ms, step_ms, _ = times_ms(plan.settings("", False).game, *places, fight=True)
        totals.append((server_ms, step_ms))
        print(
            f"{count} players, {plan.monsters} monsters: server tick {server_ms:.2f} ms, rezzer step {step_ms:.2f} ms"
        )
    (small_server, small_step), (large_server, large_step) = totals
    print(f"  ten times the work: server {large_server / small_server:.1f}x, rezzer {large_step / small_step:.1f}x")

    piles(field)
    hunts_on_the_largest_map(field)


if __name__ == "__main__":
    main()
