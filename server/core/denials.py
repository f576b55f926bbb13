"""Why the core turns a command down."""

from rezhorde.protocol.errors import RezhordeError


class Denied(RezhordeError):
    """A command that was not carried out, and changed nothing."""


class Invalid(Denied):
    """It could never work in this game."""


class NotFound(Denied):
    """It names a monster, player or rezzer that is not there."""


class Conflict(Denied):
    """The game's present state is against it."""


class Unavailable(Denied):
    """It may work later, once there is room or a rezzer."""
