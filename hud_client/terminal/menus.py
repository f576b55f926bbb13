"""A script's menus as one list, with a cursor that the keys move."""

from typing import NamedTuple

from rich.text import Text

from rezhorde.hud_client.terminal.shown import Choice, Menu

_ROWS_SHOWN = 6


class Row(NamedTuple):
    menu: Menu
    choice: Choice

    @property
    def is_chosen(self) -> bool:
        return self.menu.chosen is not None and self.choice.value == self.menu.chosen


class Menus:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._cursor = 0

    def follow(self, menus: list[Menu]) -> None:
        """When they appear, the cursor is on what is chosen."""
        rows = [Row(menu, choice) for menu in menus for choice in menu.choices]
        if not self.rows or self._cursor >= len(rows):
            self._cursor = next((number for number, row in enumerate(rows) if row.is_chosen), 0)
        self.rows = rows

    def move(self, step: int) -> None:
        self._cursor = (self._cursor + step) % len(self.rows)

    @property
    def current(self) -> Row:
        return self.rows[self._cursor]

    def draw(self) -> Text:
        text = Text()
        if not self.rows:
            return text
        first = max(0, min(self._cursor - _ROWS_SHOWN // 2, len(self.rows) - _ROWS_SHOWN))
        headed = None
        for row in self.rows[first : first + _ROWS_SHOWN]:
            if row.menu is not headed:
                headed = row.menu
                text.append(f"{row.menu.title or row.menu.type}\n", "bold yellow")
            text.append(_line_of(row, under_cursor=row is self.current))
        if note := self.current.choice.note:
            text.append(f"{note}\n", "italic")
        place = f"  {self._cursor + 1} of {len(self.rows)}" if len(self.rows) > _ROWS_SHOWN else ""
        return text.append(f"Up, Down: move. Space: pick.{place}\n", "dim")


def _line_of(row: Row, under_cursor: bool) -> Text:
    cursor = ">" if under_cursor else " "
    mark = "(*)" if row.is_chosen else "( )"
    if row.choice.locked:
        return Text(f"{cursor} {mark} {row.choice.label}, locked\n", "dim")
    return Text(f"{cursor} {mark} {row.choice.label}\n", "bold yellow" if under_cursor else "yellow")
