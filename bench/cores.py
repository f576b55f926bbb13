"""Times the cores alone, without a broker: python -m bench.cores"""

import statistics
import time

import msgpack
import numpy as np

from rezhorde.authoring.game_file import load_game
from rezhorde.hosting.process import keep_freed_memory
from rezhorde.load.plan import Plan
from rezhorde.protocol.game.models import Bots, Game
from rezhorde.protocol.wire.topics import Topics
from rezhorde.rezzer.core import RezzerCore
from rezhorde.server.core import commands
from rezhorde.server.core.arena import Arena
from rezhorde.server.core.identity import Identity

TOPICS = Topics("bench")


def median_ms(game: Game, players: np.ndarray, monsters: np.ndarray, fight: bool = False) -> tuple[float, float, int]:
    """The server's tick and one rezzer's step, each with its decoding and encoding, and how many monsters slept."""
    game = game.model_copy(update={"cap": len(monsters), "bots": Bots(invulnerable=True)})
    arena = Arena(game, TOPICS, epoch=1, seed=1)
    rezzer = RezzerCore(game, "r", 1, seed=1)
    arena.apply(commands.AdmitRezzer("r", pid=0))
    logins = [f"p{number}" for number in range(len(players))]
    for login, at in zip(logins, players.tolist(), strict=True):
        arena.apply(commands.AdmitPlayer(Identity(login, login, bot=True)))
        arena.from_hud(login, msgpack.packb({"t": "enter"}))
        arena.apply(commands.Teleport(login, at.real, at.imag))
    server_s, rezzer_s = [], []
    for tick in range(12 * game.tick_hz):
        if tick == 1:
            for at in monsters.tolist():
                arena.apply(commands.Rez(next(iter(game.kinds)), at.real, at.imag))
        turn = np.exp(0.05j * tick) * fight
        held = {"t": "input", "seq": tick, "move": [turn.real, turn.imag], "taps": tick // 5 * fight}
        payload, start_s = msgpack.packb(held), time.perf_counter()
        for login in logins:
            arena.from_hud(login, payload)
        sent, _ = arena.tick(), list(arena.views())
        ticked_s = time.perf_counter()
        for topic, message in sent:
            if topic != TOPICS.roll_call_json:
                rezzer.receive(message)
        frame = rezzer.step() or b""
        stepped_s = time.perf_counter()
        arena.from_rezzer("r", frame)
        arena.take_events()
        if arena.report.uptime_s > game.rules.roll_call_s + 1:
            server_s.append(ticked_s - start_s + time.perf_counter() - stepped_s)
            rezzer_s.append(stepped_s - ticked_s)
    return statistics.median(server_s) * 1000, statistics.median(rezzer_s) * 1000, int(rezzer.horde.asleep.sum())


def main() -> None:
    keep_freed_memory()
    draw = np.random.default_rng(1)

    def spread(count: int, side_m: float, corner: complex = 0j) -> np.ndarray:
        return corner + draw.uniform(0, side_m, count) + 1j * draw.uniform(0, side_m, count)

    field = load_game("field")
    few = np.concatenate([spread(8, 40, 30 + 30j), spread(101, 200, 190 + 190j)])
    _, step_ms, asleep = median_ms(field, np.array([50 + 50j]), few)
    print(f"rezzer step, 109 monsters, {asleep} asleep: {step_ms:.2f} ms")

    wide = field.model_copy(update={"map": field.map.model_copy(update={"width_m": 2000.0, "height_m": 2000.0})})
    players, horde = spread(1000, 890), spread(10_000, 890)
    (_, awake_ms, none), (_, asleep_ms, most) = (median_ms(wide, players, horde + shift) for shift in (0, 1000))
    print(f"rezzer step, 10,000 monsters: {awake_ms:.2f} ms with {none} asleep, {asleep_ms:.2f} ms with {most} asleep")
    print(f"  a sleeper costs {asleep_ms / awake_ms:.2f} of a waking one")

    totals = []
    for count in (100, 1000):
        plan = Plan.sized("play", players=count)
        places = spread(count, plan.size_m), spread(plan.monsters, plan.size_m)
        server_ms, step_ms, _ = median_ms(plan.settings("", False).game, *places, fight=True)
        totals.append((server_ms, step_ms))
        print(
            f"{count} players, {plan.monsters} monsters: server tick {server_ms:.2f} ms, rezzer step {step_ms:.2f} ms"
        )
    (small_server, small_step), (large_server, large_step) = totals
    print(f"  ten times the work: server {large_server / small_server:.1f}x, rezzer {large_step / small_step:.1f}x")


if __name__ == "__main__":
    main()
