"""The movement rule for one player at a time. `Floor.move` is the same for a crowd, but slow for a few.

The browser predicts with it too (`hud_client/web/src/lib/movement.ts`); shared vectors hold all three to it.
"""

from collections import defaultdict
from itertools import product

from rezhorde.protocol.space.walls import BODY_RADIUS_M, TOUCH_M, Boxes, Floor

# Each square lists the walls that a step no longer than its side can meet from inside it.
_SQUARE_M = 4.0
# Left, top, right and bottom.
_Box = tuple[float, float, float, float]


class Stride:
    def __init__(self, floor: Floor) -> None:
        self._width_m, self._height_m = floor.width_m, floor.height_m
        grown = Boxes(floor.solids, BODY_RADIUS_M)
        edges = (grown.left.tolist(), grown.top.tolist(), grown.right.tolist(), grown.bottom.tolist())
        self._all: list[_Box] = list(zip(*edges, strict=True))
        self._near: dict[tuple[float, float], list[_Box]] = defaultdict(list)
        for box in self._all:
            left, top, right, bottom = box
            for square in product(_squares(left, right, floor.width_m), _squares(top, bottom, floor.height_m)):
                self._near[square].append(box)

    def move(self, at: complex, step: complex) -> complex:
        """Along x, then along y, each as far as the first wall."""
        end = at + step
        x, y = end.real, end.imag
        if not (0 <= x <= self._width_m and 0 <= y <= self._height_m):
            x, y = min(max(x, 0), self._width_m), min(max(y, 0), self._height_m)
        elif not self._all:
            return end
        short = abs(step) < _SQUARE_M
        boxes = self._near.get((at.real // _SQUARE_M, at.imag // _SQUARE_M), ()) if short else self._all
        for left, top, right, bottom in boxes:
            if top + TOUCH_M < at.imag < bottom - TOUCH_M:
                x = _slide(at.real, x, left, right)
        for left, top, right, bottom in boxes:
            if left + TOUCH_M < x < right - TOUCH_M:
                y = _slide(at.imag, y, top, bottom)
        return complex(x, y)


def _squares(low_m: float, high_m: float, size_m: float) -> range:
    return range(int(max(low_m, 0) // _SQUARE_M) - 1, int(min(high_m, size_m) // _SQUARE_M) + 2)


def _slide(start: float, end: float, low: float, high: float) -> float:
    if start <= low + TOUCH_M:
        return min(end, low)
    return max(end, high) if start >= high - TOUCH_M else end
