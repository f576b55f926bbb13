"""Builds every HUD's view of a tick."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.wire import compact
from rezhorde.protocol.wire.arrays import AVATAR, MONSTER, VIEW_LAYOUTS, AvatarFlag, Flag, Records, indexes_of, pack
from rezhorde.protocol.wire.codec import json_fields, pack_fields
from rezhorde.protocol.wire.messages import RunState
from rezhorde.server.core.combat.pickups import Pickups
from rezhorde.server.core.combat.projectiles import Projectiles
from rezhorde.server.core.events import RESTART
from rezhorde.server.core.handling import cooldowns
from rezhorde.server.core.mail import ForPlayer
from rezhorde.server.core.messaging.postman import Postman
from rezhorde.server.core.messaging.visibility import rows_in_view
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.muster import Muster
from rezhorde.server.core.state.board import Board
from rezhorde.server.core.state.player import Player, Run
from rezhorde.server.core.state.world import INSTANT_S, World

Fields = dict[str, Any]
_STATE_NUMBERS = {state: number for number, state in enumerate(compact.STATES)}


class Views:
    def __init__(
        self,
        world: World,
        director: Director,
        pickups: Pickups,
        projectiles: Projectiles,
        muster: Muster,
        board: Board,
        postman: Postman,
    ) -> None:
        self._world = world
        self._director = director
        self._pickups = pickups
        self._projectiles = projectiles
        self._muster = muster
        self._board = board
        self._postman = postman

    def build(self, due_at: float) -> Iterator[ForPlayer]:
        """Lays out `messages.View` by hand: building the model for each player would double the cost."""
        world = self._world
        players = [player for player in world.players.values() if world.game.bots.views or not player.identity.bot]
        # Where views skip ticks, the players are spread over those.
        tick, every = world.tick, world.rules.view_every_ticks
        viewers = [p for p in players if p.listening and p.number % every == tick % every and p.view_throttle.due(tick)]
        if not viewers:
            return
        shared = {
            "t": "view",
            "epoch": world.epoch,
            "tick": world.tick,
            "time_s": world.now_s,
            "due_at": due_at,
            "roll_call_in_s": world.rules.roll_call_s - (world.now_s + INSTANT_S) % world.rules.roll_call_s,
            "population": self._director.population,
            "paused": world.paused,
        }
        head, muster, team = compact.pack_head(shared), self._muster.shown(), None
        # Most who lack any news lack the same.
        prop_news = functools.cache(self._prop_news) if world.game.props else self._prop_news
        tables = self.scene(waiting=players) | {"events": world.recent_events.rows()}
        for in_compact in (True, False):
            group = [player for player in viewers if player.identity.compact == in_compact]
            centres = [p.at if p.watching is None or p.active else _watched_place(world, p) for p in group]
            seen = zip(*rows_in_view(world, group, centres, tables), strict=True)
            for player, centre, arrays in zip(group, centres, seen, strict=True):
                me, extras = _me(player, centre, world.now_s), self._extras(player, muster, prop_news)
                if not player.identity.bot and tick >= player.team_due_tick:
                    player.team_due_tick = tick + world.game.tick_hz
                    extras["team"] = team = team or _team(players)
                if in_compact:
                    packed_extras = pack_fields(extras) if extras else b""
                    payload = b"".join((head, compact.pack_me(*me), *arrays, packed_extras))
                else:
                    payload = _plain_view(player, shared, me, arrays, extras)
                yield player.identity.login, payload

    def scene(self, waiting: Sequence[Player] = ()) -> dict[str, Records]:
        """All that stands, lies or flies on the map, as the rows of a view."""
        world = self._world
        return {
            "monsters": _monsters(world),
            "avatars": _avatars(world, waiting),
            "pickups": self._pickups.rows(),
            "projectiles": self._projectiles.rows(),
        }

    def _prop_news(self, since: int) -> Fields | None:
        news = self._world.props.news(since, turn=self._world.tick // self._world.rules.view_every_ticks)
        return news.model_dump() if news else None

    def _extras(self, player: Player, muster: Fields | None, prop_news: Callable[[int], object]) -> Fields:
        """The fields that only some views have."""
        world = self._world
        fields: Fields = {"muster": muster} if muster else {}
        if world.hooks.scripted or world.game.weapons:
            fields["kit"] = _kit(world, player.run)
            if board := self._board.shown_to(player):
                fields["board"] = board
        if player.run.ready_s and (waiting := cooldowns(world, player)):
            fields["cooldowns"] = waiting
        if (seen := player.controls.props_seen) is not None and seen < world.props.revision:
            fields["prop_news"] = prop_news(seen)
        if world.tick >= player.delivery.due_tick:
            fields["post"] = self._postman.post_for(player)
        if player.refusal and not world.reached(player.refusal[1]):
            fields["refusal"] = player.refusal[0].model_dump()
        if player.summary:
            fields["summary"] = player.summary.model_dump()
        if player.watching is not None:
            fields["watching"] = player.watching
        return fields


def _plain_view(player: Player, shared: Fields, me: Sequence[float], arrays: Sequence[bytes], extras: Fields) -> bytes:
    named = dict(zip(compact.ME, me, strict=True), state=player.state)
    view = {**shared, "me": named, **dict(zip(VIEW_LAYOUTS, arrays, strict=True)), **extras}
    if not view["projectiles"]:
        del view["projectiles"]
    return json_fields(view) if player.identity.json else pack_fields(view)


def _watched_place(world: World, player: Player) -> complex:
    watched = world.numbered.get(player.watching or 0)
    return watched.at if watched and watched.active else player.at


def _me(player: Player, centre: complex, now_s: float) -> tuple[float, ...]:
    """The values of `compact.ME`, in its order."""
    run, controls = player.run, player.controls
    reload_s = 0.0 if run.ammo else max(0.0, run.loaded_s - now_s)
    run_s = now_s - run.clock_zero_s if run.number else 0.0
    # A HUD that was in a run enters again by itself when a new epoch shows none.
    lost = player.summary and player.summary.cause == RESTART
    return (
        player.number,
        _STATE_NUMBERS[player.state],
        0 if lost else run.number,
        centre.real,
        centre.imag,
        run.hp,
        run.ammo,
        reload_s,
        run.kills,
        player.summary.survived_s if player.summary else run_s,
        run.present_speed_mps(now_s),
        run.flags(now_s) if player.active else 0,
        controls.seq,
        controls.held_s,
    )


def _kit(world: World, run: Run) -> Fields:
    shots_per_s = world.guns[run.weapon].shots_per_s * run.rate_factor
    return {"weapon": run.weapon, "shots_per_s": shots_per_s, "max_hp": run.max_hp, "points": run.points}


def _team(players: list[Player]) -> list[Fields]:
    listed = sorted((p for p in players if p.listening), key=lambda p: (p.identity.bot, not p.active))[
        : limits.TEAM_ROWS
    ]
    return [
        {
            "id": p.number,
            "name": p.identity.name,
            "state": p.state.value,
            "x": p.at.real,
            "y": p.at.imag,
            "hp": p.run.hp,
            "kills": p.run.kills,
        }
        | ({"verified": True} if p.identity.account else {})
        for p in listed
    ]


def _avatars(world: World, players: Sequence[Player]) -> Records:
    shown = list(world.runners.values())
    flags = [player.run.flags(world.now_s) for player in shown]
    if world.game.map.office:
        shown += [p for p in players if p.listening and p.state is RunState.WAITING]
        flags += [AvatarFlag.WAITING] * (len(shown) - len(flags))
    return pack(
        AVATAR,
        np.array([player.at for player in shown], np.complex128),
        id=[player.number for player in shown],
        aim=[player.controls.aim for player in shown],
        health=[math.ceil(player.run.hp / player.run.max_hp * 255) for player in shown],
        flags=flags,
    )


def _monsters(world: World) -> Records:
    m = world.monsters
    rows = indexes_of(m.present())
    flags = m.flags[rows] | (m.stunned_until_s[rows] > world.now_s) * Flag.STUNNED
    return pack(MONSTER, m.at[rows], id=m.id[rows], kind=m.kind[rows], health=m.health_bytes(rows), flags=flags)
