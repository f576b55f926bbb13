"""Runs a load test against a server or a throwaway stack, and shows it as it goes."""

import asyncio
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Table

from rezhorde.hosting.ports import free_ports
from rezhorde.hosting.settings import HostingSettings
from rezhorde.hosting.stack import Stack
from rezhorde.load.plan import Plan
from rezhorde.load.report import summary_rows
from rezhorde.load.result import Result, Thresholds
from rezhorde.load.run import LoadRun, Target
from rezhorde.load.tally import Tally
from rezhorde.load.verdict import find_max, judge
from rezhorde.protocol.errors import RezhordeError
from rezhorde.protocol.http import locate

_COLORS = {"passed": "green", "failed": "red", "invalid": "yellow"}


@dataclass
class LoadTest:
    plan: Plan
    thresholds: Thresholds
    plan_at: Callable[[float], Plan] | None
    """Given only for a search over rates."""
    top_rate: float
    stopped: bool = False
    """Whether a run was stopped before it had a result."""
    _console: Console = field(default_factory=lambda: Console(markup=False, highlight=False, emoji=False))

    async def on_local_stack(self, broker: str, rezzers: int, settings: HostingSettings, stop: asyncio.Event) -> Result:
        with tempfile.TemporaryDirectory(prefix="rezhorde-load-") as folder:
            port, mqtt_port = free_ports(2)
            stack = Stack(
                host="127.0.0.1",
                port=port,
                mqtt_port=mqtt_port,
                data=Path(folder),
                broker=broker,
                rezzers=rezzers,
                settings=settings,
                # Settings meant for a real game, such as its grants folder, must not reach the throwaway one.
                isolated=True,
                say=self._console.print,
            )
            async with stack.running(stop):
                return await self.on(Target(stack.url, stack.admin_token, broker=broker), stop)

    async def on(self, target: Target, stop: asyncio.Event) -> Result:
        target = replace(target, url=await locate(target.url))
        if plan_at := self.plan_at:

            async def attempt(rate: float) -> Result:
                result = await self._once(plan_at(rate), target, stop)
                self._console.print(f"{rate:g} calls a second: {result.outcome}")
                return result

            result = await find_max(self.plan.rate, self.top_rate, attempt)
            if self.stopped:
                result.invalid = "the search was stopped early"
        else:
            result = await self._once(self.plan, target, stop)
        table = Table.grid(padding=(0, 3))
        table.add_column(style="dim", no_wrap=True)
        for row in summary_rows(result):
            table.add_row(*row)
        self._console.print(table)
        self._console.print(
            f"\n{result.plan.mode}: {result.outcome}: {result.reason}", style=f"bold {_COLORS[result.outcome]}"
        )
        return result

    async def _once(self, plan: Plan, target: Target, stop: asyncio.Event) -> Result:
        columns = (BarColumn(20), TextColumn("{task.description}"))
        quiet = not self._console.is_terminal
        with Progress(*columns, console=self._console, auto_refresh=False, transient=True, disable=quiet) as progress:
            bar = progress.add_task(f"connecting {plan.players} bots", total=plan.warmup_s + plan.duration_s)

            def show(tally: Tally) -> None:
                now = tally.timeline[-1]
                phase = "warming up" if now.at_s < plan.warmup_s else f"{tally.granted:,} granted"
                text = f"{now.at_s:.0f} s | {phase} | answer p99 {now.answer_p99_ms} ms | {now.population} monsters"
                progress.update(bar, completed=now.at_s, description=text, refresh=True)

            try:
                result = await LoadRun(plan, target, stop, show).result()
            except RezhordeError:
                self.stopped = stop.is_set()
                if self.stopped:
                    raise RezhordeError("stopped before anything was measured") from None
                raise
        return judge(result, self.thresholds, urlsplit(target.url).hostname in ("127.0.0.1", "localhost", "::1"))
