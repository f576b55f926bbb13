"""What an operator can see of an arena and do to it."""

from typing import Any

import numpy as np

from rezhorde.protocol.errors import Refused
from rezhorde.protocol.game.models import kind_key
from rezhorde.protocol.wire.arrays import Flag
from rezhorde.server.core.arena import Arena
from rezhorde.server.core.combat.damage import Hit
from rezhorde.server.core.players.player import Player
from rezhorde.server.core.rezzers.leases import LeaseState


class Operator:
    def __init__(self, arena: Arena) -> None:
        self._arena, self._world = arena, arena.world

    def rez(self, kind: str, at: complex) -> int:
        arena, names = self._arena, self._world.kinds.names
        if kind_key(kind) not in names:
            raise Refused(400, f"no kind is called {kind!r}; this game has {', '.join(names)}")
        self._require_free(at)
        if arena.director.free <= 0:
            raise Refused(409, f"full: the cap of {self._world.game.cap} is reached")
        if not arena.leases.healthy:
            raise Refused(503, "no_rezzer: no rezzer is ready")
        return arena.director.order(names.index(kind_key(kind)), at)

    def hit(self, monster: int, amount: float) -> list[Hit]:
        row = self._row(monster)
        if self._world.monsters.flags[row] & Flag.SUSPENDED:
            raise Refused(409, f"monster {monster} is suspended")
        return self._arena.damage.hit(row, amount)

    def stun(self, monster: int, seconds: float) -> None:
        self._arena.damage.stun(np.array([self._row(monster)]), seconds)

    def suspend(self, monster: int, on: bool) -> None:
        monsters, row = self._world.monsters, self._row(monster)
        monsters.flags[row] = monsters.flags[row] & ~Flag.SUSPENDED | on * Flag.SUSPENDED
        monsters.revise(row)

    def teleport(self, login: str, at: complex) -> None:
        player = self.player(login)
        self._require_free(at)
        if not player.active:
            raise Refused(409, f"player {login} is not in a run")
        player.at = at

    def drain(self, login: str, on: bool) -> None:
        rezzer = self._arena.leases.rezzers.get(login)
        if rezzer is None:
            raise Refused(404, f"there is no rezzer {login!r}")
        rezzer.held_off = on

    def player(self, login: str) -> Player:
        if player := self._arena.roster.players.get(login):
            return player
        raise Refused(404, f"there is no player {login!r}")

    def summary(self) -> dict[str, Any]:
        """The state without its long lists."""
        arena, world, m = self._arena, self._world, self._world.monsters
        return {
            "game": world.game.name,
            "epoch": world.epoch,
            "time_s": world.now_s,
            "paused": world.paused,
            "cap": world.game.cap,
            "pending": len(arena.director.pending),
            "population": arena.director.population,
            "active": len(world.runners),
            "counts": dict(world.counts),
            "rezzers": [
                {
                    "id": rezzer.login,
                    "pid": rezzer.pid,
                    "healthy": rezzer.state is LeaseState.HEALTHY,
                    "state": rezzer.state.value,
                    "cpu_s": rezzer.cpu_s,
                    "memory_bytes": rezzer.memory_bytes,
                    "monsters": int(np.count_nonzero(m.alive & (m.owner == rezzer.number))),
                }
                for rezzer in arena.leases.rezzers.values()
            ],
        }

    def state(self) -> dict[str, Any]:
        world, m = self._world, self._world.monsters
        owners = {rezzer.number: rezzer.login for rezzer in self._arena.leases.healthy}
        logins = {run: player.identity.login for run, player in world.runners.items()}
        columns = (m.id, m.kind, m.at, m.hp, m.flags, m.target, m.owner, m.stunned_until_s)
        monsters = [
            {
                "id": monster_id,
                "kind": world.kinds.names[kind],
                "x": at.real,
                "y": at.imag,
                "hp": hp,
                "asleep": bool(flags & Flag.ASLEEP),
                "target": None if flags & Flag.THRALL else logins.get(target),
                "rezzer": owners.get(owner),
                "stunned": stunned_until_s > world.now_s,
                "suspended": bool(flags & Flag.SUSPENDED),
                "thrall": bool(flags & Flag.THRALL),
            }
            for monster_id, kind, at, hp, flags, target, owner, stunned_until_s in zip(
                *(column[m.alive].tolist() for column in columns), strict=True
            )
        ]
        players = [
            {
                "player": p.identity.login,
                "name": p.identity.name,
                "x": p.at.real,
                "y": p.at.imag,
                "hp": p.run.hp,
                "active": p.active,
                "bot": p.identity.bot,
                "kills": p.run.kills,
            }
            for p in self._arena.roster.players.values()
        ]
        return self.summary() | {"monsters": monsters, "players": players}

    def _row(self, monster: int) -> int:
        row = self._world.monsters.row_of(monster)
        if row is None:
            raise Refused(404, f"there is no monster {monster}")
        return row

    def _require_free(self, at: complex) -> None:
        floor, place = self._world.floor, np.array([at])
        if not floor.covers(place)[0]:
            raise Refused(400, f"({at.real:g}, {at.imag:g}) is off the {floor.width_m:g} x {floor.height_m:g} m map")
        if not floor.free(place)[0]:
            raise Refused(409, f"({at.real:g}, {at.imag:g}) is obstructed by a wall")
