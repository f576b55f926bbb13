"""How fast a client may send."""

from collections import OrderedDict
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
            self.spent = 0.0
            self.refused = 0
        if self.spent + count > self.burst:
            self.spent = max(self.spent, self.burst - 1)
            self.refused = self.refused + count
            return False
        self.spent += count
        return True

    def is_full(self, now_s: float) -> bool:
        return self.spent <= (now_s - self.updated_s) * self.per_s


class Allowances:
    """One allowance for each address that has spent something lately."""

    def __init__(self, per_s: float, burst: float) -> None:
        self._per_s = per_s
        self._burst = burst
        self._by_address: OrderedDict[str, Allowance] = OrderedDict()

    def __len__(self) -> int:
        return len(self._by_address)

    def is_spent(self, address: str, now_s: float) -> bool:
        allowance = self._by_address.get(address)
        return allowance is not None and allowance.spent - (now_s - allowance.updated_s) * self._per_s > self._burst - 1

    def take(self, address: str, now_s: float) -> bool:
        kept = self._by_address
        while kept and (len(kept) >= limits.TRACKED_ADDRESSES or next(iter(kept.values())).is_full(now_s)):
            kept.popitem(last=False)
        allowance = kept.setdefault(address, Allowance(self._per_s, self._burst, now_s))
        kept.move_to_end(address)
        return allowance.take(now_s)
