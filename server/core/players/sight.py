"""Finds the rows that each viewer sees, in a few array passes and not a search for each."""

from itertools import pairwise

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.space.neighbours import pairs
from rezhorde.protocol.wire import compact
from rezhorde.protocol.wire.arrays import VIEW_LAYOUTS, Flag, Ints, Points, Records, places
from rezhorde.server.core.players.player import Player
from rezhorde.server.core.world import World


def sights(
    world: World, viewers: list[Player], centres: list[complex], tables: dict[str, Records]
) -> list[list[bytes]]:
    """For each of a view's arrays, each viewer's bytes. All the viewers are compact, or none is."""
    if not viewers:
        return []
    eyes, in_compact = np.array(centres), viewers[0].identity.compact
    found = []
    for name in VIEW_LAYOUTS:
        table = tables[name]
        if not len(table):
            found.append([compact.NO_ROWS if in_compact else b""] * len(viewers))
            continue
        viewer, seen, _ = pairs(eyes, places(table), world.rules.view_radius_m)
        if name == "events" and in_compact:
            behind = np.array([world.tick - player.view_throttle.seen_tick for player in viewers])
            news = world.sightings.ages()[seen] < behind[viewer]
            viewer, seen = viewer[news], seen[news]
        viewer, seen = _nearest(eyes, table, viewer, seen, limits.VIEW_EVENTS if name == "events" else limits.VIEW_ROWS)
        rows = table.take(seen)
        if name == "monsters":
            _mark_locks(world, viewers, rows, viewer, seen)
        bounds = viewer.searchsorted(np.arange(len(viewers) + 1)).tolist()
        if in_compact:
            packed = compact.pack_rows(rows, eyes[viewer])
            found.append([packed.part(start, end) for start, end in pairwise(bounds)])
        else:
            data, size = rows.tobytes(), rows.itemsize
            found.append([data[start * size : end * size] for start, end in pairwise(bounds)])
    return found


def _nearest(eyes: Points, table: Records, viewer: Ints, seen: Ints, most_rows: int) -> tuple[Ints, Ints]:
    """The pairs are grouped by viewer. Whoever sees too many rows keeps the nearest."""
    if len(table) <= most_rows:
        return viewer, seen
    bounds = viewer.searchsorted(np.arange(len(eyes) + 1))
    crowded = np.flatnonzero(np.diff(bounds) > most_rows).tolist()
    if not crowded:
        return viewer, seen
    kept, at = np.ones(len(seen), np.bool_), places(table)
    for one in crowded:
        gaps_m = np.abs(at[seen[bounds[one] : bounds[one + 1]]] - eyes[one])
        kept[bounds[one] + np.argsort(gaps_m)[most_rows:]] = False
    return viewer[kept], seen[kept]


def _mark_locks(world: World, viewers: list[Player], rows: Records, viewer: Ints, seen: Ints) -> None:
    monsters = world.monsters
    locked_on = np.where(world.kinds.locks[monsters.kind] & (monsters.master == 0), monsters.target, 0)
    if locked_on.any():
        runs = np.array([player.run.number if player.active else -1 for player in viewers])
        rows["flags"][locked_on[monsters.present()][seen] == runs[viewer]] |= Flag.LOCKED_ON_YOU
