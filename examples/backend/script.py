"""Trusts what the back end has put in each ticket, and reports each run to it."""

import os

import aiohttp

from rezhorde import Script

script = Script()
RESULTS = f"http://127.0.0.1:{os.environ.get('BACKEND_PORT', 8090)}/results"


@script.on("enter")
def reward_veterans(game, event):
    if event.player.ticket and event.player.ticket.get("veteran"):
        event.player.max_hp = 150
        game.heal(event.player, 50)


@script.on("leave")
def report_run(game, event):
    player = event.player
    if player.account:
        game.send("post_result", {"account": player.account, "kills": player.kills}, then="thank", player=player.id)


@script.job
async def post_result(result):
    headers = {"X-Secret": os.environ["RESULTS_SECRET"]}
    async with aiohttp.request("POST", RESULTS, json=result, headers=headers, raise_for_status=True) as response:
        return await response.json()


@script.timer
def thank(game, event):
    for player in game.room.players:
        if player.id != event.data["player"]:
            continue
        if event.error:
            game.banner("Your run could not be reported", to=player)
        else:
            player.shown["runs"] = event.result["runs"]
            game.banner(f"Run {event.result['runs']} is on your account", to=player)
