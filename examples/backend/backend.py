"""Your own back end: it signs a player in, sends them to a room with a ticket, and receives their result.

    export REZHORDE_ADMIN_TOKEN=choose-a-long-secret RESULTS_SECRET=choose-another
    rezhorde up --game examples/backend --tickets-only
    python examples/backend/backend.py

Then open http://127.0.0.1:8090. For other ports, export REZHORDE_URL and BACKEND_PORT too.
Its accounts are only in memory; yours will be in a database.
"""

import asyncio
import hashlib
import hmac
import os
from dataclasses import dataclass

import aiohttp
from aiohttp import web

REZHORDE = os.environ.get("REZHORDE_URL", "http://127.0.0.1:8080")
ADMIN = {"Authorization": f"Bearer {os.environ['REZHORDE_ADMIN_TOKEN']}"}
RESULTS_SECRET = os.environ["RESULTS_SECRET"]
PAGE = """<!doctype html><meta name="viewport" content="width=device-width"><title>Sign in</title>
<form method="post" action="/sign-in">
<input name="name" placeholder="Name" required> <input name="password" type="password" placeholder="Password" required>
<button>Play</button></form>"""


@dataclass
class Account:
    password_hash: bytes
    runs: int = 0


accounts: dict[str, Account] = {}
routes = web.RouteTableDef()


@routes.get("/")
async def front_page(request):
    return web.Response(text=PAGE, content_type="text/html")


@routes.post("/sign-in")
async def sign_in(request):
    """The first sign-in under a name sets its password."""
    form = await request.post()
    name, password = str(form.get("name", "")), str(form.get("password", ""))
    hashed = await asyncio.to_thread(hashlib.scrypt, password.encode(), salt=name.encode(), n=2**14, r=8, p=1)
    account = accounts.setdefault(name, Account(hashed))
    if not hmac.compare_digest(hashed, account.password_hash):
        raise web.HTTPForbidden(text="That password is wrong.")
    # The script reads `data` as player.ticket. The player can neither see nor change it.
    vouched = {"account": name, "name": name, "data": {"veteran": account.runs > 0}}
    ticket = (await ask_rezhorde("/api/admin/tickets", vouched, ADMIN))["ticket"]
    room = await ask_rezhorde("/api/match", {"ticket": ticket})
    raise web.HTTPSeeOther(f"{room['url']}#ticket={ticket}")


@routes.post("/results")
async def take_result(request):
    if not hmac.compare_digest(request.headers.get("X-Secret", "").encode(), RESULTS_SECRET.encode()):
        raise web.HTTPForbidden(text="Only the game may report a result.")
    result = await request.json()
    account = accounts[result["account"]]
    account.runs += 1
    print(f"{result['account']!r} has ended run {account.runs} with {result['kills']} kills", flush=True)
    return web.json_response({"runs": account.runs})


async def ask_rezhorde(path, body, headers=None):
    async with aiohttp.request("POST", REZHORDE + path, json=body, headers=headers) as response:
        reply = await response.json()
    if not response.ok:
        raise web.HTTPBadGateway(text=reply["error"])
    return reply


if __name__ == "__main__":
    app = web.Application()
    app.add_routes(routes)
    web.run_app(app, host="127.0.0.1", port=int(os.environ.get("BACKEND_PORT", 8090)))
