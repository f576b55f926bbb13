"""What a run, a game and a reload each keep of the players and of the script. docs/scripts.md has it as a table.

A game lasts from the first run's start until nobody is in one.
"""

import math
from dataclasses import replace

from rezhorde.protocol import limits
from rezhorde.protocol.game.items import STARTING_GUN
from rezhorde.server.core.state.board import Board
from rezhorde.server.core.state.memory import Memory
from rezhorde.server.core.state.player import Player, Run
from rezhorde.server.core.state.world import INSTANT_S, GameOutline, World


class Keeping:
    def __init__(self, world: World, memory: Memory, board: Board) -> None:
        self._world = world
        self._memory = memory
        self._board = board

    def may_return(self, player: Player) -> bool:
        """Whether they stepped out of the game that is going on, lately enough to come back as they left."""
        world = self._world
        return world.now_s <= player.run.left_s + world.rules.return_s + INSTANT_S

    def to_forget(self, silent: list[Player]) -> list[Player]:
        """Of those who have long been silent, only the last few to step out are remembered."""
        expected = sorted(filter(self.may_return, silent), key=lambda player: player.run.left_s)
        remembered = {player.number for player in expected[-limits.SILENT_RETURNERS :]}
        return [player for player in silent if player.number not in remembered]

    def next_run(self, player: Player) -> Run:
        """Whoever returns has their body and notes again. Time and kills are each run's own."""
        if not self.may_return(player):
            self._memory.players.pop(player.number, None)
            return self.fresh_run()
        last, summary = player.run, player.summary
        run = replace(last, left_s=-math.inf, offline_s=0.0, kills=0, protected_until_s=0.0)
        if not (self._world.rules.keep_points and last.points and summary):
            return replace(run, points=0, earlier_s=0.0, calls=0, counted_call_s=-math.inf, supersedes=None)
        # Calls stay due for all that time, or a HUD that makes none could get its points ranked by a short last run.
        run.earlier_s += summary.survived_s
        if summary.ranked:
            run.supersedes = (last.epoch, last.number)
        return run

    def fresh_run(self) -> Run:
        world, game = self._world, self._world.game
        return Run(
            hp=game.player.health,
            max_hp=game.player.health,
            speed_mps=game.player.speed_mps,
            ammo=game.gun.rounds,
            protected_until_s=world.now_s + world.rules.protection_s,
        )

    def after_last_run(self) -> None:
        """No body is carried into the next game."""
        for player in self._world.players.values():
            player.run.left_s = -math.inf

    def before_start(self) -> None:
        """The last game's state is kept until now, so that a test can look at it."""
        memory = self._memory
        if memory.finished:
            memory.state.clear()
        memory.playing = True
        memory.started_s = self._world.now_s

    def after_end(self) -> None:
        """A banner stays for its time, so that the script can have the last word."""
        memory = self._memory
        memory.playing = False
        memory.finished = True
        memory.timers.clear()
        self._board.clear_counters()

    def after_new_rules(self, old: GameOutline) -> None:
        """Each player keeps their share of health, and what a script has added to their speed."""
        world, game = self._world, self._world.game
        for player in world.players.values():
            run = player.run
            run.hp *= game.player.health / old.player_health
            run.max_hp *= game.player.health / old.player_health
            run.speed_mps = max(0.0, run.speed_mps + game.player.speed_mps - old.player_speed_mps)
            if run.weapon not in world.guns:
                run.weapon = STARTING_GUN
            if run.charm not in game.pickups:
                run.charm = None
            run.ammo = min(run.ammo, world.guns[run.weapon].rounds)

    def after_script_is_gone(self) -> None:
        """Nothing may be left that only a script could show or undo."""
        self.after_end()
        for notes in (self._memory.players, self._memory.monsters, self._memory.props):
            notes.clear()
        self._memory.keep()
        fresh = self.fresh_run()
        for player in self._world.players.values():
            self._board.withdraw_choices(player)
            run = player.run
            share = 1.0 if run.down else run.hp / run.max_hp
            run.hp = share * fresh.max_hp
            for name in ("down", "max_hp", "speed_mps", "damage_factor", "rate_factor", "points"):
                setattr(run, name, getattr(fresh, name))
