"""Who a player is."""

from dataclasses import dataclass

# How the owner of a profile begins.
ACCOUNT = "account "
GUEST = "guest "
BOT = "bot "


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
    ticket: str | None = None
    """That ticket's data, as JSON."""

    @property
    def owner(self) -> str:
        """Whose profile is theirs."""
        if self.account:
            return ACCOUNT + self.account
        return (BOT if self.bot else GUEST) + self.login
