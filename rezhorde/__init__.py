"""A multiplayer horde game server. What this module exports is the whole public Python API."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hud_client.hud import Hud
    from hud_client.view import Avatar, Event, Monster, Pickup, View
    from protocol.errors import RezhordeError
    from protocol.messages import Answer
    from rezzer.behaviours import Pack

__all__ = ["Answer", "Avatar", "Event", "Hud", "Monster", "Pack", "Pickup", "RezhordeError", "View"]

# Loaded on first use: the broker and the supervisor start a second sooner without numpy and scipy.
_HOMES = {
    "Hud": "hud_client.hud",
    "RezhordeError": "protocol.errors",
    "Answer": "protocol.messages",
    "Pack": "rezzer.behaviours",
} | dict.fromkeys(("Avatar", "Event", "Monster", "Pickup", "View"), "hud_client.view")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rezhorde' has no attribute {name!r}")
    for package in ("protocol", _HOMES[name].partition(".")[0]):
        spec = find_spec(package)
        if spec and spec.origin and Path(spec.origin).resolve().parents[1] != Path(__file__).resolve().parents[1]:
            raise ImportError(f"{spec.origin} hides rezhorde's own package {package!r}; rename it")
    return getattr(import_module(_HOMES[name]), name)
