"""The one path by which monsters are hurt, and the one by which players are. It owns all health."""

from collections import deque

import numpy as np

from rezhorde.protocol.game.models import Blast, Slow
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.wire.arrays import NO_KIND, Bools, Flag, Ints
from rezhorde.protocol.wire.messages import RunState
from rezhorde.server.core import events
from rezhorde.server.core.combat.guard import Guard
from rezhorde.server.core.commands import Wound
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.players.player import Player
from rezhorde.server.core.players.roster import Roster
from rezhorde.server.core.world import World


class Damage:
    def __init__(self, world: World, roster: Roster, director: Director) -> None:
        self._world = world
        self._roster = roster
        self._director = director
        self._guard = Guard(world)
        self._blasts: deque[tuple[complex, Blast, Player | None]] = deque()

    def hit(self, row: int, amount: float, attacker: Player | None = None) -> list[Wound]:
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
        world.emit(events.PlayerHurt(player.number, player.at, amount, source, monster, kind))
        if not (player.identity.bot and world.game.bots.invulnerable):
            run.hp = max(0.0, run.hp - amount)
        if run.hp <= 0:
            world.emit(events.PlayerDied(player.number, player.at, kind))
            self._roster.end_run(player, cause, RunState.DEAD)
        return True

    def heal_player(self, player: Player, amount: float) -> None:
        player.run.hp = min(self._world.game.player.health, player.run.hp + amount)

    def heal_monster(self, row: int, amount: float) -> None:
        monsters = self._world.monsters
        monsters.hp[row] = min(monsters.full_hp[row], monsters.hp[row] + amount)

    def slow_player(self, player: Player, slow: Slow) -> None:
        player.run.slow_share = slow.share
        player.run.slowed_until_s = self._world.now_s + slow.seconds

    def _split(self, row: int, amount: float, attacker: Player | None) -> list[Wound]:
        """Share a hit with the monster's warden, if it has one."""
        world, monsters = self._world, self._world.monsters
        world.counts["hits"] += 1
        by = attacker.number if attacker else 0
        hit = events.MonsterHit(int(monsters.id[row]), int(monsters.kind[row]), complex(monsters.at[row]), amount, by)
        warden = self._guard.warden_of(row)
        if warden is None:
            world.emit(hit)
            return [self._wound(row, amount, attacker)]
        taken = amount * float(world.kinds.guard_share[monsters.kind[warden]])
        world.counts["guarded_hits"] += 1
        warden_id, warden_at = int(monsters.id[warden]), complex(monsters.at[warden])
        world.emit(hit._replace(damage=amount - taken, warden=warden_id, warden_at=warden_at, warden_damage=taken))
        return [self._wound(row, amount - taken, attacker), self._wound(warden, taken, attacker)]

    def _wound(self, row: int, amount: float, attacker: Player | None) -> Wound:
        world, monsters = self._world, self._world.monsters
        monsters.hp[row] -= amount
        monsters.flags[row] &= ~Flag.ASLEEP
        monsters.awake_until_s[row] = world.now_s + world.rules.wake_s
        monsters.revise(row)
        if monsters.hp[row] <= 0:
            self._kill(row, attacker)
        return Wound(int(monsters.id[row]), amount)

    def _kill(self, row: int, attacker: Player | None) -> None:
        world, monsters = self._world, self._world.monsters
        at, kind = complex(monsters.at[row]), int(monsters.kind[row])
        monsters.alive[row] = False
        world.counts["killed"] += 1
        by = attacker.number if attacker else 0
        world.emit(events.MonsterKilled(int(monsters.id[row]), kind, at, by))
        if attacker and attacker.active and not monsters.flags[row] & Flag.THRALL:
            attacker.run.kills += 1
            if attacker.run.charmed and self._director.free > 0:
                attacker.run.charmed = False
                seconds = world.game.pickups.charm.seconds
                thrall = self._director.order(kind, at, master=attacker.run.number, lifetime_s=seconds)
                world.emit(events.ThrallRaised(thrall, kind, at, by))
        if blast := world.kinds.rows[kind].blast:
            self._blasts.append((at, blast, attacker))

    def _blast(self, at: complex, blast: Blast, attacker: Player | None) -> None:
        world, monsters = self._world, self._world.monsters
        world.emit(events.BlastWentOff(at, blast.radius_m))
        reach_m = blast.radius_m + SLACK_M
        for row in np.flatnonzero(monsters.present() & (np.abs(monsters.at - at) <= reach_m)).tolist():
            if monsters.alive[row]:
                self._split(row, blast.damage, attacker)
        for player in [player for player in world.runners.values() if abs(player.at - at) <= reach_m]:
            self.hurt_player(player, blast.damage, "a blast", at)
