"""Every login that the servers on a broker have granted, with what it may read and write."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from rezhorde.protocol.errors import Malformed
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
            names = sorted(name for name in os.listdir(self._folder) if name.endswith(SUFFIX) and name[0] != ".")
        except OSError:
            return None
        changed = [self._read(name) for name in names]
        if not any(changed):
            return None
        return {login: account for accounts in self._accounts.values() for login, account in accounts.items()}

    def _read(self, name: str) -> bool:
        # This runs on every poll, where pathlib would cost as much as a small game's messages.
        path = os.path.join(self._folder, name)
        try:
            stat = os.stat(path)
            if self._stamps.get(name) == (stat.st_mtime_ns, stat.st_ino):
                return False
            self._stamps[name] = (stat.st_mtime_ns, stat.st_ino)
            self._accounts[name] = accounts_of([Grants.from_json(Path(path).read_bytes())])
        except (OSError, Malformed) as error:
            log.error("the logins in %s cannot be read (%s); the last ones stand", path, error)
            return False
        return True
