"""A rezzer's cores: the main room's, and one for each other epoch whose scans it is sent. It does no I/O."""

from collections.abc import Iterator

from rezhorde.protocol.wire.codec import Decoder, encode
from rezhorde.protocol.wire.internal import Scan, ToRezzer
from rezhorde.rezzer.core import RezzerCore

_decode = Decoder[ToRezzer](ToRezzer)
_FORGET_S = 10.0
_ASK_AGAIN_S = 1.0


class Cores:
    def __init__(self, main: RezzerCore) -> None:
        self.main = main
        self.rooms: dict[int, RezzerCore] = {}
        self._scanned_s: dict[int, float] = {}
        self._asked_s: dict[int, float] = {}

    def receive(self, topic: str, payload: bytes, now_s: float) -> None:
        """Everything from a private room comes on this rezzer's own topic."""
        message = _decode(payload)
        if message.epoch == self.main.epoch or not topic.endswith(self.main.login):
            self.main.take(message)
            return
        if isinstance(message, Scan):
            self._scanned_s[message.epoch] = now_s
        if core := self.rooms.get(message.epoch):
            core.take(message)

    def strange_epochs(self, now_s: float) -> list[int]:
        """Those whose game should be fetched now, and their core added."""
        strange = self._scanned_s.keys() - self.rooms.keys()
        due = [epoch for epoch in strange if now_s >= self._asked_s.get(epoch, 0.0)]
        self._asked_s |= dict.fromkeys(due, now_s + _ASK_AGAIN_S)
        return due

    def add(self, core: RezzerCore, now_s: float) -> None:
        self.rooms.setdefault(core.epoch, core)
        self._scanned_s[core.epoch] = now_s

    def step_rooms(self, now_s: float, cpu_s: float = 0.0, memory_bytes: int = 0) -> Iterator[bytes]:
        for epoch in [epoch for epoch, scanned_s in self._scanned_s.items() if now_s - scanned_s > _FORGET_S]:
            for by_epoch in (self.rooms, self._scanned_s, self._asked_s):
                by_epoch.pop(epoch, None)
        for core in self.rooms.values():
            if frame := core.step(cpu_s, memory_bytes):
                yield encode(frame)
