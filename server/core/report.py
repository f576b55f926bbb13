"""What can be read of a core from outside. Nothing here changes it."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import Flag, Records
from rezhorde.protocol.wire.messages import PropNews, RollCall
from rezhorde.server.core.events import CoreEvent
from rezhorde.server.core.identity import Identity
from rezhorde.server.core.monsters.leases import LeaseState, Rezzer
from rezhorde.server.core.parts import Parts
from rezhorde.server.core.state.recent_events import event_columns


class Report:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._world = parts.world
        self.game = parts.world.game
        self.epoch = parts.world.epoch
        self.venue = parts.world.venue
        self.players: Collection[str] = parts.world.players

    @property
    def uptime_s(self) -> float:
        return self._world.uptime_s

    @property
    def time_s(self) -> float:
        return self._world.now_s

    @property
    def paused(self) -> bool:
        return self._world.paused

    @property
    def population(self) -> int:
        return self._parts.director.population

    @property
    def is_blank(self) -> bool:
        """Whether nothing has happened here that a restart would need to know of."""
        drained = any(rezzer.held_off for rezzer in self._parts.leases.rezzers.values())
        return not (self._world.counts["runs"] or self._world.counts["ordered"] or self.paused or drained)

    @property
    def ordered(self) -> int:
        return len(self._parts.director.pending)

    @property
    def active(self) -> int:
        """How many players are in a run."""
        return len(self._world.runners)

    @property
    def counts(self) -> Counter[str]:
        return self._world.counts.copy()

    @property
    def roll_call(self) -> RollCall | None:
        return self._parts.briefing.roll_call

    @property
    def rezzers(self) -> Mapping[str, Rezzer]:
        return self._parts.leases.rezzers

    @property
    def healthy_rezzers(self) -> list[str]:
        return [rezzer.login for rezzer in self._parts.leases.healthy]

    def silent_rezzers(self) -> list[str]:
        """Those that have sent this room no frame for as long as a lease lasts."""
        return [rezzer.login for rezzer in self._parts.leases.silent()]

    def listeners(self) -> list[Identity]:
        """The players whose HUDs have spoken lately."""
        return [player.identity for player in self._world.players.values() if player.listening]

    def runs(self) -> list[tuple[int, int]]:
        """The epoch and number of each run in progress."""
        return [(player.run.epoch, number) for number, player in self._world.runners.items()]

    def runners(self) -> dict[int, tuple[int, Identity]]:
        """Each run in progress by its number: its player's number, and who that is."""
        return {run: (player.number, player.identity) for run, player in self._world.runners.items()}

    def clock_zeros_s(self) -> dict[int, float]:
        return {run: player.run.clock_zero_s for run, player in self._world.runners.items()}

    def scene(self) -> dict[str, Records]:
        return self._parts.views.scene()

    def prop_news(self, since: int) -> PropNews | None:
        """All that has become of props after a revision."""
        return self._world.props.news(since, most=limits.PROPS)

    def columns_of(self, event: CoreEvent) -> tuple[float, ...] | None:
        return event_columns(event)

    def present(self) -> int:
        """How many have joined, and not parted."""
        return sum(player.present for player in self._world.players.values())

    def holds_profile(self, owner: str) -> bool:
        return self._parts.profiles.holds(owner)

    def profile_owners(self) -> list[str]:
        return self._parts.profiles.owners()

    def has_player(self, owner: str) -> bool:
        return any(player.identity.owner == owner for player in self._world.players.values())

    def free_seats(self) -> int:
        return self._parts.roster.free_seats()

    def require_seat(self) -> None:
        """Raises `Unavailable` if no new player could be admitted."""
        self._parts.roster.require_seat()

    def identity(self, login: str) -> Identity:
        return self._parts.roster.find(login).identity

    def is_ordered(self, monster: int) -> bool:
        return monster in self._parts.director.pending

    def is_standing(self, monster: int) -> bool:
        return self._world.monsters.row_of(monster) is not None

    def summary(self) -> dict[str, Any]:
        """The state without its long lists."""
        parts, world, m = self._parts, self._world, self._world.monsters
        return {
            "game": world.game.name,
            "epoch": world.epoch,
            "time_s": world.now_s,
            "paused": world.paused,
            "cap": world.game.cap,
            "pending": len(parts.director.pending),
            "population": parts.director.population,
            "active": len(world.runners),
            "counts": dict(world.counts),
            "rezzers": [
                {
                    "id": rezzer.login,
                    "pid": rezzer.pid,
                    "healthy": rezzer.state is LeaseState.HEALTHY,
                    "state": rezzer.state.value,
                    "behind_s": (world.tick - max(rezzer.frame_tick, 0)) * world.tick_s,
                    "cpu_s": rezzer.cpu_s,
                    "memory_bytes": rezzer.memory_bytes,
                    "monsters": int(np.count_nonzero(m.alive & (m.owner == rezzer.number))),
                }
                for rezzer in parts.leases.rezzers.values()
            ],
        }

    def state(self) -> dict[str, Any]:
        props = [prop.model_dump() for prop in self._world.props]
        return self.summary() | {"monsters": self._monsters(), "players": self._players(), "props": props}

    def _monsters(self) -> list[dict[str, Any]]:
        world, m = self._world, self._world.monsters
        owners = {rezzer.number: rezzer.login for rezzer in self._parts.leases.healthy}
        logins = {run: player.identity.login for run, player in world.runners.items()}
        columns = (m.id, m.kind, m.at, m.hp, m.full_hp, m.flags, m.target, m.owner, m.stunned_until_s)
        return [
            {
                "id": monster_id,
                "kind": world.kinds.names[kind],
                "x": at.real,
                "y": at.imag,
                "hp": hp,
                "full_hp": full_hp,
                "asleep": bool(flags & Flag.ASLEEP),
                "target": None if flags & Flag.THRALL else logins.get(target),
                "rezzer": owners.get(owner),
                "stunned": stunned_until_s > world.now_s,
                "suspended": bool(flags & Flag.SUSPENDED),
                "thrall": bool(flags & Flag.THRALL),
            }
            for monster_id, kind, at, hp, full_hp, flags, target, owner, stunned_until_s in zip(
                *(column[m.alive].tolist() for column in columns), strict=True
            )
        ]

    def _players(self) -> list[dict[str, Any]]:
        return [
            {
                "player": p.identity.login,
                "name": p.identity.name,
                "x": p.at.real,
                "y": p.at.imag,
                "hp": p.run.hp,
                "active": p.active,
                "bot": p.identity.bot,
                "kills": p.run.kills,
                "points": p.run.points,
                "account": p.identity.account,
            }
            for p in self._world.players.values()
        ]
