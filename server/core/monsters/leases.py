"""The rezzers that serve this room, and the leases under which they hold monsters."""

from dataclasses import dataclass, field
from enum import StrEnum

from rezhorde.protocol import limits
from rezhorde.protocol.wire.internal import Frame
from rezhorde.server.core.state.saving import Saved
from rezhorde.server.core.state.world import World


class LeaseState(StrEnum):
    OFFERED = "offered"
    """No frame has come under the current lease: the rezzer is new, silent or gone."""
    HEALTHY = "healthy"
    DRAINED = "drained"
    """Alive, but given no monsters: it is stopping, or the operator said so."""


@dataclass
class Rezzer:
    login: str
    number: int
    pid: int
    heard_tick: int
    lease: int
    state: LeaseState = LeaseState.OFFERED
    held_off: bool = False
    frame_tick: int = -1
    cpu_s: float = 0.0
    memory_bytes: int = 0
    props_seen: int = 0
    remove: list[int] = field(default_factory=list)
    """Ids in its latest frame that are not its own."""


class Leases:
    rezzers: Saved[dict[str, Rezzer]]
    _issued: Saved[int]

    def __init__(self, world: World) -> None:
        self._world = world
        self.rezzers = {}
        self.healthy: list[Rezzer] = []
        self._issued = 0

    def admit(self, login: str, pid: int) -> None:
        if login in self.rezzers:
            return
        self._issued += 1
        self.rezzers[login] = Rezzer(login, self._issued, pid, self._world.tick, lease=self._issued)

    def dismiss(self, login: str) -> None:
        self.rezzers.pop(login, None)
        self.list_healthy()

    def hold_off(self, login: str, on: bool) -> None:
        if rezzer := self.rezzers.get(login):
            rezzer.held_off = on

    def renew(self, rezzer: Rezzer, frame: Frame) -> bool:
        """Take a frame as a heartbeat, and say whether its rows may be read."""
        world = self._world
        current = (frame.epoch, frame.lease) == (world.epoch, rezzer.lease)
        if not current or not rezzer.frame_tick < frame.tick <= world.tick:
            return False
        rezzer.frame_tick = frame.tick
        rezzer.heard_tick = world.tick
        rezzer.props_seen = frame.props_seen
        rezzer.cpu_s = frame.cpu_s
        rezzer.memory_bytes = frame.memory_bytes
        self._enter(rezzer, LeaseState.DRAINED if frame.draining or rezzer.held_off else LeaseState.HEALTHY)
        return True

    def tick(self) -> None:
        for rezzer in self.silent():
            if self._silence_s(rezzer) >= limits.FORGET_REZZER_S:
                del self.rezzers[rezzer.login]
            else:
                self._enter(rezzer, LeaseState.OFFERED)

    def silent(self) -> list[Rezzer]:
        return [rezzer for rezzer in self.rezzers.values() if self._silence_s(rezzer) >= limits.LEASE_S]

    def _silence_s(self, rezzer: Rezzer) -> float:
        return (self._world.tick - rezzer.heard_tick) * self._world.tick_s

    def _enter(self, rezzer: Rezzer, state: LeaseState) -> None:
        if state is rezzer.state:
            return
        if rezzer.state is LeaseState.HEALTHY:
            self._issued += 1
            rezzer.lease = self._issued
            self._world.counts["leases_ended"] += 1
        rezzer.state = state
        self.list_healthy()

    def list_healthy(self) -> None:
        self.healthy = [r for r in self.rezzers.values() if r.state is LeaseState.HEALTHY]
