"""Who a player is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Identity:
    login: str
    name: str
    bot: bool = False
    json: bool = False
    """Whether their HUD asked for JSON in place of msgpack."""
    compact: bool = False
    """Whether it asked for compact views."""
    account: str | None = None
    """Their id in the host's own back end, if they came with a ticket from it."""
