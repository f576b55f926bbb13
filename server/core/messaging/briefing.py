"""What the server tells rezzers: the roll call, the sleepers, orders, and the scan."""

import numpy as np

from rezhorde.protocol import limits
from rezhorde.protocol.space.props import Trait
from rezhorde.protocol.wire.arrays import (
    BODY,
    IDS,
    ORDER,
    SCANNED,
    SHIFT,
    Bools,
    Flag,
    Ints,
    Records,
    indexes_of,
    pack,
    unpack,
)
from rezhorde.protocol.wire.internal import Orders, Scan, Sleepers
from rezhorde.protocol.wire.messages import RollCall
from rezhorde.server.core.mail import Announcement, ForEveryone, ForRezzer, ForRezzers
from rezhorde.server.core.monsters.director import Director
from rezhorde.server.core.monsters.leases import Leases, LeaseState, Rezzer
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World

_NO_ORDERS = (np.zeros(0, ORDER), np.zeros(0, np.int64))


class Briefing:
    roll_call: Saved[RollCall | None]
    """The latest one."""
    _heartbeat_tick: Saved[int]

    def __init__(self, world: World, leases: Leases, director: Director) -> None:
        self._world = world
        self._leases = leases
        self._director = director
        self.roll_call = None
        self._heartbeat_tick = 0

    def mail(self) -> list[Announcement]:
        """The scan comes last: it is the rezzers' cue to act on the rest."""
        world = self._world
        out: list[Announcement] = []
        if not world.paused and world.every(world.rules.roll_call_s):
            out.append(ForEveryone(self._call_the_roll()))
        if world.tick % round(limits.SLEEPERS_EVERY_S * world.game.tick_hz) == 0:
            sleepers = Sleepers(epoch=world.epoch, tick=world.tick, sleepers=self._bodies(self._present(asleep=True)))
            out.append(ForRezzers(sleepers))
        if world.tick % world.step_ticks == 0 and not self._can_skip_step():
            self._heartbeat_tick = world.tick + round(limits.EMPTY_SCAN_S * world.game.tick_hz)
            out += self._orders()
            out.append(ForRezzers(self._scan(self._present(asleep=False))))
        return out

    def note_rest(self) -> None:
        """The rezzers have waited for longer than the ticks say."""
        self._heartbeat_tick = 0

    def _can_skip_step(self) -> bool:
        """In an empty room a scan is only a heartbeat, unless a rezzer is coming or going."""
        world, rezzers = self._world, self._leases.rezzers.values()
        if world.players or len(world.monsters) or self._director.pending:
            return False
        if any(_is_in_transit(rezzer) or rezzer.remove for rezzer in rezzers):
            return False
        return world.tick < self._heartbeat_tick

    def _present(self, asleep: bool) -> Bools:
        """The dead have been swept away."""
        present: Bools = self._world.monsters.flags & (Flag.SUSPENDED | Flag.ASLEEP) == (Flag.ASLEEP if asleep else 0)
        return present

    def _call_the_roll(self) -> RollCall:
        world = self._world
        world.monsters.rolled[:] = True
        logins = [player.identity.login for player in world.runners.values()]
        # With nobody in a run there is nothing to defend, and props are left in peace.
        hunted = [world.props.slots[slot].id for slot in world.props.having(Trait.HUNTED).tolist()] if logins else []
        self.roll_call = RollCall(players=logins, props=hunted, epoch=world.epoch, tick=world.tick)
        return self.roll_call

    def _scan(self, awake: Bools) -> Scan:
        world = self._world
        now = world.history.at_tick(world.tick)
        return Scan(
            epoch=world.epoch,
            tick=world.tick,
            time_s=world.now_s,
            leases={rezzer.login: rezzer.lease for rezzer in self._leases.rezzers.values()},
            players=[world.runners[run].identity.login for run in now.runs.tolist()],
            avatars=pack(SCANNED, now.avatars, id=now.runs).tobytes(),
            crowd=self._bodies(awake),
            health=b"" if world.kinds.all_chase else world.monsters.health_bytes(awake).tobytes(),
        )

    def _bodies(self, chosen: Bools) -> bytes:
        monsters, rows = self._world.monsters, indexes_of(chosen)
        columns = {"id": monsters.id[rows], "kind": monsters.kind[rows], "flags": monsters.flags[rows]}
        return pack(BODY, monsters.at[rows], **columns).tobytes()

    def _orders(self) -> list[ForRezzer]:
        world = self._world
        tables = [table for table in (self._standing(), self._to_rez()) if len(table[0])]
        any_shifted = tables and np.count_nonzero(world.monsters.shifted)
        out = []
        for rezzer in self._leases.healthy:
            rows = b"".join(orders.compress(owners == rezzer.number).tobytes() for orders, owners in tables)
            news = world.props.news(rezzer.props_seen, turn=world.tick // world.step_ticks)
            if rows or rezzer.remove or news:
                # Half as many leave room for their shifts.
                rows = rows[: (limits.ORDER_ROWS // 2 if any_shifted else limits.ORDER_ROWS) * ORDER.itemsize]
                shifts = self._shifts(rows) if any_shifted else b""
                remove = np.array(rezzer.remove, IDS).tobytes()
                orders = Orders(
                    epoch=world.epoch,
                    tick=world.tick,
                    lease=rezzer.lease,
                    monsters=rows,
                    remove=remove,
                    prop_news=news,
                    shifts=shifts,
                )
                out.append(ForRezzer(rezzer.login, orders))
        return out

    def _shifts(self, orders: bytes) -> bytes:
        monsters = self._world.monsters
        rows, standing = monsters.find(unpack(orders, ORDER)["id"].astype(np.int64))
        moved_revision = monsters.moved_revision[rows] * standing
        return pack(SHIFT, monsters.pushed[rows] * standing, moved_revision=moved_revision).tobytes()

    def _to_rez(self) -> tuple[Records, Ints]:
        """A row for each monster that is ordered and does not yet stand, and its owner."""
        pending = self._director.pending
        if not pending:
            return _NO_ORDERS
        orders = pending.values()
        at = np.array([order.at or 0j for order in orders])
        flags = np.where([order.master for order in orders], Flag.THRALL, Flag.WAKING)
        flags |= np.where([order.at is None for order in orders], Flag.UNPLACED, 0)
        rows = pack(
            ORDER,
            at,
            id=list(pending),
            home_x=at.real,
            home_y=at.imag,
            pace=[order.pace for order in orders],
            revision=[order.revision for order in orders],
            kind=[order.kind for order in orders],
            flags=flags,
        )
        return rows, np.array([order.owner for order in orders])

    def _standing(self) -> tuple[Records, Ints]:
        """A row for each standing monster whose owner's frames are behind or leave it out, and that owner."""
        world, monsters = self._world, self._world.monsters
        unseen = monsters.seen_tick < world.tick - limits.UNSEEN_MONSTER_S * world.game.tick_hz
        rows = indexes_of(~monsters.confirmed | unseen)
        if not len(rows):
            return _NO_ORDERS
        same_name = ("id", "target", "pace", "awake_until_s", "stunned_until_s", "revision", "kind")
        columns = {name: getattr(monsters, name)[rows] for name in same_name}
        columns["flags"] = monsters.flags[rows] & ~np.where(monsters.rolled[rows], Flag.WAKING, 0)
        home = monsters.home[rows]
        return pack(ORDER, monsters.at[rows], home_x=home.real, home_y=home.imag, **columns), monsters.owner[rows]


def _is_in_transit(rezzer: Rezzer) -> bool:
    """New, silent or stopping. One that the operator has drained may stay so for good."""
    return rezzer.state is LeaseState.OFFERED or (rezzer.state is LeaseState.DRAINED and not rezzer.held_off)
