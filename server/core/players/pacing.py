"""How fast a client may send, and how fast it can be sent to."""

from dataclasses import dataclass

from rezhorde.protocol import limits


@dataclass(slots=True)
class Allowance:
    """A token bucket that also counts what it refused since it was last full."""

    per_s: float
    burst: float
    updated_s: float
    spent: float = 0.0
    refused: int = 0

    def take(self, now_s: float, count: int = 1) -> bool:
        self.spent -= (now_s - self.updated_s) * self.per_s
        self.updated_s = now_s
        if self.spent <= 0:
            self.spent, self.refused = 0.0, 0
        if self.spent + count > self.burst:
            self.spent, self.refused = max(self.spent, self.burst - 1), self.refused + count
            return False
        self.spent += count
        return True


@dataclass(slots=True)
class ViewThrottle:
    """Holds views back while a HUD's acks lag, then spaces them out, so that what it reads is fresh."""

    ack: int | None = None
    stride: int = 1
    sent_tick: int = -1_000_000
    changed_tick: int = 0
    first_unacked_tick: int = 0
    draining: bool = False

    def acknowledge(self, ack: int | None) -> None:
        if ack is not None and ack != self.ack:
            self.first_unacked_tick = min(ack + self.stride, self.sent_tick)
        self.ack = ack

    def due(self, tick: int, tick_hz: int, every_ticks: int) -> bool:
        waited = tick - self.sent_tick
        if self.ack is None or self.ack >= self.sent_tick:
            self.draining, self.first_unacked_tick = False, tick
        elif not self.draining and tick - self.first_unacked_tick > limits.VIEW_LAG_S * tick_hz:
            self.draining, self.changed_tick = True, tick
            self.stride = min(max(self.stride, every_ticks) * 3, tick_hz)
        if self.draining:
            self.changed_tick = tick
            if waited < limits.VIEW_PROBE_S * tick_hz:
                return False
        elif self.stride > 1 and tick - self.changed_tick >= tick_hz:
            self.stride, self.changed_tick = self.stride - 1 - self.stride // 8, tick
        if waited < max(self.stride, every_ticks):
            return False
        self.sent_tick = tick
        return True
