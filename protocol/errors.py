"""The errors that reach a user."""


class RezhordeError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class Refused(RezhordeError):
    """A request that the server turned down, with the HTTP status that says why."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Malformed(ValueError):
    """Bytes that are not a valid packet, message or array."""
