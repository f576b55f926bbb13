"""A rezzer's cores for private rooms: one for each epoch whose scans it is sent."""

from rezhorde.protocol.wire.messages import Scan, ToRezzer
from rezhorde.rezzer.core import RezzerCore

_FORGET_S = 10.0
_ASK_AGAIN_S = 1.0


class RoomCores:
    def __init__(self) -> None:
        self.cores: dict[int, RezzerCore] = {}
        self._scanned_s: dict[int, float] = {}
        self._asked_s: dict[int, float] = {}

    def take(self, message: ToRezzer, now_s: float) -> None:
        if isinstance(message, Scan):
            self._scanned_s[message.epoch] = now_s
        if core := self.cores.get(message.epoch):
            core.take(message)

    def strange_epochs(self, now_s: float) -> list[int]:
        """Those whose game should be fetched now, and their core added."""
        strange = self._scanned_s.keys() - self.cores.keys()
        due = [epoch for epoch in strange if now_s >= self._asked_s.get(epoch, 0.0)]
        self._asked_s |= dict.fromkeys(due, now_s + _ASK_AGAIN_S)
        return due

    def add(self, core: RezzerCore, now_s: float) -> None:
        self.cores.setdefault(core.epoch, core)
        self._scanned_s[core.epoch] = now_s

    def step(self, now_s: float, cpu_s: float = 0.0, memory_bytes: int = 0) -> list[bytes]:
        for epoch in [epoch for epoch, scanned_s in self._scanned_s.items() if now_s - scanned_s > _FORGET_S]:
            for table in (self.cores, self._scanned_s, self._asked_s):
                table.pop(epoch, None)
        return [frame for core in self.cores.values() if (frame := core.step(cpu_s, memory_bytes))]
