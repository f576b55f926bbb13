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
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stamps: list[tuple[str, int, int]] = []

    def changes(self) -> dict[str, Account] | None:
        """All accounts, if any server's file has changed since the last look."""
        try:
            paths = sorted(self._folder.glob(f"[!.]*{SUFFIX}"))
            stamps = [(path.name, (stat := path.stat()).st_mtime_ns, stat.st_ino) for path in paths]
            if stamps == self._stamps:
                return None
            self._stamps = stamps
            return accounts_of(Grants.model_validate_json(path.read_bytes()) for path in paths)
        except (OSError, ValidationError) as error:
            log.error("the logins in %s cannot be read (%s); the last ones stand", self._folder, type(error).__name__)
            return None
