"""How nodes talk to each other: HTTP, with a key that only those who can read the database have."""

from typing import Any

import aiohttp

from rezhorde.protocol import limits
from rezhorde.protocol.errors import Refused
from rezhorde.server.cluster.ownership import NodeRow

KEY_HEADER = "X-Rezhorde-Node"
CLIENT_HEADER = "X-Rezhorde-Client"
URL_HEADER = "X-Rezhorde-Url"
"""The address at which the client reached the cluster."""


class NoAnswer(Refused):
    def __init__(self) -> None:
        super().__init__(503, "another node does not answer; try again in a moment")


class Peers:
    def __init__(self, key: str) -> None:
        self.key = key
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            headers={KEY_HEADER: key},
            timeout=aiohttp.ClientTimeout(connect=limits.PEER_WAIT_S),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def call(self, node: NodeRow, name: str, arguments: dict[str, Any], wait_s: float) -> Any:
        """One of the functions in web/node_calls.py. What the other node refuses is refused here."""
        patience = aiohttp.ClientTimeout(total=wait_s)
        try:
            async with self.session.post(f"{node.url}/api/node/{name}", json=arguments, timeout=patience) as reply:
                fields = await reply.json()
        except (aiohttp.ClientError, TimeoutError, ValueError):
            raise NoAnswer from None
        if not isinstance(fields, dict) or not fields.keys() & {"result", "error"}:
            raise NoAnswer
        if "error" in fields:
            raise Refused(reply.status, fields["error"])
        return fields["result"]
