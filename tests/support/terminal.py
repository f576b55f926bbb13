"""Waiting on the terminal HUD."""

import asyncio


async def shows(app, panel, text):
    """Waits for as long as the test's own timeout lets it."""
    while text not in str(app.query_one(panel).render()):
        await asyncio.sleep(0.05)
