"""Every login that the servers on a broker have granted, with what it may read and write."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from rezhorde.protocol.mqtt.grants import SUFFIX, Grants
from rezhorde.protocol.wire.topics import Permissions, Role, Topics, permissions

log = logging.getLogger("rezhorde.broker")


@dataclass(frozen=True)
class Account:
    role: Role
    hashed: str
    may: Permissions


def accounts_of(files: Iterable[Grants]) -> dict[str, Account]:
    accounts = {}
    for file in files:
        topics = Topics(file.arena)
        for grant in file.grants:
            accounts[grant.login] = Account(grant.role, grant.hashed, permissions(topics, grant.role, grant.login))
    return accounts


class GrantsFolder:
    """Only a server's own word revokes a login. A file that is deleted or damaged leaves its logins standing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stamps: dict[str, tuple[int, int]] = {}
        self._accounts: dict[str, dict[str, Account]] = {}

    def changes(self) -> dict[str, Account] | None:
        """All accounts, if any server's file has changed since the last look."""
        try:
            changed = [self._read(path) for path in sorted(self._folder.glob(f"[!.]*{SUFFIX}"))]
        except OSError:
            return None
        if not any(changed):
            return None
        return {login: account for accounts in self._accounts.values() for login, account in accounts.items()}

    def _read(self, path: Path) -> bool:
        try:
            stat = path.stat()
            if self._stamps.get(path.name) == (stat.st_mtime_ns, stat.st_ino):
                return False
            self._stamps[path.name] = (stat.st_mtime_ns, stat.st_ino)
            self._accounts[path.name] = accounts_of([Grants.model_validate_json(path.read_bytes())])
        except (OSError, ValidationError) as error:
            log.error("the logins in %s cannot be read (%s); the last ones stand", path, type(error).__name__)
            return False
        return True
