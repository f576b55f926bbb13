"""The terminal HUD's screen and keys. Terminals report no key release, so a direction holds until the next."""

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.events import Key
from textual.widgets import Static

from rezhorde.hud_client.sdk.hud import Hud
from rezhorde.hud_client.sdk.view import Event, View
from rezhorde.hud_client.terminal import chart, panels, shown
from rezhorde.hud_client.terminal.aim import AutoAim
from rezhorde.hud_client.terminal.keys import CHOICES, MENU_STEPS, Keys
from rezhorde.hud_client.terminal.menus import Menus
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.game.props import USE_KEY

_FRAME_S = 1 / 15
_FLASH_S = 0.2
_STALE_S = 1.5
_PING_S = 4.0


class TerminalHud(App[None]):
    CSS = """
    Screen { background: black }
    #banner { height: 1 }
    #banner.tall { height: 2 }
    #map { width: 1fr; height: 100% }
    #side { width: 38; padding-left: 1; border-left: solid grey }
    #menus, #status { height: auto }
    #log { height: 1fr }
    """
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c", "quit", priority=True),
        Binding("tab", "scores", priority=True),
    ]

    def __init__(self, hud: Hud, stop: asyncio.Event) -> None:
        super().__init__()
        self._hud = hud
        self._stop = stop
        self._way = 0j
        self._auto_fire = True
        self._fire_until_s = 0.0
        self._lines: deque[Text] = deque(maxlen=100)
        self._flashes: deque[tuple[float, Event]] = deque(maxlen=64)
        self._pings: deque[tuple[float, shown.Ping]] = deque(maxlen=16)
        self._menus = Menus()
        self._scores: Text | None = None
        self._keys = Keys(hud.game)
        self._aim = AutoAim(hud.game)
        self._drawn: tuple[View | None, float] = (None, 0.0)
        self._trouble: RezhordeError | None = None

    async def play(self) -> None:
        # The SDK's warnings would be written across the screen.
        logging.disable(logging.WARNING)
        try:
            await self.run_async()
        finally:
            logging.disable(logging.NOTSET)
        if self._trouble:
            raise self._trouble

    def compose(self) -> ComposeResult:
        yield Static(id="banner")
        with Horizontal():
            yield Static(id="map")
            with Vertical(id="side"):
                yield Static(id="menus")
                yield Static(id="status")
                yield Static(id="log")

    def on_mount(self) -> None:
        self.set_interval(_FRAME_S, self._frame)
        self.run_worker(self._follow_events())
        self.run_worker(self._follow_pings())

    def on_key(self, event: Key) -> None:
        key = event.key.lower()
        self._follow_game()
        if self._menus.rows and key in MENU_STEPS:
            self._menus.move(MENU_STEPS[key])
        elif self._menus.rows and key == "space":
            self._pick()
        elif key == self._keys.ping:
            self._ping()
        elif key in self._keys.ways:
            self._way = complex(self._keys.ways[key])
        elif key == USE_KEY:
            self._hud.use()
        elif key in self._keys.actions:
            self._hud.act(self._keys.actions[key])
        elif key == "space":
            self._fire_until_s = time.monotonic() + 0.25
        elif key == "f":
            self._auto_fire = not self._auto_fire
        elif key == "r":
            self._hud.reload()
        elif key in CHOICES:
            self._hud.choose(int(key) - 1)
        elif key == "enter":
            self._way = 0j
            self._scores = None
            self.run_worker(self._ask(self._hud.enter))
        elif key == "backspace" and self._hud.view and not self._hud.view.active:
            self.run_worker(self._ask(self._hud.leave))

    async def action_scores(self) -> None:
        if self._scores:
            self._scores = None
            return
        try:
            scores = {
                "All time": await self._hud.scores(best=True),
                "Today": await self._hud.scores("today", best=True),
            }
            self._scores = panels.score_tables(self._hud.game, scores)
        except RezhordeError as error:
            self._scores = Text(str(error))

    def _pick(self) -> None:
        menu, choice = self._menus.current
        if not choice.locked:
            self._send(menu.type, choice.value)

    def _ping(self) -> None:
        view = self._hud.view
        if view and view.active and shown.has_pings(self._hud.shown):
            self._send("ping", {"x": view.me.x, "y": view.me.y})

    def _send(self, type: str, data: object) -> None:
        """A menu's value may be too large for a message, or too many may be waiting."""
        try:
            self._hud.send(type, data)
        except (ValueError, RezhordeError) as error:
            self._lines.appendleft(Text(f"Not sent: {error}", "red"))

    async def _ask(self, wish: Callable[[], Awaitable[None]]) -> None:
        try:
            await wish()
        except RezhordeError as error:
            self._lines.appendleft(Text(shown.printable(str(error)), "yellow"))

    async def _follow_events(self) -> None:
        hud = self._hud
        try:
            async for event in hud.events():
                self._flashes.append((time.monotonic(), event))
                if hud.view and (line := panels.log_line(hud.game, hud.view, event)):
                    self._lines.appendleft(line)
        except RezhordeError as error:
            self._trouble = error
            self.exit()

    async def _follow_pings(self) -> None:
        hud = self._hud
        # `_follow_events` meets the same failure, and ends the app with it.
        with contextlib.suppress(RezhordeError):
            async for message in hud.messages():
                if message.type == "ping" and shown.has_pings(hud.shown) and (ping := shown.ping_in(message.data)):
                    self._pings.append((time.monotonic(), ping))
                    self._lines.appendleft(panels.ping_line(ping))

    def _note_refusals(self) -> None:
        while self._hud.refusals:
            self._lines.appendleft(Text(shown.printable(self._hud.refusals.popleft().data), "yellow"))

    def _frame(self) -> None:
        hud = self._hud
        view = self._hud.view
        now_s = time.monotonic()
        if self._stop.is_set():
            self.exit()
        # The timer goes on while a closing app removes its panels one by one.
        if not self.is_running:
            return
        self._follow_game()
        if view is not self._drawn[0]:
            self._drawn = (view, now_s)
        live = hud.connected and (now_s - self._drawn[1] < _STALE_S or hud.pace < 1)
        self._show("#banner", panels.banner(hud.game, view, live, hud.pace, shown.has_pings(hud.shown)))
        if view is None:
            return
        aim = self._aim.angle(view)
        fire = now_s < self._fire_until_s or (self._auto_fire and aim is not None)
        hud.input((self._way.real, self._way.imag), aim, fire)
        flashes = [event for at_s, event in self._flashes if now_s - at_s < _FLASH_S]
        pings = [ping for at_s, ping in self._pings if now_s - at_s < _PING_S]
        self._show("#map", self._scores or chart.draw(hud.game, view, flashes, *self.query_one("#map").size, pings))
        self._menus.follow([] if view.active else shown.menus_in(hud.shown_to_me))
        self.query_one("#menus").display = bool(self._menus.rows)
        self._show("#menus", self._menus.draw())
        self._show("#status", panels.status(hud.game, view, self._auto_fire, hud.shown))
        self._note_refusals()
        self._show("#log", Text("\n").join(list(self._lines)[: self.size.height]))

    def _show(self, selector: str, text: Text) -> None:
        self.query_one(selector, Static).update(text)

    def _follow_game(self) -> None:
        """A reload may change the map and the actions."""
        if (game := self._hud.game) is not self._keys.game:
            self._keys, self._aim = Keys(game), AutoAim(game)
        self.query_one("#banner").set_class(self._keys.has_own or shown.has_pings(self._hud.shown), "tall")
