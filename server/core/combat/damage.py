"""The one path by which monsters are hurt, and the one by which players are."""

from collections import deque
from typing import NamedTuple

import numpy as np

from rezhorde.protocol.game.models import Blast
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.wire.arrays import NO_KIND, Bools, EventType, Flag, Ints
from rezhorde.protocol.wire.messages import RunState
from rezhorde.server.core.combat.guard import Guard
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.players.player import Player
from rezhorde.server.core.players.roster import Roster
from rezhorde.server.core.world import World


class Hit(NamedTuple):
    monster: int
    damage: float


class Damage:
    def __init__(self, world: World, roster: Roster, director: Director) -> None:
        self._world, self._roster, self._director = world, roster, director
        self._guard = Guard(world)
        self._blasts: deque[tuple[complex, Blast, Player | None]] = deque()

    def hit(self, row: int, amount: float, attacker: Player | None = None) -> list[Hit]:
        """Hit a monster, then set off any death blasts. Returns the parts of this one hit."""
        parts = self._split(row, amount, attacker)
        while self._blasts:
            self._blast(*self._blasts.popleft())
        return parts

    def hit_each(self, victims: Bools, amount: float) -> None:
        for row in np.flatnonzero(victims).tolist():
            if self._world.monsters.alive[row]:
                self.hit(row, amount)

    def stun(self, rows: Ints, seconds: float) -> None:
        monsters = self._world.monsters
        monsters.stunned_until_s[rows] = np.maximum(monsters.stunned_until_s[rows], self._world.now_s + seconds)
        monsters.revise(rows)

    def hurt_player(
        self, player: Player, amount: float, cause: str, source: complex, monster: int = 0, kind: int = NO_KIND
    ) -> bool:
        """Whether the blow landed."""
        world, run = self._world, player.run
        if not player.active or not world.reached(run.protected_until_s):
            return False
        world.events.add(
            EventType.STRIKE, player.at, source, amount=amount, player=player.number, monster=monster, kind=kind
        )
        if not (world.trial.invulnerable and player.identity.bot):
            run.hp = max(0.0, run.hp - amount)
        if run.hp <= 0:
            world.events.add(EventType.DEATH, player.at, player=player.number, kind=kind)
            self._roster.end_run(player, cause, RunState.DEAD)
        return True

    def _split(self, row: int, amount: float, attacker: Player | None) -> list[Hit]:
        world, monsters = self._world, self._world.monsters
        warden = self._guard.warden_of(row)
        guard = None if warden is None else world.kinds.rows[monsters.kind[warden]].guard
        taken = amount * guard.share if guard else 0.0
        world.counts["hits"] += 1
        world.events.add(
            EventType.HIT if warden is None else EventType.GUARD,
            monsters.at[row],
            0j if warden is None else monsters.at[warden],
            amount=amount - taken,
            amount2=taken,
            player=attacker.number if attacker else 0,
            monster=monsters.id[row],
            kind=monsters.kind[row],
        )
        parts = [self._wound(row, amount - taken, attacker)]
        if warden is not None:
            world.counts["guarded_hits"] += 1
            parts.append(self._wound(warden, taken, attacker))
        return parts

    def _wound(self, row: int, amount: float, attacker: Player | None) -> Hit:
        world, monsters = self._world, self._world.monsters
        monsters.hp[row] -= amount
        monsters.flags[row] &= ~Flag.ASLEEP
        monsters.awake_until_s[row] = world.now_s + world.rules.wake_s
        monsters.revise(row)
        if monsters.hp[row] <= 0:
            self._kill(row, attacker)
        return Hit(int(monsters.id[row]), amount)

    def _kill(self, row: int, attacker: Player | None) -> None:
        world, monsters = self._world, self._world.monsters
        at, kind = complex(monsters.at[row]), int(monsters.kind[row])
        monsters.alive[row] = False
        world.counts["killed"] += 1
        by = attacker.number if attacker else 0
        world.events.add(EventType.KILL, at, player=by, monster=monsters.id[row], kind=kind)
        if attacker and attacker.active and not monsters.flags[row] & Flag.THRALL:
            attacker.run.kills += 1
            if attacker.run.charmed and self._director.free > 0:
                attacker.run.charmed = False
                seconds = world.game.pickups.charm.seconds
                thrall = self._director.order(kind, at, master=attacker.run.number, lifetime_s=seconds)
                world.events.add(EventType.RAISE, at, player=by, monster=thrall, kind=kind)
        if blast := world.kinds.rows[kind].blast:
            self._blasts.append((at, blast, attacker))

    def _blast(self, at: complex, blast: Blast, attacker: Player | None) -> None:
        world, monsters = self._world, self._world.monsters
        world.events.add(EventType.BLAST, at, amount=blast.radius_m)
        reach_m = blast.radius_m + SLACK_M
        for row in np.flatnonzero(monsters.present() & (np.abs(monsters.at - at) <= reach_m)).tolist():
            if monsters.alive[row]:
                self._split(row, blast.damage, attacker)
        for player in [player for player in world.runners.values() if abs(player.at - at) <= reach_m]:
            self.hurt_player(player, blast.damage, "a blast", at)
