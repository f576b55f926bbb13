"""Names logins and derives their passwords from the data folder's one secret, so that none is stored."""

import base64
import hmac
from enum import StrEnum

from rezhorde.protocol.mqtt.grants import Grant, hash_password
from rezhorde.protocol.wire.topics import Role


class Series(StrEnum):
    """Logins are numbered within a series, and only bots' numbers are ever used again."""

    SERVER = "s"
    PLAYER = "p"
    REZZER = "r"
    BOT = "b"


_ROLES = {Series.SERVER: Role.SERVER, Series.PLAYER: Role.PLAYER, Series.REZZER: Role.REZZER, Series.BOT: Role.PLAYER}


class Keyring:
    def __init__(self, meta: dict[str, str]) -> None:
        self._secret = bytes.fromhex(meta["secret"])
        self.tag = meta["tag"]
        self.server, self.observer = self.logins(Series.SERVER, 0, 2)
        self._hashes: dict[str, str] = {}

    def logins(self, series: Series, first: int, end: int) -> list[str]:
        return [f"{self.tag}{series}{number}" for number in range(first, end)]

    def password(self, login: str) -> str:
        return base64.urlsafe_b64encode(self._derive(f"password {login}")[:18]).decode()

    def seal(self, text: str) -> str:
        """What only a holder of the secret can make of a text."""
        return self._derive(f"seal {text}").hex()

    def grants(self, logins: list[str]) -> list[Grant]:
        """Hashing is slow, so the last list's hashes are used again."""
        self._hashes = {login: self._hashes.get(login) or self._hash(login) for login in logins}
        return [Grant(login=login, role=self._role(login), hashed=hashed) for login, hashed in self._hashes.items()]

    def _hash(self, login: str) -> str:
        return hash_password(self.password(login).encode(), self._derive(f"salt {login}")[:12])

    def _role(self, login: str) -> Role:
        return _ROLES[Series(login[len(self.tag)])]

    def _derive(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")


def same_secret(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").encode(errors="replace"), secret.encode(errors="replace"))
