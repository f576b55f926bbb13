"""Builds every HUD's view of a tick from a few array passes, not a search for each."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.wire.arrays import (
    AVATAR,
    MONSTER,
    AvatarFlag,
    Flag,
    Ints,
    Points,
    Records,
    pack,
    places,
)
from rezhorde.protocol.wire.codec import Outgoing, json_fields, pack_fields
from rezhorde.protocol.wire.messages import RunState
from rezhorde.server.core.parts import Parts
from rezhorde.server.core.players.player import Player, Run
from rezhorde.server.core.world import INSTANT_S, World


def views(parts: Parts, due_at: float) -> Iterator[Outgoing]:
    """Lays out `messages.View` by hand: building the model for each player would double the cost."""
    world, players = parts.world, list(parts.roster.players.values())
    hz, radius_m = world.game.tick_hz, world.rules.view_radius_m
    if not world.game.bots.views:
        players = [player for player in players if not player.identity.bot]
    # Where views skip ticks, the players are spread over those.
    phase, every_ticks = world.tick % world.rules.view_every_ticks, world.rules.view_every_ticks
    listeners = (player for player in players if player.listening and player.number % every_ticks == phase)
    viewers = [player for player in listeners if player.view_throttle.due(world.tick)]
    if not viewers:
        return
    centres = _centres(world, viewers)
    eyes = np.array(centres)
    avatars, events = _avatars(world, players), world.sightings.recent()
    sights = zip(
        viewers,
        centres,
        _monsters(world, viewers, eyes),
        _seen(eyes, avatars, radius_m, limits.VIEW_ROWS),
        _seen(eyes, parts.pickups.rows(), radius_m, limits.VIEW_ROWS),
        _seen(eyes, events, radius_m, limits.VIEW_EVENTS),
        _seen(eyes, parts.projectiles.rows(), radius_m, limits.VIEW_ROWS),
        strict=True,
    )
    shared = {
        "t": "view",
        "epoch": world.epoch,
        "tick": world.tick,
        "time_s": world.now_s,
        "due_at": due_at,
        "roll_call_in_s": world.rules.roll_call_s - (world.now_s + INSTANT_S) % world.rules.roll_call_s,
        "population": parts.director.population,
        "paused": world.paused,
    } | dict.fromkeys(("me", "monsters", "avatars", "pickups", "events"))
    if muster := parts.muster.shown():
        shared["muster"] = muster
    team = None
    kits_differ = parts.scripted or bool(world.game.weapons)
    for player, centre, *seen, projectiles in sights:
        view: dict[str, Any] = shared.copy()
        view["me"] = _me(player, centre, world.now_s)
        view["monsters"], view["avatars"], view["pickups"], view["events"] = seen
        if projectiles:
            view["projectiles"] = projectiles
        if kits_differ:
            view["kit"] = _kit(world, player.run)
            if board := parts.board.shown_to(player):
                view["board"] = board
        if player.summary:
            view["summary"] = player.summary.model_dump()
        if not player.identity.bot and world.tick >= player.team_due_tick:
            player.team_due_tick = world.tick + hz
            view["team"] = team = team or _team(players)
        yield player.topic, json_fields(view) if player.identity.json else pack_fields(view)


def scene(parts: Parts) -> dict[str, Records]:
    """All that stands, lies or flies in the arena, as the rows of a view."""
    world = parts.world
    return {
        "monsters": _monster_rows(world, np.flatnonzero(world.monsters.present())),
        "avatars": _avatars(world, []),
        "pickups": parts.pickups.rows(),
        "projectiles": parts.projectiles.rows(),
    }


def _centres(world: World, viewers: list[Player]) -> list[complex]:
    watched = {player.number: player.at for player in world.runners.values()}
    return [p.at if p.watching is None or p.active else watched.get(p.watching, p.at) for p in viewers]


def _me(player: Player, centre: complex, now_s: float) -> dict[str, Any]:
    run, controls = player.run, player.controls
    return {
        "id": player.number,
        "state": player.state,
        "run": run.number,
        "x": centre.real,
        "y": centre.imag,
        "hp": run.hp,
        "ammo": run.ammo,
        "reload_s": 0.0 if run.ammo else max(0.0, run.loaded_s - now_s),
        "kills": run.kills,
        "run_s": player.summary.survived_s
        if player.summary
        else now_s - run.started_s - run.offline_s
        if run.number
        else 0.0,
        "speed_mps": run.present_speed_mps(now_s),
        "flags": run.flags(now_s),
        "seq": controls.seq,
        "held_s": controls.held_s,
    }


def _kit(world: World, run: Run) -> dict[str, Any]:
    shots_per_s = world.guns[run.weapon].shots_per_s * run.rate_factor
    return {"weapon": run.weapon, "shots_per_s": shots_per_s, "max_hp": run.max_hp, "points": run.points}


def _team(players: list[Player]) -> list[dict[str, Any]]:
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
        for p in listed
    ]


def _avatars(world: World, players: list[Player]) -> Records:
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
        health=np.ceil(np.array([player.run.hp / player.run.max_hp for player in shown]) * 255),
        flags=flags,
    )


def _monster_rows(world: World, rows: Ints) -> Records:
    m = world.monsters
    flags = m.flags[rows] | (m.stunned_until_s[rows] > world.now_s) * Flag.STUNNED
    return pack(MONSTER, m.at[rows], id=m.id[rows], kind=m.kind[rows], health=m.health_bytes(rows), flags=flags)


def _monsters(world: World, viewers: list[Player], eyes: Points) -> list[bytes]:
    m = world.monsters
    rows = np.flatnonzero(m.present())
    at, kind = m.at[rows], m.kind[rows]
    table = _monster_rows(world, rows)
    locked_on = np.where(world.kinds.locks[kind] & (m.master[rows] == 0), m.target[rows], 0)
    viewer, seen, _ = pairs(eyes, at, world.rules.view_radius_m)
    picked = table.take(seen)
    if locked_on.any():
        runs = np.array([player.run.number if player.active else -1 for player in viewers])
        picked["flags"][locked_on[seen] == runs[viewer]] |= Flag.LOCKED_ON_YOU
    return _share_out(eyes, viewer, picked, limits.VIEW_ROWS)


def _seen(eyes: Points, table: Records, radius_m: float, most_rows: int) -> list[bytes]:
    if not len(table):
        return [b""] * len(eyes)
    viewer, seen, _ = pairs(eyes, places(table), radius_m)
    return _share_out(eyes, viewer, table.take(seen), most_rows)


def _share_out(eyes: Points, viewer: Ints, picked: Records, most_rows: int) -> list[bytes]:
    """Cut rows that are grouped by viewer into each viewer's bytes, keeping the nearest where there are too many."""
    bounds = viewer.searchsorted(np.arange(len(eyes) + 1))
    data, offsets = picked.tobytes(), (bounds * picked.itemsize).tolist()
    shares = [data[start:end] for start, end in pairwise(offsets)]
    for crowded in np.flatnonzero(np.diff(bounds) > most_rows).tolist():
        rows = picked[bounds[crowded] : bounds[crowded + 1]]
        shares[crowded] = rows.take(np.argsort(np.abs(places(rows) - eyes[crowded]))[:most_rows]).tobytes()
    return shares
