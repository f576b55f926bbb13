"""A multiplayer horde game server. What this module exports is the whole public Python API."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rezhorde.authoring.sandbox import Sandbox
    from rezhorde.hud_client.bots.handle import Bot
    from rezhorde.hud_client.sdk.hud import Hud
    from rezhorde.hud_client.sdk.post import Message
    from rezhorde.hud_client.sdk.view import Avatar, Event, Monster, Pickup, View
    from rezhorde.protocol.errors import RezhordeError
    from rezhorde.protocol.wire.messages import Answer, PropState
    from rezhorde.rezzer.behaviours import Pack
    from rezhorde.server.core.scripting.script import Script

__all__ = [
    "Answer",
    "Avatar",
    "Bot",
    "Event",
    "Hud",
    "Message",
    "Monster",
    "Pack",
    "Pickup",
    "PropState",
    "RezhordeError",
    "Sandbox",
    "Script",
    "View",
]

# In a checkout the server, rezzer, HUDs and protocol lie beside this folder. An editable install links them
# into it; where links cannot be made, as on Windows, they are looked for where they lie.
_HERE = Path(__file__).parent
if not (_HERE / "protocol").is_dir():
    __path__.append(str(_HERE.parent))

# Loaded on first use: the broker and the supervisor start sooner, and stay smaller, without numpy.
_HOMES = {
    "Answer": "rezhorde.protocol.wire.messages",
    "Avatar": "rezhorde.hud_client.sdk.view",
    "Bot": "rezhorde.hud_client.bots.handle",
    "Event": "rezhorde.hud_client.sdk.view",
    "Hud": "rezhorde.hud_client.sdk.hud",
    "Message": "rezhorde.hud_client.sdk.post",
    "Monster": "rezhorde.hud_client.sdk.view",
    "Pack": "rezhorde.rezzer.behaviours",
    "Pickup": "rezhorde.hud_client.sdk.view",
    "PropState": "rezhorde.protocol.wire.messages",
    "RezhordeError": "rezhorde.protocol.errors",
    "Sandbox": "rezhorde.authoring.sandbox",
    "Script": "rezhorde.server.core.scripting.script",
    "View": "rezhorde.hud_client.sdk.view",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rezhorde' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
