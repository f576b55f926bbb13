"""How a game is hosted: what `rezhorde server` takes as options, and a stack passes on to its processes."""

import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path

from rezhorde.protocol import limits

VARIABLE_PREFIX = "REZHORDE_"
OFFERED_BY_DEFAULT = ("garage", "nightshift", "holdout")


def variable(option: str) -> str:
    """The environment variable that sets an option."""
    return VARIABLE_PREFIX + option.lstrip("-").replace("-", "_").upper()


@dataclass(frozen=True, kw_only=True)
class HostingSettings:
    """Each field is named for its option, and gives that option its default."""

    game: str = "garage"
    cap: int | None = None
    watch: bool = False
    behaviours: Path | None = None
    arena: str = "main"
    rooms: int = limits.ROOMS
    offer: tuple[str, ...] = ()
    join_code: str | None = field(default=None, repr=False)
    tickets_only: bool = False
    joins: int = limits.JOINS_PER_ADDRESS
    database: str | None = field(default=None, repr=False)
    node_url: str | None = None
    ws_port: int | None = None
    public_url: str | None = None
    public_mqtt: str | None = None
    public_ws_url: str | None = None
    trusted_proxy: tuple[str, ...] = ()
    allow_origin: tuple[str, ...] = ()
    replay_mb: int = limits.REPLAY_MB
    public_metrics: bool = False
    log_level: str = "info"

    def environment(self) -> dict[str, str]:
        """The variables from which another process's options read these settings back."""
        variables = {}
        for name, value in dataclasses.asdict(self).items():
            if value is None or value is False or value == ():
                continue
            # Click splits a list of paths as PATH is split, and any other list at spaces.
            separator = os.pathsep if name == "offer" else " "
            variables[variable(name)] = separator.join(value) if isinstance(value, tuple) else str(value)
        return variables
