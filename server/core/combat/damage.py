"""The one path each by which monsters, players and props are hurt. It owns all health."""

from collections import deque

import numpy as np

from rezhorde.protocol.game.items import Blast
from rezhorde.protocol.game.monsters import Slow
from rezhorde.protocol.space.neighbours import SLACK_M
from rezhorde.protocol.space.props import SKIN_M, Trait
from rezhorde.protocol.wire.arrays import NO_KIND, Flag, Ints, indexes_of
from rezhorde.protocol.wire.messages import PropState, RunState
from rezhorde.server.core import events
from rezhorde.server.core.combat.guard import Guard
from rezhorde.server.core.events import Source, Wound
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.roster import Roster
from rezhorde.server.core.state.hooks import Victim
from rezhorde.server.core.state.player import Player
from rezhorde.server.core.state.world import World

# Less than this share of full health is what rounding leaves over, and counts as none.
DUST = 1e-9
_CAUSES = {"blast": "a blast", "trap": "a trap", "operator": "the operator", "script": "the game"}


class Damage:
    def __init__(self, world: World, roster: Roster, director: Director) -> None:
        self._world = world
        self._roster = roster
        self._director = director
        self._guard = Guard(world)
        self._blasts: deque[tuple[Blast, Source]] = deque()

    def hurt(self, victim: Victim, amount: float, source: Source) -> None:
        if isinstance(victim, Player):
            self.hurt_player(victim, amount, source)
        elif isinstance(victim, PropState):
            self.hurt_prop(victim, amount, source)
        else:
            self.hit(victim, amount, source)

    def hit(self, row: int, amount: float, source: Source) -> list[Wound]:
        """Hit a monster, then set off any death blasts. Returns the parts of this one hit."""
        wounds = self._split(row, amount, source)
        self._set_off_blasts()
        return wounds

    def hurt_player(self, player: Player, amount: float, source: Source) -> bool:
        """Whether the blow landed. A script's always does, even on someone who is protected or down."""
        world, run = self._world, player.run
        spared = run.down or not world.reached(run.protected_until_s)
        if not player.active or (spared and source.cause != "script"):
            return False
        if world.hooks.weighs_damage:
            was_down, meant = run.down, amount
            amount = world.hooks.before_damage(player, amount, source)
            if not player.active or run.down != was_down or (meant and not amount):
                return False
        world.emit(events.PlayerHurt(player.number, player.at, amount, source))
        if not (player.identity.bot and world.game.bots.invulnerable):
            run.hp -= amount
        if run.hp <= DUST * run.max_hp:
            self._fell(player, source)
        return True

    def hurt_prop(self, target: PropState, amount: float, source: Source) -> None:
        world, props = self._world, self._world.props
        prop = props.present(target)
        if prop and prop.hp and amount and world.hooks.weighs_damage:
            amount = world.hooks.before_damage(prop, amount, source)
            prop = props.present(target)
        if not (prop and prop.hp and amount):
            return
        left = prop.hp - amount
        prop = props.set_health(prop, left if left > DUST * prop.max_hp else 0.0)
        kind, attacker = list(world.game.props).index(prop.kind), _number(world.runners.get(source.run))
        (met_at,) = props.nearest_points(np.array([source.at]), np.array([prop.slot])).tolist()
        world.emit(events.PropHit(kind, met_at, amount, attacker, source))
        if not prop.hp:
            world.emit(events.PropBroken(prop, kind, attacker, source))

    def end_shot(self, weapon: str, at: complex, heading: complex, shot: Source, strength: float) -> None:
        """Set off a weapon's blast, if it has one. That spares players and their thralls."""
        world, monsters, blast = self._world, self._world.monsters, self._world.guns[weapon].blast
        if blast is None:
            return
        # Short of the end, or a wall that the shot met would hide everything from it.
        source = shot._replace(cause="blast", at=at - heading * SKIN_M)
        self._show_blast(blast, source.at, world.gun_kinds[weapon])
        rows = self.exposed(indexes_of(monsters.hostile()), source.at, blast.radius_m)
        self._burst(rows, blast.radius_m, blast.damage * strength, source, Trait.PLAYERS_HURT)
        self._set_off_blasts()

    def strike(self, source: Source, victim: Victim, strength: float) -> None:
        """A monster's blow or projectile lands on a player or a prop or, from a thrall, on a monster."""
        kind = self._world.kinds.rows[source.kind]
        if isinstance(victim, PropState):
            self.hurt_prop(victim, kind.damage * strength, source)
            return
        if not isinstance(victim, Player):
            self.hit(victim, kind.damage * strength, source)
        elif not self.hurt_player(victim, kind.damage * strength, source):
            return
        elif kind.slow:
            self._slow(victim, kind.slow)
        if kind.heal_share and (row := self._world.monsters.row_of(source.monster)) is not None:
            self.heal_monster(row, kind.damage * kind.heal_share)

    def down(self, player: Player) -> None:
        if player.active and not player.run.down:
            player.run.down = True
            player.run.hp = 0.0
            self._world.emit(events.PlayerDowned(player.number, player.at))

    def revive(self, player: Player, hp: float) -> None:
        run = player.run
        if player.active and run.down:
            run.down = False
            run.hp = min(hp, run.max_hp)
            run.protected_until_s = self._world.now_s + self._world.rules.protection_s
            self._world.emit(events.PlayerRevived(player.number, player.at))

    def heal_player(self, player: Player, amount: float) -> float:
        """Gives the health that they gained."""
        run, before = player.run, player.run.hp
        if not run.down:
            run.hp = min(run.max_hp, run.hp + amount)
        return run.hp - before

    def heal_monster(self, row: int, amount: float) -> float:
        monsters = self._world.monsters
        before = monsters.hp[row]
        monsters.hp[row] = min(monsters.full_hp[row], before + amount)
        return float(monsters.hp[row] - before)

    def stun(self, rows: Ints, seconds: float) -> None:
        monsters = self._world.monsters
        monsters.stunned_until_s[rows] = np.maximum(monsters.stunned_until_s[rows], self._world.now_s + seconds)
        monsters.revise(rows)

    def exposed(self, rows: Ints, centre: complex, radius_m: float) -> Ints:
        """Those of these monsters that a burst reaches. A wall shields all but the kinds that cross walls."""
        world, monsters = self._world, self._world.monsters
        near: Ints = rows[np.abs(monsters.at[rows] - centre) <= radius_m + SLACK_M]
        if not len(near):
            return near
        reached: Ints = near[
            world.kinds.crosses_walls[monsters.kind[near]] | world.floor.in_sight(centre, monsters.at[near])
        ]
        return reached

    def _slow(self, player: Player, slow: Slow) -> None:
        slows = player.run.slows
        slows[slow.share] = max(slows.get(slow.share, 0.0), self._world.now_s + slow.seconds)

    def _fell(self, player: Player, source: Source) -> None:
        world, run = self._world, player.run
        run.hp = 0.0
        was_down = run.down
        world.hooks.before_death(player, source)
        if player.active and run.hp <= 0 and run.down == was_down:
            world.emit(events.PlayerDied(player.number, player.at, source.kind))
            self._roster.end_run(player, self._name_of(source), RunState.DEAD)

    def _name_of(self, source: Source) -> str:
        """A script may hurt in a monster's name."""
        if source.cause in ("strike", "script") and source.kind != NO_KIND:
            return self._world.kinds.titles[source.kind]
        return _CAUSES[source.cause]

    def _split(self, row: int, amount: float, source: Source) -> list[Wound]:
        """Share a hit with the monster's warden, if it has one."""
        world, monsters = self._world, self._world.monsters
        if world.hooks.weighs_damage:
            meant = amount
            amount = world.hooks.before_damage(row, amount, source)
            if not monsters.alive[row] or (meant and not amount):
                return []
        world.counts["hits"] += 1
        attacker = world.runners.get(source.run)
        monster, kind = monsters.id.item(row), monsters.kind.item(row)
        hit = events.MonsterHit(monster, kind, monsters.at.item(row), amount, _number(attacker), source)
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
        hp = monsters.hp[row] = monsters.hp.item(row) - amount
        monsters.wake(row, world.now_s + world.rules.wake_s)
        if hp <= DUST * monsters.full_hp.item(row):
            self._kill(row, attacker)
        return Wound(monsters.id.item(row), amount)

    def _kill(self, row: int, attacker: Player | None) -> None:
        world, monsters = self._world, self._world.monsters
        monster, kind = int(monsters.id[row]), int(monsters.kind[row])
        at = complex(monsters.at[row])
        monsters.alive[row] = False
        world.counts["killed"] += 1
        world.emit(events.MonsterKilled(monster, kind, at, _number(attacker)))
        if attacker and not monsters.flags[row] & Flag.THRALL:
            attacker.run.kills += 1
            if attacker.run.charm and self._director.free > 0:
                self._raise_thrall(kind, monsters.step_end(row), attacker)
        if blast := world.kinds.rows[kind].blast:
            self._blasts.append((blast, Source("blast", at, attacker.run.number if attacker else 0, monster, kind)))

    def _raise_thrall(self, kind: int, at: complex, master: Player) -> None:
        charm = self._world.game.pickups.get(master.run.charm or "")
        master.run.charm = None
        thrall = self._director.order(kind, at, master=master.run.number, charm=charm)
        self._world.emit(events.ThrallRaised(thrall, kind, at, master.number))

    def _set_off_blasts(self) -> None:
        if not self._blasts:
            return
        world, monsters = self._world, self._world.monsters
        survivors = indexes_of(monsters.present())
        while self._blasts:
            blast, source = self._blasts.popleft()
            self._show_blast(blast, source.at)
            # Dropping the dead as they fall keeps a chain through a pile from costing its square.
            survivors = survivors[monsters.alive[survivors]]
            rows = self.exposed(survivors, source.at, blast.radius_m)
            self._burst(rows, blast.radius_m, blast.damage, source, Trait.MONSTERS_HURT)
            for player in world.runners_in_sight(source.at, blast.radius_m):
                self.hurt_player(player, blast.damage, source)

    def _show_blast(self, blast: Blast, at: complex, weapon: int = NO_KIND) -> None:
        world = self._world
        world.emit(events.BlastWentOff(at, blast.radius_m, weapon))
        if blast.effect:
            world.emit(events.EffectPlayed(list(world.game.effects).index(blast.effect), at, blast.radius_m))

    def _burst(self, rows: Ints, radius_m: float, damage: float, source: Source, prop_trait: int) -> None:
        """Hit these monsters in id order, and then the props with the trait that the burst reaches."""
        world = self._world
        props = world.props.within(source.at, radius_m, prop_trait)
        for row in rows.tolist():
            if world.monsters.alive[row]:
                self._split(row, damage, source)
        for prop in props:
            self.hurt_prop(prop, damage, source)


def _number(player: Player | None) -> int:
    return player.number if player else 0
