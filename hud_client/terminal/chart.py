"""Draws a view as characters. A cell is half a metre wide and one metre tall, which looks square."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from rezhorde.hud_client.sdk.view import Event, View
from rezhorde.hud_client.terminal.shown import Ping
from rezhorde.protocol.game.items import Pickup
from rezhorde.protocol.game.maps import Rect
from rezhorde.protocol.game.models import Game
from rezhorde.protocol.game.props import PropLook
from rezhorde.protocol.space.props import edges_of_prop, is_broken
from rezhorde.protocol.wire.messages import PropState

_COLUMNS_PER_M = 2
_WALLS = {"wall": ("█", "grey50"), "pillar": ("█", "grey70"), "car": ("▒", "steel_blue")}
_DAMAGED_SHARE = 0.5
_PING_STYLE = "bold black on bright_cyan"
Cell = tuple[str, str]


class _Canvas:
    def __init__(self, columns: int, rows: int, centre: complex) -> None:
        self.cells: list[list[Cell]] = [[(" ", "")] * columns for _ in range(rows)]
        self._columns = columns
        self._rows = rows
        self._left = round(centre.real * _COLUMNS_PER_M) - columns // 2
        self._top = int(centre.imag) - rows // 2

    def put(self, x: float, y: float, cell: Cell, *, pin: bool = False, pin_style: str = "dim red") -> None:
        """`pin` holds what is off the screen at its edge."""
        column, row = round(x * _COLUMNS_PER_M) - self._left, int(y) - self._top
        if 0 <= column < self._columns and 0 <= row < self._rows:
            self.cells[row][column] = cell
        elif pin:
            self.cells[min(max(row, 0), self._rows - 1)][min(max(column, 0), self._columns - 1)] = (cell[0], pin_style)

    def fill(self, x: float, y: float, w: float, h: float, cell: Cell) -> None:
        left, top = round(x * _COLUMNS_PER_M) - self._left, round(y) - self._top
        right, bottom = left + max(1, round(w * _COLUMNS_PER_M)), top + max(1, round(h))
        left, right = max(0, left), min(self._columns, right)
        for row in self.cells[max(0, top) : max(0, bottom)] if left < right else ():
            row[left:right] = [cell] * (right - left)

    def dots(self, width_m: float, height_m: float) -> None:
        """Marks on the floor every 5 m, without which nothing shows movement on an open map."""
        left = self._left // _COLUMNS_PER_M
        for x in range(max(5, left // 5 * 5), int(min(width_m, left + self._columns)), 5):
            for y in range(max(5, self._top // 5 * 5), int(min(height_m, self._top + self._rows)), 5):
                self.put(x, y, (".", "grey27"))

    def area(self, rect: Rect, cell: Cell) -> None:
        self.fill(rect.x, rect.y, rect.w, rect.h, cell)

    def line(self, event: Event, cell: Cell) -> None:
        start, end = complex(event.x, event.y), complex(event.x2, event.y2)
        steps = int(abs(end - start))
        for step in range(1, steps):
            at = start + (end - start) * step / steps
            self.put(at.real, at.imag, cell)


def mark(pickup: Pickup) -> Cell:
    return pickup.look.glyph, f"bold black on {pickup.look.color}"


def _prop_cell(game: Game, prop: PropState) -> Cell:
    """What blocks is filled in. The glyph changes too when it gives way, for terminals without colour."""
    look = game.props[prop.kind].look if prop.kind in game.props else PropLook()
    if is_broken(prop):
        return ",", f"dim {look.color}"
    if prop.blocks != "none" and not prop.solid:
        return "'", look.color
    if prop.hp < prop.max_hp * _DAMAGED_SHARE:
        return look.glyph, f"{look.color} on dark_red"
    return look.glyph, f"black on {look.color}" if prop.solid else look.color


def draw(game: Game, view: View, flashes: list[Event], columns: int, rows: int, pings: Sequence[Ping] = ()) -> Text:
    if columns < 1 or rows < 1:
        return Text()
    canvas = _Canvas(columns, rows, complex(view.me.x, view.me.y))
    _draw_floor(canvas, game, view.time_s)
    # The small go on top, so that a zone hides nothing within it.
    for prop in sorted(view.props, key=lambda prop: -prop.w * prop.h):
        left, top, _, _ = edges_of_prop(prop)
        canvas.fill(left, top, prop.w, prop.h, _prop_cell(game, prop))
    for event in flashes:
        if event.type in ("shot", "guard"):
            canvas.line(event, ("·", "yellow") if event.type == "shot" else ("~", "medium_purple1"))
    for pickup in view.pickups:
        canvas.put(pickup.x, pickup.y, mark(game.pickups[pickup.type]) if pickup.type in game.pickups else ("?", ""))
    for ping in pings:
        _draw_ping(canvas, ping)
    for monster in view.monsters:
        if kind := game.kinds.get(monster.kind):
            idle = monster.asleep or monster.waking or monster.stunned
            style = f"{'dim' if idle else 'bold'} {kind.look.color}"
            style += " on dark_green" if monster.thrall else " on dark_red" if monster.locked_on_you else ""
            canvas.put(monster.x, monster.y, (kind.look.glyph, style), pin=not idle and not monster.thrall)
    for avatar in sorted(view.avatars, key=lambda avatar: avatar.id == view.me.id):
        down = avatar.id in view.down
        style = "bold black on yellow" if avatar.id == view.me.id else "bold cyan"
        canvas.put(avatar.x, avatar.y, ("_", "bold white on red") if down else ("@", style), pin=down)
    colors = {name: gun.color for name, gun in game.guns().items() if name not in game.kinds}
    for flying in view.projectiles:
        canvas.put(flying.x, flying.y, ("•", f"bold {colors.get(flying.kind, 'green_yellow')}"))
    text = Text(no_wrap=True)
    for row in canvas.cells:
        for style, run in groupby(row, key=lambda cell: cell[1]):
            text.append("".join(glyph for glyph, _ in run), style)
        text.append("\n")
    return text[:-1]


def _draw_ping(canvas: _Canvas, ping: Ping) -> None:
    """The brackets still show when a body stands on the place."""
    canvas.put(ping.x - 1, ping.y, ("(", _PING_STYLE))
    canvas.put(ping.x + 1, ping.y, (")", _PING_STYLE))
    canvas.put(ping.x, ping.y, ("!", _PING_STYLE), pin=True, pin_style=_PING_STYLE)


def _draw_floor(canvas: _Canvas, game: Game, time_s: float) -> None:
    plan = game.map
    canvas.fill(-1, -1, plan.width_m + 2, plan.height_m + 2, _WALLS["wall"])
    canvas.fill(0, 0, plan.width_m + 0.5, plan.height_m, (" ", ""))
    canvas.dots(plan.width_m, plan.height_m)
    for pad in plan.pads:
        canvas.area(pad, ("░", "purple4"))
    for trap in plan.traps:
        canvas.area(trap, ("^", "bold red" if time_s % trap.every_s > trap.every_s - 0.6 else "dark_goldenrod"))
    for wall in plan.walls:
        canvas.area(wall, _WALLS[wall.look])
    if office := plan.office:
        canvas.area(office, _WALLS["wall"])
        canvas.fill(office.x + 1, office.y + 1, office.w - 2, office.h - 2, (" ", "on grey15"))
