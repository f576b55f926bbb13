"""How fast a client may send."""

from dataclasses import dataclass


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
