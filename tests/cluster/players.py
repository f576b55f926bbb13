import asyncio


async def earn(hud):
    """Gives their coins after one more."""
    hud.send("earn")
    async with asyncio.timeout(30):
        return (await anext(hud.messages())).data


def open_on(cluster, node, **wanted):
    """Gives the code of a new room on that node."""
    codes = []
    while not codes or cluster.owner(codes[-1]) is not node:
        codes.append(node.admin("rooms", **wanted)["room"])
    for code in codes[:-1]:
        node.admin("rooms/close", room=code)
    return codes[-1]
