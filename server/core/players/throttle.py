"""How often a HUD is sent views."""

from dataclasses import dataclass

from rezhorde.protocol import limits

# Each time that a HUD falls behind, its views are spaced this much wider.
_BACK_OFF = 3
# Each second that it keeps up, the spacing shrinks by one tick and this share of itself.
_RECOVERY_SHARE = 1 / 8


@dataclass(slots=True)
class ViewThrottle:
    """Keeps a slow HUD's views fresh, as congestion control keeps a link's queue short.

    A HUD acknowledges the newest view that it has read. When an unread view grows too old, views stop until the
    backlog has drained, and then resume at a wider spacing, the `stride`. That narrows again while the HUD keeps up.
    """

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
        """Whether this tick's view should be sent."""
        self._adapt(tick, tick_hz, every_ticks)
        # The view that would end the draining may have been lost, so a probe still goes out now and then.
        gap_ticks = limits.VIEW_PROBE_S * tick_hz if self.draining else self.stride
        if tick - self.sent_tick < max(gap_ticks, every_ticks):
            return False
        self.sent_tick = tick
        return True

    def _adapt(self, tick: int, tick_hz: int, every_ticks: int) -> None:
        if self.ack is None or self.ack >= self.sent_tick:
            self.draining = False
            self.first_unacked_tick = tick
        elif not self.draining and tick - self.first_unacked_tick > limits.VIEW_LAG_S * tick_hz:
            self.draining = True
            self.stride = min(max(self.stride, every_ticks) * _BACK_OFF, tick_hz)
        if self.draining:
            self.changed_tick = tick
        elif self.stride > 1 and tick - self.changed_tick >= tick_hz:
            self.stride -= 1 + int(self.stride * _RECOVERY_SHARE)
            self.changed_tick = tick
