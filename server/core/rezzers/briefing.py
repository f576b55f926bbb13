"""What the server tells rezzers on each tick: orders, the scan, and the manifest."""

from collections import defaultdict

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.wire.arrays import BODY, IDS, ORDER, SCANNED, Bools, Flag, Ints, Records, pack
from rezhorde.protocol.wire.codec import Outgoing, encode
from rezhorde.protocol.wire.messages import Orders, Scan, Sleepers
from rezhorde.protocol.wire.topics import Topics
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.rezzers.leases import Leases
from rezhorde.server.core.world import World


def brief_rezzers(world: World, topics: Topics, leases: Leases, director: Director) -> list[Outgoing]:
    """The scan comes last: it is the rezzers' cue to act on the rest."""
    monsters = world.monsters
    out = _orders(world, topics, leases, director)
    present, asleep = monsters.present(), monsters.flags & Flag.ASLEEP != 0
    if world.tick % round(limits.SLEEPERS_EVERY_S * world.game.tick_hz) == 0:
        manifest = Sleepers(epoch=world.epoch, tick=world.tick, sleepers=_bodies(world, present & asleep))
        out.append((topics.sleepers, encode(manifest)))
    scan = Scan(
        epoch=world.epoch,
        tick=world.tick,
        time_s=world.now_s,
        leases={rezzer.login: rezzer.lease for rezzer in leases.rezzers.values()},
        players=[player.identity.login for player in world.runners.values()],
        avatars=pack(SCANNED, world.avatar_places(), id=list(world.runners)).tobytes(),
        crowd=_bodies(world, present & ~asleep),
    )
    return [*out, (topics.scan, encode(scan))]


def _bodies(world: World, chosen: Bools) -> bytes:
    m, rows = world.monsters, np.flatnonzero(chosen)
    return pack(BODY, m.at[rows], id=m.id[rows], kind=m.kind[rows], flags=m.flags[rows]).tobytes()


def _orders(world: World, topics: Topics, leases: Leases, director: Director) -> list[Outgoing]:
    monsters = world.monsters
    to_rez: defaultdict[int, list[tuple[float, ...]]] = defaultdict(list)
    for monster_id, order in director.pending.items():
        flags = Flag.THRALL if order.master else Flag.WAKING
        at, flags = (0j, flags | Flag.UNPLACED) if order.at is None else (order.at, flags)
        x, y = at.real, at.imag
        to_rez[order.owner].append((monster_id, x, y, x, y, 0, order.pace, 0, 0, order.revision, order.kind, flags))
    unseen = monsters.seen_tick < world.tick - limits.UNSEEN_MONSTER_S * world.game.tick_hz
    open_rows = np.flatnonzero(~monsters.confirmed | unseen)
    standing = _standing(world, open_rows)
    out = []
    for rezzer in leases.healthy:
        rows = standing.compress(monsters.owner[open_rows] == rezzer.number).tobytes()
        if rezzer.number in to_rez:
            rows += np.array(to_rez[rezzer.number], ORDER).tobytes()
        if rows or rezzer.remove:
            orders = Orders(
                epoch=world.epoch,
                tick=world.tick,
                lease=rezzer.lease,
                monsters=rows[: limits.ORDER_ROWS * ORDER.itemsize],
                remove=np.array(rezzer.remove, IDS).tobytes(),
            )
            out.append((topics.orders(rezzer.login), encode(orders)))
    return out


def _standing(world: World, rows: Ints) -> Records:
    if not len(rows):
        return np.zeros(0, ORDER)
    m = world.monsters
    same_name = ("id", "target", "pace", "awake_until_s", "stunned_until_s", "revision", "kind")
    columns = {name: getattr(m, name)[rows] for name in same_name}
    columns["flags"] = m.flags[rows] & ~(m.rolled[rows] * Flag.WAKING)
    return pack(ORDER, m.at[rows], home_x=m.home[rows].real, home_y=m.home[rows].imag, **columns)
