"""The page's script time for a frame with a crowd in sight, on a slowed CPU: python -m bench.page [CASE ...]"""

import asyncio
import shutil
import sys
import tempfile
from pathlib import Path

from playwright.async_api import CDPSession, async_playwright

from bench.dressed import write_art
from rezhorde.hosting.ports import free_ports
from rezhorde.hosting.settings import HostingSettings
from rezhorde.hosting.stack import Stack
from rezhorde.load.run import Target

GAME = 'extends = "garage"\nplayer.health = 1e6\ngun.damage = 0.01\n'
KINDS = ("zombie", "skeleton", "mummy", "ripper", "wraith", "vampire") * 4 + ("slab_warden",)
CASES = ("spread", "piled", "sprites")
MONSTERS = 240
MEASURED_S = 8
COUNT_FRAMES = "window.frames_ = 0; (function count() { window.frames_++; requestAnimationFrame(count); })()"


async def script_s(session: CDPSession) -> float:
    metrics = (await session.send("Performance.getMetrics"))["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "ScriptDuration"))


async def measure(folder: Path, case: str) -> None:
    """Monsters that are `piled` strike the player. The others creep in from all over the screen."""
    creeping = "" if case == "piled" else "".join(f"kinds.{kind}.speed_mps = 0.1\n" for kind in set(KINDS))
    art = write_art(folder, set(KINDS)) if case == "sprites" else ""
    (folder / "game.toml").write_text(GAME + creeping + art)
    settings = HostingSettings(game=str(folder / "game.toml"), log_level="warning")
    stack = Stack("127.0.0.1", *free_ports(2), folder / "data", "embedded", 1, settings=settings)
    async with stack.running(asyncio.Event()), async_playwright() as playwright:
        target = Target(stack.url, stack.admin_token)
        page = await (await playwright.chromium.launch(executable_path=shutil.which("chromium"))).new_page()
        await page.goto(stack.url)
        await page.fill("#name", "Ann")
        await page.click("#join-button")
        await page.click("#enter")
        await page.wait_for_selector("#health")
        await target.ask("teleport", {"player": (await target.ask("state"))["players"][0]["player"], "x": 52, "y": 44})
        for number in range(2 * MONSTERS):
            if (await target.ask("summary"))["population"] == MONSTERS:
                break
            at = 52 + 44j + complex(44 * (number * 0.618 % 1 - 0.5), 24 * (number * 0.755 % 1 - 0.5))
            wanted = {"kind": KINDS[number % len(KINDS)], "x": at.real, "y": at.imag}
            await asyncio.gather(target.ask("rez", wanted), return_exceptions=True)
        session = await page.context.new_cdp_session(page)
        await session.send("Performance.enable")
        await session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        await page.keyboard.down("Space")
        await asyncio.sleep(12)
        before_s = await script_s(session)
        await page.evaluate(COUNT_FRAMES)
        await asyncio.sleep(MEASURED_S)
        frames, used_s = await page.evaluate("window.frames_"), await script_s(session) - before_s
        population = (await target.ask("summary"))["population"]
        scene = f"{population} monsters, {case}"
        print(f"{scene}: {1000 * used_s / frames:.1f} ms of script a frame, at {frames / MEASURED_S:.0f} fps")


if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(measure(Path(scratch), case))
